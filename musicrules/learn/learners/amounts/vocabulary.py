"""The conditions and gradings that rules with amounts are made of, and how plain each one is.

Plainness is a factor of at most 1 on a rule's gain, so that an awkward rule must be clearly better
than a plain one to take its place. Each attribute's values fall into bins, and all bins are
numbered in one sequence. A condition is a run of bins, less another run if it is a negation.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.amounts import Grading, Term
from musicrules.learn.core.conditions import Condition
from musicrules.learn.core.dataset import Attribute, Dataset
from musicrules.learn.core.limits import short_limit

_MOST_BINS = 255  # with one more for missing values, a byte
_NEGATION = 0.6
_NEARLY_ALL, _MOST_ROWS = 0.6, 0.8  # a condition that so many rows pass is a negation in disguise
_DIGIT = 0.96  # for each significant digit of a threshold after the first
_BENT = 0.98  # a grading that is cut off or counts doublings, so that a straight line stays one
_FEWEST_GRADES = 4
_TAIL = 0.02  # the share of the rows beyond each end of a grading that is cut off
_WIDE = 4  # the ratio of the ends from which doublings are tried


class Cut(NamedTuple):
    """A condition, its plainness, and its bins: from ``start`` to ``stop``, without ``hole``."""

    condition: Condition
    plainness: float
    start: int
    stop: int
    hole: int = -1


class Slope(NamedTuple):
    """A grading, its plainness, its attribute's number, and its steps in each of those bins."""

    grading: Grading
    plainness: float
    column: int
    steps: np.ndarray


class Vocabulary:
    """All that may be said of a table's rows.

    Attributes
    ----------
    cuts, slopes
        The conditions and the gradings, attribute after attribute.
    starts
        Each attribute's first bin. Its last one holds the missing values.
    columns, runs, plainness
        For each cut: its attribute's number, its start, stop and hole among all bins, and its
        plainness.
    """

    def __init__(
        self, data: Dataset, plainness: Mapping[str, float], most_bins: int = _MOST_BINS
    ) -> None:
        self.attributes = list(data.attributes.values())
        self.cuts: list[Cut] = []
        self.slopes: list[Slope] = []
        self._homes, columns = [], []
        for column, attribute in enumerate(self.attributes):
            counts, factor = attribute.level_counts(), plainness.get(attribute.name, 1)
            if attribute.numeric:
                homes = _numeric_bins(attribute, counts, most_bins)
            else:
                homes = _nominal_bins(attribute, counts)
            for cut in (_thresholds if attribute.numeric else _values)(attribute, homes):
                self.cuts.append(cut._replace(plainness=cut.plainness * factor))
                columns.append(column)
            for grading, bent in _gradings(attribute, counts):
                totals = np.bincount(homes[:-1], grading.steps(attribute.levels) * counts)
                steps = totals / np.bincount(homes[:-1], counts)
                self.slopes.append(Slope(grading, bent * factor, column, steps))
            self._homes.append(homes.astype(np.uint8))
        self.starts = np.cumsum([0, *(int(homes[-1]) + 1 for homes in self._homes)])
        self.columns = np.array(columns, np.intp)
        runs = np.array([cut[2:] for cut in self.cuts], np.intp).reshape(-1, 3)
        self.runs = np.where(runs < 0, -1, runs + self.starts[self.columns, None])
        self.plainness = np.array([cut.plainness for cut in self.cuts])

    def cells(self, rows: np.ndarray) -> np.ndarray:
        """Give these rows' bins, counted within each attribute, with shape (rows, attributes)."""
        cells = np.empty((len(rows), len(self.attributes)), np.uint8)
        for column, (attribute, homes) in enumerate(zip(self.attributes, self._homes, strict=True)):
            cells[:, column] = homes.take(attribute.codes[rows])
        return cells


class AmountVocabulary(Vocabulary):
    """Also values a condition less if most rows pass it, and knows what is only ``notation``.

    ``plainness`` may name a value too, as in ``mode = minor``.
    """

    def __init__(
        self, data: Dataset, plainness: Mapping[str, float], notation: Collection[str] = ()
    ) -> None:
        super().__init__(data, plainness)
        self._notation = notation
        sizes = [
            np.bincount(h[:-1], a.level_counts())
            for h, a in zip(self._homes, self.attributes, strict=True)
        ]
        self.plainness *= [
            plainness.get(str(cut.condition._replace(op="=")), 1)
            * _selectiveness(cut, sizes[column], data.size)
            for cut, column in zip(self.cuts, self.columns.tolist(), strict=True)
        ]

    def is_notation(self, term: Term) -> bool:
        """Tell whether a term tests what is only about notation."""
        values = [test.value for test in term.conditions]
        return any(word in self._notation for word in (*term.attributes, *values))


