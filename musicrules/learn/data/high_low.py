"""H/L discretisation: a value is H above its column's mean, and L otherwise."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from musicrules.learn.data.conditions import HIGH, LOW, Condition, Conjunction
from musicrules.learn.data.dataset import as_numbers, holds_numbers


def fit_thresholds(frame: pd.DataFrame, nominal: Collection[str] = ()) -> dict[str, float]:
    """Give the mean of each numeric column that is not named in ``nominal`` and has values."""
    thresholds = {}
    for name, column in frame.items():
        if name not in nominal and holds_numbers(column):
            values = column.to_numpy(float, na_value=np.nan)
            values = values[np.isfinite(values)]
            if len(values):  # rounding can put the mean of a constant just below it
                thresholds[name] = float(values.mean().clip(values.min(), values.max()))
    return thresholds


def apply_thresholds(frame: pd.DataFrame, thresholds: Mapping[str, float]) -> pd.DataFrame:
    """Turn the numeric columns that have a threshold into H and L. Missing stays missing.

    Examples
    --------
    >>> frame = pd.DataFrame({"a": [1, 2, 6]})
    >>> apply_thresholds(frame, fit_thresholds(frame))["a"].tolist()
    ['L', 'L', 'H']
    """
    letters = pd.CategoricalDtype([LOW, HIGH])
    columns = dict(frame.items())
    for name, threshold in thresholds.items():
        if name in columns and holds_numbers(columns[name]):
            values = as_numbers(columns[name])
            codes = np.where(np.isnan(values), -1, values > threshold)
            columns[name] = pd.Categorical.from_codes(codes, dtype=letters)
    return pd.DataFrame(columns, index=frame.index)


def with_limits(conditions: Conjunction, thresholds: Mapping[str, float]) -> Conjunction:
    """Restate H and L as comparisons of the numbers themselves.

    Examples
    --------
    >>> print(*with_limits((Condition("range", "=", "H"),), {"range": 17.5}))
    range > 17.5
    """
    return tuple(
        Condition(name, ">" if value == HIGH else "<=", thresholds[name])
        if name in thresholds
        else Condition(name, op, value)
        for name, op, value in conditions
    )
