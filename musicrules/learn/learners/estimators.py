"""The scikit-learn estimators around H/L discretisation, RL, RIPPER and PLCG."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin, clone

from musicrules.errors import require_whole
from musicrules.learn.core.conditions import HIGH, LOW, Conjunction
from musicrules.learn.core.dataset import Dataset, require_columns
from musicrules.learn.core.high_low import apply_thresholds, fit_thresholds
from musicrules.learn.core.rules import Counts, Rule, RuleSet
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.learners.base import RuleLearner, TableEstimator
from musicrules.learn.learners.covering import covering_rules
from musicrules.learn.learners.plcg import Learner, Linkage, RuleTree, Selection, grow_tree
from musicrules.learn.learners.ripper import ordered_rules, ripper_rules
from musicrules.learn.trust.resampling import assign_folds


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


class SequentialCovering(RuleLearner):
    """RL: grow one rule at a time by FOIL gain, and remove what it covers.

    Parameters
    ----------
    min_precision : float
        The purity at which a rule stops growing, and which it must reach.
    min_coverage : float
        The share of the class's examples that each rule must add.
    target : optional
        The one class to learn; by default each.
    nominal : collection of str
        Columns whose numbers are names.
    random_state
        Unused, since RL draws nothing at random.

    Examples
    --------
    >>> model = SequentialCovering(target="big").fit([[1], [2], [3]], ["small", "big", "big"])
    >>> print(model.rules_[0])
    x0 > 1 => big
    """

    def __init__(
        self,
        *,
        min_precision: float = 0.9,
        min_coverage: float = 0.01,
        target: Any = None,
        nominal: Collection[str] = (),
        random_state: Any = 0,
    ) -> None:
        self.min_precision = min_precision
        self.min_coverage = min_coverage
        self.target = target
        self.nominal = nominal
        self.random_state = random_state

    def find_rules(self, task: Task) -> list[Conjunction]:
        return covering_rules(
            task, min_precision=self.min_precision, min_coverage=self.min_coverage
        )


class Ripper(RuleLearner):
    """RIPPER (Cohen 1995).

    Parameters
    ----------
    ordered : bool
        Learn a decision list from the rarest class on, with the commonest as its default.
        Otherwise, or with a ``target``, each class is learned against all other rows.
    pruning : float
        The pruning strength; a larger one gives fewer and shorter rules.
    optimizations : int
        Passes that replace or revise each rule.
    min_positives : int
        The fewest examples that a test must keep while a rule grows.
    target, nominal
        As for `SequentialCovering`.
    random_state : int, Generator or None
        Decides the splits into growing and pruning rows.
    """

    def __init__(
        self,
        *,
        ordered: bool = True,
        pruning: float = 1.0,
        optimizations: int = 2,
        min_positives: int = 2,
        target: Any = None,
        nominal: Collection[str] = (),
        random_state: Any = 0,
    ) -> None:
        self.ordered = ordered
        self.pruning = pruning
        self.optimizations = optimizations
        self.min_positives = min_positives
        self.target = target
        self.nominal = nominal
        self.random_state = random_state

    def _settings(self) -> dict[str, Any]:
        names = ("pruning", "optimizations", "min_positives", "random_state")
        return {name: getattr(self, name) for name in names}

    def find_rules(self, task: Task) -> list[Conjunction]:
        return ripper_rules(task, **self._settings())

    def _learn(self, data: Dataset, codes: np.ndarray, groups: np.ndarray | None) -> RuleSet:
        if not self.ordered or self.target is not None:
            return super()._learn(data, codes, groups)
        tasks = self._tasks(data, codes, groups)
        order = sorted(tasks, key=lambda name: np.count_nonzero(tasks[name].positive))
        found = ordered_rules({name: tasks[name] for name in order}, **self._settings())
        rules = [
            Rule(name, tests, Counts.of(data.mask(tests), left)) for name, left, tests in found
        ]
        return RuleSet(rules, ordered=True, default=order[-1])


class PLCG(RuleLearner):
    """Widmer's meta-learner: learn on parts of the data, then cluster, generalise and select.

    Parameters
    ----------
    learner : estimator, function or a list of them, optional
        What learns on each part; by default `SequentialCovering`. An estimator has a RuleSet in
        ``rules_`` once fitted; a function takes a Task and gives a list of conjunctions.
    partition : int or list of str
        A number of random parts, or the columns whose values make the parts.
    linkage : str or function
        ``single``, ``complete``, ``average``, ``weighted``, or see `plcg.grow_tree`.
    selection : str or function
        ``laplace`` (the paper's Figure 4), ``general`` (all maximally general rules that are
        precise enough), or a function (tree, min_precision, min_coverage) that gives nodes.
    min_precision, min_coverage : float
        The limits of the selection; the second is a share of the class's examples.
    target, nominal
        As for `SequentialCovering`.
    random_state : int, Generator or None
        Decides the random parts.

    Attributes
    ----------
    trees_ : dict
        Each class's RuleTree, on which `select` works.
    """

    def __init__(
        self,
        learner: Any = None,
        *,
        partition: int | Sequence[str] = 4,
        linkage: Linkage = "single",
        selection: str | Selection = "laplace",
        min_precision: float = 0.7,
        min_coverage: float = 0.02,
        target: Any = None,
        nominal: Collection[str] = (),
        random_state: Any = 0,
    ) -> None:
        self.learner = learner
        self.partition = partition
        self.linkage = linkage
        self.selection = selection
        self.min_precision = min_precision
        self.min_coverage = min_coverage
        self.target = target
        self.nominal = nominal
        self.random_state = random_state

    def select(self, **changes: Any) -> RuleSet:
        """Select again, with another ``selection``, ``min_precision`` or ``min_coverage``."""
        settings = self._selection() | changes
        return RuleSet(
            [
                Rule(name, tree.nodes[node], tree.counts([node]))
                for name, tree in self.trees_.items()
                for node in tree.select(**settings)
            ]
        )

    def find_rules(self, task: Task) -> list[Conjunction]:
        return self._tree(task).rules(**self._selection())

    def _learn(self, data: Dataset, codes: np.ndarray, groups: np.ndarray | None) -> RuleSet:
        tasks = self._tasks(data, codes, groups)
        self.trees_ = {name: self._tree(task) for name, task in tasks.items()}
        return self.select()

    def _selection(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("selection", "min_precision", "min_coverage")
        }

    def _tree(self, task: Task) -> RuleTree:
        if isinstance(self.partition, Collection):
            names = [self.partition] if isinstance(self.partition, str) else list(self.partition)
            require_columns(task.data.attributes, names)
            parts = number_groups(task.data.frame[names])
        else:
            require_whole("partition", self.partition, 1)
            parts = assign_folds(task.data.size, self.partition, self.random_state)
        given = self.learner if isinstance(self.learner, list | tuple) else [self.learner]
        return grow_tree(task, parts, [_as_learner(each) for each in given], self.linkage)


def _as_learner(learner: Any) -> Learner:
    if learner is None:
        return covering_rules
    if callable(learner):
        return learner
    if getattr(type(learner), "find_rules", RuleLearner.find_rules) is RuleLearner.find_rules:
        return partial(_fitted_rules, learner)
    return learner.find_rules


def _fitted_rules(estimator: Any, task: Task) -> list[Conjunction]:
    model = clone(estimator).fit(task.data.frame.iloc[task.rows], task.positive[task.rows])
    return [rule.conditions for rule in model.rules_.for_class("True")]
