"""The settings of PLCG, around RL, RIPPER or both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from musicrules.learn.core.settings import SHARE, setting, values_of
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.learner import Context, FindRules, Learner
from musicrules.learn.learners.ripper.settings import RipperOptions, RipperSettings
from musicrules.learn.learners.rl.settings import RLSettings

if TYPE_CHECKING:
    from musicrules.learn.data.task import Task
    from musicrules.learn.learners.plcg.tree import RuleTree


@dataclass(kw_only=True, eq=False)
class TreeLearner(Learner):
    """PLCG's own settings. A subclass says what learns on the parts."""

    selection: str | Callable[..., list[int]] = setting(
        "laplace", "laplace|general", "greedy, or all the most general rules"
    )
    min_precision: float = setting(0.7, "SHARE", "of each rule", SHARE)
    min_coverage: float = setting(0.02, "SHARE", "of the examples, for each rule", SHARE)
    linkage: str | Callable[..., Any] = setting(
        "single", "NAME", "single, complete, average or weighted"
    )

    def _inner(self) -> list[Learner]:
        return []

    def grow(
        self, task: "Task", context: Context, learners: Sequence[FindRules] = ()
    ) -> "RuleTree":
        """Grow one class's tree, if need be around other ``learners``."""
        from musicrules.learn.learners.plcg.tree import Limits, grow_tree

        learners = learners or [partial(each.learn, context=context) for each in self._inner()]
        limits = Limits(self.selection, self.min_precision, self.min_coverage)
        return grow_tree(task, context, learners, self.linkage, limits)

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        return self.grow(task, context).rules()


@dataclass(kw_only=True, eq=False)
class PLCGSettings(TreeLearner):
    """PLCG around RL, by default as Widmer set it.

    Attributes
    ----------
    selection : str or function
        ``laplace`` (the paper's Figure 4), ``general`` (all maximally general rules that are
        precise enough), or a function (tree, min_precision, min_coverage) that gives nodes.
    min_precision, min_coverage : float
        The limits of the selection; the second is a share of the class's examples.
    linkage : str or function
        ``single``, ``complete``, ``average``, ``weighted``, or a function from the square matrix
        of the rules' distances to the pairs that it merges, numbered as SciPy's ``linkage`` does.
    rl_precision, rl_coverage : float
        RL's limits on each part.
    """

    name = "plcg"
    rl_precision: float = setting(RLSettings.min_precision, "SHARE", "of RL on a part", SHARE)
    rl_coverage: float = setting(RLSettings.min_coverage, "SHARE", "of RL on a part", SHARE)

    def _inner(self) -> list[Learner]:
        return [RLSettings(min_precision=self.rl_precision, min_coverage=self.rl_coverage)]


@dataclass(kw_only=True, eq=False)
class PLCGRipperSettings(RipperOptions, TreeLearner):
    """PLCG around RIPPER, with the settings of `RipperSettings` in place of RL's."""

    name = "plcg-ripper"

    def _inner(self) -> list[Learner]:
        return [*super()._inner(), RipperSettings(**values_of(self, RipperOptions))]


@dataclass(kw_only=True, eq=False)
class PLCGBothSettings(PLCGRipperSettings, PLCGSettings):
    """PLCG around both RL and RIPPER, with the settings of all three."""

    name = "plcg-both"
