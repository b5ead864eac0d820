"""A score: notes, bars and markings in exact time.

Time is in integer ticks, ``ticks_per_quarter`` to the quarter note, and 0 is the start of the
first bar, even an incomplete one. A reader returns the score *as written*: each bar once, and tied
notes apart. :func:`musicrules.model.unfolding.unfold` gives the score *as played*.
"""

from dataclasses import dataclass, field
from enum import IntFlag, auto
from typing import Annotated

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
    CUE = auto()
    ORNAMENT = TRILL | TURN | MORDENT | TREMOLO


class Sign(IntFlag):
    """What is written on a bar. The first three stand at its start, the others at its end."""

    REPEAT_START = auto()
    SEGNO = auto()
    CODA = auto()
    REPEAT_END = auto()
    TO_CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    DOUBLE_BAR = auto()
    GOING_BACK = DA_CAPO | DAL_SEGNO
    OPENING = REPEAT_START | SEGNO | CODA
    CLOSING = REPEAT_END | DOUBLE_BAR | FINE | GOING_BACK  # these end a section


SCORE_NOTE = np.dtype(
    [
        ("id", object),  # the score's own note id, unique as written
        ("pass", np.int32),  # 1 the first time that the note comes round
        ("bar", np.int32),  # row of ``Score.bars``
        ("onset_tick", np.int64),  # from the start of the first bar
        ("duration_tick", np.int64),  # 0 for a grace note, which has its main note's onset
        ("pitch", np.int16),  # sounding MIDI pitch
        ("alter", np.int8),  # the spelling: 1 for C sharp, -1 for D flat
        ("part", np.int16),  # from 1
        ("staff", np.int16),  # from 1 within the part; 0 if unknown
        ("voice", np.int16),  # from 1 within the part; 0 if unknown
        ("marks", np.int32),  # ``Mark`` flags
    ]
)

BAR = np.dtype(
    [
        ("number", object),  # the printed number, as text
        ("start_tick", np.int64),  # from the start of the first bar
        ("length_tick", np.int64),  # as filled, which may differ from the time signature
        ("lead_tick", np.int64),  # the part of a full bar that is missing before an upbeat
        ("beats", np.int32),  # the time signature; 0 if the score states none
        ("beat_unit", np.int32),  # its denominator: 8 in 6/8
        ("fifths", np.int8),  # the key signature: sharps positive, flats negative
        ("mode", object),  # "major", "minor", "dorian", ...; "" if unstated; None without a key
        ("signs", np.int32),  # ``Sign`` flags
        ("times", np.int16),  # with REPEAT_END: how often the passage is played
        ("endings", np.int32),  # bit k - 1 is set if the bar belongs to ending k
    ]
)

MARKING = np.dtype(
    [
        # "tempo", "dynamic", "crescendo", "diminuendo", "slur", "fermata" (on a rest or a bar
        # line), "pedal" or "words"
        ("kind", object),
        ("text", object),  # "Allegro", "sf", "rit."
        ("quarters_per_minute", np.float64),  # of a tempo; NaN if unstated
        ("bar", np.int32),  # row of ``Score.bars`` in which it starts
        ("onset_tick", np.int64),  # from the start of the first bar
        ("duration_tick", np.int64),  # a slur runs from its first note's onset to its last one's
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
    expansion list). ``route``, set by unfolding, gives each bar's row in the written score.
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
        opens = signs[before] & closes or signs[row] & Sign.REPEAT_START
        opens = opens or (missing[before] and metres[before] != metres[row])
        if row == 0 or completes or (opens and not signs[row] & closes):
            leads[row] = missing[row]
    return leads
