"""The conditions of short class rules on some rows, and sums over the rows that rules cover."""

from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.dataset import Attribute
from musicrules.learn.learners.short.vocabulary import ShortVocabulary

CHANNELS = 4


class Grid:
    """A rule is an array of condition numbers here, as in a `SearchSpace`."""

    def __init__(self, words: ShortVocabulary, rows: np.ndarray) -> None:
        self.words, self.rows = words, rows
        self.cells, self.starts = np.ascontiguousarray(words.bins(rows).T), words.starts
        self.columns, self.runs = words.columns, words.runs

    def with_flags(self, flags: Iterable[Attribute]) -> Self:
        """Add attributes of two values, for sums alone: their conditions have no names."""
        codes = np.array([flag.codes[self.rows] for flag in flags], np.uint8)
        if not len(codes):
            return self
        grid, firsts = copy(self), self.starts[-1] + 3 * np.arange(len(codes))
        bins = np.add.outer(firsts, [0, 1]).ravel()
        grid.cells = np.hstack([self.cells, codes.T])
        grid.starts = np.append(self.starts, firsts + 3)
        grid.columns = np.append(self.columns, self.cells.shape[1] + np.arange(len(bins)) // 2)
        grid.runs = np.vstack(
            [self.runs, np.column_stack([bins, bins + 1, np.full_like(bins, -1)])]
        )
        return grid

    def conjunction(self, rule: np.ndarray) -> Conjunction:
        return tuple(map(self.words.condition, rule))

    def covered(self, rule: np.ndarray) -> np.ndarray:
        """Give the places among ``rows`` of those that a rule covers."""
        return np.asarray(_covered(self.cells, self.starts, self.columns, self.runs, rule))

    def sums(self, rules: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Sum the rows' four values under each rule joined with each condition.

        The result has the shape (4, rules, conditions).
        """
        rules = np.ascontiguousarray(rules)
        return np.asarray(_sums(self.cells, self.starts, self.columns, self.runs, rules, values))


@kernel(nogil=True)
def _covered(
    cells: np.ndarray, starts: np.ndarray, columns: np.ndarray, runs: np.ndarray, rule: np.ndarray
) -> np.ndarray:
    rows, size = np.arange(len(cells)), len(cells)
    for cut in rule:
        column, kept = columns[cut], 0
        first, stop, hole = runs[cut, 0], runs[cut, 1], runs[cut, 2]
        for at in range(size):
            home = starts[column] + cells[rows[at], column]
            rows[kept] = rows[at]
            kept += (first <= home) & (home < stop) & (home != hole)
        size = kept
    return rows[:size]


@kernel(nogil=True)
def _sums(
    cells: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    runs: np.ndarray,
    rules: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    sums = np.empty((CHANNELS, len(rules), len(runs)))
    places = (starts + 1).astype(np.uint32)
    for number in range(len(rules)):
        below = np.zeros((starts[-1] + 1, CHANNELS))
        for row in _covered(cells, starts, columns, runs, rules[number]):
            a, b, c, d = values[row, 0], values[row, 1], values[row, 2], values[row, 3]
            for column in range(cells.shape[1]):
                home = places[column] + cells[row, column]
                below[home, 0] += a
                below[home, 1] += b
                below[home, 2] += c
                below[home, 3] += d
        for home in range(1, len(below)):
            for channel in range(CHANNELS):
                below[home, channel] += below[home - 1, channel]
        for cut in range(len(runs)):
            first, stop, hole = runs[cut, 0], runs[cut, 1], runs[cut, 2]
            for channel in range(CHANNELS):
                total = below[stop, channel] - below[first, channel]
                if hole >= 0:
                    total -= below[hole + 1, channel] - below[hole, channel]
                sums[channel, number, cut] = total
    return sums
