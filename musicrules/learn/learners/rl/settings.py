"""The settings of RL."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from musicrules.learn.core.settings import SHARE, setting
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.learner import Context, Learner

if TYPE_CHECKING:
    from musicrules.learn.data.task import Task


@dataclass(kw_only=True, eq=False)
class RLSettings(Learner):
    """RL: grow one rule at a time by FOIL gain, and remove what it covers.

    Attributes
    ----------
    min_precision : float
        The purity at which a rule stops growing, and which it must reach.
    min_coverage : float
        The share of the class's examples that each rule must add.
    """

    name = "rl"
    min_precision: float = setting(0.9, "SHARE", "of each rule", SHARE)
    min_coverage: float = setting(0.01, "SHARE", "of the examples, for each rule", SHARE)

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        from musicrules.learn.learners.rl.covering import covering_rules

        return covering_rules(task, self.min_precision, self.min_coverage)
