"""A path through a score, and the places where it is in doubt: its gaps and its detours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import Chords
from musicrules.alignment.route.beam import LANDS, OUTSIDE
from musicrules.alignment.route.jumps import written_between

VARIED_NOTES = 400
"""The longest passage that can be played unlike the score and still stand for it."""
GAP_NOTES = 16
"""Fewer notes in a row that follow no part of the score are extra notes, and no sign of a leap."""
# The written notes that each note of such a passage may stand for. After a cut the path resumes at
# two, so the upper limit is below that.
_LEAST_VARIED, _MOST_VARIED = 0.5, 1.6
_EXACT_SHARE = 0.25  # of the notes on a detour, by which its leaps may fail to cancel out
_DETOUR_LEAPS = 8  # at most, which bounds the work on a long recording


class Path(NamedTuple):
    """For each performed note, the chord that the player had reached and the move made."""

    chord: np.ndarray
    move: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        """The notes that were played while following the score."""
        return np.flatnonzero(self.move >= LANDS)

    @property
    def turns(self) -> np.ndarray:
        """The places in ``inside`` of the notes that land or take a jump."""
        return np.flatnonzero((self.move[self.inside] == LANDS) | (self.move[self.inside] >= 0))

    @property
    def strays(self) -> bool:
        """Whether more than a few notes are outside the score."""
        return bool((self.move == OUTSIDE).sum() >= GAP_NOTES)


class Detour(NamedTuple):
    """The notes ``played`` on a detour, and those ``around`` it that must not leap to avoid it.

    One that is not ``proven`` by leaps that cancel out may well have been played.
    """

    played: slice
    around: slice
    proven: bool = True


def find_gaps(chords: Chords, path: Path) -> list[tuple[int, int]]:
    """List the start and length of each stretch outside that no written passage accounts for."""
    inside = path.inside
    edges = np.concatenate(([-1], inside, [len(path.move)]))
    played = np.diff(edges) - 1
    written = np.diff(chords.notes_before[np.concatenate(([0], path.chord[inside], [-1]))])
    gaps = (played >= GAP_NOTES) & ~(_could_vary(written, played) & (played < VARIED_NOTES))
    return list(zip(edges[:-1][gaps] + 1, played[gaps], strict=True))


def find_detours(chords: Chords, jumps: np.ndarray, path: Path, sec: np.ndarray) -> list[Detour]:
    """Find the leaps that cancel out, so that the player ends up where playing on would lead.

    That is judged by the notes and, since a score may abbreviate them, by the time. A start in the
    middle of the score is a detour as well, if the first leap leads back.
    """
    landed = np.flatnonzero(path.move == LANDS)
    if len(landed) < 2:
        return []
    # Quarters and seconds are scaled to notes, at the mean density and tempo.
    quarter = np.append(chords.quarter, chords.quarter[-1])
    timed = chords._replace(notes_before=quarter * chords.notes_before[-1] / max(quarter[-1], 1))
    time = (sec - sec[0]) * len(sec) / max(sec[-1] - sec[0], 1)
    detours = [*_cancelling(chords, jumps, path, np.arange(len(sec)))]
    detours += [one for one in _cancelling(timed, jumps, path, time) if one not in detours]
    left = np.flatnonzero(path.move[: landed[1]] != OUTSIDE)[-1]
    began, leaves, lands = chords.notes_before[path.chord[[landed[0], left, landed[1]]]]
    if began > GAP_NOTES and leaves - lands > GAP_NOTES:
        detours.append(Detour(slice(0, left), slice(0, left), proven=False))
    return detours


def _cancelling(
    chords: Chords, jumps: np.ndarray, path: Path, clock: np.ndarray
) -> Iterator[Detour]:
    """The start and the end of the score count as places that the player leaves and reaches."""
    inside = path.inside
    chord = np.concatenate(([0], path.chord[inside], [len(chords.bar)]))
    note = np.concatenate(([-1], inside, [len(path.move)]))
    landings = [*np.flatnonzero(path.move[inside] == LANDS) + 1, len(note) - 1]
    # Inside the score the written notes are counted, as a tremolo has any number of strikes.
    steps = np.diff(chords.notes_before[chord])
    turns = np.append(path.turns, len(inside))
    steps[turns] = np.diff(clock.take(note, mode="clip"))[turns]
    played = np.append(0, np.cumsum(steps))

    def nearest_way(leaves: int, lands: int) -> tuple[float, float]:
        ways = written_between(chords, jumps, chord[leaves - 1], chord[lands])
        notes = played[lands] - played[leaves - 1]
        return ways[abs(ways - notes).argmin()], notes

    sizes = [abs(np.subtract(*nearest_way(at, at))) for at in landings]
    bounds = [0, *note[landings] + 1, len(path.move)]
    for first, leaves in enumerate(landings):
        for last, lands in enumerate(landings[first + 1 : first + _DETOUR_LEAPS], first + 1):
            written, notes = nearest_way(leaves, lands)
            cancel = max(2 * abs(written - notes), GAP_NOTES) < min(sizes[first], sizes[last])
            if cancel and _could_vary(written, notes):
                # If they cancel out only roughly, the last one may hold a real cut.
                is_exact = abs(written - notes) < _EXACT_SHARE * notes
                stop = (bounds[last + 1] + bounds[last + 2]) // 2 if is_exact else note[lands]
                yield Detour(slice(note[leaves - 1] + 1, note[lands]), slice(bounds[first], stop))
                break


def _could_vary(written: np.ndarray | float, played: np.ndarray | float) -> np.ndarray:
    return np.logical_and(played * _LEAST_VARIED < written, written < played * _MOST_VARIED)
