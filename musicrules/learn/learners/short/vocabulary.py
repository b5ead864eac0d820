"""The conditions that short class rules may use, and how readily each one is used.

An attribute has about 30 round limits; for tunes they are whole percentages, in fives from 15%, and
named intervals. A negation, an absent motif, a limit under 1%, or a condition that nearly all rows
meet must do clearly better than a plain one.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from types import MappingProxyType
from typing import Literal

import numpy as np

from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.dataset import Attribute, Dataset
from musicrules.learn.learners.amounts.vocabulary import Vocabulary
from musicrules.tables.motifs import ABSENT

_FINEST = 64  # finer thresholds only follow the sample
_ABSENCE = 0.5  # a short tune lacks most motifs
_NEARLY_ALL, _EXCEPTION = 0.85, 0.85
_THIN, _THIN_LIMIT = 0.01, 0.7
_FEW_LEVELS = 3


class ShortVocabulary(Vocabulary):
    """An attribute that has ``limits`` is cut only at those; any other at round numbers."""

    def __init__(
        self,
        data: Dataset,
        plainness: Mapping[str, float] = MappingProxyType({}),
        limits: Mapping[str, Sequence[float]] = MappingProxyType({}),
    ) -> None:
        coarse = copy(data)
        self._limited = {
            name: _between_limits(attribute, limits[name])
            for name, attribute in data.attributes.items()
            if name in limits and attribute.numeric and len(attribute.levels)
        }
        coarse.attributes = data.attributes | self._limited
        super().__init__(coarse, plainness, _FINEST)

    def condition(self, number: int) -> Condition:
        """Give a cut as a rule states it."""
        cut, attribute = self.cuts[number], self.attributes[self.columns[number]]
        if attribute.name in self._limited:
            limit = float(attribute.levels[(cut.start or cut.stop) - 1])
            return Condition(attribute.name, ">" if cut.start else "<=", _whole(limit))
        return _rounder(cut.condition, attribute) if attribute.numeric else cut.condition

    def worth(self, meeting: np.ndarray) -> np.ndarray:
        """Lower the plainness of an absence, a limit such as 0.3%, and what nearly all rows meet.

        ``meeting`` is the share of the rows that meet each cut.
        """
        worth = self.plainness * np.where(meeting > _NEARLY_ALL, _EXCEPTION, 1)
        for number, (cut, column) in enumerate(zip(self.cuts, self.columns, strict=True)):
            attribute, value = self.attributes[column], cut.condition.value
            if value == ABSENT:
                worth[number] *= _ABSENCE
            elif attribute.name in self._limited and self.condition(number).value == 0:
                worth[number] /= self.plainness[number] ** 0.5  # "never" is plainer than a share
            elif attribute.numeric and 0 < abs(float(value)) < _THIN <= attribute.levels[-1] / 5:
                worth[number] *= _THIN_LIMIT
        return worth


def _between_limits(attribute: Attribute, limits: Sequence[float]) -> Attribute:
    """Merge the levels that no limit parts. Each run is named by the limit that ends it.

    Of several limits in one gap, the middle one is safest; but none at all is said as that.
    """
    levels, given = attribute.levels, np.array(limits, float)
    below = given.astype(levels.dtype).searchsorted(levels)
    places, merged = np.unique(below, return_inverse=True)
    lowest, middle = given[places[:-1]], given[(places[:-1] + places[1:] - 1) // 2]
    ends = np.append(np.where(lowest == 0, 0, middle), levels[-1])
    codes = np.append(merged, len(ends)).astype(attribute.codes.dtype)[attribute.codes]
    return replace(attribute, levels=ends, codes=codes)


def _rounder(test: Condition, attribute: Attribute) -> Condition:
    """Move a limit off a value such as 377, to a rounder number before the next value.

    Among a few round values, name the one that is meant and not the one that is ruled out.
    """
    side: Literal["left", "right"] = "right" if test.op in ("<=", ">") else "left"
    place = attribute.levels.searchsorted(attribute.levels.dtype.type(test.value), side)
    low, high = (float(str(level)) for level in attribute.levels[place - 1 : place + 1])
    if len(attribute.levels) <= _FEW_LEVELS and all(n == float(f"{n:.2g}") for n in (low, high)):
        op, limit = ("<=", low) if test.op[0] == "<" else (">=", high)
        return Condition(test.attribute, op, _whole(limit))
    for digits in (1, 2):
        if float(f"{float(test.value):.{digits}g}") == test.value:
            break
        if low < (limit := float(f"{low / 2 + high / 2:.{digits}g}")) < high:
            return Condition(test.attribute, "<=" if test.op[0] == "<" else ">", limit)
    return test


def _whole(limit: float) -> float:
    return int(limit) if limit.is_integer() else limit
