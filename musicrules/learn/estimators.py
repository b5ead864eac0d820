"""The scikit-learn estimators around H/L discretisation, RL, RIPPER and PLCG."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from musicrules.learn.base import TableEstimator
from musicrules.learn.high_low import apply_thresholds, fit_thresholds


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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the thresholds."""
        self.thresholds_ = fit_thresholds(self._frame(X, reset=True), self.nominal)
        return self

    def transform(self, X: Any) -> Any:
        """Give a DataFrame for a DataFrame, else an array. Missing values stay missing."""
        letters = apply_thresholds(self._frame(X, reset=False), self.thresholds_)
        return letters if hasattr(X, "columns") else np.asarray(letters, object)
