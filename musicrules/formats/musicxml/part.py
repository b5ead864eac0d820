"""The notes of one MusicXML part, read measure by measure.

What cannot be read is mended or passed over, and counted in the draft's repairs.
"""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction

from musicrules.formats.drafts import (
    MARK_OF_TIE,
    REST,
    MarkingDraft,
    PartDraft,
    Place,
    Time,
    simplest,
)
from musicrules.formats.musicxml import values
from musicrules.formats.musicxml.directions import DirectionReader
from musicrules.formats.musicxml.similes import Simile, write_out
from musicrules.formats.musicxml.values import MARK_OF_TAG, number
from musicrules.formats.xml import Element
from musicrules.model.score import FREE, Mark
from musicrules.theory.metre import units_per_beat

_GRACE, _HIDDEN, _CUE, _TUPLET = map(int, (Mark.GRACE, Mark.HIDDEN, Mark.CUE, Mark.TUPLET))
_SMALL, _TIE_START, _TIED = map(int, (Mark.SMALL, Mark.TIE_START, Mark.TIE_START | Mark.TIE_STOP))
_STEMS: dict[str | None, int] = {"up": int(Mark.STEM_UP), "down": int(Mark.STEM_DOWN)}
_SIDE_STAVES = {
    "ossia": "ossia notes",
    "editorial": "notes on an editor's staff",
    "cue": "silent cue notes",
    "alternate": "notes that another staff shows too",
}
"""The types of staff whose notes are not played, and what those are called."""
_WHOLE_CHORD = ~(_TIED | _HIDDEN | _CUE | _SMALL | _GRACE)
"""Editors write these marks on one note of a chord and mean them for all."""
_NO_LENGTH = -1
_MAX_LINE = 9999
_FIRST_NAMED_LINE = 100  # voices and staves that have names are numbered clear of the others
_RATIO = ("actual-notes", "normal-notes")


