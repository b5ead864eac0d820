"""What each row of a table says for or against a rule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from musicrules.learn.core.rules import Rule
from musicrules.learn.data.dataset import Dataset, as_numbers
from musicrules.learn.data.task import Task
from musicrules.learn.learners.habits.design import placed_rows
from musicrules.report.comparing import Comparison, compared
from musicrules.report.subject import Sheet
from musicrules.tables.schema import Table

_ROWS_KEPT = 3_000_000  # of all rules together, since each row takes some 40 bytes
_TYPICAL, _UPPER_END = (0.3, 0.7), (0.8, 0.97)  # quantiles


@dataclass(frozen=True, eq=False)
class Evidence:
    """One rule in one table.

    Attributes
    ----------
    covered, steps
        The rows that it applies to, and how often an amount counts in each row.
    outcome
        What was measured, on the scale on which amounts add up. For a class rule it is 1 in the
        rows for the class and 0 in those against. Other rows have NaN.
    comparison
        For a rule of one group, how that lies from the others. It then gives the ``outcome``.
    """

    rule: Rule
    covered: np.ndarray
    steps: np.ndarray
    outcome: np.ndarray
    comparison: Comparison | None = None

    @property
    def changes(self) -> np.ndarray:
        """What the amount adds to each row's outcome."""
        return np.asarray(self.steps * self.rule.scale.summand(self.rule.amount))

    @cached_property
    def agreement(self) -> np.ndarray:
        """For the covered rows, above 0 if they go the rule's way and below if against; else 0.

        A flat amount is judged against the mean of the other rows, and a graded one against the
        mean of those covered. 1 is a row that lies as far off as the amount says.
        """
        measured = np.isfinite(self.outcome)
        if self.rule.amount is None:
            return np.where(self.covered & measured, 2 * self.outcome - 1, 0)
        usual = measured & (self.covered if self.rule.grading else ~self.covered)
        if not usual.any():
            return np.zeros(len(self.covered))
        expected = self.changes - self.changes[usual].mean()
        with np.errstate(all="ignore"):
            share = (self.outcome - self.outcome[usual].mean()) / expected
        return np.where(self.covered & np.isfinite(share), share, 0)

    def typical(self, side: int) -> np.ndarray:
        """Give the rows that go with the rule (1) or against it (-1), neither barely nor wildly."""
        rows = np.flatnonzero(side * self.agreement > 0)
        if self.rule.grading and len(rows):  # its sentence speaks of the slope's upper end
            steps = self.steps[self.covered]
            upper = rows[self.steps[rows] > steps.mean()]
            rows = _between(upper if len(upper) else rows, self.steps, steps, _UPPER_END)
        return _between(rows, self.agreement, self.agreement[rows], _TYPICAL)


def _between(
    rows: np.ndarray, values: np.ndarray, sample: np.ndarray, shares: tuple[float, float]
) -> np.ndarray:
    """Keep the rows whose values lie between two quantiles of a sample, or all if none does."""
    if not len(rows):
        return rows
    low = np.quantile(sample, shares[0], method="lower")
    high = np.quantile(sample, shares[1], method="higher")
    kept = rows[(values[rows] >= low) & (values[rows] <= high)]
    return kept if len(kept) else rows


def weigher(
    sheet: Sheet, data: Dataset, rules: list[tuple[Rule, np.ndarray, Task | None]]
) -> Callable[[int], Evidence]:
    """Give a function from a rule's place to its evidence, which a long table cannot keep."""
    placed = cache(partial(placed_rows, Table(sheet.frame, sheet.kind)))

    @lru_cache(max(_ROWS_KEPT // len(sheet.frame), 1))
    def weigh(place: int) -> Evidence:
        rule, covered, task = rules[place]
        if task:
            outcome = np.where(task.positive | task.negative, task.positive, np.nan)
            return Evidence(rule, covered, covered, outcome)
        steps = rule.term.steps(data)
        outcome = rule.scale.additive(as_numbers(sheet.frame[rule.target]).astype(float))
        if not (rule.group and rule.conditions):
            return Evidence(rule, covered, steps, outcome)
        comparison = compared(rule, data, outcome, placed(rule.conditions[0].attribute))
        return Evidence(rule, covered, steps, comparison.outcome, comparison)

    return weigh
