"""The estimator around the search for the best small rule set."""

from collections.abc import Collection
from typing import Any

from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.task import Task
from musicrules.learn.learners.base import RuleLearner
from musicrules.learn.learners.search.set_search import best_rule_set


class RuleSearch(RuleLearner):
    """Find the few rules that together cover the most examples, within a limit on their errors.

    Parameters
    ----------
    max_rules, max_conditions : int
        The most rules a class, and the most conditions a rule.
    max_fp_rate, min_precision : float, optional
        Limits on a class's rules together, on the training rows. With neither, the precision
        must be at least 0.7.
    beam_width : int
        How many short rules the search keeps extending.
    target : optional
        The one class to learn; by default each class is.
    nominal : collection of str
        Columns of numbers to treat as nominal.
    random_state : int, optional

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"length": [1, 2, 3, 4] * 10})
    >>> classes = ["short", "short", "long", "long"] * 10
    >>> search = RuleSearch(target="long", max_fp_rate=0).fit(table, classes)
    >>> print(search.rules_[0])
    length > 2 => long
    """

    def __init__(
        self,
        *,
        max_rules: int = 4,
        max_conditions: int = 4,
        max_fp_rate: float | None = None,
        min_precision: float | None = None,
        beam_width: int = 24,
        target: Any = None,
        nominal: Collection[str] = (),
        random_state: Any = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.max_fp_rate = max_fp_rate
        self.min_precision = min_precision
        self.beam_width = beam_width
        self.target = target
        self.nominal = nominal
        self.random_state = random_state

    def find_rules(self, task: Task) -> list[Conjunction]:
        """Learn the rules of one class."""
        settings = self.get_params()
        del settings["target"], settings["nominal"]
        return best_rule_set(task, **settings)
