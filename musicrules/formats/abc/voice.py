"""One voice of an ABC tune while it is read: its settings, its clock, and its notes and bars."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from musicrules.errors import MAX_BARS, MAX_NOTES, MAX_TICK
from musicrules.formats.abc.fields import WHOLE, BadNotation, Key, read_accidental, scaled
from musicrules.formats.abc.transposition import Interval, total
from musicrules.model.score import FREE, Mark, Metre, Sign, nearest_key
from musicrules.theory.metre import is_compound
from musicrules.theory.spelling import LETTERS, LINE_OF_FIFTHS, natural_pitch

Note = list[Any]
NOTE_COLUMNS = (
    "onset_tick",
    "duration_tick",
    "pitch",
    "alter",
    "voice",
    "marks",
    "detune",
    "syllable",
)
"""A note is a list of these values, and then its white key and alteration as written.

Its voice is its layer: overlays (``&``) are 2 and up.
"""
ONSET, DURATION, PITCH, ALTER, LAYER, MARKS, DETUNE, SYLLABLE, _NATURAL, _WRITTEN_ALTER = range(10)

_STEPS = {letter: natural_pitch(step) for step, letter in enumerate(LETTERS + LETTERS.lower(), 35)}
_MAX_LAYERS = 100
_GRACE, _TUPLET = int(Mark.GRACE), int(Mark.TUPLET)
_TIE_START, _TIE_STOP = int(Mark.TIE_START), int(Mark.TIE_STOP)
_OPENING_SIGNS = int(Sign.OPENING)


@dataclass
class Bar:
    """A bar as written. ``ending`` and ``part`` are set only where one starts."""

    start: int
    metre: Metre
    key: tuple[int, str | None]  # the signature as it sounds, and the mode
    signs: int = 0
    times: int = 2
    ending: int = 0
    part: str = ""


@dataclass
class Voice:
    """Notes are added by ``add_pitch``, and then placed together by ``advance``."""

    unit: int = 0
    metre: Metre = FREE
    key: Key = field(default_factory=Key)
    shifts: dict[str, Interval] = field(default_factory=dict)
    propagation: str = "pitch"
    steps_per_octave: int = 12
    name: str = ""
    is_drum: bool = False
    notes: list[Note] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    markings: list[tuple[str, str, float, int, int]] = field(default_factory=list)
    phrase_ends: list[int] = field(default_factory=list)  # each at or after its last onset
    sung_notes: int = 0  # those that a line of words has taken
    tick: int = 0
    marks: int = 0  # waiting for their note

    def __post_init__(self) -> None:
        self._in_bar = False
        self._signs, self._ending, self._part = 0, 0, ""  # waiting for their bar
        self._carried: dict[str | int, float] = {}
        self._tied: dict[int, float] = {}
        self._coming: list[Note] = []
        self._latest: list[Note] = []
        self._latest_length = 0
        self._tuplet, self._tuplet_left = (1, 1), 0
        self._broken = 0  # the next note's share of its length, in eighths
        self._layer, self._first_layer_end = 1, 0
        self._overlaid = 0  # the row of the bar that an overlay has reached
        self._overlay_start: tuple[int, int] | None = None  # the row and tick of a "(&"
        self._slurs: list[int] = []
        self._hairpins: dict[str, int] = {}
        self._shift = total(list(self.shifts.values()))

    def with_same_settings(self) -> "Voice":
        return replace(
            self, shifts=dict(self.shifts), notes=[], bars=[], markings=[], phrase_ends=[]
        )

    def transpose(self, shifts: dict[str, Interval]) -> None:
        self.shifts |= shifts
        self._shift = total(list(self.shifts.values()))

    @property
    def full_bar(self) -> int:
        return WHOLE * self.metre[0] // (self.metre[1] or 1)

    def add_pitch(self, alter: float | None, letter: str, octaves: str, ticks: int) -> bool:
        """Add a note to the coming chord, or with no ``ticks`` a grace note before it.

        ``alter`` is its own accidental. False if the note is too high or low to be added.
        """
        natural, step = _STEPS[letter], letter.upper()
        if octaves:
            natural += 12 * (octaves.count("'") - octaves.count(","))
        scope = step if self.propagation == "pitch" else natural
        marks = self.marks if ticks else _GRACE
        is_tied = ticks and natural in self._tied
        if alter is not None:
            if self.propagation != "not":
                self._carried[scope] = alter
        elif is_tied or scope in self._carried:
            alter = self._tied[natural] if is_tied else self._carried[scope]
        elif sign := self.key.accidentals.get(step):
            alter = read_accidental(sign, self.steps_per_octave) or 0
        else:
            alter = 0
        spelt = alter if type(alter) is int else nearest_key(alter)
        pitch, detune = natural + spelt + self._shift.semitones, alter - spelt
        if not 0 <= pitch <= 127:
            return False
        if self._shift.fifths:
            spelt += (LINE_OF_FIFTHS.index(step) + self._fifths_moved()) // 7
        marks |= _TIE_STOP if is_tied else 0
        self._coming.append(
            [0, ticks, pitch, spelt, self._layer, marks, detune, "", natural, alter]
        )
        return True

    def advance(self, ticks: int, multiplier: str = "") -> None:
        """Place the coming notes, if there are any, and move on by ``ticks``."""
        if not self._in_bar:
            self._open_bar()
        top, bottom, marks = 1, 1, 0
        if self._tuplet_left:
            self._tuplet_left -= 1
            (top, bottom), marks = self._tuplet, _TUPLET
        if self._broken:
            top, bottom, self._broken = top * self._broken, bottom * 8, 0
        if self._tied:
            self._tied = {}
        for note in self._coming:
            note[ONSET] = self.tick
            if multiplier or bottom > 1:
                note[DURATION] = scaled(note[DURATION], multiplier) * top // bottom
                note[MARKS] |= marks
            if note[MARKS] & _TIE_START:
                self._hold(note)
        self._latest_length = (scaled(ticks, multiplier) if multiplier else ticks) * top // bottom
        self.notes += self._coming
        self._latest, self._coming, self.marks = self._coming, [], 0
        self.tick += self._latest_length
        if self.tick > MAX_TICK // 2 or len(self.notes) > MAX_NOTES:
            raise BadNotation(f"too long: the limit is {MAX_NOTES:,} notes")

    def rest_bars(self, count: int) -> None:
        for bar in range(count):
            if bar:
                self.end_bar()
            self.advance(self.full_bar or WHOLE)

    def tie(self, within_chord: bool) -> None:
        for note in self._coming[-1:] if within_chord else self._latest:
            if note[DURATION]:
                note[MARKS] |= _TIE_START
                if not within_chord:
                    self._hold(note)

    def _hold(self, note: Note) -> None:
        """A tie carries its accidental over the bar line."""
        self._tied[note[_NATURAL]] = note[_WRITTEN_ALTER]

    def start_tuplet(self, text: str) -> None:
        """Read ``p:q:r``: the next r notes take q/p of their time."""
        count, time, notes = (int(part or 0) for part in f"{text}::".split(":")[:3])
        compound = is_compound(self.metre.beats) and set(self.metre.grouping) <= set("3+")
        usual = 3 if count in (2, 4, 8) or (compound and count not in (3, 6)) else 2
        if count > 1:
            self._tuplet, self._tuplet_left = (time or usual, count), notes or count

    def break_rhythm(self, sign: str) -> None:
        """Dot the latest note and halve the next, or for ``<`` the reverse."""
        if self._broken or not self._in_bar:
            return
        moved = (8 - (8 >> len(sign))) * (1 if sign[0] == ">" else -1)
        for note in self._latest:
            note[DURATION] += note[DURATION] * moved // 8
        self.tick += self._latest_length * moved // 8
        self._broken, self._latest_length = 8 - moved, 0

    def slur(self, sign: str) -> None:
        """Slurs nest, except that one may end on the very note on which the next starts."""
        if sign == "(":
            self._slurs.append(self.tick)
        elif self._slurs:
            in_chord = self._coming and self._coming[-1][DURATION]
            end = self.tick if in_chord else self._latest[-1][ONSET] if self._latest else 0
            is_lone = self._slurs[-1] == end and len(self._latest) == 1 and not self._coming
            start = self._slurs.pop(-2 if is_lone and len(self._slurs) > 1 else -1)
            if end > start:
                self.markings.append(("slur", "", float("nan"), start, end - start))

    def hairpin(self, kind: str, sign: str) -> None:
        if sign == "(":
            self._hairpins[kind] = self.tick
        elif (start := self._hairpins.pop(kind, self.tick)) < self.tick:
            self.markings.append((kind, "", float("nan"), start, self.tick - start))

    def mark(self, kind: str, text: str, quarters_per_minute: float = float("nan")) -> None:
        self.markings.append((kind, text, quarters_per_minute, self.tick, 0))

    def overlay(self, sign: str) -> None:
        """Go back by one bar line for another line of notes, or within "(& ... &)" to its start."""
        if sign != "&":
            start = (len(self.bars) - self._in_bar, self.tick)
            self._overlay_start = start if sign == "(&" else None
        elif self.bars and self._layer < _MAX_LAYERS:
            row = self._overlaid if self._layer > 1 else len(self.bars) - 1
            again = self._layer > 1 and self.tick == self.bars[row].start
            row = max(row - again, 0)
            self._first_layer_end = self._first_layer_end or self.tick
            self._overlaid, self.tick = self._overlay_start or (row, self.bars[row].start)
            self._overlaid = min(self._overlaid, len(self.bars) - 1)
            self._in_bar, self._layer = True, self._layer + (not again)

    def repeat_bars(self, count: int) -> bool:
        """Write out the last one or two bars again; False if the sign does not fill a bar."""
        if self._in_bar or self._coming or len(self.bars) < count:
            return False
        for _ in range(count):
            start = self.bars[-count].start
            stop = self.bars[-1].start if count > 1 else self.tick
            earlier = takewhile(lambda note: note[ONSET] >= start, reversed(self.notes))  # noqa: B023
            copies = [list(note) for note in earlier if note[ONSET] < stop][::-1]
            for note in copies:
                note[ONSET], note[SYLLABLE] = note[ONSET] + self.tick - start, ""
            self.notes += copies
            self._tuplet_left = self._broken = 0
            self.advance(stop - start)
            self._latest = [note for note in copies if note[ONSET] == copies[-1][ONSET]]
            self.end_bar()
        return True

    def sign(self, sign: int) -> None:
        """Put an opening sign on the next bar to start, and any other on the latest bar."""
        if sign & _OPENING_SIGNS:
            self._signs |= int(sign)
        elif self.bars:
            self.bars[-1].signs |= int(sign)

    def start_ending(self, ending: int) -> None:
        self.end_bar()
        self._ending |= ending

    def start_part(self, part: str) -> None:
        self.end_bar()
        self._part = part

    def end_line(self) -> None:
        """Many books leave out the bar line at the end of a line."""
        if self._in_bar and self.tick - self.bars[-1].start == self.full_bar:
            self._in_bar = self._layer > 1

    def end_bar(self) -> None:
        self._carried, self.marks = {}, 0
        if self.phrase_ends and self.phrase_ends[-1] == self.tick:
            self.phrase_ends[-1] -= 1  # the mark stood before the bar line, and not before a note
        if self._layer > 1 and self._overlaid < len(self.bars) - 1:
            self._overlaid += 1
            self.tick = self.bars[self._overlaid].start
        else:
            self.tick = self._first_layer_end or self.tick
            self._in_bar, self._layer, self._first_layer_end = False, 1, 0

    def finish(self) -> int:
        """End the last bar, and count the grace notes that still wait for their note."""
        self._overlaid = len(self.bars)
        self.end_bar()
        return len(self._coming)

    def _fifths_moved(self) -> int:
        """Spell the transposition so that the key needs no double sharps or flats."""
        moved, fifths = self._shift.fifths, self.key.fifths + self._shift.fifths
        return moved - (fifths + 5) // 12 * 12 if moved and abs(fifths) > 7 else moved

    def _open_bar(self) -> None:
        if len(self.bars) >= MAX_BARS:
            raise BadNotation(f"too long: the limit is {MAX_BARS:,} bars")
        key = (self.key.fifths + self._fifths_moved() * (self.key.mode is not None), self.key.mode)
        self.bars.append(
            Bar(self.tick, self.metre, key, self._signs, ending=self._ending, part=self._part)
        )
        self._in_bar, self._signs, self._ending, self._part = True, 0, 0, ""
