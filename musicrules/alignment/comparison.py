"""Score an alignment against a reference, by the pairs that each matches."""

from dataclasses import dataclass

import numpy as np

from musicrules.errors import MismatchError
from musicrules.model.alignment import Alignment
from musicrules.model.performance import Performance

_SAME_STRIKE_SEC = 0.01  # allows for the rounding of times in a match file
# The shares of performed notes and of score notes without which a reference is of something else.
_SHARED_STRIKES, _SHARED_IDS = 0.5, 0.25


@dataclass(frozen=True)
class Accuracy:
    """Counts of matched pairs: those ``found``, those in the ``reference``, and those in both."""

    found: int
    reference: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.reference, 1)

    @property
    def f_score(self) -> float:
        return 2 * self.right / max(self.found + self.reference, 1)


def compare(alignment: Alignment, reference: Alignment) -> Accuracy:
    """Count the pairs in common, with score notes of one pitch and position taken as one."""
    right = agreeing(alignment, reference)
    return Accuracy(len(right), len(reference.matches), int(right.sum()))


def agreeing(alignment: Alignment, reference: Alignment) -> np.ndarray:
    """Tell for each of ``alignment.matches`` whether the reference has it too.

    Score notes are known by id and pass, and performed notes by pitch and onset.

    Raises
    ------
    MismatchError
        If the reference is of another recording, or names the score's notes otherwise.
    """
    ours, theirs = alignment.matches, reference.matches
    wanted = np.full(len(alignment.performance.notes) + 1, -1)
    notes = _same_notes(reference.performance, alignment.performance)[theirs["performance_row"]]
    wanted[notes] = _same_score_notes(reference, alignment)[theirs["score_row"]]
    wanted = wanted[ours["performance_row"]]
    place = alignment.score.unison_key
    return (wanted >= 0) & (place[wanted] == place[ours["score_row"]])


def nearest_strikes(pitch: np.ndarray, onset_sec: np.ndarray, among: Performance) -> np.ndarray:
    """Give the row of the performed note with each pitch and onset, or -1."""
    if not len(among.notes):
        return np.full(len(pitch), -1)
    stride = 2 * max(among.notes["onset_sec"].max(), np.nanmax(onset_sec, initial=0)) + 1
    keys = among.notes["pitch"] * stride + among.notes["onset_sec"]
    wanted, order = pitch * stride + onset_sec, np.argsort(keys)
    nearest = order[np.searchsorted((keys[order][1:] + keys[order][:-1]) / 2, wanted)]
    return np.where(abs(keys[nearest] - wanted) <= _SAME_STRIKE_SEC, nearest, -1)


def _same_notes(theirs: Performance, ours: Performance) -> np.ndarray:
    """Give each of their performed notes its row among ours, or -1."""
    rows = nearest_strikes(theirs.notes["pitch"], theirs.notes["onset_sec"], ours)
    if np.count_nonzero(rows >= 0) < _SHARED_STRIKES * min(len(ours.notes), len(rows)):
        raise MismatchError(f"{theirs.name} is not an alignment of the recording {ours.name}")
    return rows


def _same_score_notes(theirs: Alignment, ours: Alignment) -> np.ndarray:
    """Give each of their score notes its row among ours, or -1."""
    names = ours.score.notes[["id", "pass"]].tolist()
    row_of = {name: row for row, name in enumerate(names)}
    listed = theirs.score.notes[["id", "pass"]].tolist()
    # A reference's n3-2 may be the score's own id, and not n3 on its second pass.
    rows = np.array([row_of.get((f"{at[0]}-{at[1]}", 1), row_of.get(at, -1)) for at in listed], int)
    same = (rows >= 0) & (ours.score.notes["pitch"][rows] == theirs.score.notes["pitch"])
    if same.sum() < _SHARED_IDS * min(len(names), len(listed)):
        raise MismatchError(f"{theirs.score.name} does not use the note ids of {ours.score.name}")
    return rows
