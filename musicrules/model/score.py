"""A score: notes, bars and markings in exact time.

Time is in integer ticks, ``ticks_per_quarter`` to the quarter note, and 0 is the start of the
first bar, even an incomplete one. A reader returns the score *as written*: each bar once, and tied
notes apart. :func:`musicrules.model.unfolding.unfold` gives the score *as played*.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntFlag, auto
from math import lcm
from typing import Annotated, Any, NamedTuple

import numpy as np


class Mark(IntFlag):
    """What is written on a note."""

    GRACE = auto()
    TIE_START = auto()
    TIE_STOP = auto()
    STACCATO = auto()
    STACCATISSIMO = auto()
    TENUTO = auto()
    ACCENT = auto()
    FERMATA = auto()
    TRILL = auto()
    TURN = auto()
    MORDENT = auto()
    TREMOLO = auto()
    ARPEGGIO = auto()
    TUPLET = auto()
    HIDDEN = auto()
    CUE = auto()  # called a cue by its file, though it may sound
    SMALL = auto()  # printed at cue size
    STEM_UP = auto()
    STEM_DOWN = auto()
    FROM_BELOW = auto()  # on a mordent or a turn: it takes the lower note first
    ORNAMENT = TRILL | TURN | MORDENT | TREMOLO


class Sign(IntFlag):
    """What is written on a bar. The first four stand at its start, the others at its end."""

    MOVEMENT = auto()  # a later movement of the file starts here
    REPEAT_START = auto()
    SEGNO = auto()
    CODA = auto()
    REPEAT_END = auto()
    TO_CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    DOUBLE_BAR = auto()
    WITH_REPEATS = auto()  # on a repeat sign or a jump: the repeats are taken after the jump too
    GOING_BACK = DA_CAPO | DAL_SEGNO
    OPENING = MOVEMENT | REPEAT_START | SEGNO | CODA
    CLOSING = REPEAT_END | DOUBLE_BAR | FINE | GOING_BACK  # these end a section


class Detail(IntFlag):
    """What notation states, and some other sources of a score cannot."""

    SPELLING = auto()
    MARKS = auto()  # articulation, ornaments and grace notes
    DIRECTIONS = auto()  # slurs, dynamics, hairpins and words
    ALL = SPELLING | MARKS | DIRECTIONS


class Metre(NamedTuple):
    """A time signature. An additive one has a ``grouping`` of its units, such as "2+2+3"."""

    beats: int
    unit: int
    grouping: str = ""


FREE = Metre(0, 0)
MAX_SIGNATURE = 10_000
MODES = {
    "lydian": -1,
    "major": 0,
    "mixolydian": 1,
    "dorian": 2,
    "minor": 3,
    "phrygian": 4,
    "locrian": 5,
}
"""How many fifths each mode's final lies above the major tonic of its key signature."""
_MODE_OF_START = {mode[:3]: mode for mode in MODES} | {"ion": "major", "aeo": "minor"}

SCORE_NOTE = np.dtype(
    [
        ("id", object),  # the score's own note id, unique as written
        ("pass", np.int32),  # 1 the first time that the note comes round
        ("bar", np.int32),  # row of ``Score.bars``
        ("onset_tick", np.int64),  # from the start of the first bar
        ("duration_tick", np.int64),  # 0 for a grace note, which has its main note's onset
        ("pitch", np.int16),  # the MIDI key nearest to the sounding pitch
        ("alter", np.int8),  # the spelling: 1 for C sharp, -1 for D flat
        ("part", np.int16),  # from 1
        ("staff", np.int16),  # from 1 within the part; 0 if unknown
        ("voice", np.int16),  # from 1 within the part; 0 if unknown
        ("marks", np.int32),  # ``Mark`` flags
        ("detune", np.float64),  # semitones from ``pitch`` to the exact pitch
        ("syllable", object),  # of the first verse, as "Hal-" if the word goes on; else ""
    ]
)

