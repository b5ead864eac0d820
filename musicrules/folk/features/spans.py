"""Statistics for many tunes at once, on arrays that hold one tune after another.

Every sum runs through a tune's own items in their order, so a tune's result does not depend on
which tunes share its arrays, down to the last bit.
"""

from functools import cached_property

import numpy as np

_MOST_BINS_AN_ITEM = 8  # up to here, counting into empty bins too is quicker than sorting


def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the distinct values, and each value's place among them; quick if they are few."""
    if values.dtype.kind == "i" and len(values):
        lowest = int(values.min())
        if int(values.max()) - lowest < len(values):
            above = values.astype(np.intp, copy=False) - lowest
            occurs = np.bincount(above) > 0
            return np.flatnonzero(occurs) + lowest, (occurs.cumsum() - 1)[above]
    distinct = np.unique(values)
    return distinct, distinct.searchsorted(values)


class Spans:
    """Says which tune owns each item (a note, an interval, ...) of such an array.

    Each statistic has one value a tune.

    Examples
    --------
    >>> Spans(np.array([0, 0, 1, 1, 1]), 2).mean(np.array([1, 3, 2, 4, 9]))
    array([2., 5.])
    """

    def __init__(self, owner: np.ndarray, tunes: int) -> None:
        self.owner, self.tunes = owner, tunes
        edges = owner.searchsorted(np.arange(tunes + 1))
        self.first, self.last, self.count = edges[:-1], edges[1:] - 1, edges[1:] - edges[:-1]

    @cached_property
    def position(self) -> np.ndarray:
        """Each item's place in its tune, from 0."""
        return np.arange(len(self.owner)) - self.first.repeat(self.count)

    @cached_property
    def following(self) -> np.ndarray:
        """How many items of the same tune come after each."""
        return self.last.repeat(self.count) - np.arange(len(self.owner))

    @cached_property
    def _all_present(self) -> bool:
        return bool(self.count.all())

    def select(self, items: np.ndarray) -> "Spans":
        """Keep the items of a mask or of rising indices."""
        return Spans(self.owner[items.nonzero()[0] if items.dtype == bool else items], self.tunes)

    def pairs(self) -> tuple["Spans", np.ndarray]:
        """Give the pairs of successive items, and the index of each pair's first."""
        earlier = np.flatnonzero(self.owner[:-1] == self.owner[1:])
        return self.select(earlier), earlier

    def sum(self, values: np.ndarray) -> np.ndarray:
        if values.dtype.kind in "bi" and self._all_present:  # exact in any order of adding
            return np.add.reduceat(values, self.first, dtype=np.int64).astype(float)
        return np.bincount(self.owner, values, self.tunes).astype(float, copy=False)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Average; for a mask, that is the share of items in it."""
        return self.sum(values) / self.count

    def max(self, values: np.ndarray) -> np.ndarray:
        """Take the largest value. Every tune must have one."""
        return np.maximum.reduceat(values, self.first)

    def min(self, values: np.ndarray) -> np.ndarray:
        """Take the smallest value. Every tune must have one."""
        return np.minimum.reduceat(values, self.first)

    def range(self, values: np.ndarray) -> np.ndarray:
        return self.max(values) - self.min(values)

    def centre(self, values: np.ndarray, copies: np.ndarray | int = 1) -> np.ndarray:
        """Subtract each tune's mean, each value counting ``copies`` times."""
        shifted = values - values[self.first.repeat(self.count)]  # equal values now give an exact 0
        mean = self.sum(shifted * copies) / self._size(copies)
        return shifted - mean.repeat(self.count)

    def _size(self, copies: np.ndarray | int) -> np.ndarray:
        return self.count * copies if isinstance(copies, int) else self.sum(copies)

    def deviation(
        self, values: np.ndarray, *, sample: bool, copies: np.ndarray | int = 1
    ) -> np.ndarray:
        """Give the sample or population standard deviation; 0 with fewer than two values."""
        squares = self.sum(self.centre(values, copies) ** 2 * copies)
        return np.sqrt(squares / np.maximum(self._size(copies) - sample, 1))

    def histogram(
        self, values: np.ndarray, bins: int, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """Count whole numbers from 0 to ``bins - 1``, one row a tune."""
        return np.bincount(self.owner * bins + values, weights, self.tunes * bins).reshape(-1, bins)

    def sort(self, values: np.ndarray) -> np.ndarray:
        """Sort each tune's whole numbers, which must lie within 2**31 of zero."""
        offset = self.owner << 32
        return np.sort(values + offset) - offset

    def tally(self, values: np.ndarray) -> tuple["Spans", np.ndarray, np.ndarray]:
        """Give each tune's distinct whole numbers in rising order, and how often each occurs."""
        ordered = self.sort(values)
        is_new = np.ones(len(ordered) + 1, bool)
        is_new[1:-1] = ordered[1:] != ordered[:-1]
        is_new[self.first] = True
        edges = is_new.nonzero()[0]
        return self.select(edges[:-1]), ordered[edges[:-1]], edges[1:] - edges[:-1]

    def commonest(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Find each tune's first item with its commonest whole number; -1 if it has no items."""
        distinct, code = ranked(values)
        group = self.owner * len(distinct) + code
        if self.tunes * len(distinct) > _MOST_BINS_AN_ITEM * len(values):
            _, group = np.unique(group, return_inverse=True)
        return self.best(np.bincount(group, weights)[group])

    def best(self, values: np.ndarray) -> np.ndarray:
        """Find each tune's first item with its largest value; -1 if it has no items."""
        found, present = np.full(self.tunes, -1), self.count > 0
        if present.any():
            largest = np.maximum.reduceat(values, self.first[present])
            tops = np.flatnonzero(values == np.repeat(largest, self.count[present]))
            found[present] = tops[tops.searchsorted(self.first[present])]
        return found

    def entropy(self, counts: np.ndarray) -> np.ndarray:
        """Give the Shannon entropy, in bits, of positive counts."""
        total = self.sum(counts)[self.owner]
        return self.sum(counts / total * np.log2(total / counts))
