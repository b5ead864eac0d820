"""A note's place in its phrase, slur or run. Such groups are given by marking their last notes."""

import numpy as np

from musicrules.theory.line import named

MOST_COUNTED = 8
"""Where counts stop. A rule that tells 25 notes from 26 would only single out a passage."""


def group_ends(is_last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each note the first and the last note of its group, from the groups' last notes."""
    lasts = np.append(np.flatnonzero(is_last[:-1]), len(is_last) - 1)
    group = np.searchsorted(lasts, np.arange(len(is_last)))
    return np.append(0, lasts + 1)[group], lasts[group]


def notes_before(is_last: np.ndarray) -> np.ndarray:
    """Count the earlier notes of each note's group, up to ``MOST_COUNTED``."""
    return capped(np.arange(len(is_last)) - group_ends(is_last)[0])


def notes_after(is_last: np.ndarray) -> np.ndarray:
    """Count the later notes of each note's group, up to ``MOST_COUNTED``."""
    return capped(group_ends(is_last)[1] - np.arange(len(is_last)))


def capped(counts: np.ndarray) -> np.ndarray:
    return np.minimum(counts, MOST_COUNTED)


def place_in_group(is_last: np.ndarray, alone: str = "alone") -> np.ndarray:
    """Name each note's place in its group."""
    is_first = np.append(True, is_last[:-1])
    return named(2 * is_first + is_last, ("inside", "last", "first", alone))


def progress_in_group(ticks: np.ndarray, is_last: np.ndarray) -> np.ndarray:
    """Measure time in tenths, from 0 at a group's first note to 1 at its last."""
    start, end = (ticks[note] for note in group_ends(is_last))
    return np.where(end > start, (ticks - start) / (end - start).clip(1), 1).round(1)


def group_means(group: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """Average the known values of each of at least ``count`` groups, which are numbered from 0.

    Examples
    --------
    >>> group_means(np.array([0, 0, 1, 1]), np.array([1, 2, 5, np.nan]), 3).tolist()
    [1.5, 5.0, nan]
    """
    known = ~np.isnan(values)
    sizes = np.bincount(group, known, count)
    return np.bincount(group, np.where(known, values, 0), count) / np.where(sizes, sizes, np.nan)
