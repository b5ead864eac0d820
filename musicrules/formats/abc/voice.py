"""One voice of an ABC tune while it is read: its settings, its clock, and its notes and bars."""

from dataclasses import dataclass, field

from musicrules.errors import MAX_BARS, MAX_NOTES, MAX_TICK
from musicrules.formats.abc.fields import ALTERS, WHOLE, BadNotation, Key, scaled
from musicrules.model.score import Mark, Sign
from musicrules.theory.metre import is_compound
from musicrules.theory.spelling import LETTERS, natural_pitch

NOTE_COLUMNS = ("onset_tick", "duration_tick", "pitch", "alter", "voice", "marks")
"""A note is a list of these values. Its voice is its layer: overlays (``&``) are 2 and up."""
ONSET, DURATION, PITCH, ALTER, LAYER, MARKS = range(len(NOTE_COLUMNS))

_STEPS = {letter: natural_pitch(step) for step, letter in enumerate(LETTERS + LETTERS.lower(), 35)}
_MAX_LAYERS = 100
_GRACE, _TUPLET = int(Mark.GRACE), int(Mark.TUPLET)
_TIE_START, _TIE_STOP = int(Mark.TIE_START), int(Mark.TIE_STOP)
_OPENING_SIGNS = int(Sign.OPENING)


@dataclass
class Bar:
    """A bar as written. ``ending`` and ``part`` are set only where one starts."""

    start: int
    metre: tuple[int, int]
    key: Key
    signs: int = 0
    times: int = 2
    ending: int = 0
    part: str = ""


@dataclass
class Voice:
    """Notes are added by ``add_pitch``, and then placed together by ``advance``."""

    unit: int = 0
    metre: tuple[int, int] = (0, 0)
    key: Key = field(default_factory=Key)
    shifts: dict[str, int] = field(default_factory=dict)
    propagation: str = "pitch"
    name: str = ""
    is_drum: bool = False
    notes: list[list[int]] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    markings: list[tuple[str, str, float, int, int]] = field(default_factory=list)
    tick: int = 0
    marks: int = 0  # waiting for their note

    def __post_init__(self) -> None:
        self._in_bar = False
        self._signs, self._ending, self._part = 0, 0, ""  # waiting for their bar
        self._carried: dict[str | int, int] = {}
        self._tied: dict[int, int] = {}
        self._coming: list[list[int]] = []
        self._latest: list[list[int]] = []
        self._latest_length = 0
        self._tuplet, self._tuplet_left = (1, 1), 0
        self._broken = 0  # the next note's share of its length, in eighths
        self._layer, self._first_layer_end = 1, 0
        self._slurs: list[int] = []

    @property
    def full_bar(self) -> int:
        return WHOLE * self.metre[0] // (self.metre[1] or 1)

    def add_pitch(self, accidental: str, letter: str, octaves: str, ticks: int | None) -> None:
        """Add a note to the coming chord, or with no ``ticks`` a grace note before it."""
        natural, step = _STEPS[letter], letter.upper()
        if octaves:
            natural += 12 * (octaves.count("'") - octaves.count(","))
        scope = step if self.propagation == "pitch" else natural
        marks = self.marks if ticks else _GRACE
        if accidental:
            alter = ALTERS[accidental]
            if self.propagation != "not":
                self._carried[scope] = alter
        else:
            alter = self._carried.get(scope, self.key.alters.get(step, 0))
        if natural in self._tied and ticks:
            alter = alter if accidental else self._tied[natural]
            marks |= _TIE_STOP
        pitch = natural + alter + sum(self.shifts.values())
        if not 0 <= pitch <= 127:
            raise BadNotation("a note lies outside MIDI's range of pitches")
        self._coming.append([0, ticks or 0, pitch, alter, self._layer, marks])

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

    def _hold(self, note: list[int]) -> None:
        """A tie carries its accidental over the bar line."""
        self._tied[note[PITCH] - note[ALTER] - sum(self.shifts.values())] = note[ALTER]

    def start_tuplet(self, text: str) -> None:
        """Read ``p:q:r``: the next r notes take q/p of their time."""
        count, time, notes = (int(part or 0) for part in f"{text}::".split(":")[:3])
        compound = is_compound(self.metre[0])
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
        if sign == "(":
            self._slurs.append(self.tick)
        elif self._slurs:
            start, end = self._slurs.pop(), self._latest[-1][ONSET] if self._latest else 0
            if end > start:
                self.markings.append(("slur", "", float("nan"), start, end - start))

    def mark(self, kind: str, text: str, quarters_per_minute: float = float("nan")) -> None:
        self.markings.append((kind, text, quarters_per_minute, self.tick, 0))

    def overlay(self) -> None:
        """Go back to the start of the bar for another line of notes."""
        if self._in_bar and self._layer < _MAX_LAYERS:
            self._first_layer_end = self._first_layer_end or self.tick
            self._layer, self.tick = self._layer + 1, self.bars[-1].start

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
        self.tick = self._first_layer_end or self.tick
        self._in_bar, self._carried, self._layer, self._first_layer_end = False, {}, 1, 0
        self.marks = 0

    def _open_bar(self) -> None:
        if len(self.bars) >= MAX_BARS:
            raise BadNotation(f"too long: the limit is {MAX_BARS:,} bars")
        self.bars.append(
            Bar(self.tick, self.metre, self.key, self._signs, ending=self._ending, part=self._part)
        )
        self._in_bar, self._signs, self._ending, self._part = True, 0, 0, ""
