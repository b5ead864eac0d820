"""The conditions that a subgroup search may use, and the score of their conjunctions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from musicrules.learn.core.bitsets import pack
from musicrules.learn.core.conditions import HIGH, LOW, Condition
from musicrules.learn.core.dataset import Attribute, as_numbers
from musicrules.learn.core.search_space import SearchSpace, distinct_conditions

MAX_VALUES = 256
"""Of a column with more distinct values, such as a title, only this many commonest are tried."""


def subgroup_space(frame: pd.DataFrame, thresholds: Mapping[str, float]) -> SearchSpace:
    """List a table's conditions: H and L if a column has a threshold, and else its values.

    Those that cover every row or none are left out.
    """
    masks = (
        (Condition(name, "=", value), mask)
        for name, column in frame.items()
        for value, mask in _values(column, thresholds.get(name))
        if 0 < np.count_nonzero(mask) < len(mask)
    )
    return SearchSpace(*distinct_conditions(masks, len(frame)), len(frame))


def with_values(space: SearchSpace, nominal: Sequence[Attribute], rows: np.ndarray) -> SearchSpace:
    """Add the values of further attributes to a space over some of their rows."""
    tests = [Condition(each.name, "=", level) for each in nominal for level in each.levels]
    masks = [each.codes[rows] == code for each in nominal for code in range(len(each.levels))]
    bits = pack(np.array(masks, bool).reshape(len(tests), space.size))
    return SearchSpace([*space.conditions, *tests], np.vstack([space.bits, bits]), space.size)


def _values(column: pd.Series, threshold: float | None) -> list[tuple[str, np.ndarray]]:
    if threshold is not None:
        numbers = as_numbers(column)
        return [(HIGH, numbers > threshold), (LOW, numbers <= threshold)]
    attribute = Attribute.encode(column.name, column, nominal=True)
    tried: Sequence[int] = range(len(attribute.levels))
    if len(tried) > MAX_VALUES:
        tried = sorted(np.argsort(-attribute.level_counts(), kind="stable")[:MAX_VALUES].tolist())
    return [(attribute.levels[code], attribute.codes == code) for code in tried]


def gain(positives: Any, negatives: Any, *totals: float) -> np.ndarray:
    """Give WRAcc times the squared table size, which is a whole number and so compares exactly.

    The arguments are the covered positives and negatives, and then the totals of both.
    """
    all_positives, all_negatives = totals
    return positives * float(all_negatives) - negatives * float(all_positives)
