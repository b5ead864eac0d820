"""Which strike each written note has, and how it lies against the rest of its chord."""

import numpy as np

from musicrules.model.alignment import Alignment
from musicrules.theory.groups import group_means


class Strikes:
    """One value for each note of the score. Two voices in unison share their one strike.

    Attributes
    ----------
    row
        The row of ``performance.notes``; -1 for a note that was left out.
    confidence
        In the match; NaN for a note that was left out.
    counted
        Marks each trusted strike once, on the note that it was matched with, but no grace note.
    moment
        Numbers the written onsets from 0.
    """

    def __init__(self, alignment: Alignment, min_confidence: float) -> None:
        self.alignment = alignment
        notes, matches = alignment.score.notes, alignment.matches
        timed, matched = notes["duration_tick"] > 0, matches["score_row"]
        _, unison = np.unique(alignment.score.unison_key, return_inverse=True)
        own, shared = np.full((2, len(notes)), -1)
        own[matched] = np.arange(len(matches))
        shared[unison[matched[timed[matched]]]] = np.flatnonzero(timed[matched])
        link = np.where((own >= 0) | ~timed, own, shared[unison])
        self.row = np.append(matches["performance_row"], -1)[link]
        self.confidence = np.append(matches["confidence"], np.nan)[link]
        self._trusted = self.confidence >= min_confidence
        self.counted = self._trusted & timed & (own >= 0)
        self._timed = timed
        self.moment = np.cumsum(np.diff(notes["onset_tick"], prepend=notes["onset_tick"][:1]) > 0)

    def of_notes(self, values: np.ndarray) -> np.ndarray:
        """Give each written note its strike's value, from one value for each played note."""
        return np.append(values, np.nan)[self.row]

    def trusted(self, field: str) -> np.ndarray:
        """A field of the played notes; NaN if the note was left out or its match is doubtful."""
        values = self.of_notes(self.alignment.performance.notes[field])
        return np.where(self._trusted, values, np.nan)

    def against_chord(self, values: np.ndarray) -> np.ndarray:
        """Give each note's value less the mean of the other strikes written at that moment."""
        counted = self.counted & ~np.isnan(values)
        size = np.bincount(self.moment, counted)[self.moment]
        mean = group_means(self.moment, np.where(counted, values, np.nan))[self.moment]
        has_others = self._timed & (size > 1)
        return (values - mean) * size / np.where(has_others, size - 1, np.nan)
