"""One round of the matching: weigh each strike's candidates, and keep the most probable."""

import math
from typing import NamedTuple

import numpy as np

from musicrules.alignment.notes.probabilities import pair_probabilities
from musicrules.alignment.notes.strikes import Strikes
from musicrules.alignment.notes.timing import (
    WITH_ALL,
    WITH_CHORD,
    WITH_HAND,
    WITH_LEFT,
    WITH_RIGHT,
    Timing,
)
from musicrules.kernels import kernel
from musicrules.model.score import Mark

_BAND = 6  # candidates for each strike: three on either side of its time
_LEAST_PROBABILITY = 0.4  # under a half, so that one of two equally good candidates is matched
# How much each prediction of a strike's time counts: the closer its source, the more.
_MIXTURE = (
    (WITH_CHORD, 0.6),
    (WITH_HAND, 0.35),
    (WITH_ALL, 0.15),
    (WITH_LEFT, 0.02),
    (WITH_RIGHT, 0.02),
)
_GRACE_SEC, _ARPEGGIO_SEC = 0.06, 0.05  # the further spread of notes that keep no strict time
_STUDENT_PEAK = 3 / 8  # Student's t density at 0, with 4 degrees: its wide tails forgive rubato
_ODDS = 4000.0  # of a match against a missed and an extra note, for a density of one a second
_BRIEF_SEC = 0.05  # added to lengths before they are compared, since a grace note has none
_WORST_TOUCH = 0.05  # this share of the expected length or force is as bad as it gets


class Matching(NamedTuple):
    """What became of each strike."""

    note: np.ndarray  # its performed note, or -1
    probability: np.ndarray  # of its likeliest candidate
    density: np.ndarray  # of that candidate's onset
    played: np.ndarray  # the probability of any candidate
    taken: np.ndarray  # for each performed note, the probability of any strike
    timing: Timing


class Candidates:
    """Each strike's candidates, which lie side by side among the notes sorted by pitch.

    A note is likelier a slip if it is shorter than written, or under half the median velocity.
    """

    def __init__(self, strikes: Strikes, notes: np.ndarray) -> None:
        self._strikes, self._by_pitch = strikes, np.argsort(notes["pitch"], kind="stable")
        pitch, onset, offset = (
            notes[name][self._by_pitch] for name in ("pitch", "onset_sec", "offset_sec")
        )
        self._played = pitch.astype(np.int64), onset, np.maximum(offset - onset, 0) + _BRIEF_SEC
        self._limits = onset.min(), onset.max()
        force = notes["velocity"][self._by_pitch] + 1
        self._odds = _ODDS * np.clip(2 * force / np.sort(force)[len(force) // 2], _WORST_TOUCH, 1)
        self._stride = 2 * (self._limits[1] - self._limits[0] + 1)
        self._keys = pitch * self._stride + onset
        freedom = _GRACE_SEC * strikes.has(Mark.GRACE) + _ARPEGGIO_SEC * strikes.has(Mark.ARPEGGIO)
        self._written = strikes.pitch, freedom, strikes.has(Mark.ORNAMENT)

    def match(self, timing: Timing, of_strikes: np.ndarray, of_notes: np.ndarray) -> Matching:
        """Match by these times, with each strike's and note's odds divided by a doubt."""
        due = self._strikes.pitch * self._stride + timing.start_sec.clip(*self._limits)
        first = np.maximum.accumulate(self._keys.searchsorted(due) - _BAND // 2)
        density, odds = np.zeros((2, len(first), _BAND))
        written = *self._written, 1 / of_strikes
        played = *self._played, self._odds / of_notes[self._by_pitch]
        _weigh(written, played, first, timing, density, odds)
        note, taken = np.full(len(first), -1), np.zeros(len(of_notes))
        probability, best_density, any_note = np.zeros((3, len(first)))
        matching = Matching(note, probability, best_density, any_note, taken, timing)
        chances = pair_probabilities(first, odds)
        _choose(first, chances, density, self._by_pitch, self._written[2], matching)
        return matching


@kernel(error_model="numpy")
def _weigh(
    written: tuple,
    played: tuple,
    first: np.ndarray,
    timing: Timing,
    density: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Give each candidate's onset its density, in a mixture of Student's t curves, and its odds."""
    pitch, freedom, is_adorned, strike_odds = written
    played_pitch, onset, held, note_odds = played
    for strike in range(len(first)):
        low, high = max(first[strike], 0), min(first[strike] + _BAND, len(onset))
        while low < high and played_pitch[low] != pitch[strike]:
            low += 1
        while low < high and played_pitch[high - 1] != pitch[strike]:
            high -= 1
        total = 0.0
        for column, weight in _MIXTURE:
            due = timing.due_sec[strike, column]
            if not math.isnan(due):
                sharpness = 1 / (timing.spread_sec[strike, column] + freedom[strike])
                total += weight
                for at in range(low, high):
                    base = 1 + ((onset[at] - due) * sharpness) ** 2 / 4
                    density[strike, at - first[strike]] += (
                        weight * sharpness / (base * base * math.sqrt(base))
                    )
        length = max(timing.end_sec[strike] - timing.start_sec[strike], 0) + _BRIEF_SEC
        for at in range(low, high):
            kept = 1.0 if is_adorned[strike] else max(min(held[at] / length, 1), _WORST_TOUCH)
            k = at - first[strike]
            density[strike, k] *= _STUDENT_PEAK / total
            odds[strike, k] = (
                density[strike, k] * math.sqrt(kept) * strike_odds[strike] * note_odds[at]
            )


@kernel()
def _choose(
    first: np.ndarray,
    chances: np.ndarray,
    density: np.ndarray,
    by_pitch: np.ndarray,
    is_adorned: np.ndarray,
    matching: Matching,
) -> None:
    """Give each strike its likeliest candidate, unless the strike before has a better claim."""
    note, probability, holder = matching.note, matching.probability, -1
    for strike in range(len(first)):
        best = -1
        for k in range(_BAND):
            if chances[strike, k] > 0:
                matching.played[strike] += chances[strike, k]
                matching.taken[by_pitch[first[strike] + k]] += chances[strike, k]
                if chances[strike, k] > probability[strike]:
                    best, probability[strike] = by_pitch[first[strike] + k], chances[strike, k]
                    matching.density[strike] = density[strike, k]
        # Any of an ornament's many strikes will do.
        if (matching.played if is_adorned[strike] else probability)[strike] <= _LEAST_PROBABILITY:
            continue
        if holder >= 0 and note[holder] == best:
            if probability[holder] >= probability[strike]:
                continue
            note[holder] = -1
        note[strike], holder = best, strike
