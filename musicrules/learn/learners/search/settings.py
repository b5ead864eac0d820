"""The settings of the search for the best small rule set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from musicrules.learn.core.settings import SHARE, setting, values_of
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.learner import Context, Learner

if TYPE_CHECKING:
    from musicrules.learn.data.task import Task

_USUAL_PRECISION = 0.7


@dataclass(kw_only=True, eq=False)
class SearchSettings(Learner):
    """Find the few rules that together cover the most examples, within a limit on their errors.

    Attributes
    ----------
    max_rules, max_conditions : int
        The most rules a class, and the most conditions a rule.
    max_fp_rate, min_precision : float, optional
        Limits on a class's rules together, on the training rows. With neither, the precision
        must be at least 0.7.
    beam_width : int
        How many short rules the search keeps extending.
    """

    name = "search"
    max_rules: int = setting(4, "N", "the most rules for a class", (1, 30))
    max_conditions: int = setting(4, "N", "the most conditions in a rule", (1, 10))
    max_fp_rate: float | None = setting(
        None, "SHARE", "of the counter-examples that may be covered", SHARE
    )
    min_precision: float | None = setting(None, "SHARE", "of a class's rules together", SHARE)
    beam_width: int = setting(
        24, "N", "how many short rules are extended", (1, 1000), always_stored=False
    )

    def learn(self, task: "Task", context: Context) -> list[Conjunction]:
        from musicrules.learn.learners.search.set_search import Limits, best_rule_set

        settings = values_of(self)
        if self.max_fp_rate is None and self.min_precision is None:
            settings["min_precision"] = _USUAL_PRECISION
        return best_rule_set(task, Limits(**settings), context.seed)

    def stored(self) -> dict[str, Any]:
        """Give null for each default, as rule files of format 1 have it for this learner."""
        usual = values_of(SearchSettings())
        return {key: None if v == usual[key] else v for key, v in super().stored().items()}
