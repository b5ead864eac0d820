"""Every note of a score, each with its neighbours in its own voice."""

from functools import cached_property

import numpy as np

from musicrules.expression.context import Context
from musicrules.expression.described import Described
from musicrules.model.score import ScoreNotes
from musicrules.theory.timeline import distinct, span_at

# A voice that is on both staves at over a tenth of its onsets is two voices with one number.
_CLASH_RATIO = 10


class Voices(Context):
    """All notes, in the score's order.

    A note's neighbours are in its voice's previous and next chord: top note with top note, second
    with second, and so on. There are none across a rest of more than a bar, nor for a grace note,
    whose duration is missing.
    """

    def __init__(self, described: Described) -> None:
        score = described.score
        super().__init__(score, np.arange(len(score.notes)))
        self.melody, self.moments = described.melody, described.moments
        self.harmony = self.melody.harmony
        self.moment = span_at(self.moments.onset, self.onset)
        self.is_melody = np.isin(self.rows, self.melody.rows)
        self.is_grace = self.duration == 0
        self.duration[self.is_grace] = np.nan
        self.strand = _strands(self.notes)
        self._before, self._after = self._neighbours()

    def before(self, values: np.ndarray) -> np.ndarray:
        return _taken(values, self._before)

    def after(self, values: np.ndarray) -> np.ndarray:
        return _taken(values, self._after)

    @cached_property
    def span(self) -> np.ndarray:
        return np.where(self._after >= 0, self.after(self.onset) - self.onset, self.duration)

    @cached_property
    def rest_after(self) -> np.ndarray:
        """A voice that falls silent counts as resting for a bar."""
        rest = np.where(self._after >= 0, (self.span - self.duration).clip(0), self.bar_length)
        return np.where(self.is_grace, np.nan, rest)

    @cached_property
    def main_note(self) -> np.ndarray:
        """For a grace note, the top note that its voice has at that moment; else -1."""
        timed = np.flatnonzero(~self.is_grace)
        timed = timed[np.argsort(-self.pitch[timed], kind="stable")]
        place = self.strand * len(self.moments) + self.moment
        places, top = np.unique(place[timed], return_index=True)
        found = span_at(places, place)
        return np.where(self.is_grace & (places[found] == place), timed[top][found], -1)

    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort((-self.pitch, self.onset, self.strand))
        order = order[~self.is_grace[order]]
        strand, onset = self.strand[order], self.onset[order]
        opens = np.append(True, (np.diff(strand) != 0) | (np.diff(onset) != 0))
        first, chord = np.flatnonzero(opens), np.cumsum(opens) - 1
        size, rank = np.diff(first, append=len(order)), np.arange(len(order)) - first[chord]
        reach = np.maximum.reduceat((self.onset + self.duration + self.bar_length)[order], first)
        joined = (np.diff(strand[first]) == 0) & (onset[first][1:] <= reach[:-1])
        before, after = np.full((2, len(self)), -1)
        for found, step, has_one in (
            (before, -1, np.append(False, joined)[chord]),
            (after, 1, np.append(joined, False)[chord]),
        ):
            other = chord[has_one] + step
            found[order[has_one]] = order[first[other] + np.minimum(rank[has_one], size[other] - 1)]
        return before, after


def _strands(notes: ScoreNotes) -> np.ndarray:
    """Number the voices from 0. One that crosses the staves stays one."""
    voice = notes["part"].astype(np.int64) << 32 | notes["voice"].astype(np.int64) << 16
    for number in distinct(voice).tolist():
        own = np.flatnonzero(voice == number)
        staff, is_chord = notes["staff"][own], np.diff(notes["onset_tick"][own]) == 0
        clashes = np.count_nonzero(is_chord & (np.diff(staff) != 0))
        if not notes["voice"][own[0]] or clashes * _CLASH_RATIO > len(own) - is_chord.sum():
            voice[own] += staff
    return np.unique(voice, return_inverse=True)[1]


def _taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    missing = {"b": False, "O": None}.get(values.dtype.kind, np.nan)
    return np.append(values, np.array([missing]))[rows]
