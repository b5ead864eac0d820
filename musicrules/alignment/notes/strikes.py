"""The key strikes that a score asks for: its notes, with those in unison counted once."""

from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import ornament_reach, positions, run_starts
from musicrules.model.score import Mark, Score

_STEADY_QUARTERS = 1  # how near a plain note must be, to time a tremolo or a hidden note


class Strikes(NamedTuple):
    """One entry a strike, by pitch and then position."""

    row: np.ndarray  # the score note that takes the match
    pitch: np.ndarray
    quarter: np.ndarray
    duration_quarter: np.ndarray
    hand: np.ndarray  # its staff, numbered from 0
    marks: np.ndarray
    steady: np.ndarray  # whether its time says when its position was reached
    of_note: np.ndarray  # for each score note, its strike
    in_time: np.ndarray  # the strikes by position
    chord_starts: np.ndarray  # where each position starts among those, and the last ends

    def has(self, marks: Mark) -> np.ndarray:
        return self.marks & int(marks) != 0

    def keeping_time(self, note: np.ndarray) -> np.ndarray:
        """Tell which strikes have a performed ``note`` and, if any such are, are steady."""
        plain = (note >= 0) & self.steady
        return plain if plain.any() else note >= 0


def find_strikes(score: Score) -> Strikes:
    """Of notes in unison, a visible one in the first voice stands for the others."""
    notes, quarter = score.notes, positions(score)
    unseen = score.has(Mark.HIDDEN | Mark.CUE)
    hand = notes["part"].astype(np.int64) * 64 + notes["staff"]
    order = np.lexsort((notes["voice"], hand, unseen, quarter, notes["pitch"]))
    starts = run_starts(notes["pitch"][order], quarter[order])
    first = np.flatnonzero(starts)
    of_note = np.empty(len(notes), np.int64)
    of_note[order] = np.cumsum(starts) - 1
    row = order[first]
    marks = notes["marks"][row]
    marks |= np.bitwise_or.reduceat(notes["marks"][order], first) & int(Mark.ORNAMENT)
    in_time = np.argsort(quarter[row], kind="stable")
    return Strikes(
        row=row,
        pitch=notes["pitch"][row].astype(np.int64),
        quarter=quarter[row],
        duration_quarter=np.maximum.reduceat(score.duration_quarter[order], first),
        hand=np.unique(hand[row], return_inverse=True)[1],
        marks=marks,
        steady=_steady(quarter[row], marks),
        of_note=of_note,
        in_time=in_time,
        chord_starts=np.append(np.flatnonzero(run_starts(quarter[row[in_time]])), len(row)),
    )


def _steady(quarter: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """A trill keeps no time. A tremolo or a hidden note does so only where nothing better is near.

    Their strikes are all alike, and hidden notes mostly spell out a trill at some editor's speed.
    """
    is_plain = marks & int(Mark.ORNAMENT | Mark.HIDDEN) == 0
    plain, others = np.sort(quarter[is_plain]), np.flatnonzero(~is_plain)
    near = plain.searchsorted(quarter[others] + [[-_STEADY_QUARTERS], [_STEADY_QUARTERS]])
    is_plain[others] = (near[0] == near[1]) & (ornament_reach(marks[others]) == 0)
    return is_plain
