"""The conditions that a subgroup search may use, and the score of their conjunctions."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from musicrules.learn.data.bitsets import pack
from musicrules.learn.data.conditions import HIGH, LOW, Condition
from musicrules.learn.data.dataset import Attribute, as_numbers
from musicrules.learn.data.search_space import SearchSpace, distinct_conditions

MAX_VALUES = 256
"""Of a column with more distinct values, such as a title, only this many commonest are tried."""
_CUTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95)  # a small class may fill a tail
_LEEWAY = 0.01  # the share of rows that may change sides for the sake of a round number


def subgroup_space(
    columns: Iterable[pd.Series], size: int, thresholds: Mapping[str, float], cut: Collection[str]
) -> SearchSpace:
    """List a table's conditions: H and L if a column has a threshold, and else its values.

    A column named in ``cut`` is compared with several limits. Conditions that cover every row or
    none are left out.
    """
    masks = (
        (condition, mask)
        for column in columns
        for condition, mask in (
            _cuts(column) if column.name in cut else _values(column, thresholds)
        )
        if 0 < np.count_nonzero(mask) < len(mask)
    )
    return SearchSpace(*distinct_conditions(masks, size), size)


def with_values(space: SearchSpace, nominal: Sequence[Attribute], rows: np.ndarray) -> SearchSpace:
    """Add the values of further attributes to a space over some of their rows."""
    tests = [Condition(each.name, "=", level) for each in nominal for level in each.levels]
    masks = [each.codes[rows] == code for each in nominal for code in range(len(each.levels))]
    bits = pack(np.array(masks, bool).reshape(len(tests), space.size))
    return SearchSpace([*space.conditions, *tests], np.vstack([space.bits, bits]), space.size)


def _cuts(column: pd.Series) -> Iterator[tuple[Condition, np.ndarray]]:
    """Cut a column at round numbers near some of its quantiles."""
    numbers = as_numbers(column)
    ordered = np.sort(numbers[np.isfinite(numbers)])
    for value in np.unique(np.quantile(ordered, _CUTS, method="lower")):
        rounded = np.array([float(f"{value:.{digits}g}") for digits in range(2, 18)])
        below = ordered.searchsorted([*rounded.astype(ordered.dtype), value], "right")
        limit = float(rounded[np.argmax(np.abs(below[:-1] - below[-1]) <= _LEEWAY * len(ordered))])
        yield Condition(column.name, ">", limit), numbers > limit
        yield Condition(column.name, "<=", limit), numbers <= limit


def _values(
    column: pd.Series, thresholds: Mapping[str, float]
) -> list[tuple[Condition, np.ndarray]]:
    name = column.name
    if (threshold := thresholds.get(name)) is not None:
        numbers = as_numbers(column)
        sides = {HIGH: numbers > threshold, LOW: numbers <= threshold}
        return [(Condition(name, "=", side), mask) for side, mask in sides.items()]
    attribute = Attribute.encode(name, column, nominal=True)
    tried: Sequence[int] = range(len(attribute.levels))
    if len(tried) > MAX_VALUES:
        tried = sorted(np.argsort(-attribute.level_counts(), kind="stable")[:MAX_VALUES].tolist())
    return [(Condition(name, "=", attribute.levels[at]), attribute.codes == at) for at in tried]


def gain(positives: Any, negatives: Any, *totals: float) -> np.ndarray:
    """Give WRAcc times the squared table size, which is a whole number and so compares exactly.

    The arguments are the covered positives and negatives, and then the totals of both.
    """
    all_positives, all_negatives = totals
    return positives * float(all_negatives) - negatives * float(all_positives)
