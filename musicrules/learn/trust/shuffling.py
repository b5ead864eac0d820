"""P-values for rules, corrected for the whole search by shuffling the labels.

A rule's score is its excess of examples over what its groups would give by chance, in standard
deviations. For the real labels and for each shuffle, one greedy search over all conditions finds
the highest score that it can. That search aims at the score itself and is the same whichever
learner made the rules, so no learner has to run a hundred times.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.task import Task, at_least
from musicrules.learn.learners.growing import best_excess, excess, tallies
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.resampling import shuffled_orders

_RESOLUTION = 256  # residuals are rounded to whole numbers of this many parts
_SMALLEST_RULE = 0.01  # as a share of the examples


class Chance(NamedTuple):
    """The best score found for one class: ``best[0]`` with the real labels, then shuffled."""

    task: Task
    residuals: np.ndarray
    best: np.ndarray

    def score(self, covered: np.ndarray) -> float:
        """Score a rule. The cap keeps the test valid for a learner that outdoes the search."""
        rows = self.task.rows
        inside = rows[covered[rows]]
        return min(excess(int(self.residuals[inside].sum()), len(inside), len(rows)), self.best[0])


def p_values(
    tasks: Mapping[str, Task],
    targets: Sequence[str],
    covered: Sequence[np.ndarray],
    shuffles: int,
    *,
    seed: int,
    jobs: int | None,
) -> list[float]:
    """Give the p-value of each rule, from its class and the rows that it covers."""
    calls = {name: partial(_search_by_chance, task, shuffles, seed) for name, task in tasks.items()}
    chances = run_all(calls, jobs)
    return [_p_value(rows, name, chances) for name, rows in zip(targets, covered, strict=True)]


def _search_by_chance(task: Task, shuffles: int, seed: int) -> Chance:
    """Search with the real labels and with shuffled ones. One seed gives the same shuffles."""
    labelled = task.positive | task.negative
    groups = np.zeros(task.data.size, int) if task.groups is None else task.groups
    shares = np.bincount(groups, task.positive) / np.bincount(groups, labelled).clip(1)
    residuals = np.rint((task.positive - shares[groups]) * labelled * _RESOLUTION).astype(int)
    tally = tallies(residuals) * labelled
    least = at_least(_SMALLEST_RULE, int(np.count_nonzero(task.positive)))
    orders = shuffled_orders(task.data.size, task.groups, seed)
    best = np.empty(shuffles + 1)
    for index in range(len(best)):
        moved = tally[next(orders)] if index else tally
        best[index] = best_excess(task.data.bins, np.flatnonzero(moved != 0), moved, least)
    return Chance(task, residuals, best)


def _p_value(covered: np.ndarray, target: str, chances: Mapping[str, Chance]) -> float:
    """Give the share of shuffles, the real labels counted as one, that do as well in any class.

    Classes are put on one scale by the median and the interquartile range of their best scores.
    """

    def scaled(scores: np.ndarray | float, chance: Chance) -> np.ndarray:
        low, middle, high = np.quantile(chance.best, [0.25, 0.5, 0.75])
        return (scores - middle) / (high - low or 1)

    by_chance = np.max([scaled(chance.best[1:], chance) for chance in chances.values()], axis=0)
    reached = scaled(chances[target].score(covered), chances[target])
    return (1 + int(np.count_nonzero(by_chance >= reached))) / (1 + len(by_chance))
