"""The key strikes that a score asks for: its notes, with those in unison counted once."""

from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import ornament_reach, positions, run_starts
from musicrules.model.score import Mark, Score


class Strikes(NamedTuple):
    """One entry a strike, by pitch and then position."""

    row: np.ndarray  # the score note that takes the match
    pitch: np.ndarray
    quarter: np.ndarray
    duration_quarter: np.ndarray
    hand: np.ndarray  # a number for each staff
    marks: np.ndarray
    of_note: np.ndarray  # for each score note, its strike

    def has(self, marks: Mark) -> np.ndarray:
        return self.marks & int(marks) != 0

    def keeping_time(self, note: np.ndarray) -> np.ndarray:
        """Tell which strikes have a performed ``note`` and, if any such do, no trill or turn."""
        plain = (note >= 0) & (ornament_reach(self.marks) == 0)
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
    ornaments = np.bitwise_or.reduceat(notes["marks"][order], first) & int(Mark.ORNAMENT)
    return Strikes(
        row=row,
        pitch=notes["pitch"][row].astype(np.int64),
        quarter=quarter[row],
        duration_quarter=np.maximum.reduceat(score.duration_quarter[order], first),
        hand=hand[row],
        marks=notes["marks"][row] | ornaments,
        of_note=of_note,
    )