BAR = np.dtype(
    [
        ("number", object),  # the printed number, as text
        ("start_tick", np.int64),  # from the start of the first bar
        ("length_tick", np.int64),  # as filled, which may differ from the time signature
        ("lead_tick", np.int64),  # the part of a full bar that is missing before an upbeat
        ("beats", np.int32),  # the time signature; 0 if it is free or unstated
        ("beat_unit", np.int32),  # its denominator: 8 in 6/8
        ("fifths", np.int8),  # the key signature: sharps positive, flats negative
        ("mode", object),  # one of ``MODES``, or another name; "" if unstated; None without a key
        ("signs", np.int32),  # ``Sign`` flags
        ("times", np.int16),  # with REPEAT_END: how often the passage is played
        ("endings", np.int32),  # bit k - 1 is set if the bar belongs to ending k
        ("grouping", object),  # as in ``Metre``
    ]
)

MARKING = np.dtype(
    [
        # "tempo", "dynamic", "crescendo", "diminuendo", "slur", "phrase", "fermata" (on a rest or
        # a bar line), "pedal" or "words"
        ("kind", object),
        ("text", object),  # "Allegro", "sf", "rit."
        ("quarters_per_minute", np.float64),  # of a tempo; NaN if unstated
        ("bar", np.int32),  # row of ``Score.bars`` in which it starts
        ("onset_tick", np.int64),  # from the start of the first bar
        ("duration_tick", np.int64),  # of a slur or phrase: from its first onset to its last
        ("part", np.int16),  # as in ``SCORE_NOTE``
        ("staff", np.int16),  # 0 if unknown
        ("voice", np.int16),  # 0 if unknown
    ]
)

ScoreNotes = Annotated[np.ndarray, SCORE_NOTE]
Bars = Annotated[np.ndarray, BAR]
Markings = Annotated[np.ndarray, MARKING]


@dataclass(frozen=True, eq=False)
class Score:
    """A piece of notated music.

    ``notes`` are sorted by onset and, within an onset, stay in the order written,
    so that grace notes keep theirs. ``bars`` and ``markings`` are in time
    order. ``play_order`` lists bar rows where the file spells out its form (ABC parts, a kern
    expansion list). Unfolding sets ``route``, each bar's row in the score that is ``written``.
    ``named_jumps`` leads from bar to bar where the file names the segno or coda of a jump.
    ``untold`` is what the source has no way to state, so that its absence means nothing. A repair
    that reads "left out ... (3)" counts notes of the file that are not in the score.
    """

    name: str
    ticks_per_quarter: int
    notes: ScoreNotes
    bars: Bars
    markings: Markings = field(default_factory=lambda: np.empty(0, MARKING))
    part_names: tuple[str, ...] = ()
    play_order: tuple[int, ...] | None = None
    route: tuple[int, ...] | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    named_jumps: dict[int, int] = field(default_factory=dict)
    untold: Detail = Detail(0)  # noqa: RUF009 (it cannot change)
    written: "Score | None" = field(default=None, repr=False)

    @property
    def exact_pitch(self) -> np.ndarray:
        return self.notes["pitch"] + self.notes["detune"]

    @property
    def stated_phrases(self) -> np.ndarray:
        """Number each part's phrases from 1, and give each note its own; 0 outside any."""
        numbers = np.zeros(len(self.notes), np.int64)
        phrases = self.markings[self.markings["kind"] == "phrase"]
        for part in np.unique(phrases["part"]).tolist():
            own, rows = phrases[phrases["part"] == part], self.notes["part"] == part
            starts, which = np.unique(own["onset_tick"], return_inverse=True)
            ends = np.full(len(starts) + 1, -1)
            np.maximum.at(ends, which + 1, own["onset_tick"] + own["duration_tick"])
            onsets = self.notes["onset_tick"][rows]
            begun = np.searchsorted(starts, onsets, "right")
            numbers[rows] = begun * (onsets <= np.maximum.accumulate(ends)[begun])
        return numbers

    @property
    def onset_quarter(self) -> np.ndarray:
        return self.notes["onset_tick"] / self.ticks_per_quarter

    @property
    def duration_quarter(self) -> np.ndarray:
        return self.notes["duration_tick"] / self.ticks_per_quarter

    @property
    def unison_key(self) -> np.ndarray:
        """A number for each note, which it shares with those of the same onset and pitch."""
        return self.notes["onset_tick"] * 256 + self.notes["pitch"]

    def has(self, marks: Mark) -> np.ndarray:
        """Tell for each note whether it carries any of these marks."""
        return (self.notes["marks"] & int(marks)) != 0


