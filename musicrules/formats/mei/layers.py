"""The events of one layer in one bar."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from musicrules.formats.drafts import MARK_OF_TIE, Time
from musicrules.formats.mei import values
from musicrules.formats.mei.events import Event, Line
from musicrules.formats.mei.rhythm import Slot, own_value
from musicrules.formats.mei.staves import Setting
from musicrules.formats.mei.values import LETTER_STEPS, whole
from musicrules.formats.xml import Element
from musicrules.model.score import Mark

_ARTICULATIONS = {
    "stacc": Mark.STACCATO,
    "dot": Mark.STACCATO,
    "spicc": Mark.STACCATO,
    "stacciss": Mark.STACCATISSIMO,
    "stroke": Mark.STACCATISSIMO,
    "ten": Mark.TENUTO,
    "acc": Mark.ACCENT,
    "marc": Mark.ACCENT,
}
_ORNAMENTS = {"t": Mark.TRILL, "s": Mark.TURN, "m": Mark.MORDENT, "w": Mark.MORDENT}
_TIES = {"i": MARK_OF_TIE["start"], "m": MARK_OF_TIE["continue"], "t": MARK_OF_TIE["stop"]}
_SWITCHES = {
    ("stem.dir", "up"): Mark.STEM_UP,
    ("stem.dir", "down"): Mark.STEM_DOWN,
    ("visible", "false"): Mark.HIDDEN,
    ("cue", "true"): Mark.SMALL,
    ("size", "cue"): Mark.SMALL,
}
_MARKING = frozenset(
    {
        "artic",
        "artic.ges",
        "ornam",
        "tie",
        "fermata",
        "stem.mod",
        "stem.dir",
        "visible",
        "cue",
        "size",
    }
)
_WHOLE_CHORD = int(~(Mark.TIE_START | Mark.TIE_STOP | Mark.HIDDEN | Mark.SMALL))
_GRACE, _TREMOLO = int(Mark.GRACE), int(Mark.TREMOLO)
_LETTER_BELOW = (0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 5, 6)


class LayerReader:
    """Turns the notes, chords and rests of a layer into events, and keeps the time."""

    def __init__(
        self,
        bar: int,
        line: Line,
        setting: Setting,
        defaults: dict[str, str],
        repairs: Counter[str],
    ) -> None:
        self.events: list[Event] = []
        self.now: Time = 0
        self.setting = setting
        self._bar, self._line, self._repairs = bar, line, repairs
        self._default_octave = whole(defaults.get("oct"), 0, 9)
        self.last_octave: int | None = None

    def read(self, slot: Slot) -> None:
        element = slot.element
        marks = slot.marks | _marks(element)
        if marks & _GRACE and not slot.marks & _TREMOLO:  # its slash is no tremolo
            marks &= ~_TREMOLO
        if element.tag == "note":
            self._add_note(element, slot.duration, marks).syllable = _syllable(element)
        elif element.tag in ("chord", "tabGrp"):
            self._read_chord(slot, marks)
        elif element.tag != "space":
            self._add(element, slot.duration, marks)
        self.now += slot.duration

    def _read_chord(self, slot: Slot, marks: int) -> None:
        chord = slot.element
        notes = [(note, _marks(note)) for note in chord.iter("note")]
        for _, own in notes:
            marks |= own & _WHOLE_CHORD & ~(_TREMOLO * bool(marks & _GRACE))
        sung = next(filter(None, map(_syllable, (chord, *(note for note, _ in notes)))), "")
        stated = own_value(chord) or (own_value(notes[0][0]) if notes else None)
        for note, own in notes:
            value = own_value(note) if note.get("dur") and chord.get("dur") else None
            duration = slot.duration
            if value and stated and value != stated:
                duration = values.scaled(duration, value, stated)
            event = self._add_note(note, duration, marks | own & ~_WHOLE_CHORD)
            event.syllable = sung
            event.staff = _first(note.get("staff") or chord.get("staff")) or event.staff

    def _add(self, element: Element, duration: Time, marks: int) -> Event:
        staff = _first(element.get("staff")) or self._line[0]
        event = Event(
            element, self._bar, self.now, duration, self._line, staff, self.setting, marks
        )
        self.events.append(event)
        return event

    def _add_note(self, note: Element, duration: Time, marks: int) -> Event:
        event, get = self._add(note, duration, marks), note.get
        letter = LETTER_STEPS.get((get("pname") or get("pname.ges") or "").strip().lower())
        stated = get("oct") or get("oct.ges")
        octave = whole(stated, 0, 9) if stated else self._default_octave or self.last_octave
        if self.setting.unpitched:
            return event
        if letter is not None and octave is not None:
            if not (stated or self._default_octave):
                self._repairs["gave notes without an octave that of the note before"] += 1
            event.step, self.last_octave = 7 * (octave + 1) + letter, octave
        elif (key := whole(get("pnum"), 0, 127)) is not None:
            event.step = 7 * (key // 12) + _LETTER_BELOW[key % 12]
            note.set("accid.ges", "s" if key % 12 in (1, 3, 6, 8, 10) else "n")
        return event

    def repeat(self, originals: list[Event], since: Time, length: Time) -> None:
        """Play again the events that start ``since`` within their bar, and move on."""
        self.events += repeated(originals, self._bar, self.now - since, self._line)
        self.now += length


def repeated(originals: list[Event], bar: int, shift: Time, line: Line) -> list[Event]:
    """The events that a repeat sign stands for."""
    return [
        replace(
            each,
            bar=bar,
            offset=each.offset + shift,
            line=line,
            staff=each.staff if each.line == line else line[0],
            original=each.original or each,
            octaves=each.octaves if each.original else 0,
        )
        for each in originals
    ]


def _first(names: str | None) -> str:
    return names.strip().partition(" ")[0] if names else ""


def _marks(element: Element) -> int:
    marks = 0
    for attribute in element.items():
        if attribute[0] in _MARKING:
            marks |= _mark(*attribute)
    for child in element:
        if child.tag == "artic":
            marks |= _mark("artic", child.get("artic") or child.get("artic.ges", ""))
        elif child.tag == "stem":
            marks |= _mark("stem.dir", child.get("dir", ""))
    return marks


@lru_cache(1024)
def _mark(attribute: str, value: str) -> int:
    tokens = set(value.replace("-", " ").split())
    if attribute.startswith("artic"):
        found = {_ARTICULATIONS.get(token, 0) for token in tokens}
    elif attribute == "ornam":
        found = {_ORNAMENTS.get(token[0].lower(), 0) for token in tokens}
    elif attribute == "tie":
        found = {_TIES.get(token[0], 0) for token in tokens}
    elif attribute == "fermata":
        found = {Mark.FERMATA}
    elif attribute == "stem.mod":
        found = {_TREMOLO * (value.endswith("slash") or value == "z")}
    else:
        found = {_SWITCHES.get((attribute, value), 0)}
    marks = 0
    for mark in found:
        marks |= int(mark)
    return marks


def _syllable(element: Element) -> str:
    """The syllable of the first verse, with a hyphen if its word goes on."""
    if not len(element):
        return element.get("syl", "").strip()
    verses = element.iterchildren("verse", "refrain")
    verse = next((each for each in verses if each.get("n", "1").strip() == "1"), element)
    holder = verse.find("volta")
    return sung((verse if holder is None else holder).findall("syl")) or element.get("syl", "")


def sung(syllables: list[Element]) -> str:
    text = " ".join(filter(None, map(values.words, syllables)))
    goes_on = text and (
        syllables[-1].get("wordpos") in ("i", "m") or syllables[-1].get("con") == "d"
    )
    return text.rstrip("-") + "-" if goes_on else text
