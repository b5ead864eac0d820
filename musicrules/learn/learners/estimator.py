"""What the scikit-learn estimators share: checking input, fitting class by class, predicting."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from musicrules.errors import MusicRulesError
from musicrules.learn.core.counts import laplace
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.core.settings import check_limits, values_of
from musicrules.learn.data.conditions import Conjunction, as_text
from musicrules.learn.data.dataset import Dataset, as_frame
from musicrules.learn.data.task import Task, number_groups
from musicrules.learn.learners.learner import Context, Learner


class TableEstimator(BaseEstimator):
    """An estimator that takes tables with numbers, text and missing values."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Check a table, and name its columns as they were named in ``fit``."""
        if not reset:
            check_is_fitted(self)
        if not isinstance(X, pd.DataFrame) or X.empty:
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            X = check_array(X, dtype=object if mixed else None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = as_frame(X)
        if reset:
            self._columns = frame.columns.tolist()
        is_named = frame.columns.tolist() == self._columns
        return frame if is_named else frame.set_axis(self._columns, axis=1)


@dataclass(kw_only=True, eq=False, repr=False)
class RuleClassifier(ClassifierMixin, TableEstimator):
    """A classifier whose model is a RuleSet, in ``rules_``.

    Of the rules that cover a row, the one with the best Laplace estimate predicts. A row that
    none covers gets the commonest class among the training rows that none covers.
    """

    target: Any = None
    nominal: Collection[str] = ()
    random_state: Any = 0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn rules for the class ``target``, or for each class, against all other rows.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, attributes)
        y : array of shape (rows,)
        groups : array of shape (rows,), optional
            Rows that belong together, such as the notes of one piece.
        """
        check_limits(self)
        frame = self._frame(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(frame, labels, groups)
        if pd.isna(labels).any():
            raise MusicRulesError("y contains NaN: leave out the rows that have no class")
        codes, classes = pd.factorize(labels, sort=True)
        self.classes_ = np.asarray(classes)
        check_classification_targets(self.classes_.repeat(2))  # it would sort all the labels
        numbered = None if groups is None else number_groups(groups)
        data = Dataset(frame, self.nominal)
        self.rules_ = self._learn(self._tasks(data, codes, numbered), codes)
        covered = self.rules_.covers(frame if self.rules_.thresholds else data)
        covered = np.vstack([covered, ~covered.any(axis=0)])
        self._class_counts = np.array(
            [np.bincount(codes[mask], minlength=len(classes)) for mask in covered]
        )
        if not covered[-1].any():
            self._class_counts[-1] = np.bincount(codes)
        return self

    def _class_names(self) -> list[str]:
        return [as_text(label) for label in self.classes_]

    def _tasks(
        self, data: Dataset, codes: np.ndarray, groups: np.ndarray | None
    ) -> dict[str, Task]:
        """Set each class that is to be learned against all other rows."""
        names = self._class_names()
        if self.target is not None and as_text(self.target) not in names:
            raise MusicRulesError(f"target {self.target!r} is not one of {', '.join(names)}")
        return {
            name: Task(data, codes == code, codes != code, groups)
            for code, name in enumerate(names)
            if self.target is None or name == as_text(self.target)
        }

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        """Learn the whole rule set. ``codes`` gives each row's place in ``classes_``."""
        raise NotImplementedError

    def _deciding_rules(self, X: Any) -> np.ndarray:
        """Give the number of the rule that predicts each row; one past the last means none."""
        frame = self._frame(X, reset=False)
        covered = self.rules_.covers(frame)
        counts = [rule.counts for rule in self.rules_]
        ranking = np.argsort([-laplace(c.tp, c.fp) for c in counts if c], kind="stable")
        first = np.vstack([covered[ranking], np.ones(len(frame), bool)]).argmax(axis=0)
        return np.append(ranking, len(ranking))[first]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the class shares among the training rows that the deciding rule covers."""
        deciding = self._deciding_rules(X)
        counts = self._class_counts[deciding] + 1 / len(self.classes_)
        return counts / counts.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Give the class of the deciding rule."""
        deciding = self._deciding_rules(X)
        names = self._class_names()
        outcomes = [names.index(rule.target) for rule in self.rules_]
        default = self.rules_.default
        outcomes.append(
            self._class_counts[-1].argmax() if default is None else names.index(default)
        )
        return self.classes_[np.array(outcomes)[deciding]]


class RuleLearner(RuleClassifier, Learner):
    """Makes a classifier of a learner, as in the dataclass ``Ripper(RuleLearner, ...)``."""

    def find_rules(self, task: Task) -> list[Conjunction]:
        """Learn the rules of one class."""
        return self.learn(task, Context(self.random_state))

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        found = ((name, t, rule) for name, t in tasks.items() for rule in self.find_rules(t))
        return RuleSet([Rule.counted(*each) for each in found])

    def for_tables(self) -> tuple[Learner, dict[str, Any]]:
        kinds = (kind for kind in type(self).__mro__ if not issubclass(kind, BaseEstimator))
        plain = next(kind for kind in kinds if issubclass(kind, Learner))
        return plain(**values_of(self, plain)), self._table_options()

    def _table_options(self, **more: Any) -> dict[str, Any]:
        own = {"target": self.target, "nominal": list(self.nominal) or None}
        own |= {"seed": self.random_state, **more}
        return {name: value for name, value in own.items() if value is not None}
