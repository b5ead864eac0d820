"""The weights of the rules' votes.

Each rule that covers a row adds its weight to its own class, and the largest sum wins. The weights
are those of a multinomial logistic regression, kept from falling below 0 and drawn towards it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.core.prediction import WEIGHT
from musicrules.learn.core.rules import CHANCE, RuleSet
from musicrules.learn.data.task import Task
from musicrules.learn.learners.short.contest import Contest, contests

_RIDGE = 1.0
_HEED = 0.3  # a row counts by this power of the probability that its own class gets
_LEAST_WEIGHT = 0.01
_SWEEPS = 100
_CROWD = 60  # among more rules, a change in one class hardly moves the others' weights
_CLAIMED = 1e-4  # covered rows choose the default class only if no other row is left


class Ballot:
    """The votes on a contest's rows, to which rules can be added and from which they can go."""

    def __init__(self, contest: Contest) -> None:
        self.contest, self.weights = contest, contest.weights
        self.odds = np.ones((contest.sides, len(contest.rows)))
        self.totals = self.odds.sum(axis=0)
        self.voters: dict[tuple[int, int], tuple[np.ndarray, float]] = {}
        """By class and number: the places of the rows that a rule covers, and its weight."""

    def add(self, key: tuple[int, int], covered: np.ndarray) -> None:
        self.voters[key] = covered, 0.0
        self._adjust(key, 6)

    def remove(self, key: tuple[int, int]) -> None:
        covered, weight = self.voters.pop(key)
        _shift(self.odds[key[0]], self.totals, covered, -weight)

    def settle(self, sweeps: int) -> None:
        """Improve each weight in turn."""
        for _ in range(sweeps):
            for key in self.voters:
                self._adjust(key, 1)

    def follow(self, label: int) -> None:
        """Let the other weights follow a change in one class's rules."""
        for key in self.voters:
            if key[0] == label or len(self.voters) <= _CROWD:
                self._adjust(key, 1)

    def excuse_outliers(self) -> None:
        """Count those rows less that the votes get far wrong. Each class keeps its sum."""
        labels, weights = self.contest.labels, self.contest.weights
        heed = weights * (self.odds[labels, np.arange(len(labels))] / self.totals) ** _HEED
        self.weights = (
            heed * np.bincount(labels, weights)[labels] / np.bincount(labels, heed)[labels]
        )
        self.settle(2)

    def shares(self, label: int) -> np.ndarray:
        """Give the probability of one class in each row."""
        return np.asarray(self.odds[label] / self.totals)

    def _adjust(self, key: tuple[int, int], steps: int) -> None:
        (covered, weight), label = self.voters[key], key[0]
        own = self.odds[label], self.totals, self.contest.labels, self.weights
        self.voters[key] = covered, _newton(*own, label, covered, weight, steps)


@kernel(nogil=True)
def _shift(odds: np.ndarray, totals: np.ndarray, covered: np.ndarray, change: float) -> None:
    growth = np.expm1(change)
    for row in covered:
        totals[row] += odds[row] * growth
        odds[row] += odds[row] * growth


@kernel(nogil=True)
def _newton(
    odds: np.ndarray,
    totals: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    label: int,
    covered: np.ndarray,
    weight: float,
    steps: int,
) -> float:
    for _ in range(steps):
        slope, bend = -_RIDGE * weight, _RIDGE
        for row in covered:
            share = odds[row] / totals[row]
            slope += weights[row] * ((labels[row] == label) - share)
            bend += weights[row] * share * (1 - share)
        change = max(min(slope / bend, 1.0), -1.0, -weight)
        _shift(odds, totals, covered, change)
        weight += change
    return weight


def with_votes(rules: RuleSet, tasks: Mapping[str, Task]) -> RuleSet:
    """Give each rule its ``weight``, and the set the class of a row that no rule covers.

    Both are fitted without the rules of chance, which get their weights beside the others'.
    """
    weights: dict[int, float] = {}
    default, found = None, contests(tasks)
    for contest in found:
        ballot, unclaimed = Ballot(contest), contest.weights.copy()
        for by_chance in (False, True):
            for at, rule in enumerate(rules):
                if rule.target in contest.classes and (rule.verdict == CHANCE) == by_chance:
                    covered = np.flatnonzero(contest.data.mask(rule.conditions)[contest.rows])
                    ballot.add((contest.classes.index(rule.target), at), covered)
                    unclaimed[covered] *= 1 if by_chance else _CLAIMED
            ballot.settle(0 if by_chance else _SWEEPS)
        weights |= {at: weight for (_, at), (_, weight) in ballot.voters.items()}
        is_whole = len(found) == 1 and contest.sides == len(contest.classes)
        if is_whole and any(rule.verdict != CHANCE for rule in rules):
            default = contest.classes[np.bincount(contest.labels, unclaimed).round(9).argmax()]
    weighed = [
        replace(rule, figures={**rule.figures, WEIGHT: max(round(weights[at], 2), _LEAST_WEIGHT)})
        for at, rule in enumerate(rules)
    ]
    return replace(rules, rules=weighed, default=default)
