"""The settings of RIPPER."""

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from musicrules.learn.core.settings import setting, values_of
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.learner import Context, Learner

if TYPE_CHECKING:
    from musicrules.learn.data.task import Task


@dataclass(kw_only=True, eq=False)
class RipperOptions:
    """RIPPER's options, which it also has inside PLCG."""

    pruning: float = setting(1.0, "FACTOR", "RIPPER's pruning strength", (0, inf))
    optimizations: int = setting(2, "N", "RIPPER's optimisation passes", (0, 100))
    min_positives: int = setting(
        2, "N", "the fewest examples that a condition keeps", (1, inf), always_stored=False
    )


@dataclass(kw_only=True, eq=False)
class RipperSettings(RipperOptions, Learner):
    """RIPPER (Cohen 1995), with each class learned against all others.

    Attributes
    ----------
    pruning : float
        The factor on the cost of rules; a larger one gives fewer and shorter rules.
    optimizations : int
        Passes in which each rule competes with a replacement and a revision.
    min_positives : int
        The fewest examples that a test must keep while a rule grows.
    """

    name = "ripper"

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        from musicrules.learn.learners.ripper.algorithm import ripper_rules

        return ripper_rules(task, random_state=context.seed, **values_of(self))
