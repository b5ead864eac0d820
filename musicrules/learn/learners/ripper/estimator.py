"""RIPPER as a scikit-learn classifier."""

from dataclasses import dataclass

import numpy as np

from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.core.settings import values_of
from musicrules.learn.data.task import Task
from musicrules.learn.learners.estimator import RuleLearner
from musicrules.learn.learners.ripper.algorithm import ordered_rules
from musicrules.learn.learners.ripper.settings import RipperSettings


@dataclass(kw_only=True, eq=False, repr=False)
class Ripper(RuleLearner, RipperSettings):
    """RIPPER (Cohen 1995).

    Parameters
    ----------
    pruning, optimizations, min_positives
        As in `musicrules.RipperSettings`.
    target, nominal
        As for `SequentialCovering`.
    random_state : int, Generator or None
        Decides the splits into growing and pruning rows.
    ordered : bool
        Let ``fit`` learn a decision list from the rarest class on, with the commonest as its
        default. Otherwise, or with a ``target``, each class is learned against all other rows.
    """

    ordered: bool = True

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        if not self.ordered or self.target is not None:
            return super()._learn(tasks, codes)
        order = sorted(tasks, key=lambda name: np.count_nonzero(tasks[name].positive))
        ranked = {name: tasks[name] for name in order}
        found = ordered_rules(ranked, random_state=self.random_state, **values_of(self))
        return RuleSet([Rule.counted(*each) for each in found], ordered=True, default=order[-1])
