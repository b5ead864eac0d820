"""PLCG as a scikit-learn classifier."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from musicrules.errors import MusicRulesError, require_whole
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.core.settings import check_limits, values_of
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.dataset import require_columns
from musicrules.learn.data.task import Task, number_groups
from musicrules.learn.learners.estimator import RuleLearner
from musicrules.learn.learners.learner import Context, FindRules, Learner
from musicrules.learn.learners.plcg import settings
from musicrules.learn.learners.plcg.tree import RuleTree, Selection
from musicrules.learn.learners.rl.settings import RLSettings

_AROUND: dict[tuple[str, ...], type[Learner]] = {
    ("rl",): settings.PLCGSettings,
    ("ripper",): settings.PLCGRipperSettings,
    ("ripper", "rl"): settings.PLCGBothSettings,
}
_INNER_NAMES = {"min_precision": "rl_precision", "min_coverage": "rl_coverage"}


@dataclass(kw_only=True, eq=False, repr=False)
class PLCG(RuleLearner, settings.TreeLearner):
    """Widmer's meta-learner: learn on parts of the data, then cluster, generalise and select.

    Parameters
    ----------
    learner : estimator, settings, function or a list of them, optional
        What learns on each part; by default RL. An estimator has a RuleSet in ``rules_`` once
        fitted; a function takes a Task and gives a list of conjunctions.
    selection, min_precision, min_coverage, linkage
        As in `musicrules.PLCGSettings`.
    target, nominal
        As for `SequentialCovering`.
    random_state : int, Generator or None
        Decides the random parts.
    partition : int or list of str, optional
        A number of random parts, by default four, or the columns whose values make the parts.

    Attributes
    ----------
    trees_ : dict
        Each class's RuleTree, on which `select` works.
    """

    learner: Any = field(default=None, kw_only=False)
    partition: int | Sequence[str] | None = None

    def select(
        self,
        selection: str | Selection | None = None,
        min_precision: float | None = None,
        min_coverage: float | None = None,
    ) -> RuleSet:
        """Select again, with another ``selection``, ``min_precision`` or ``min_coverage``."""
        return RuleSet(
            [
                Rule(name, self._data.tidy(tree.nodes[node]), tree.counts([node]))
                for name, tree in self.trees_.items()
                for node in tree.select(selection, min_precision, min_coverage)
            ]
        )

    def find_rules(self, task: Task) -> list[Conjunction]:
        return self._tree(task).rules()

    def for_tables(self) -> tuple[Learner, dict[str, Any]]:
        inner = self._given()
        kind = _AROUND.get(tuple(sorted(getattr(each, "name", "") for each in inner)))
        if kind is None:
            raise MusicRulesError("PLCG around other learners than RL, RIPPER or both needs fit()")
        own = {_INNER_NAMES.get(k, k): v for each in inner for k, v in values_of(each).items()}
        return kind(**values_of(self), **own), self._table_options(partition=self.partition)

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        self._data = next(iter(tasks.values())).data
        self.trees_ = {name: self._tree(task) for name, task in tasks.items()}
        return self.select()

    def _given(self) -> Sequence[Any]:
        given = self.learner if isinstance(self.learner, list | tuple) else [self.learner]
        return [RLSettings() if each is None else each for each in given]

    def _tree(self, task: Task) -> RuleTree:
        context = Context(self.random_state)
        if isinstance(self.partition, Collection):
            names = [self.partition] if isinstance(self.partition, str) else list(self.partition)
            require_columns(task.data.attributes, names)
            context = context._replace(parts=number_groups(task.data.frame[names]))
        elif self.partition is not None:
            require_whole("partition", self.partition, 1)
            context = context._replace(parts=self.partition)
        return self.grow(task, context, [_as_function(each, context) for each in self._given()])


def _as_function(learner: Any, context: Context) -> FindRules:
    if isinstance(learner, Learner):
        check_limits(learner)
        return getattr(learner, "find_rules", partial(learner.learn, context=context))
    return learner if callable(learner) else partial(_fitted_rules, learner)


def _fitted_rules(estimator: Any, task: Task) -> list[Conjunction]:
    model = clone(estimator).fit(task.data.frame.iloc[task.rows], task.positive[task.rows])
    return [rule.conditions for rule in model.rules_.for_class("True")]
