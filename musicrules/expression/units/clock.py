"""When each place in the score was reached, also where no note starts."""

from bisect import bisect_left

import numpy as np

from musicrules.expression.playing import Playing, fermata_ends
from musicrules.model.score import Mark, Score
from musicrules.theory.line import count_between, following, staff_numbers
from musicrules.theory.timeline import distinct, is_among, span_at

_LOST_ONSETS = 8  # so many in a row without a strike, over more than a bar, were not played
_EDGE_ONSETS = 4  # their pace is carried on before the first note and after the last


class Clock:
    """A performance's time, as a function of the score's.

    Each written onset that was played is an anchor, at the median of its strikes, unless that is
    out of order. Between anchors time runs evenly. A trill, or a note after grace notes, is struck
    off its beat, so it counts only where there is no plain note, and then bounds no tempo.
    """

    def __init__(self, playing: Playing, section_ticks: np.ndarray) -> None:
        line, score = playing.line, playing.alignment.score
        self.ticks, self.seconds, is_plain = _anchors(playing)
        self._vague = self.ticks[~is_plain]
        self._written = distinct(score.notes["onset_tick"][score.notes["duration_tick"] > 0])
        start, stop = self.ticks[:-1], self.ticks[1:]
        bar_length = line.bar_length[span_at(line.onset, start)]
        skipped = count_between(self._written, start, stop) > _LOST_ONSETS
        self._lost = skipped & (stop - start > bar_length)
        pauses = np.sort(np.concatenate([fermata_ends(score), section_ticks]))
        paused = np.diff(np.searchsorted(pauses, self.ticks, "right")) > 0
        broken = line.onset[playing.interrupted], following(line.onset)[playing.interrupted]
        unsteady = self._lost | paused | overlaps(start, stop, *broken)
        self._unsteady = start[unsteady], stop[unsteady]

    def at(self, ticks: np.ndarray) -> np.ndarray:
        """Give the seconds at some ticks; NaN in a passage that was left out."""
        if len(self.ticks) < 2:
            return np.where(is_among(ticks, self.ticks), self.seconds.sum(), np.nan)
        seconds = np.interp(ticks, self.ticks, self.seconds, np.nan, np.nan)
        lost = self.ticks[:-1][self._lost], self.ticks[1:][self._lost]
        seconds[overlaps(ticks, ticks, *lost)] = np.nan
        near = min(_EDGE_ONSETS, len(self.ticks) - 1)
        for edge, inner, side in ((0, near, -1), (-1, -1 - near, 1)):
            if self.ticks[edge] == self._written[edge]:
                tick, second = self.ticks[edge], self.seconds[edge]
                pace = (second - self.seconds[inner]) / (tick - self.ticks[inner])
                beyond = (ticks - tick) * side > 0
                seconds[beyond] = second + (ticks[beyond] - tick) * pace
        return np.where(seconds >= 0, seconds, np.nan)

    def taken(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Give the seconds between two ticks, where they tell a tempo.

        They do not at a fermata, a section break, an interruption, or outside the anchors.
        """
        if not len(self.ticks):
            return np.full(len(start), np.nan)
        begun, ended = (
            np.interp(t, self.ticks, self.seconds, np.nan, np.nan) for t in (start, stop)
        )
        is_steady = ~overlaps(start, stop, *self._unsteady) & (stop > start)
        is_steady &= ~is_among(start, self._vague) & ~is_among(stop, self._vague)
        return np.where(is_steady, ended - begun, np.nan)

    def anchors_within(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Count the anchors strictly between two ticks."""
        return np.searchsorted(self.ticks, stop) - np.searchsorted(self.ticks, start, "right")


def overlaps(
    start: np.ndarray, stop: np.ndarray, other_start: np.ndarray, other_stop: np.ndarray
) -> np.ndarray:
    """Mark the stretches that share more than an end with any of the others, which are in order."""
    return np.searchsorted(other_start, stop) > np.searchsorted(other_stop, start, "right")


def _anchors(playing: Playing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give their ticks and seconds, and whether they rest on plain notes."""
    strikes, score = playing.strikes, playing.alignment.score
    is_plain = strikes.counted & ~_ornamented(score)
    has_plain = (np.bincount(strikes.moment, is_plain) > 0)[strikes.moment]
    chosen = np.where(has_plain, is_plain, strikes.counted)
    ticks = score.notes["onset_tick"][chosen]
    seconds = strikes.trusted("onset_sec")[chosen]
    seconds = seconds[np.lexsort((seconds, ticks))]
    ticks, first, size = np.unique(ticks, return_index=True, return_counts=True)
    medians = (seconds[first + (size - 1) // 2] + seconds[first + size // 2]) / 2
    kept = _longest_rise(medians.tolist())
    return ticks[kept].astype(float), medians[kept], has_plain[chosen][first][kept]


def _ornamented(score: Score) -> np.ndarray:
    """Mark trills and their like, and the notes that follow grace notes in their staff."""
    notes, staff = score.notes, staff_numbers(score.notes)
    place = notes["onset_tick"] * (staff.max() + 1) + staff
    return score.has(Mark.ORNAMENT) | is_among(place, place[notes["duration_tick"] == 0])


def _longest_rise(values: list[float]) -> list[int]:
    """Choose as many of the values as can be while each is above the last.

    Examples
    --------
    >>> _longest_rise([1, 9, 2, 3, 0, 4])
    [0, 2, 3, 5]
    """
    lowest_ends: list[float] = []
    lengths = []
    for value in values:
        length = bisect_left(lowest_ends, value)
        lowest_ends[length : length + 1] = [value]
        lengths.append(length)
    kept: list[int] = []
    for at in reversed(range(len(values))):
        if lengths[at] == len(lowest_ends) - 1 - len(kept):
            kept.append(at)
    return kept[::-1]
