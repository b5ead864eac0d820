"""A melody while it is being cleaned."""

from typing import NamedTuple

import numpy as np


class NoteList(NamedTuple):
    """Notes in time order, as columns: times in ticks, pitches and velocities as in MIDI.

    ``rows`` says which note of the file's sequence each one is.
    """

    onsets: np.ndarray
    releases: np.ndarray
    pitches: np.ndarray
    velocities: np.ndarray
    rows: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        """The time from each onset to the next; for the last note, its length."""
        return np.concatenate((self.onsets[1:], self.releases[-1:])) - self.onsets

    def take(self, rows: np.ndarray) -> "NoteList":
        return NoteList(*(column[rows] for column in self))

    def timed(self, onsets: np.ndarray, releases: np.ndarray) -> "NoteList":
        return NoteList(onsets, releases, *self[2:])


class Repairs(list[str]):
    """What was done to a file, in order."""

    def add(self, repair: str, count: int | np.integer) -> None:
        if count:
            self.append(f"{repair} ({count})")
