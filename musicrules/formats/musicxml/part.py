"""The notes of one MusicXML part, read measure by measure. Faults raise ``ValueError``."""

from collections import Counter
from fractions import Fraction

from musicrules.formats.drafts import MARK_OF_TIE, REST, MarkingDraft, PartDraft, Place, Time
from musicrules.formats.musicxml import values
from musicrules.formats.musicxml.directions import DirectionReader
from musicrules.formats.musicxml.values import number, simplest
from musicrules.formats.xml import Element
from musicrules.model.score import FREE, Mark

_GRACE, _HIDDEN, _CUE, _TUPLET = map(int, (Mark.GRACE, Mark.HIDDEN, Mark.CUE, Mark.TUPLET))
_MARKS = {
    tag: int(mark)
    for tags, mark in {
        "staccato spiccato": Mark.STACCATO,
        "staccatissimo": Mark.STACCATISSIMO,
        "tenuto": Mark.TENUTO,
        "detached-legato": Mark.TENUTO | Mark.STACCATO,
        "accent strong-accent": Mark.ACCENT,
        "fermata": Mark.FERMATA,
        "trill-mark shake": Mark.TRILL,
        "turn inverted-turn delayed-turn delayed-inverted-turn vertical-turn haydn": Mark.TURN,
        "mordent inverted-mordent schleifer": Mark.MORDENT,
        "tremolo": Mark.TREMOLO,
        "arpeggiate": Mark.ARPEGGIO,
    }.items()
    for tag in tags.split()
}
_WHOLE_CHORD = int(~(Mark.TIE_START | Mark.TIE_STOP | Mark.HIDDEN | Mark.CUE | Mark.GRACE))
"""Editors write these marks on one note of a chord and mean them for all."""
_MAX_LINE = 9999
_FIRST_NAMED_LINE = 100  # voices and staves that have names are numbered clear of the others
_RATIO = ("actual-notes", "normal-notes")