def _selectiveness(cut: Cut, sizes: np.ndarray, rows: int) -> float:
    """Give the plainness that follows from how many rows pass, given those in each bin."""
    if cut.hole >= 0:
        return 1
    passing = sizes[cut.start : cut.stop].sum()
    if cut.condition.op != "=" and passing > (1 - _TAIL) * sizes.sum():
        return 0  # such a limit says only that there is a value
    return _NEARLY_ALL if passing > _MOST_ROWS * rows else 1


def _nominal_bins(attribute: Attribute, counts: np.ndarray) -> np.ndarray:
    """Give each level's bin, and last that of a missing value, which the rarest words share."""
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_BINS])
    homes = np.full(len(attribute.levels) + 1, len(kept))
    homes[kept] = np.arange(len(kept))
    return homes


def _numeric_bins(attribute: Attribute, counts: np.ndarray, most: int) -> np.ndarray:
    levels = attribute.levels
    homes = np.arange(len(levels))
    if len(levels) > most:
        marks = _quantiles(levels, counts, np.linspace(0, 1, most // 2)[1:-1]).tolist()
        edges = {_roundest(low, high) for low, high in pairwise(marks)}
        sides = np.searchsorted(np.array(sorted(edges), levels.dtype), levels)
        homes = np.unique(sides, return_inverse=True)[1]
    return np.append(homes, homes.max(initial=-1) + 1)


def _values(attribute: Attribute, homes: np.ndarray) -> Iterator[Cut]:
    size = int(homes[-1])
    for level in np.flatnonzero(homes < size).tolist():
        value, home = attribute.levels[level], int(homes[level])
        yield Cut(Condition(attribute.name, "=", value), 1, home, home + 1)
        if 2 < len(attribute.levels) == size:
            yield Cut(Condition(attribute.name, "!=", value), _NEGATION, 0, size, home)


def _thresholds(attribute: Attribute, homes: np.ndarray) -> Iterator[Cut]:
    """Cut between each two bins, at the shorter of the numbers on either side or between them."""
    name, levels, size = attribute.name, attribute.levels, int(homes[-1])
    for last in np.flatnonzero(np.diff(homes[:-1])).tolist():
        pair = levels[last : last + 2]
        low, high = (
            short_limit(pair, op, float(str(n))) for op, n in zip(("<=", ">="), pair, strict=True)
        )
        below, above = Condition(name, "<=", _plain(low)), Condition(name, ">=", _plain(high))
        if _digits(high) < _digits(low):
            below = above._replace(op="<")
        elif _digits(low) < _digits(high) or high - low != 1:
            above = below._replace(op=">")
        factor, home = _DIGIT ** (min(_digits(low), _digits(high)) - 1), int(homes[last]) + 1
        yield Cut(below, factor, 0, home)
        yield Cut(above, factor, home, size)


def _gradings(attribute: Attribute, counts: np.ndarray) -> Iterator[tuple[Grading, float]]:
    """Offer a straight line, one whose ends are cut off, and for lengths and rates doublings."""
    levels = attribute.levels
    if not attribute.numeric or len(levels) < _FEWEST_GRADES or np.abs(levels).max() > 1e15:
        return
    shares = np.array([0, _TAIL / 2, _TAIL, 0.5, 1 - _TAIL, 1 - _TAIL / 2, 1])
    least, *inner, most = (float(str(n)) for n in _quantiles(levels, counts, shares))
    low, middle, high = _roundest(*inner[:2]), inner[2], _roundest(*inner[3:])
    margin = (most - least) / 100 * (len(levels) > _MOST_BINS)
    whole = _roundest(least - margin, least), _roundest(most, most + margin)
    yield Grading(attribute.name, middle, *whole), 1
    if low < high and (low > least or high < most):
        yield Grading(attribute.name, middle, low, high), _BENT
    if least > 0 and high >= _WIDE * low and not np.all(levels % 1 == 0):
        yield Grading(attribute.name, middle, low, high, doubling=True), _BENT


def centred(grading: Grading, values: np.ndarray) -> Grading:
    """Move the origin to a round number near the average of some values."""
    steps = grading.steps(values)
    ends = steps.mean() + np.array([-1, 1]) * steps.std() / 8
    ends = grading.origin * 2**ends if grading.doubling else grading.origin + ends
    return grading._replace(origin=_roundest(*ends.tolist()))


def _quantiles(levels: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.asarray(levels[np.searchsorted(counts.cumsum(), shares * counts.sum())])


def _roundest(low: float, high: float) -> float:
    """Give a number of few digits from one to the other.

    Examples
    --------
    >>> _roundest(0.372, 0.41), _roundest(-3, 12), _roundest(0.375, 0.375)
    (0.4, 0, 0.375)
    """
    if low <= 0 <= high:
        return 0
    tried = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 17))
    return _plain(next((number for number in tried if low <= number <= high), low))


def _plain(number: float) -> float:
    return int(number) if number % 1 == 0 and abs(number) < 1e15 else number


def _digits(number: float) -> int:
    return max(1, len(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0")))
