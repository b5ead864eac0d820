"""Greedy growth of one conjunction, compiled: the inner loop of RL, RIPPER and the shuffles.

A test is a row of integers (column, first bin, last bin) over ``Bins``. A tally packs two sums
into one integer, so that a histogram costs one addition a cell: the rows in its low 32 bits and
their weight above. With weights of 1 and 0, the weight is the number of positives.
Equal rows may be merged into one, whose tally is the sum of theirs.

Each step scores every test from one histogram of the rows still covered. The score is the FOIL
gain if a table of ``logs`` is given, and the `strength` if that table is empty.
"""

from functools import lru_cache

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.data.conditions import Conjunction, simplify
from musicrules.learn.data.dataset import Bins, Merged
from musicrules.learn.data.strength import strength

MAX_TESTS = 64  # far more than a readable rule has; the kernel needs a fixed array
NO_TESTS = np.zeros((0, 3), np.int64)
_WEIGHT_SHIFT = 32
_ROWS = 2**_WEIGHT_SHIFT - 1  # masks a tally's count of rows
_TIE = 1e-9  # scores this close are equal, so that the first test wins on any processor
_NO_LOGS = np.zeros(0)


def tallies(weights: np.ndarray) -> np.ndarray:
    """Give each row's tally, from whole-number weights."""
    tally = weights.astype(np.int64)
    tally <<= _WEIGHT_SHIFT
    tally += 1
    return tally