def blank_notes(count: int) -> ScoreNotes:
    """Notes to fill in, all of the first pass."""
    notes = np.zeros(count, SCORE_NOTE)
    notes["pass"], notes["id"], notes["syllable"] = 1, "", ""
    return notes


def nearest_key(exact_pitch: Any) -> Any:
    """Round a pitch, or an array of them, as every format does: a quarter tone goes up.

    The rule ignores spelling, since a bent MIDI note has none.

    Examples
    --------
    >>> nearest_key(70.5), nearest_key(70.25)
    (71, 70)
    """
    key = (exact_pitch + 0.5) // 1
    return key.astype(np.int64) if isinstance(key, np.ndarray) else int(key)


def additive_metre(terms: Sequence[tuple[int, int]]) -> Metre:
    """Sum the counts and units of a signature such as 3+2/8 or 2/4 + 3/8; free if it is no metre.

    Examples
    --------
    >>> additive_metre([(2, 4), (3, 8)]), additive_metre([(3, 4)])
    (Metre(beats=7, unit=8, grouping='2+2+3'), Metre(beats=3, unit=4, grouping=''))
    """
    unit = 1
    for _, size in terms:
        unit = lcm(unit, size)
        if not 0 < unit <= MAX_SIGNATURE:
            return FREE
    beats = sum(count * unit // size for count, size in terms)
    if not 0 < beats <= MAX_SIGNATURE:
        return FREE
    groups: list[int] = []
    for count, size in terms:
        # A term in a longer unit keeps its own beats.
        groups += [count] * (count > 0) if size == unit else [unit // size] * count
    return Metre(beats, unit, "+".join(map(str, groups)) if len(groups) > 1 else "")


def mode_name(text: str) -> str:
    """Name a mode in one way, however its file does.

    Examples
    --------
    >>> [mode_name(text) for text in ("Dor", "aeolian", "none", "hypodorian")]
    ['dorian', 'minor', '', 'hypodorian']
    """
    name = text.strip().lower()
    return "" if name == "none" else _MODE_OF_START.get(name[:3], name)


def upbeat_leads(bars: Bars, ticks_per_quarter: int) -> np.ndarray:
    """Work out ``lead_tick`` from the bars' lengths, time signatures and signs.

    A short bar is an upbeat if it opens the piece or a section, or completes a short bar before it.
    """
    full = 4 * ticks_per_quarter * bars["beats"].astype(np.int64) // bars["beat_unit"].clip(1)
    missing = np.maximum(full - bars["length_tick"], 0)
    leads = np.zeros(len(bars), np.int64)
    signs, endings, metres = bars["signs"], bars["endings"], bars[["beats", "beat_unit"]]
    closes = int(Sign.CLOSING)
    plain = np.maximum.accumulate(np.where(endings == 0, np.arange(len(bars)), 0))
    for row in np.flatnonzero(missing).tolist():
        # Each ending follows on from the bar before the brackets.
        enters_ending = endings[row] and endings[row] != endings[row - 1]
        before = plain[row] if enters_ending else row - 1
        completes = not leads[before] and missing[before] == bars["length_tick"][row]
        opens = signs[before] & closes or signs[row] & (Sign.REPEAT_START | Sign.MOVEMENT)
        opens = opens or (missing[before] and metres[before] != metres[row])
        if row == 0 or completes or (opens and not signs[row] & closes):
            leads[row] = missing[row]
    return leads
