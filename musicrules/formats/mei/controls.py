"""What stands beside the notes and points to them by id or by beat: slurs, words, ornaments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import nan
from typing import NamedTuple

from musicrules.formats.drafts import MARK_OF_TIE, Place, Time, simplest
from musicrules.formats.mei import values
from musicrules.formats.mei.events import Event, Line
from musicrules.formats.mei.layers import repeated, sung
from musicrules.formats.mei.rhythm import on_beat, outermost
from musicrules.formats.mei.sheet import Sheet
from musicrules.formats.mei.staves import beat_length
from musicrules.formats.mei.values import ID, reference
from musicrules.formats.xml import Element
from musicrules.model.score import Mark

_MARKS = {
    "trill": Mark.TRILL,
    "turn": Mark.TURN,
    "mordent": Mark.MORDENT,
    "ornam": Mark.MORDENT,
    "fermata": Mark.FERMATA,
    "arpeg": Mark.ARPEGGIO,
}
_WORDS = ("dir", "tempo", "dynam", "reh", "repeatMark")
_JUMPS = {"daCapo": "D.C.", "dalSegno": "D.S.", "segno": "segno", "coda": "coda", "fine": "Fine"}
_HAIRPINS = {"cres": "crescendo", "dim": "diminuendo"}
_OCTAVES = {"8": 1, "15": 2, "22": 3}
_TIE_START, _TIE_STOP = MARK_OF_TIE["start"], MARK_OF_TIE["stop"]


class Direction(NamedTuple):
    """A marking on a staff. Its ``kind`` is "" for words, which may mean many things."""

    kind: str
    text: str
    start: Place
    end: Place
    staff: str
    line: Line | None = None
    quarters_per_minute: float = nan
    shared: Element | None = None
    """Its element, if that may name several staves."""


class Controls:
    """Reads the control events of a sheet onto its events and into ``directions``."""

    def __init__(self, sheet: Sheet) -> None:
        self.directions: list[Direction] = []
        self._sheet, self._bars = sheet, sheet.bars
        self._repairs: Counter[str] = sheet.repairs
        self._pedals: list[tuple[Place, str, str]] = []
        self._events: dict[str | None, list[Event]] = {}
        self._nearby: dict[str | None, list[Event]] = {}
        self._chords: dict[Element, list[Event]] = {}
        self._index_events()
        for index, bar in enumerate(self._bars):
            # Where a pasted bar has kept its ids, they mean its own notes.
            self._nearby = {e.element.get(ID): [e] for e in bar.events() if e.original is None}
            for element in () if bar.measure is None else bar.measure:
                if element.tag != "staff":
                    self._read(element, index)
        self._read_pedals()
        self._read_slur_attributes()
        for index, definition in sheet.definitions:
            if index < len(self._bars):
                self._read_tempo(definition, "", (index, 0), "")

    def _index_events(self) -> None:
        for event in self._sheet.events():
            if event.original is None:
                self._events.setdefault(event.element.get(ID), [event])
                holder = event.element.getparent()
                if holder is not None and holder.tag in ("chord", "bTrem", "fTrem", "beam"):
                    if holder not in self._chords:
                        self._chords[holder] = []
                        self._events.setdefault(holder.get(ID), self._chords[holder])
                    self._chords[holder].append(event)
        self._events.pop(None, None)

    def _read(self, element: Element, bar: int) -> None:
        tag = element.tag
        if tag in ("slur", "phrase", "hairpin"):
            self._read_span(element, bar)
        elif tag == "tie":
            self._read_tie(element, bar)
        elif tag in _MARKS:
            self._read_mark(element, bar)
        elif tag in _WORDS:
            start = self._start(element, bar) or (bar, 0)
            text = _JUMPS.get(element.get("func", "")) or values.words(element)
            if element.get("func") == "coda":  # its words may say "To Coda"
                text = values.words(element) or text
            for staff in self._staves(element)[: None if tag == "dynam" else 1]:
                self._read_tempo(element, text, start, staff)
        elif tag == "pedal" and element.get("func", "sustain") == "sustain":
            if place := self._start(element, bar):
                self._pedals.append((place, element.get("dir", ""), self._staves(element)[0]))
                if element.get("dir") == "down" and (end := self._end(element, bar, place)):
                    self._pedals.append((end, "up", ""))
        elif tag == "octave":
            self._read_octave(element, bar)
        elif tag == "cpMark":
            self._read_copy_mark(element, bar)
        elif tag == "lyrics":
            self._read_lyrics(element, bar)

    def _named(self, element: Element, attribute: str) -> list[Event]:
        """The events that ``startid`` or ``endid`` names, or else that end of ``plist``."""
        listed = values.references(element.get("plist"))
        fallback = listed[-(attribute == "endid")] if listed else ""
        pointer = reference(element.get(attribute)) or fallback
        return self._nearby.get(pointer) or self._events.get(pointer, [])

    def _staves(self, element: Element) -> list[str]:
        named = [event.staff for event in self._named(element, "startid")[:1]]
        return list(dict.fromkeys(element.get("staff", "").split())) or named or [""]

    def _at_beat(self, element: Element, index: int, beat: Time) -> Place:
        """Beats count from 1, and are rounded decimals: 1.33 is the second note of a triplet."""
        if index >= len(self._bars):
            return len(self._bars) - 1, self._bars[-1].length
        bar = self._bars[index]
        unit = beat_length(bar.metre_of(self._staves(element)[0], index))
        offset = max(beat - 1, 0) * unit
        if beat.denominator not in (1, 2, 4, 8):
            onsets = [each.offset for each in bar.events()]
            self._sheet.tally.count("steps", len(onsets))
            offset = next((at for at in onsets if on_beat(at, offset, unit)), round(offset))
        return index, simplest(min(offset, bar.length))

    def _start(self, element: Element, bar: int) -> Place | None:
        if events := self._named(element, "startid"):
            return events[0].place
        beat = values.decimal(element.get("tstamp"))
        return None if beat is None else self._at_beat(element, bar, beat)

    def _end(self, element: Element, bar: int, start: Place) -> Place | None:
        if events := self._named(element, "endid"):
            return events[-1].place
        if (stamp := values.bars_and_beat(element.get("tstamp2"))) and stamp[0] >= 0:
            return self._at_beat(element, bar + stamp[0], stamp[1])
        if length := values.summed_values(element.get("dur")):
            index, offset = start[0], start[1] + length
            while offset > self._bars[index].length and index + 1 < len(self._bars):
                index, offset = index + 1, offset - self._bars[index].length
            return index, offset
        return None

    def _between(self, element: Element, start: Place, end: Place) -> Iterator[Event]:
        """The events on an element's staves and layers that start from here to there."""
        staves, layers = self._staves(element), element.get("layer", "").split()
        for bar in self._bars[start[0] : end[0] + 1]:
            events = bar.events()
            self._sheet.tally.count("steps", len(events) + 1)
            for event in events:
                on_staff = event.staff in staves or staves == [""]
                in_layer = not layers or event.line[1] in layers
                if on_staff and in_layer and start <= event.place <= end:
                    yield event

    def _events_at(self, element: Element, attribute: str, place: Place | None) -> list[Event]:
        if named := self._named(element, attribute):
            return named
        return (
            [each for each in self._between(element, place, place) if each.duration]
            if place
            else []
        )

    def _read_span(self, element: Element, bar: int) -> None:
        start = self._start(element, bar)
        end = start and self._end(element, bar, start)
        kind = _HAIRPINS.get(element.get("form", "")) if element.tag == "hairpin" else element.tag
        if start and end and end < start and element.tag != "hairpin" and element.get("endid"):
            start, end = end, start  # drawn from right to left
        if not (start and end and kind) or end < start:
            self._repairs["ignored slurs and hairpins without a later end"] += 1
        elif element.tag == "hairpin":
            if end == start and (last := self._named(element, "endid")):  # on a single note
                end = last[-1].end
            self.directions += [
                Direction(kind, "", start, end, n, shared=element) for n in self._staves(element)
            ]
        else:
            first = self._events_at(element, "startid", start)
            lines = {event.line for event in first}
            line = first[0].line if len(lines) == 1 else None
            staff = first[0].staff if first else self._staves(element)[0]
            self.directions.append(Direction(kind, "", start, end, staff, line))

    def _read_tie(self, element: Element, bar: int) -> None:
        start = self._start(element, bar)
        firsts = self._events_at(element, "startid", start)
        lasts = self._events_at(element, "endid", start and self._end(element, bar, start))
        by_step = {event.step: event for event in firsts}
        for last in lasts:
            first = firsts[0] if len(firsts) == len(lasts) == 1 else by_step.get(last.step)
            if first and first is not last:
                first.marks |= _TIE_START
                last.marks |= _TIE_STOP
                last.tied_from = first
        if not lasts and len(firsts) == 1:
            firsts[0].marks |= _TIE_START

    def _read_mark(self, element: Element, bar: int) -> None:
        place = self._start(element, bar)
        listed = (self._events.get(each, ()) for each in values.references(element.get("plist")))
        events = [event for named in listed for event in named]
        events += self._events_at(element, "startid", place)
        for holder in {event.element.getparent() for event in events}:
            if holder is not None and holder.tag == "chord":
                events += self._chords.get(holder, ())
        self._sheet.tally.count("steps", len(events))
        mark = int(_MARKS[element.tag])
        if element.get("form", "lower" if element.tag == "mordent" else "") in ("lower", "inv"):
            mark |= int(Mark.FROM_BELOW)
        for event in events:
            event.marks |= mark
        if element.tag == "fermata" and not events:  # on a bar line
            place = place or (bar, self._bars[bar].length)
            self.directions.append(Direction("fermata", "", place, place, self._staves(element)[0]))

    def _read_tempo(self, element: Element, text: str, place: Place, staff: str) -> None:
        tempo = values.quarters_per_minute(element, self._bars[place[0]].metre.unit)
        if text or tempo > 0:
            self.directions.append(Direction("", text, place, place, staff, None, tempo, element))

    def _read_pedals(self) -> None:
        down: tuple[Place, str] | None = None
        # At one moment the pedal is lifted before it is pressed again.
        changes = sorted(self._pedals, key=lambda change: (change[0], change[1] != "up"))
        for place, action, staff in changes:
            if down and place > down[0]:
                self.directions.append(Direction("pedal", "", down[0], place, down[1]))
            down = None if action == "up" else (place, staff)
        if down:
            end = down[0][0], self._bars[down[0][0]].length
            self.directions.append(Direction("pedal", "", down[0], end, down[1]))

    def _read_slur_attributes(self) -> None:
        """Pair ``slur="i1"`` with ``slur="t1"`` in each layer."""
        opened: dict[tuple[Line, str], Event] = {}
        unread = set(self._sheet.score.iterfind(".//*[@slur]"))
        drawn = {
            (each.start, each.end, each.staff) for each in self.directions if each.kind == "slur"
        }
        for event in self._sheet.events() if unread else ():
            for holder in unread & {event.element, event.element.getparent()}:
                unread.remove(holder)
                for flag in sorted(holder.get("slur", "").split(), reverse=True):
                    if flag[0] == "i":
                        opened[event.line, flag[1:]] = event
                    elif flag[0] == "t" and (first := opened.pop((event.line, flag[1:]), None)):
                        span = first.place, event.place, first.staff
                        if span not in drawn:
                            self.directions.append(Direction("slur", "", *span, first.line))

    def _read_octave(self, element: Element, bar: int) -> None:
        start = self._start(element, bar)
        end = start and self._end(element, bar, start)
        size = _OCTAVES.get(element.get("dis", "8"))
        if not (start and end and size):
            self._repairs["ignored octave lines that lack an end"] += 1
            return
        octaves = -size if element.get("dis.place") == "below" else size
        first, last = self._named(element, "startid"), self._named(element, "endid")
        for event in list(self._between(element, start, end)):
            if event.original or _beyond(
                event, first, last, self._bars[event.bar].lines[event.line]
            ):
                continue
            if element.get("coll"):
                self._sheet.tally.count("notes", 1)
                double = replace(event, original=event, octaves=octaves)
                self._bars[event.bar].lines[event.line].append(double)
            else:
                event.octaves = octaves

    def _read_copy_mark(self, element: Element, bar: int) -> None:
        """Fill a gap with the notes of another staff or passage, as "col basso" asks."""
        start = self._start(element, bar)
        end = start and self._end(element, bar, start)
        if not (start and end):
            self._repairs["found nothing to repeat for repeat signs"] += 1
            return
        if any(each.step is not None for each in self._between(element, start, end)):
            return  # the editor has written it out
        line = self._staves(element)[0], element.get("layer", "1")
        back, beat = values.bars_and_beat(element.get("origin.tstamp")) or (0, None)
        shift = (
            0 if beat is None else start[1] - self._at_beat(element, max(bar + back, 0), beat)[1]
        )
        origin = element.get("origin.staff", line[0]), element.get("origin.layer")
        size = _OCTAVES.get(element.get("dis", ""), 0)
        for index in range(max(start[0], -back), min(end[0] + 1, len(self._bars) - back)):
            target = self._bars[index]
            originals = [
                each
                for each in self._bars[index + back].events()
                if each.line[0] == origin[0] and origin[1] in (None, each.line[1])
                if start <= (index, each.offset + shift) <= end
                if 0 <= each.offset + shift < target.length
            ]
            self._sheet.tally.count("notes", len(originals))
            self._sheet.tally.count("steps", len(self._bars[index + back].events()) + 1)
            for event in (
                repeated(originals, index, shift, line) if line[0] in target.settings else ()
            ):
                event.octaves += -size if element.get("dis.place") == "below" else size
                target.lines.setdefault(line, []).append(event)

    def _read_lyrics(self, element: Element, bar: int) -> None:
        """Lay the syllables of a separate ``lyrics`` under the bar's notes, one each."""
        events = self._between(element, (bar, 0), (bar, self._bars[bar].length))
        struck = {
            each.offset: each
            for each in events
            if each.step is not None and each.duration and not each.marks & _TIE_STOP
        }
        verse = element.find("verse")
        syllables = (element if verse is None else verse).iter("syl")
        for offset, syllable in zip(sorted(struck), syllables, strict=False):
            struck[offset].syllable = struck[offset].syllable or sung([syllable])


def _beyond(event: Event, first: list[Event], last: list[Event], line: list[Event]) -> bool:
    """Grace notes share their main note's time, so a line may start or end between the two."""
    return any(
        (line.index(event) - line.index(end)) * side > 0
        for ends, side in ((first[:1], -1), (last[-1:], 1))
        for end in ends
        if (end.line, end.place) == (event.line, event.place)
        and outermost(end.element) is not outermost(event.element)
    )
