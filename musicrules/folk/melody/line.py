"""A melody while it is being cleaned."""

from typing import NamedTuple

import numpy as np

QUARTER = 480
"""Ticks a quarter in every quantised tune, as some features depend on the resolution."""
EIGHTH, SIXTEENTH, THIRTY_SECOND = QUARTER // 2, QUARTER // 4, QUARTER // 8


class Line(NamedTuple):
    """Notes in time order, as columns."""

    onsets: np.ndarray
    releases: np.ndarray
    pitches: np.ndarray
    velocities: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """The time from each onset to the next; for the last note, its length."""
        return np.concatenate((self.onsets[1:], self.releases[-1:])) - self.onsets

    def take(self, rows: np.ndarray) -> "Line":
        return Line(*(column[rows] for column in self))

    def timed(self, onsets: np.ndarray, releases: np.ndarray) -> "Line":
        return Line(onsets, releases, self.pitches, self.velocities)


class Repairs(list[str]):
    """What was done to a file, in order."""

    def add(self, repair: str, count: int | np.integer) -> None:
        if count:
            self.append(f"{repair} ({count})")
