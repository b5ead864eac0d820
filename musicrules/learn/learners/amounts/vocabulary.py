"""The conditions that rules are made of, and how plain each one is.

Plainness is a factor of at most 1 on a rule's gain, so that an awkward rule must be clearly better
than a plain one to take its place. Each attribute's values fall into bins, and all bins are
numbered in one sequence. A condition is a run of bins, less another run if it is a negation.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.dataset import Attribute, Dataset
from musicrules.learn.data.limits import short_limit

MOST_BINS = 255  # with one more for missing values, a byte
_NEGATION = 0.6
_DIGIT = 0.96  # for each significant digit of a threshold after the first


class Cut(NamedTuple):
    """A condition, its plainness, and its bins: from ``start`` to ``stop``, without ``hole``."""

    condition: Condition
    plainness: float
    start: int
    stop: int
    hole: int = -1


class Vocabulary:
    """All that may be said of a table's rows. The ``stated`` limits keep their own spelling.

    Attributes
    ----------
    cuts
        The conditions, attribute after attribute.
    homes, commonest
        For each attribute, the bin of each level, and the bin with most rows.
    starts
        Each attribute's first bin. Its last one holds the missing values.
    columns, runs, plainness
        For each cut: its attribute's number, its start, stop and hole among all bins, and its
        plainness.
    """

    def __init__(
        self,
        data: Dataset,
        plainness: Mapping[str, float],
        most_bins: int = MOST_BINS,
        stated: Sequence[Condition] = (),
    ) -> None:
        self.attributes = list(data.attributes.values())
        self.cuts: list[Cut] = []
        self.homes, self.commonest, columns = [], [], []
        for column, attribute in enumerate(self.attributes):
            counts, factor = attribute.level_counts(), plainness.get(attribute.name, 1)
            if attribute.numeric:
                own = [test for test in stated if test.attribute == attribute.name]
                homes = _numeric_bins(attribute, counts, most_bins, own)
                cuts = _thresholds(attribute, homes, own)
            else:
                homes = _nominal_bins(attribute, counts)
                cuts = _values(attribute, homes)
            for cut in cuts:
                self.cuts.append(cut._replace(plainness=cut.plainness * factor))
                columns.append(column)
            sizes = np.bincount(homes, np.append(counts, data.size - counts.sum()))
            self.commonest.append(int(sizes.argmax()))
            self.homes.append(homes.astype(np.uint8))
        self.starts = np.cumsum([0, *(int(homes[-1]) + 1 for homes in self.homes)])
        self.columns = np.array(columns, np.intp)
        runs = np.array([cut[2:] for cut in self.cuts], np.intp).reshape(-1, 3)
        self.runs = np.where(runs < 0, -1, runs + self.starts[self.columns, None])
        self.plainness = np.array([cut.plainness for cut in self.cuts])

    def bins(self, rows: np.ndarray) -> np.ndarray:
        """Give these rows' bins, counted within each attribute, with shape (attributes, rows)."""
        bins = np.empty((len(self.attributes), len(rows)), np.uint8)
        for own, attribute, homes in zip(bins, self.attributes, self.homes, strict=True):
            own[:] = homes.take(attribute.codes.take(rows))
        return bins


def _nominal_bins(attribute: Attribute, counts: np.ndarray) -> np.ndarray:
    """Give each level's bin, and last that of a missing value, which the rarest words share."""
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_BINS])
    homes = np.full(len(attribute.levels) + 1, len(kept))
    homes[kept] = np.arange(len(kept))
    return homes


def _numeric_bins(
    attribute: Attribute, counts: np.ndarray, most: int, stated: Sequence[Condition]
) -> np.ndarray:
    levels = attribute.levels
    homes = np.arange(len(levels))
    if len(levels) > most:
        marks = quantiles(levels, counts, np.linspace(0, 1, most // 2)[1:-1]).tolist()
        edges = {roundest(low, high) for low, high in pairwise(marks)}
        sides = np.searchsorted(np.array(sorted(edges), levels.dtype), levels)
        sides += sum(homes >= _levels_below(levels, test) for test in stated)
        homes = np.unique(sides, return_inverse=True)[1]
    return np.append(homes, homes.max(initial=-1) + 1)


def _values(attribute: Attribute, homes: np.ndarray) -> Iterator[Cut]:
    size = int(homes[-1])
    for level in np.flatnonzero(homes < size).tolist():
        value, home = attribute.levels[level], int(homes[level])
        yield Cut(Condition(attribute.name, "=", value), 1, home, home + 1)
        if 2 < len(attribute.levels) == size:
            yield Cut(Condition(attribute.name, "!=", value), _NEGATION, 0, size, home)


def _levels_below(levels: np.ndarray, limit: Condition) -> int:
    is_below = levels <= limit.value if limit.op in ("<=", ">") else levels < limit.value
    return int(np.count_nonzero(is_below))


def _thresholds(
    attribute: Attribute, homes: np.ndarray, stated: Sequence[Condition]
) -> Iterator[Cut]:
    """Cut between each two bins, at the shorter of the numbers on either side or between them."""
    name, levels, size = attribute.name, attribute.levels, int(homes[-1])
    spelt = {(_levels_below(levels, test) - 1, test.op[0]): test for test in stated}
    for last in np.flatnonzero(np.diff(homes[:-1])).tolist():
        pair = levels[last : last + 2]
        low, high = (
            short_limit(pair, op, float(str(n))) for op, n in zip(("<=", ">="), pair, strict=True)
        )
        below, above = Condition(name, "<=", plain(low)), Condition(name, ">=", plain(high))
        if _digits(high) < _digits(low):
            below = above._replace(op="<")
        elif _digits(low) < _digits(high) or high - low != 1:
            above = below._replace(op=">")
        factor, home = _DIGIT ** (min(_digits(low), _digits(high)) - 1), int(homes[last]) + 1
        yield Cut(spelt.get((last, "<"), below), factor, 0, home)
        yield Cut(spelt.get((last, ">"), above), factor, home, size)


def quantiles(levels: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Give the levels below which these shares of the rows lie."""
    return np.asarray(levels[np.searchsorted(counts.cumsum(), shares * counts.sum())])


def roundest(low: float, high: float) -> float:
    """Give a number of few digits from one to the other.

    Examples
    --------
    >>> roundest(0.372, 0.41), roundest(-3, 12), roundest(0.375, 0.375)
    (0.4, 0, 0.375)
    """
    if low <= 0 <= high:
        return 0
    tried = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 17))
    return plain(next((number for number in tried if low <= number <= high), low))


def plain(number: float) -> float:
    """Make a whole number an integer, so that it prints as one."""
    return int(number) if number % 1 == 0 and abs(number) < 1e15 else number


def _digits(number: float) -> int:
    return max(1, len(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0")))
