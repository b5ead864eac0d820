"""Sums of weights under every cut at once. A complex number carries two weights."""

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.learners.amounts.vocabulary import Vocabulary

Cuts = tuple[int, ...]


class Histograms:
    """Some rows of a table. ``columns`` has their bins, counted within each attribute.

    Half of all values are their attribute's commonest, so a row lists only its other bins.
    """

    def __init__(self, words: Vocabulary, rows: np.ndarray) -> None:
        self._words, self._all = words, np.arange(len(rows), dtype=np.uint32)
        self.columns = words.bins(rows)
        self._usual = words.starts[:-1] + np.array(words.commonest, np.intp)
        self._listed = _unusual_bins(self.columns, words.starts, self._usual)

    def rows_of(self, cuts: Cuts) -> np.ndarray:
        """Give the rows that pass all these cuts."""
        rows = self._all
        for cut in cuts:
            rows = _passing(
                self.columns[self._words.columns[cut]], rows, *self._words.cuts[cut][2:]
            )
        return rows

    def in_bins(self, cuts: Cuts, weights: np.ndarray) -> np.ndarray:
        """Sum in each bin the weights of the rows that pass some cuts."""
        rows = self.rows_of(cuts)
        return np.asarray(_tally(*self._listed, self._words.starts, self._usual, rows, weights))

    def under_cuts(self, bins: np.ndarray) -> np.ndarray:
        """Add up the bins of each cut."""
        return np.asarray(_under_cuts(bins, self._words.runs))


@kernel(nogil=True)
def _unusual_bins(
    columns: np.ndarray, starts: np.ndarray, usual: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    listed, firsts = (
        np.empty(columns.size + 1, np.uint32),
        np.zeros(columns.shape[1] + 1, np.uint64),
    )
    size = 0
    for row in range(columns.shape[1]):
        for column in range(len(columns)):
            listed[size] = home = starts[column] + columns[column, row]
            size += home != usual[column]
        firsts[row + 1] = size
    return listed[:size], firsts


@kernel(nogil=True)
def _tally(
    listed: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    usual: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    bins, total = np.zeros(starts[-1], np.complex128), 0j
    for row in rows:
        weight = weights[row]
        total += weight
        for place in range(firsts[row], firsts[row + 1]):
            bins[listed[place]] += weight
    for column in range(len(usual)):
        bins[usual[column]] = total - bins[starts[column] : starts[column + 1]].sum()
    return bins


@kernel(nogil=True)
def _under_cuts(bins: np.ndarray, runs: np.ndarray) -> np.ndarray:
    before = np.zeros(len(bins) + 1, np.complex128)
    for place in range(len(bins)):
        before[place + 1] = before[place] + bins[place]
    sums = np.empty(len(runs), np.complex128)
    for cut in range(len(runs)):
        sums[cut] = before[runs[cut, 1]] - before[runs[cut, 0]]
        if runs[cut, 2] >= 0:
            sums[cut] -= bins[runs[cut, 2]]
    return sums


@kernel(nogil=True)
def _passing(column: np.ndarray, rows: np.ndarray, start: int, stop: int, hole: int) -> np.ndarray:
    kept, size = np.empty_like(rows), 0
    for row in rows:
        kept[size] = row
        size += (start <= column[row]) & (column[row] < stop) & (column[row] != hole)
    return kept[:size]
