"""What a learner is: named, typed settings that can learn the rules of one class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.settings import settings_of, values_of
from musicrules.learn.problem.options import RANDOM_PARTS

if TYPE_CHECKING:
    import numpy as np

    from musicrules.learn.core.task import Task

FindRules = Callable[["Task"], list[Conjunction]]


class Context(NamedTuple):
    """What a run gives every learner, beside the task.

    Attributes
    ----------
    seed : int, Generator or None
        Decides all that is random.
    parts
        For a learner that divides the rows: each row's part, or a number of random parts.
    """

    seed: Any
    parts: "np.ndarray | int" = RANDOM_PARTS


@dataclass(kw_only=True, eq=False)
class Learner:
    """The settings of a learner, such as `RipperSettings`. Its estimator is one too.

    A subclass has a ``name``, declares each option with ``setting``, and writes `learn`.
    """

    name: ClassVar[str]

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        """Learn the rules of one class."""
        raise NotImplementedError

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
