"""A musician's names for degrees, contours and rhythms."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

STEPS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "octave")
PLACES = (
    "more than an octave below",
    *(f"{name} below" for name in reversed(STEPS)),
    "final",
    *(f"{name} above" for name in STEPS),
    "more than an octave above",
)
"""Where a note can lie against the final, from low to high."""
SHAPES = ("arch", "valley", "descending", "ascending", "level")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def pick(words: Sequence[str], index: np.ndarray, known: np.ndarray | bool = True) -> np.ndarray:
    """Give the word at each index, and None where it is not ``known``."""
    return np.array([*words, None], object)[np.where(known, index, -1)]


def places(step: np.ndarray, known: np.ndarray | bool = True) -> np.ndarray:
    """Name scale steps from the final.

    Examples
    --------
    >>> places(np.array([0, 4, -3, 9])).tolist()
    ['final', 'fifth above', 'fourth below', 'more than an octave above']
    """
    return pick(PLACES, step.clip(-8, 8) + 8, known)


def shapes(start: np.ndarray, middle: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Index ``SHAPES`` by the line through three pitches. Less than a semitone is no change."""
    changes = [
        middle - np.maximum(start, end),
        np.minimum(start, end) - middle,
        start - end,
        end - start,
    ]
    return np.select([change.round(9) >= 1 for change in changes], range(4), 4)


def rhythm(lengths: Sequence[int], *, late: bool = False) -> str:
    """Say a rhythm by its long and short notes. A ``late`` one opens with a rest or a held note.

    Examples
    --------
    >>> rhythm([2, 2, 2]), rhythm([3, 1, 2]), rhythm([4, 1, 1, 1, 1], late=True)
    ('three even notes', 'long-short-medium', 'off the beat, long-four short')
    """
    longest, shortest = max(lengths), min(lengths)
    if longest == shortest:
        said = f"{_number(len(lengths))} even notes" if len(lengths) > 1 else "one note"
    else:
        sizes = ({longest: "long", shortest: "short"}.get(length, "medium") for length in lengths)
        runs = ((size, len(list(run))) for size, run in groupby(sizes))
        said = "-".join(
            f"{_number(n)} {size}" if n > 2 else "-".join([size] * n) for size, n in runs
        )
    return "off the beat, " * late + said


def _number(count: int) -> str:
    return _NUMBERS[count - 1] if count <= len(_NUMBERS) else str(count)