class PartReader:
    """Walks a part's measures in the order written, keeping the position within the bar."""

    def __init__(
        self, name: str, units_per_quarter: int, *, cues_sound: bool, is_alone: bool
    ) -> None:
        self.part = PartDraft(name)
        self._flaws: dict[str, str] = {}
        self._is_alone = is_alone
        self._side_staves: dict[int, str] = {}
        self._similes: list[Simile] = []
        self._open_similes: dict[tuple[str, int], Simile] = {}
        self._verses: dict[str, dict[int, str]] = defaultdict(dict)
        self._open_ties: set[float] = set()
        self._directions = DirectionReader(self.part)
        self._cues_sound = cues_sound
        self._units_per_quarter = units_per_quarter
        self._division: Time = units_per_quarter
        self._transpositions: dict[int, values.Transposition] = {}
        self._lines: dict[str | None, int] = {None: 1}
        self._durations: dict[str | None, Time] = {}
        self._tuplets: dict[tuple, Time] = {}
        self._chord_marks = 0
        self._bar = 0
        # Tuplets are often rounded to whole divisions, so the file's clock is kept beside ours.
        self._now: Time = 0
        self._stated_now: Time = 0
        self._exact: dict[Time, Time] = {}
        self._chord_onset: Time = 0
        self._end: Time = 0
        self._skipped_to: Time = 0
        self._metre = FREE

    def read_measure(self, printed: str, measure: Element) -> None:
        self._bar = len(self.part.lengths)
        self.part.numbers.append(printed)
        self._now = self._stated_now = self._chord_onset = self._end = self._skipped_to = 0
        self._exact = {}
        barlines = []
        for element in measure:
            tag = element.tag
            try:
                if tag == "note":
                    self._read_note(element)
                elif tag == "barline":
                    barlines.append((element, self._now))
                else:
                    self._read_other(element)
            except ValueError as error:
                self._mend(f"passed over <{tag}> that cannot be read", error)
        # An invisible skip may fill a bar, but not overfill it.
        beats, unit, _ = self._metre = self.part.metres.get(self._bar, self._metre)
        if beats and self._skipped_to > self._end:
            full = simplest(Fraction(4 * self._units_per_quarter * beats, unit))
            self._skipped_to = min(self._skipped_to, full)
        self._end = max(self._end, self._skipped_to)
        self.part.lengths.append(self._end)
        for barline, now in barlines:
            offset = {"left": 0, "middle": now}.get(barline.get("location", ""), self._end)
            try:
                self._directions.read_barline(barline, (self._bar, offset))
            except ValueError as error:
                self._mend("passed over <barline> that cannot be read", error)

    def finish(self) -> PartDraft:
        """Give the draft, or raise ``ValueError`` if its repeat signs pass the limit of notes."""
        part = self.part
        self._directions.close_phrases(self._last_onset())
        if self._verses:
            part.syllables = self._verses[min(self._verses, key=lambda verse: (len(verse), verse))]
        if similes := [*self._similes, *self._open_similes.values()]:
            write_out(part, similes)
        if self._side_staves:
            self._drop_side_staves()
        return part

    def _drop_side_staves(self) -> None:
        """Number the staves that are played from 1. Words on the others hold for the whole part."""
        part = self.part
        gone = set(self._side_staves) - {note[6] for note in part.notes if note[4] != REST}

        def renumbered(staff: int) -> int:
            return 0 if staff in gone else staff - sum(other < staff for other in gone)

        part.notes = [(*note[:6], renumbered(note[6]), *note[7:]) for note in part.notes]
        part.markings = [
            marking._replace(staff=renumbered(marking.staff))
            for marking in part.markings
            if marking.staff not in gone or marking.kind in ("tempo", "words")
        ]

    def _mend(self, repair: str, error: ValueError) -> None:
        """Count a repair, which names the first place that needed it."""
        first = f"{repair}, as in bar {self.part.numbers[-1][:20]}: {error}"
        self.part.repairs[self._flaws.setdefault(repair, first)] += 1

    def _last_onset(self) -> Place:
        return self.part.notes[-1][1:3] if self.part.notes else (0, 0)

    def _read_other(self, element: Element) -> None:
        tag = element.tag
        if tag in ("backup", "forward"):
            self._move(element)
        elif tag == "direction":
            staff = self._line(element.findtext("staff"))
            self._directions.read_direction(element, self._shifted(element), staff)
        elif tag == "attributes":
            self._read_attributes(element)
        elif tag == "sound":
            place = self._shifted(element)
            self.part.add_words("", place, 0, self._directions.read_sound(element, place))
        elif tag == "grouping":
            self._directions.read_grouping(element, (self._bar, self._now), self._last_onset())

    def _shifted(self, element: Element) -> Place:
        offset = element.findtext("offset")
        shifted = self._now + number(offset) * self._division if offset else self._now
        return self._bar, max(0, min(shifted, self._units_per_quarter << 16))

    def _line(self, text: str | None) -> int:
        """Number a staff or voice; the standard allows a voice any name."""
        if text not in self._lines:
            label = str(text).strip()
            usual = label.isdecimal() and len(label) < 5
            unused = min(_FIRST_NAMED_LINE + len(self._lines), _MAX_LINE)
            self._lines[text] = int(label) if usual else unused
        return self._lines[text]

    def _duration(self, text: str | None) -> Time:
        duration = number(text) * self._division
        if duration < 0:
            raise ValueError(f"the duration {text} is negative")
        self._durations[text] = duration
        return duration

    def _move(self, element: Element) -> None:
        distance = self._duration(element.findtext("duration"))
        self._stated_now += distance if element.tag == "forward" else -distance
        if self._stated_now < 0:
            self.part.repairs["stopped backups at the start of their bar"] += 1
            self._stated_now = 0
        self._now = self._exact.get(self._stated_now, self._stated_now)
        if self._exact and self._stated_now not in self._exact:
            # Programs make up for their rounding with tiny steps that move no note in print.
            step = Fraction(self._units_per_quarter, 8)
            nearest = round(self._now / step) * step
            if abs(nearest - self._now) < step / 6:
                self._now = simplest(nearest)
        self._skipped_to = max(self._skipped_to, self._now)

    def _read_attributes(self, attributes: Element) -> None:
        if (divisions := attributes.findtext("divisions")) is not None:
            self._division = simplest(Fraction(self._units_per_quarter) / number(divisions))
            self._durations.clear()
        for element in attributes.iterchildren("transpose"):
            staff = self._line(element.get("number")) if element.get("number") else 0
            kept = self._transpositions if staff else {}
            self._transpositions = {**kept, staff: values.read_transposition(element)}
        # A signature at the very end of a bar announces the next one.
        bar = self._bar + (self._now > 0)
        if (time := attributes.find("time")) is not None:
            self.part.metres.setdefault(bar, values.read_metre(time))
        for child in attributes.iterchildren("staff-details", "measure-style", "directive"):
            if child.tag == "staff-details":
                self._read_staff_type(child)
            elif child.tag == "measure-style":
                self._read_simile(child)
            else:
                self.part.add_words(child.text or "", (self._bar, self._now))
        if (key := attributes.find("key")) is not None and key.get("number", "1") == "1":
            self.part.keys[bar] = values.read_key(key, self._transposition(1))

    def _read_staff_type(self, details: Element) -> None:
        staff, kind = self._line(details.get("number")), details.findtext("staff-type", "").strip()
        if kind in _SIDE_STAVES and not self._is_alone:
            self._side_staves[staff] = _SIDE_STAVES[kind]
        elif kind:
            self._side_staves.pop(staff, None)

    def _read_simile(self, style: Element) -> None:
        staff = self._line(style.get("number")) if style.get("number") else 0
        place = self._bar, self._now
        for sign in style.iterchildren("measure-repeat", "beat-repeat"):
            for key in [key for key in self._open_similes if key[0] == sign.tag]:
                if staff in (0, key[1]):
                    self._similes.append(self._open_similes.pop(key)._replace(stop=place))
            if sign.get("type") != "start":
                continue
            beats, unit, _ = self.part.metres.get(self._bar, self._metre)
            beat = values.note_value(sign.findtext("slash-type"), len(sign.findall("slash-dot")))
            beat = beat or Fraction(4 * units_per_beat(beats), unit or 4)
            count = max(int(number((sign.text or "").strip() or "1")), 1)
            bars = count if sign.tag == "measure-repeat" else 0
            simile = Simile(staff, bars, simplest(beat * self._units_per_quarter), place)
            self._open_similes[sign.tag, staff] = simile

    def _transposition(self, staff: int) -> values.Transposition:
        return self._transpositions.get(staff) or self._transpositions.get(0, (0, 0))

    def _read_note(self, note: Element) -> None:
        children = {}
        for each in note:
            children[each.tag] = each
        get = children.get
        text = None if (child := get("staff")) is None else child.text
        staff = self._lines.get(text) or self._line(text)
        text = None if (child := get("voice")) is None else child.text
        voice = self._lines.get(text) or self._line(text)
        onset, duration = self._take_time(note, children)
        pitch, alter = self._pitch(children, staff)
        if duration == _NO_LENGTH:
            self.part.leave_out("notes whose length cannot be read", pitch != REST)
            return
        marks = _GRACE if "grace" in children else 0
        if "time-modification" in children:
            marks |= _TUPLET
        if (child := get("stem")) is not None:
            marks |= _STEMS.get(child.text, 0)
        if "notations" in children:
            marks |= self._read_notations(note, (self._bar, onset), staff, voice)
        if "tie" in children or marks & _TIED:
            marks = marks & ~_TIED | self._ties(note, pitch)
        if note.get("print-object") == "no":
            marks |= _HIDDEN
        if "cue" in children:
            marks |= _CUE | _SMALL
        elif (child := get("type")) is not None and child.get("size") in ("cue", "grace-cue"):
            marks |= _SMALL
        if pitch == REST:
            if marks & MARK_OF_TAG["fermata"]:
                span = (self._bar, onset), (self._bar, onset + duration)
                self.part.markings.append(MarkingDraft("fermata", "", *span, staff, voice))
        elif staff in self._side_staves:
            self.part.leave_out(self._side_staves[staff])
            pitch = REST
        elif marks & _CUE and not self._cues_sound:
            self.part.leave_out("silent cue notes")
            pitch = REST
        elif "lyric" in children:
            for lyric in note.iterchildren("lyric"):
                if syllable := values.read_syllable(lyric):
                    self._verses[lyric.get("number", "1")].setdefault(
                        len(self.part.notes), syllable
                    )
        if "chord" in children:
            marks |= self._chord_marks
        self._chord_marks = marks & _WHOLE_CHORD
        self.part.notes.append(
            (note.get("id", ""), self._bar, onset, duration, pitch, alter, staff, voice, marks)
        )

    def _ties(self, note: Element, pitch: float) -> int:
        """A start drawn before a stop is a loose tie on one note, unless a tie arrives there."""
        drawn = [tied.get("type", "") for tied in note.iter("tied")]
        if len(drawn) > 1:
            drawn = [kind for kind in drawn if kind != "continue"]  # the same tie, on a new system
        if drawn == ["start", "stop"] and pitch not in self._open_ties:
            drawn = ["stop"]
        marks = 0
        for kind in (*drawn, *(tie.get("type", "") for tie in note.iterchildren("tie"))):
            marks |= MARK_OF_TIE.get(kind, 0)
        (self._open_ties.add if marks & _TIE_START else self._open_ties.discard)(pitch)
        return marks

    def _pitch(self, children: dict[str, Element], staff: int) -> tuple[float, float]:
        if "pitch" not in children:
            if "rest" not in children:
                self.part.leave_out("unpitched notes")
            return REST, 0
        step = alter = octave = None
        for child in children["pitch"]:
            tag = child.tag
            if tag == "step":
                step = child.text
            elif tag == "octave":
                octave = child.text
            elif tag == "alter":
                alter = child.text
        transposition = self._transposition(staff) if self._transpositions else (0, 0)
        try:
            return values.sounding_pitch(step, alter, octave, transposition)
        except ValueError as error:
            self._mend("left out notes whose pitch cannot be read", error)
            return REST, 0

    def _take_time(self, note: Element, children: dict[str, Element]) -> tuple[Time, Time]:
        """Give a note's onset and duration, and move on unless it joins a chord."""
        stated: Time = 0
        duration: Time = 0
        if "grace" not in children:
            try:
                text = children["duration"].text if "duration" in children else ""
                duration = stated = self._durations.get(text) or self._duration(text)
                if stated and "time-modification" in children and "type" in children:
                    duration = self._tuplet_duration(note, children, stated)
            except ValueError as error:
                return self._take_written_time(note, children, error)
        if "chord" not in children:
            self._chord_onset = self._now
            self._now += duration
            self._stated_now += stated
            if self._now != self._stated_now:
                self._exact[self._stated_now] = self._now
            if self._now > self._end:
                self._end = self._now
        return self._chord_onset, duration

    def _take_written_time(
        self, note: Element, children: dict[str, Element], error: ValueError
    ) -> tuple[Time, Time]:
        """Give a note whose duration is faulty its printed value."""
        duration = step = values.written_value(note) * self._units_per_quarter
        if duration:
            self._mend("gave notes their printed value", error)
        with suppress(ValueError):  # the file's later notes count on a negative duration
            step = number(note.findtext("duration")) * self._division
        if self._now + step < 0:
            step = 0
        if "chord" not in children:
            self._chord_onset = self._now
            self._now += step
            self._stated_now += step
            if self._now > self._end:
                self._end = self._now
        return self._chord_onset, simplest(duration) or _NO_LENGTH

    def _tuplet_duration(self, note: Element, children: dict[str, Element], stated: Time) -> Time:
        """The written value, if the stated duration is only its rounding."""
        ratio = {child.tag: child.text for child in children["time-modification"]}
        dots = len(note.findall("dot")) if "dot" in children else 0
        key = (children["type"].text, dots, *map(ratio.get, _RATIO), stated, self._division)
        if key not in self._tuplets:
            written = values.written_value(note) * self._units_per_quarter
            is_rounded = written and -self._division < written - stated < self._division
            self._tuplets[key] = simplest(written) if is_rounded else stated
        return self._tuplets[key]

    def _read_notations(self, note: Element, place: Place, staff: int, voice: int) -> int:
        marks = 0
        for notations in note.iterchildren("notations"):
            for item in notations.iterdescendants():
                tag = item.tag
                if tag == "slur":
                    self._directions.read_span(item, place, staff, voice)
                elif tag in MARK_OF_TAG:
                    marks |= MARK_OF_TAG[tag]
                elif tag == "tied":
                    marks |= _TIED
                elif tag == "wavy-line" and item.get("type") == "start":
                    marks |= MARK_OF_TAG["trill-mark"]
                elif tag == "dynamics":
                    self._directions.read_dynamics(item, place, staff)
        return marks
