"""Greedy growth of one conjunction, compiled: the inner loop of RL, RIPPER and the shuffles.

A test is a row of integers (column, first bin, last bin) over ``Bins``. A tally packs two sums
into one integer, so that a histogram costs one addition a cell: the rows in its low 32 bits and
their weight above. With weights of 1 and 0, the weight is the number of positives.
"""

from functools import lru_cache

import numpy as np
from numba import njit

from musicrules.learn.conditions import Condition, Conjunction, simplify
from musicrules.learn.coverage import Bins

MAX_TESTS = 64
NO_TESTS = np.zeros((0, 3), np.int64)
_ROWS = 2**32 - 1
_NO_LOGS = np.zeros(0)


def tallies(weights: np.ndarray) -> np.ndarray:
    """Give each row's tally, from whole-number weights."""
    return (weights.astype(np.int64) << 32) + 1


def grow_by_gain(
    bins: Bins,
    rows: np.ndarray,
    tally: np.ndarray,
    *,
    start: np.ndarray = NO_TESTS,
    purity: float = 1.0,
    min_positives: int = 1,
    smoothing: int = 0,
) -> np.ndarray:
    """Add to ``start`` the test with the best FOIL gain, until the rule is pure enough.

    Growth also ends when no test that keeps ``min_positives`` gains anything. ``smoothing`` is
    added to both terms of each precision.
    """
    logs = _log_table((len(rows) + 1).bit_length())[smoothing:]
    rows = narrow(bins, rows, tally, start)[0]
    grown = _grow(bins.cells, bins.starts, bins.numeric, rows, tally, logs, purity, min_positives)
    return np.concatenate([start, grown[0]])


def best_excess(bins: Bins, rows: np.ndarray, tally: np.ndarray, min_rows: int) -> float:
    """Grow the conjunction with the highest `excess`, and give that."""
    settings = (_NO_LOGS, np.inf, min_rows)
    return _grow(bins.cells, bins.starts, bins.numeric, rows.copy(), tally, *settings)[1]


def narrow(
    bins: Bins, rows: np.ndarray, tally: np.ndarray, tests: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the rows that pass all tests, and the positives and negatives of every prefix."""
    rows = rows.copy()
    totals = _prefix_totals(bins.cells, rows, tally, tests)
    sizes, positives = totals & _ROWS, totals >> 32
    return rows[: sizes[-1]], positives, sizes - positives


def as_conditions(bins: Bins, tests: np.ndarray, *, strict: bool) -> Conjunction:
    """Name the tests. A lower limit is written with ``>`` if ``strict``, else with ``>=``."""
    conditions = []
    for column, first, last in tests.tolist():
        attribute, start = bins.attributes[column], bins.starts[column]
        if not attribute.numeric:
            op, level = "=", first
        elif first == start:
            op, level = "<=", last
        else:
            op, level = (">", first - 1) if strict else (">=", first)
        conditions.append(Condition(attribute.name, op, attribute.levels.item(level - start)))
    return simplify(conditions)


@lru_cache(32)
def _log_table(bits: int) -> np.ndarray:
    return np.log2(np.arange(2**bits).clip(1))


@njit(cache=True, nogil=True)
def excess(weight: float, rows: int, all_rows: int) -> float:
    """Give the weight of some rows, over the spread that it has if they are drawn at random.

    The weights of all rows must sum to 0.
    """
    return weight / np.sqrt(rows * (1 - rows / all_rows)) if 0 < rows < all_rows else 0.0


@njit(cache=True, nogil=True)
def _keep(cells: np.ndarray, rows: np.ndarray, size: int, test: np.ndarray) -> int:
    """Move those of the first ``size`` rows that pass a test to the front, and count them."""
    column, first, last = test[0], test[1], test[2]
    kept = 0
    for index in range(size):
        row = rows[index]
        rows[index] = rows[kept]
        rows[kept] = row
        cell = cells[row, column]
        kept += (first <= cell) & (cell <= last)
    return kept


@njit(cache=True, nogil=True)
def _prefix_totals(
    cells: np.ndarray, rows: np.ndarray, tally: np.ndarray, tests: np.ndarray
) -> np.ndarray:
    totals = np.zeros(len(tests) + 1, np.int64)
    size = len(rows)
    for length in range(len(totals)):
        if length:
            size = _keep(cells, rows, size, tests[length - 1])
        for index in range(size):
            totals[length] += tally[rows[index]]
    return totals


@njit(cache=True, nogil=True)
def _add(
    histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray, tally: np.ndarray, sign: int
) -> int:
    total = 0
    for row in rows:
        amount = sign * tally[row]
        total += amount
        for column in range(cells.shape[1]):
            histogram[cells[row, column]] += amount
    return total


@njit(cache=True, nogil=True)
def _best_test(
    histogram: np.ndarray,
    starts: np.ndarray,
    numeric: np.ndarray,
    logs: np.ndarray,
    total: int,
    all_rows: int,
    least: int,
    test: np.ndarray,
) -> float:
    """Write the best test into ``test`` and give its FOIL gain or, without ``logs``, its excess.

    Numeric columns are summed from each end. The best range ends at a bin with positive weight.
    """
    before = logs[total >> 32] - logs[total & _ROWS] if len(logs) else 0.0
    best = 0.0
    for column in range(len(numeric)):
        first, last, ranged = starts[column], starts[column + 1] - 2, numeric[column]
        for downwards in range(1 + ranged):
            covered = 0
            for step in range(last - first + 1):
                level = last - step if downwards else first + step
                amount = histogram[np.uint64(level)]
                covered = covered + amount if ranged else amount
                if amount <= _ROWS:
                    continue
                weight, size = covered >> 32, covered & _ROWS
                if len(logs):
                    score = weight * (logs[weight] - logs[size] - before) if weight >= least else 0
                else:
                    score = excess(weight, size, all_rows) if size >= least else 0
                if score > best + 1e-9:
                    best = score
                    test[0] = column
                    test[1] = first if ranged and not downwards else level
                    test[2] = last if downwards else level
    return best


@njit(cache=True, nogil=True)
def _grow(
    cells: np.ndarray,
    starts: np.ndarray,
    numeric: np.ndarray,
    rows: np.ndarray,
    tally: np.ndarray,
    logs: np.ndarray,
    purity: float,
    least: int,
) -> tuple[np.ndarray, float]:
    tests = np.zeros((MAX_TESTS, 3), np.int64)
    histogram = np.zeros(starts[-1], np.int64)
    plus = np.int64(1)  # not a literal, for which Numba would compile _add again
    size, length, reached = len(rows), 0, 0.0
    total = _add(histogram, cells, rows, tally, plus)
    while length < MAX_TESTS and size:
        test = tests[length]
        score = _best_test(histogram, starts, numeric, logs, total, len(rows), least, test)
        if score <= (0.0 if len(logs) else reached):
            break
        kept = _keep(cells, rows, size, test)
        if 2 * kept > size:
            total += _add(histogram, cells, rows[kept:size], tally, -plus)
        else:
            histogram.fill(0)
            total = _add(histogram, cells, rows[:kept], tally, plus)
        size, length, reached = kept, length + 1, score
        if (total >> 32) >= purity * size - 1e-9:
            break
    return tests[:length], reached
