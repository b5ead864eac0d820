"""The vocabulary of rules with amounts: what a table's kind calls familiar, and then the rest.

Many conditions cover nearly the same rows. Left to fit alone, each sample would choose another of
them, so the familiar one has a long lead.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.amounts import Grading, Term
from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.dataset import Attribute, Dataset
from musicrules.learn.learners.amounts.vocabulary import (
    MOST_BINS,
    Cut,
    Vocabulary,
    plain,
    quantiles,
    roundest,
)
from musicrules.tables.schema import OTHER, TableKind

_UNFAMILIAR = 0.2
_UNSPEAKABLE = 0.5  # what the kind values less than this is never chosen
_MAJORITY = 0.8  # of a condition that most rows pass, so that a rule names the exception instead
_NEARLY_ALL, _MOST_ROWS = 0.6, 0.85  # a condition that so many rows pass is a negation in disguise
_BENT = 0.98  # a grading that is cut off or counts doublings, so that a straight line stays one
_FEWEST_GRADES = 4
_TAIL = 0.02  # the share of the rows beyond each end of a grading that is cut off
_WIDE = 4  # the ratio of the ends from which doublings are tried
_LIMIT = re.compile(r"(\w+) ([<>]=?) (\S+)")
_SHAPE = re.compile(r"per (doubling of )?(\w+) from (\S+) to (\S+)")


class Slope(NamedTuple):
    """A grading, its plainness, its attribute's number, and its steps in each of those bins."""

    grading: Grading
    plainness: float
    column: int
    steps: np.ndarray


class AmountVocabulary(Vocabulary):
    """Conditions, and also gradings as ``slopes``, each valued by how familiar it is.

    ``families`` gives one number to the cuts that differ only in their limit.
    """

    def __init__(self, data: Dataset, kind: TableKind = OTHER) -> None:
        limits = filter(None, map(_LIMIT.fullmatch, kind.familiar))
        stated = [Condition(each[1], each[2], plain(float(each[3]))) for each in limits]
        super().__init__(data, kind.plainness, stated=stated)
        self._kind = kind
        tests = (cut.condition for cut in self.cuts)
        kin = (test if test.op[0] in "=!" else (test.attribute, test.op[0]) for test in tests)
        numbers: dict[object, int] = {}
        self.families = np.array([numbers.setdefault(key, len(numbers)) for key in kin], np.intp)
        self.slopes: list[Slope] = []
        for column, attribute in enumerate(self.attributes):
            counts, homes = attribute.level_counts(), self.homes[column][:-1]
            sizes = np.bincount(homes, counts)
            for number in np.flatnonzero(self.columns == column).tolist():
                self.plainness[number] = self._worth(self.cuts[number], sizes)
            for grading, factor in self._gradings(attribute, counts):
                steps = np.bincount(homes, grading.steps(attribute.levels) * counts) / sizes
                self.slopes.append(Slope(grading, factor, column, steps))

    def is_notation(self, term: Term) -> bool:
        """Tell whether a term tests what is only about notation."""
        values = [test.value for test in term.conditions]
        return any(word in self._kind.notation for word in (*term.attributes, *values))

    def _unlisted(self, name: str, test: str = "") -> float:
        """Give the factor for what the kind does not list. The user's own columns count in full."""
        kind, column = self._kind, self._kind.by_name.get(name)
        if not (kind.familiar and column and column.role == "attribute"):
            return 1
        is_speakable = min(kind.plainness.get(key, 1) for key in (name, test)) >= _UNSPEAKABLE
        return _UNFAMILIAR * is_speakable

    def _worth(self, cut: Cut, sizes: np.ndarray) -> float:
        """Value a cut, given the number of rows in each bin."""
        test, passing = cut.condition, sizes[cut.start : cut.stop].sum()
        if test.op[0] in "<>" and passing > (1 - _TAIL) * sizes.sum():
            return 0  # such a limit says only that there is a value
        if str(test) in self._kind.familiar:
            return self._kind.familiar[str(test)]
        unlisted = self._unlisted(test.attribute, str(test))
        if cut.hole < 0 and passing <= _MOST_ROWS * sizes.sum():
            return cut.plainness * unlisted * (_MAJORITY if 2 * passing > sizes.sum() else 1)
        return cut.plainness * (unlisted == 1) * (_NEARLY_ALL if cut.hole < 0 else 1)

    def _gradings(
        self, attribute: Attribute, counts: np.ndarray
    ) -> Iterator[tuple[Grading, float]]:
        name, levels, familiar = attribute.name, attribute.levels, self._kind.familiar
        if not attribute.numeric or len(levels) < _FEWEST_GRADES or np.abs(levels).max() > 1e15:
            return
        unlisted = self._kind.plainness.get(name, 1) * self._unlisted(name)
        # A ratio of the kind's own has no natural step but a doubling.
        is_ratio = name in self._kind.by_name and name.endswith("_ratio")
        for grading, bent in _shapes(attribute, counts):
            if grading.doubling or not is_ratio:
                yield grading, bent * familiar.get(str(grading), unlisted)
        for shape in filter(None, map(_SHAPE.fullmatch, familiar)):
            if shape[2] == name:
                low, high = (plain(float(end)) for end in shape.group(3, 4))
                yield Grading(name, low, low, high, bool(shape[1])), _BENT * familiar[shape[0]]


def _shapes(attribute: Attribute, counts: np.ndarray) -> Iterator[tuple[Grading, float]]:
    """Offer a straight line, one whose ends are cut off, and for lengths and rates doublings."""
    name, levels = attribute.name, attribute.levels
    shares = np.array([0, _TAIL / 2, _TAIL, 0.5, 1 - _TAIL, 1 - _TAIL / 2, 1])
    least, *inner, most = (float(str(n)) for n in quantiles(levels, counts, shares))
    low, middle, high = roundest(*inner[:2]), inner[2], roundest(*inner[3:])
    margin = (most - least) / 100 * (len(levels) > MOST_BINS)
    whole = roundest(least - margin, least), roundest(most, most + margin)
    yield Grading(name, middle, *whole), 1
    is_cut = low < high and (low > least or high < most)
    if is_cut:
        yield Grading(name, middle, low, high), _BENT
    if least > 0 and high >= _WIDE * low and not np.all(levels % 1 == 0):
        yield Grading(name, middle, least, most, doubling=True), _BENT
        if is_cut:
            yield Grading(name, middle, low, high, doubling=True), _BENT**2


def centred(grading: Grading, values: np.ndarray) -> Grading:
    """Move the origin to a round number near the average of some values."""
    steps = grading.steps(values)
    ends = steps.mean() + np.array([-1, 1]) * steps.std() / 8
    ends = grading.origin * 2**ends if grading.doubling else grading.origin + ends
    return grading._replace(origin=roundest(*ends.tolist()))
