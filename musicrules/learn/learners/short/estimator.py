"""Short class rules, as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from musicrules.learn.core.prediction import summed_votes
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.task import Task
from musicrules.learn.learners.estimator import RuleLearner
from musicrules.learn.learners.learner import Context
from musicrules.learn.learners.short.settings import ShortSettings

_TIE_BREAK = 1e-6


@dataclass(kw_only=True, eq=False, repr=False)
class ShortRules(RuleLearner, ShortSettings):
    """A few short rules for each class, which decide by a weighted vote. All classes count alike.

    Parameters
    ----------
    max_rules, max_conditions
        As in `musicrules.ShortSettings`.
    target : optional
        The one class to learn; by default each.
    nominal : collection of str
        Columns whose numbers are names.
    random_state
        Unused, since nothing is drawn at random.

    Examples
    --------
    >>> model = ShortRules().fit([[2], [3], [4]] * 20, ["polka", "waltz", "reel"] * 20)
    >>> print(model.rules_[0])
    x0 <= 2 => polka
    """

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        parts = (job() for job in self.jobs(tasks, tasks, Context(self.random_state)))
        found = ((name, rule) for part in parts for name in part for rule in part[name])
        return self.completed(RuleSet([Rule.counted(n, tasks[n], r) for n, r in found]), tasks)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the probabilities that the votes stand for, were all classes equally common."""
        frame, names = self._frame(X, reset=False), self._class_names()
        votes = summed_votes(self.rules_, names, self.rules_.covers(frame))
        default = self.rules_.default
        usual = self._class_counts[-1].argmax() if default is None else names.index(default)
        votes[usual, ~votes.any(axis=0)] = _TIE_BREAK
        odds = np.exp(votes - votes.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0)).T

    def predict(self, X: Any) -> np.ndarray:
        """Give the class with most votes."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
