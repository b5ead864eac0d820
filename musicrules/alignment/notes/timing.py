"""When a strike is due, judged from the strikes around it and never from its own match."""

from typing import Literal, NamedTuple

import numpy as np

from musicrules.alignment.chords import run_starts

_USUAL_SEC_PER_QUARTER = 0.5  # MIDI's default tempo, for when the matches give none
# Each prediction's spread is a least time, plus a share of the time that it is drawn across: that
# between the neighbours, that from the last position on one side, or the chord's own width.
_NEIGHBOUR_SEC, _NEIGHBOUR_SHARE = 0.015, 0.13
_ONE_SIDE_SHARE = 0.15
_CHORD_SEC, _CHORD_SHARE = 0.03, 0.26
_TEMPO_POSITIONS = 3  # over which the tempo on one side is taken
_MARGIN_QUARTERS = 4  # how far beyond either end a neighbour is made up, at the mean tempo


class Due(NamedTuple):
    """An expected time, and how far from it a note commonly falls. The time is NaN if unknown."""

    sec: np.ndarray
    spread_sec: np.ndarray


class TimeMap:
    """The median time of each score position at which notes were played."""

    def __init__(self, quarter: np.ndarray, sec: np.ndarray) -> None:
        order = np.lexsort((sec, quarter))
        self._times = sec[order]
        self._rank = np.empty(len(order), np.int64)
        self._rank[order] = np.arange(len(order))
        self._first = np.flatnonzero(run_starts(quarter[order]))
        self._count = np.diff(self._first, append=len(order))
        self.quarter = quarter[order][self._first]
        low, high = (self._first + half // 2 for half in (self._count - 1, self._count))
        self.sec = (self._times[low] + self._times[high]) / 2

    def at(self, quarter: np.ndarray) -> np.ndarray:
        """Interpolate, going on at the mean tempo past either end."""
        beyond = quarter - quarter.clip(self.quarter[0], self.quarter[-1])
        return np.interp(quarter, self.quarter, self.sec) + beyond * self._mean_period()

    def _mean_period(self) -> float:
        quarters, seconds = self.quarter[-1] - self.quarter[0], self.sec[-1] - self.sec[0]
        return seconds / quarters if quarters > 0 and seconds > 0 else _USUAL_SEC_PER_QUARTER

    def from_neighbours(self, quarter: np.ndarray) -> Due:
        """Interpolate between the positions before and after, leaving out the one asked for."""
        margin = _MARGIN_QUARTERS + abs(quarter - quarter.clip(*self.quarter[[0, -1]])).max()
        ends = self.quarter[[0, -1]] + (-margin, margin)
        knots = np.concatenate((ends[:1], self.quarter, ends[1:]))
        times = np.concatenate((self.at(ends[:1]), self.sec, self.at(ends[1:])))
        before = np.searchsorted(knots, quarter) - 1
        after = np.searchsorted(knots, quarter, side="right")
        share = (quarter - knots[before]) / (knots[after] - knots[before])
        span = times[after] - times[before]
        spread = _NEIGHBOUR_SEC + _NEIGHBOUR_SHARE * abs(span) * np.sqrt(share * (1 - share))
        return Due(times[before] + share * span, spread)

    def from_one_side(self, quarter: np.ndarray, side: Literal["left", "right"]) -> Due:
        """Carry on the tempo of the positions on one side, as there may be a pause on the other."""
        step = -1 if side == "left" else 1
        near = np.searchsorted(self.quarter, quarter, side) + min(step, 0)
        last = len(self.quarter) - 1
        near, far = near.clip(0, last), (near + _TEMPO_POSITIONS * step).clip(0, last)
        span = np.where(near == far, np.nan, self.quarter[far] - self.quarter[near])
        lapse = (quarter - self.quarter[near]) * (self.sec[far] - self.sec[near]) / span
        spread = _NEIGHBOUR_SEC + _ONE_SIDE_SHARE * abs(np.nan_to_num(lapse))
        return Due(self.sec[near] + lapse, spread)

    def from_chord(self, quarter: np.ndarray, own: np.ndarray) -> Due:
        """Take the median of the other notes at a position.

        ``own`` is each asker's index among the notes that made this map, or -1.
        """
        chord = np.searchsorted(self.quarter, quarter).clip(max=len(self.quarter) - 1)
        first, others = self._first[chord], self._count[chord] - (own >= 0)
        known = (self.quarter[chord] == quarter) & (others > 0)
        skipped = np.where(own >= 0, self._rank[own], len(self._times))

        def other(rank: np.ndarray | int) -> np.ndarray:
            index = first + rank
            return self._times[np.where(known, index + (index >= skipped), 0)]

        sec = np.where(known, (other((others - 1) // 2) + other(others // 2)) / 2, np.nan)
        return Due(sec, _CHORD_SEC + _CHORD_SHARE * (other(others - 1) - other(0)))