class PartReader:
    """Walks a part's measures in the order written, keeping the position within the bar."""

    def __init__(self, name: str, units_per_quarter: int, *, cues_sound: bool) -> None:
        self.part = PartDraft(name)
        self.repairs: Counter[str] = Counter()
        self._directions = DirectionReader(self.part)
        self._cues_sound = cues_sound
        self._units_per_quarter = units_per_quarter
        self._division: Time = units_per_quarter
        self._transpositions: dict[int, values.Transposition] = {0: (0, 0)}
        self._lines: dict[str | None, int] = {None: 1}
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
        self._now = self._stated_now = self._chord_onset = self._end = self._skipped_to = 0
        self._exact = {}
        barlines = []
        for element in measure:
            tag = element.tag
            if tag == "note":
                self._read_note(element)
            elif tag in ("backup", "forward"):
                self._move(element)
            elif tag == "direction":
                staff = self._line(element.findtext("staff"))
                self._directions.read_direction(element, self._shifted(element), staff)
            elif tag == "attributes":
                self._read_attributes(element)
            elif tag == "sound":
                place = self._shifted(element)
                self.part.add_words("", place, 0, self._directions.read_sound(element, place))
            elif tag == "barline":
                barlines.append((element, self._now))
        # An invisible skip may fill a bar, but not overfill it.
        beats, unit, _ = self._metre = self.part.metres.get(self._bar, self._metre)
        if beats and self._skipped_to > self._end:
            full = simplest(Fraction(4 * self._units_per_quarter * beats, unit))
            self._skipped_to = min(self._skipped_to, full)
        self._end = max(self._end, self._skipped_to)
        self.part.numbers.append(printed)
        self.part.lengths.append(self._end)
        for barline, now in barlines:
            offset = {"left": 0, "middle": now}.get(barline.get("location", ""), self._end)
            self._directions.read_barline(barline, (self._bar, offset))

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
        return duration

    def _move(self, element: Element) -> None:
        distance = self._duration(element.findtext("duration"))
        self._stated_now += distance if element.tag == "forward" else -distance
        if self._stated_now < 0:
            self.repairs["stopped backups at the start of their bar"] += 1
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
        for element in attributes.iterchildren("transpose"):
            staff = self._line(element.get("number")) if element.get("number") else 0
            kept = self._transpositions if staff else {}
            self._transpositions = {**kept, staff: values.read_transposition(element)}
        # A signature at the very end of a bar announces the next one.
        bar = self._bar + (self._now > 0)
        if (time := attributes.find("time")) is not None:
            self.part.metres.setdefault(bar, values.read_metre(time))
        if (key := attributes.find("key")) is not None:
            signature = values.read_key(key, self._transposition(1))
            if signature and key.get("number", "1") == "1":
                self.part.keys[bar] = signature

    def _transposition(self, staff: int) -> values.Transposition:
        return self._transpositions.get(staff) or self._transpositions.get(0, (0, 0))

    def _read_note(self, note: Element) -> None:
        children = {child.tag: child for child in note}
        get = children.get
        staff = 1 if (child := get("staff")) is None else self._line(child.text)
        voice = 1 if (child := get("voice")) is None else self._line(child.text)
        marks = _GRACE if "grace" in children else 0
        onset, duration = self._take_time(note, children)
        if "time-modification" in children:
            marks |= _TUPLET
        if "tie" in children:
            for tie in note.iterchildren("tie"):
                marks |= MARK_OF_TIE.get(tie.get("type", ""), 0)
        if "notations" in children:
            marks |= self._read_notations(note, (self._bar, onset), staff, voice)
        if note.get("print-object") == "no":
            marks |= _HIDDEN
        if "cue" in children:
            marks |= _CUE
        pitch, alter = self._pitch(get("pitch"), staff)
        if pitch == REST:
            if marks & _MARKS["fermata"]:
                span = (self._bar, onset), (self._bar, onset + duration)
                self.part.markings.append(MarkingDraft("fermata", "", *span, staff, voice))
        elif marks & _CUE and not self._cues_sound:
            self.repairs["left out silent cue notes"] += 1
            pitch = REST
        if "chord" in children:
            marks |= self._chord_marks
        self._chord_marks = marks & _WHOLE_CHORD
        self.part.notes.append(
            (note.get("id", ""), self._bar, onset, duration, pitch, alter, staff, voice, marks)
        )

    def _pitch(self, element: Element | None, staff: int) -> tuple[int, int]:
        if element is None:
            return REST, 0
        get = {child.tag: child.text for child in element}.get
        spelled = values.sounding_pitch(
            get("step"), get("alter"), get("octave"), self._transposition(staff)
        )
        if 0 <= spelled[0] <= 127:
            return spelled
        self.repairs["left out notes beyond MIDI's range"] += 1
        return REST, 0

    def _take_time(self, note: Element, children: dict[str, Element]) -> tuple[Time, Time]:
        """Give a note's onset and duration, and move on unless it joins a chord."""
        stated: Time = 0
        if "grace" not in children:
            if "duration" not in children:
                raise ValueError("a note has no duration")
            stated = self._duration(children["duration"].text)
        duration = stated
        if stated and "time-modification" in children and "type" in children:
            duration = self._tuplet_duration(note, children, stated)
        if "chord" not in children:
            self._chord_onset = self._now
            self._now += duration
            self._stated_now += stated
            if self._now != self._stated_now:
                self._exact[self._stated_now] = self._now
            if self._now > self._end:
                self._end = self._now
        return self._chord_onset, duration

    def _tuplet_duration(self, note: Element, children: dict[str, Element], stated: Time) -> Time:
        """The written value, if the stated duration is only its rounding."""
        ratio = {child.tag: child.text for child in children["time-modification"]}
        dots = len(note.findall("dot")) if "dot" in children else 0
        name, actual, normal = children["type"].text, *map(ratio.get, _RATIO)
        key = (name, dots, actual, normal, stated, self._division)
        if key not in self._tuplets:
            self._tuplets[key] = stated
            value = values.note_value(name, dots)
            if value and actual and normal and number(actual):
                written = value * self._units_per_quarter * number(normal) / number(actual)
                if abs(written - stated) < self._division:
                    self._tuplets[key] = simplest(written)
        return self._tuplets[key]

    def _read_notations(self, note: Element, place: Place, staff: int, voice: int) -> int:
        marks = 0
        for notations in note.iterchildren("notations"):
            for item in notations.iterdescendants():
                tag = item.tag
                if tag == "slur":
                    self._directions.read_span(item, place, staff, voice)
                elif tag in _MARKS:
                    marks |= _MARKS[tag]
                elif tag == "tied":
                    marks |= MARK_OF_TIE.get(item.get("type", ""), 0)
                elif tag == "wavy-line" and item.get("type") == "start":
                    marks |= _MARKS["trill-mark"]
                elif tag == "dynamics":
                    self._directions.read_dynamics(item, place, staff)
        return marks
