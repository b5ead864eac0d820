"""Rules with amounts, as a scikit-learn regressor."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from musicrules.errors import MusicRulesError
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.prediction import summed_amounts
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.settings import check_limits
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.learners.amounts.algorithm import find_rules
from musicrules.learn.learners.amounts.familiar import AmountVocabulary
from musicrules.learn.learners.amounts.fitting import fit_rules
from musicrules.learn.learners.amounts.sample import distinct_notes, draw_sample
from musicrules.learn.learners.amounts.settings import AmountSettings
from musicrules.learn.learners.estimator import TableEstimator
from musicrules.learn.problem.measures import units_of
from musicrules.tables.scales import Scale
from musicrules.tables.schema import OTHER, Table


@dataclass(kw_only=True, eq=False, repr=False)
class RuleRegressor(RegressorMixin, TableEstimator, AmountSettings):
    """Predict a number as a baseline plus the amounts of a few rules, which are in ``rules_``.

    The rules have intervals but no verdicts; `musicrules.learn_amounts` gives both.

    Parameters
    ----------
    max_rules, max_conditions : int
        The most rules, and the most conditions a rule.
    ratio : bool
        Whether the amounts multiply. The target must then be above 0.
    nominal : collection of str
        Columns of numbers to read as names.
    random_state : int, Generator or None

    Examples
    --------
    >>> table = pd.DataFrame({"pitch": range(60, 84)})
    >>> velocity = pd.Series(0.5 * table["pitch"] + 30, name="velocity")
    >>> print(RuleRegressor().fit(table, velocity).rules_[0])
    true => velocity + 0.5 per pitch
    """

    ratio: bool = False
    nominal: Collection[str] = ()
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the rules.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, attributes)
        y : array of shape (rows,)
        groups : array of shape (rows,), optional
            Rows that belong together, such as the notes of one work. A rule must then show in
            several groups, and its interval allows for their differences.
        """
        check_limits(self)
        frame = self._frame(X, reset=True)
        values = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y"
        )
        check_consistent_length(frame, values, groups)
        if self.ratio and values.min() <= 0:
            raise MusicRulesError("a ratio must be above 0 in every row")
        name = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) else "y"
        measure = Measure(name, scale=Scale(self.ratio, neutral=int(self.ratio)))
        data, outcome = Dataset(frame, self.nominal), measure.scale.additive(values)
        keys = pd.DataFrame(
            {} if groups is None else {"group": np.asarray(groups)}, range(len(frame))
        )
        units = units_of(Table(keys, OTHER), None if groups is None else "group", data, [outcome])
        sample = draw_sample(outcome, units, distinct_notes(data, units), self.random_state)
        measured = partial(fit_rules, measure=measure, data=data, outcome=outcome, units=units)
        fit = find_rules(AmountVocabulary(data), sample, self, measured)
        self.rules_ = RuleSet(fit.rules, measures=[fit.measure])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give the baseline plus the amounts of the rules that hold, or for a ratio times them."""
        frame = self._frame(X, reset=False)
        (measure,) = self.rules_.measures
        total = summed_amounts(measure, self.rules_, self.rules_.encode(frame))
        return np.asarray(measure.scale.natural(total))
