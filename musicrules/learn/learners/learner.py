"""What a learner is: named, typed settings that can learn the rules of one class."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from musicrules.learn.core.settings import settings_of, values_of
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.problem.options import RANDOM_PARTS

if TYPE_CHECKING:
    import numpy as np

    from musicrules.learn.core.rules import RuleSet
    from musicrules.learn.data.dataset import Dataset
    from musicrules.learn.data.task import Task
    from musicrules.learn.trust.chance import Search

FindRules = Callable[["Task"], list[Conjunction]]
Job = Callable[[], dict[str, list[Conjunction]]]


class Context(NamedTuple):
    """What a run gives every learner, beside the task.

    Attributes
    ----------
    seed : int, Generator or None
        Decides all that is random.
    parts
        For a learner that divides the rows: each row's part, or a number of random parts.
    plainness
        A factor below 1 for each attribute that is hard to say.
    limits
        For some attributes, the numbers at which people would cut them, in rising order.
    """

    seed: Any
    parts: "np.ndarray | int" = RANDOM_PARTS
    plainness: Mapping[str, float] = MappingProxyType({})
    limits: Mapping[str, Sequence[float]] = MappingProxyType({})


@dataclass(kw_only=True, eq=False)
class Learner:
    """The settings of a learner, such as `RipperSettings`. Its estimator is one too.

    A subclass has a ``name``, declares each option with ``setting``, and writes `learn`.
    """

    name: ClassVar[str]

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        """Learn the rules of one class."""
        raise NotImplementedError

    def jobs(
        self, tasks: Mapping[str, "Task"], wanted: Iterable[str], context: Context
    ) -> list[Job]:
        """Divide the learning of the ``wanted`` classes into jobs; as a rule, one a class."""

        def learn(name: str) -> dict[str, list[Conjunction]]:
            return {name: self.learn(tasks[name], context)}

        return [partial(learn, name) for name in wanted]

    def stand_in(self, data: "Dataset", context: Context) -> "Search":
        """Give the quick search that takes the learner's place on labels dealt by chance."""
        from musicrules.learn.trust.greedy_search import greedy_search

        return partial(greedy_search, data)

    def completed(self, rules: "RuleSet", tasks: Mapping[str, "Task"]) -> "RuleSet":
        """Add to the judged rules what they need to predict together, if anything."""
        return rules

    def stored(self) -> dict[str, Any]:
        """Give the settings as a rule file states them."""
        declared = settings_of(self)
        return {
            name: getattr(value, "__name__", value)  # a function can only be named
            for name, value in values_of(self).items()
            if declared[name].always_stored or value != declared[name].default
        }

    def for_tables(self) -> tuple["Learner", dict[str, Any]]:
        """Give the learner as `learn_rules` runs it, and the table options that it brings along."""
        return self, {}
