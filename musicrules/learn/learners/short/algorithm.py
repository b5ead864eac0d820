"""Choose each class's rules for what they add to the vote, and for what they say alone.

The classes take turns to add a rule. Then each rule in turn may give way to a better one, given
all the others. docs/learners.md explains the method.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.search_space import beam_search, extensions
from musicrules.learn.learners.short.contest import Contest
from musicrules.learn.learners.short.grid import Grid, vocabulary
from musicrules.learn.learners.short.votes import Ballot

if TYPE_CHECKING:
    from musicrules.learn.learners.short.settings import ShortSettings

_WIDTH = 5
_ROUNDS = 3
_SMOOTHING = 0.5
_CONDITION = 0.92
_COST = 1.0
_ALONE = 1
_LEAST_PRECISION = 0.55
_LEAST_COVERAGE = 0.1
_LEAST_GAIN = 1.0


def find_rules(
    contest: Contest, settings: "ShortSettings", plainness: Mapping[str, float]
) -> dict[str, list[Conjunction]]:
    """Give each class's rules, the most telling first."""
    found: dict[str, list[Conjunction]] = {name: [] for name in contest.classes}
    grid = Grid(vocabulary(contest.data, plainness), contest.rows)
    if not len(grid.runs) or len(np.unique(contest.labels)) < 2:
        return found
    ballot = Ballot(contest)
    rules: dict[tuple[int, int], np.ndarray] = {}
    labels = [label for label in range(len(contest.classes)) if label in contest.labels]
    keys = [(label, number) for number in range(settings.max_rules) for label in labels]
    for _ in range(_ROUNDS):
        for key in keys:
            if (former := rules.pop(key, None)) is not None:
                ballot.remove(key)
                ballot.settle(1)
            rule = _Search(grid, ballot, key[0]).best(settings.max_conditions, former)
            if rule is not None:
                rules[key] = rule
                ballot.add(key, grid.covered(rule))
                ballot.settle(1)
    for key in sorted(rules, key=lambda key: -ballot.voters[key][1]):
        found[contest.classes[key[0]]].append(grid.conjunction(rules[key]))
    return found


class _Search:
    """The search for one more rule of a class, given the votes of all the others."""

    def __init__(self, grid: Grid, ballot: Ballot, label: int) -> None:
        contest, shares = ballot.contest, ballot.shares(label)
        own = contest.weights * (contest.labels == label)
        others = contest.weights - own
        self.grid, self.size = grid, own.sum()
        self.share = self.size / contest.weights.sum()
        self.values = np.column_stack([own * (1 - shares), others * shares, own, others])
        self._best: tuple[float, np.ndarray | None] = _LEAST_GAIN, None

    def best(self, max_conditions: int, former: np.ndarray | None) -> np.ndarray | None:
        """Search with a beam, and then exchange single conditions while that helps."""
        if former is not None:
            self._exchange(former)
        for _ in beam_search(self._rate, _WIDTH, max_conditions):
            pass
        tried = former
        while (rule := self._best[1]) is not None and rule is not tried:
            tried = rule
            self._exchange(rule)
        return self._best[1]

    def _exchange(self, rule: np.ndarray) -> None:
        self._rate(np.array([np.delete(rule, at) for at in range(len(rule))]))

    def _rate(self, rules: np.ndarray) -> np.ndarray:
        """Rate the extensions of some rules for the beam, and keep the best that may stand."""
        missed, mistaken, hits, errors = self.grid.sums(rules, self.values).clip(0)
        gain = (np.sqrt(missed + _SMOOTHING) - np.sqrt(mistaken + _SMOOTHING)).clip(0) ** 2
        precision, coverage = hits / (hits + errors + 1), hits / self.size
        telling = ((precision - self.share).clip(0) * coverage / (1 - self.share)) ** _ALONE
        plain = self.grid.words.plainness
        factors = plain[rules].prod(axis=1)[:, None] * _CONDITION ** rules.shape[1] * plain
        scores = gain * factors - _COST * rules.shape[1]
        stands = (
            (precision >= min(self.share**0.5, _LEAST_PRECISION))
            & (coverage >= _LEAST_COVERAGE)
            & (scores > _LEAST_GAIN)
        )
        scores *= telling
        worth = np.where(stands, scores, 0)
        cell = np.array([worth.argmax()])
        if worth.flat[cell[0]] > (self._best[0] if self._best[1] is not None else 0) * (1 + 1e-9):
            self._best = worth.flat[cell[0]], extensions(rules, worth, cell)[0]
        scores = np.where(coverage >= _LEAST_COVERAGE, gain * factors * telling, -np.inf)
        # One threshold for each attribute keeps the beam varied.
        columns = self.grid.columns
        firsts = np.flatnonzero(np.diff(columns, prepend=-1))
        tops = np.maximum.reduceat(scores, firsts, axis=1).repeat(
            np.diff(firsts, append=len(columns)), axis=1
        )
        return np.where(scores == tops, scores, -np.inf)