def merged_tallies(
    merged: Merged, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the merged rows that stand for some rows, and tallies that add up those rows' own."""
    tally = np.zeros(merged.data.size, np.int64)
    np.add.at(tally, merged.of_row[rows], tallies(weights))
    return np.flatnonzero(tally != 0), tally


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
    rows, positives, negatives = narrow(bins, rows, tally, start)
    logs = _log_table((int(positives[0] + negatives[0]) + 1).bit_length())[smoothing:]
    return np.concatenate([start, _search(bins, rows, tally, logs, purity, min_positives)[0]])


def strengths(bins: Bins, rows: np.ndarray, tally: np.ndarray, min_rows: int) -> np.ndarray:
    """Grow the conjunction with the highest `strength`, and give that of every prefix."""
    totals = _search(bins, rows.copy(), tally, _NO_LOGS, np.inf, min_rows)[1]
    return strength(totals >> _WEIGHT_SHIFT, totals & _ROWS, totals[0] & _ROWS)


def _search(
    bins: Bins, rows: np.ndarray, tally: np.ndarray, logs: np.ndarray, purity: float, least: int
) -> tuple[np.ndarray, np.ndarray]:
    live, ends = np.arange(bins.starts[-1], dtype=np.uint32), bins.starts[1:] - 1
    table = bins.cells, bins.starts, bins.numeric
    return _grow(*table, rows, tally, logs, float(purity), int(least), live, ends)


def narrow(
    bins: Bins, rows: np.ndarray, tally: np.ndarray, tests: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the rows that pass all tests, and the positives and negatives of every prefix."""
    rows = rows.copy()
    kept, positives, negatives = _prefix_totals(bins.cells, rows, tally, tests)
    return rows[:kept], positives, negatives


def as_conditions(bins: Bins, tests: np.ndarray, *, strict: bool) -> Conjunction:
    """Name the tests, without those that a tighter one makes needless."""
    return simplify(bins.condition(*test, strict=strict) for test in tests.tolist())


@lru_cache(32)
def _log_table(bits: int) -> np.ndarray:
    """The logarithms of all counts of so many bits. Rounding the size up lets calls share it."""
    return np.log2(np.arange(2**bits).clip(1))


_strength = kernel(nogil=True)(strength)


@kernel(nogil=True)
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


@kernel(nogil=True)
def _prefix_totals(
    cells: np.ndarray, rows: np.ndarray, tally: np.ndarray, tests: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray]:
    """Move the rows that pass all tests to the front, and count them.

    Give also the positives and negatives under no test, the first, the first two and so on.
    """
    totals = np.zeros(len(tests) + 1, np.int64)
    size = len(rows)
    for length in range(len(totals)):
        if length:
            size = _keep(cells, rows, size, tests[length - 1])
        for index in range(size):
            totals[length] += tally[rows[index]]
    positives = totals >> _WEIGHT_SHIFT
    return size, positives, (totals & _ROWS) - positives


@kernel(nogil=True)
def _add(
    histogram: np.ndarray, cells: np.ndarray, rows: np.ndarray, tally: np.ndarray, sign: int
) -> int:
    """Add the rows' tallies, times ``sign``, to their bins, and give their sum."""
    total = 0
    for row in rows:
        amount = sign * tally[row]
        total += amount
        for column in range(cells.shape[1]):
            histogram[cells[row, column]] += amount
    return total


@kernel(nogil=True)
def _drop_empty(
    histogram: np.ndarray, live: np.ndarray, starts: np.ndarray, ends: np.ndarray, clear: np.bool_
) -> None:
    """Shorten each column's list of bins, ``live[start:end]``, to those that still have rows."""
    for column in range(len(ends)):
        end = starts[column]
        for level in live[end : ends[column]]:
            live[end] = level
            end += histogram[level] != 0
            if clear:
                histogram[level] = 0
        ends[column] = end


@kernel(nogil=True, error_model="numpy")
def _best_bin(
    histogram: np.ndarray,
    levels: np.ndarray,
    ranged: bool,
    logs: np.ndarray,
    total: int,
    all_rows: int,
    least: int,
) -> tuple[float, int]:
    """Find the bin, or if ``ranged`` the end of the run of bins, that scores best.

    It must keep ``least`` positives for the FOIL gain, or ``least`` rows for the strength.
    """
    before = logs[total >> _WEIGHT_SHIFT] - logs[total & _ROWS] if len(logs) else 0.0
    best, chosen, covered = 0.0, 0, 0
    for level in levels:
        covered = covered * ranged + histogram[level]
        weight, size = covered >> _WEIGHT_SHIFT, covered & _ROWS
        if len(logs):
            score = weight * (logs[weight] - logs[size] - before) if weight >= least else 0.0
        else:
            score = _strength(weight, size, all_rows) if size >= least and weight > 0 else 0.0
        if score > best + _TIE:
            best, chosen = score, level
    return best, chosen


@kernel(nogil=True)
def _grow(
    cells: np.ndarray,
    starts: np.ndarray,
    numeric: np.ndarray,
    rows: np.ndarray,
    tally: np.ndarray,
    logs: np.ndarray,
    purity: float,
    least: int,
    live: np.ndarray,
    ends: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the tests, and the summed tallies under every prefix of them. Reorders ``rows``.

    ``cells``, ``starts`` and ``numeric`` are those of ``Bins``. ``live`` and ``ends`` list each
    column's bins that still have rows, so that steps get cheaper as the rule narrows.
    """
    tests = np.zeros((MAX_TESTS, 3), np.int64)
    histogram = np.zeros(starts[-1], np.int64)
    # Not literals, for each of which Numba would compile the callee again.
    plus, minus, clear, keep_counts = np.int64(1), np.int64(-1), np.bool_(True), np.bool_(False)
    size, length, reached = len(rows), 0, 0.0
    total = _add(histogram, cells, rows, tally, plus)
    totals, all_rows = np.full(MAX_TESTS + 1, total), total & _ROWS
    while length < MAX_TESTS and size:
        _drop_empty(histogram, live, starts, ends, keep_counts)
        test, best = tests[length], 0.0
        for column in range(len(ends)):
            levels, ranged = live[starts[column] : ends[column]], numeric[column]
            for down in range(1 + ranged):  # numbers are tried from below, then from above
                order = levels[:: 1 - 2 * down]
                score, level = _best_bin(histogram, order, ranged, logs, total, all_rows, least)
                if score > best + _TIE:
                    best, test[0] = score, column
                    test[1] = starts[column] if ranged and not down else level
                    highest = starts[column + 1] - 2  # the very last bin is for missing values
                    test[2] = highest if down else level
        # A gain is over the rule so far, whereas a strength is the whole rule's.
        if best <= (0.0 if len(logs) else reached):
            break
        kept = _keep(cells, rows, size, test)
        if 2 * kept > size:  # take out the rows lost or recount those kept, whichever are fewer
            total += _add(histogram, cells, rows[kept:size], tally, minus)
        else:
            _drop_empty(histogram, live, starts, ends, clear)
            total = _add(histogram, cells, rows[:kept], tally, plus)
        size, length, reached = kept, length + 1, best
        totals[length] = total
        if (total >> _WEIGHT_SHIFT) >= purity * (total & _ROWS) - _TIE:
            break
    return tests[:length], totals[: length + 1]
