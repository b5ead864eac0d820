"""H/L discretisation as a scikit-learn transformer."""

from collections.abc import Collection
from typing import Any, Self

import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from musicrules.learn.data.conditions import HIGH, LOW
from musicrules.learn.data.high_low import apply_thresholds, fit_thresholds
from musicrules.learn.learners.estimator import TableEstimator


class HighLow(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Turn numbers into H (above the training mean) and L. Other columns are left alone.

    Parameters
    ----------
    nominal : collection of str
        Columns of numbers to leave alone.

    Attributes
    ----------
    thresholds_ : dict
        The mean of each discretised column.
    """

    def __init__(self, *, nominal: Collection[str] = ()) -> None:
        self.nominal = nominal

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the thresholds."""
        self.thresholds_ = fit_thresholds(self._frame(X, reset=True), self.nominal)
        return self

    def transform(self, X: Any) -> Any:
        """Give H and L in a DataFrame, but 1 and 0 in an array. Missing values stay missing."""
        letters = apply_thresholds(self._frame(X, reset=False), self.thresholds_)
        if isinstance(X, pd.DataFrame):
            return letters
        for name in self.thresholds_:
            letters[name] = letters[name].map({HIGH: 1.0, LOW: 0.0}).astype(float)
        return letters.to_numpy()
