"""The conditions of short class rules on some rows, and sums over the rows that rules cover."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Literal, Self

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.core.conditions import Condition, Conjunction
from musicrules.learn.core.dataset import Attribute, Dataset
from musicrules.learn.core.search_space import NO_CONDITIONS
from musicrules.learn.learners.amounts.vocabulary import Vocabulary
from musicrules.tables.motifs import ABSENT

_FINEST = 64  # finer thresholds only follow the sample
CHANNELS = 4
_ABSENCE = 0.7
_NEARLY_ALL, _EXCEPTION = 0.85, 0.85
_THIN, _THIN_LIMIT = 0.01, 0.7


class Grid:
    """A rule is an array of condition numbers here, as in a `SearchSpace`."""

    def __init__(self, words: Vocabulary, rows: np.ndarray) -> None:
        self.words, self.rows = words, rows
        self.cells, self.starts = words.cells(rows), words.starts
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
        cuts, attributes = self.words.cuts, self.words.attributes
        return tuple(_rounder(cuts[at].condition, attributes[self.columns[at]]) for at in rule)

    def covered(self, rule: np.ndarray) -> np.ndarray:
        """Give the places among ``rows`` of those that a rule covers."""
        return np.asarray(_covered(self.cells, self.starts, self.columns, self.runs, rule))

    def sums(self, rules: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Sum the rows' four values under each rule joined with each condition.

        The result has the shape (4, rules, conditions).
        """
        rules = np.ascontiguousarray(rules)
        return np.asarray(_sums(self.cells, self.starts, self.columns, self.runs, rules, values))


def vocabulary(data: Dataset, plainness: Mapping[str, float]) -> Vocabulary:
    """Give the conditions that short rules may use."""
    return Vocabulary(data, plainness, _FINEST)


def _rounder(test: Condition, attribute: Attribute) -> Condition:
    """Move a limit off a value such as 377, to a rounder number before the next value."""
    if not attribute.numeric:
        return test
    side: Literal["left", "right"] = "right" if test.op in ("<=", ">") else "left"
    place = attribute.levels.searchsorted(attribute.levels.dtype.type(test.value), side)
    low, high = (float(str(level)) for level in attribute.levels[place - 1 : place + 1])
    for digits in (1, 2):
        if float(f"{float(test.value):.{digits}g}") == test.value:
            break
        if low < (limit := float(f"{low / 2 + high / 2:.{digits}g}")) < high:
            return Condition(test.attribute, "<=" if test.op[0] == "<" else ">", limit)
    return test


def worth_of_conditions(grid: Grid) -> np.ndarray:
    """Lower the plainness of an absence, a limit such as 0.3%, and what nearly all rows meet."""
    words, ones = grid.words, np.ones((len(grid.rows), CHANNELS))
    meeting = grid.sums(NO_CONDITIONS, ones)[0, 0] / len(grid.rows)
    worth = words.plainness * np.where(meeting > _NEARLY_ALL, _EXCEPTION, 1)
    for number, (cut, column) in enumerate(zip(words.cuts, words.columns, strict=True)):
        attribute, value = words.attributes[column], cut.condition.value
        if value == ABSENT:
            worth[number] *= _ABSENCE
        elif attribute.numeric and 0 < abs(float(value)) < _THIN <= attribute.levels[-1] / 5:
            worth[number] *= _THIN_LIMIT
    return worth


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
