"""The settings of the learner of short class rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from musicrules.learn.core.settings import setting
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.learner import Context, Job, Learner

if TYPE_CHECKING:
    from musicrules.learn.core.rules import RuleSet
    from musicrules.learn.data.dataset import Dataset
    from musicrules.learn.data.task import Task
    from musicrules.learn.trust.chance import Search


@dataclass(kw_only=True, eq=False)
class ShortSettings(Learner):
    """Find a few short rules for each class, whose votes tell the classes apart.

    Attributes
    ----------
    max_rules : int
        The most rules a class.
    max_conditions : int
        The most conditions a rule.
    """

    name = "short"
    max_rules: int = setting(3, "N", "the most rules a class", (1, 20))
    max_conditions: int = setting(3, "N", "the most conditions a rule", (1, 6))

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        (job,) = self.jobs({"": task}, [""], context)
        return job()[""]

    def jobs(
        self, tasks: Mapping[str, "Task"], wanted: Iterable[str], context: Context
    ) -> list[Job]:
        from musicrules.learn.learners.short.algorithm import find_rules
        from musicrules.learn.learners.short.contest import contests

        return [partial(find_rules, each, self, context) for each in contests(tasks)]

    def stand_in(self, data: "Dataset", context: Context) -> "Search":
        from musicrules.learn.learners.short.stand_in import stand_in

        return stand_in(data, context.limits, self.max_conditions)

    def completed(self, rules: "RuleSet", tasks: Mapping[str, "Task"]) -> "RuleSet":
        from musicrules.learn.learners.short.votes import with_votes

        return with_votes(rules, tasks)
