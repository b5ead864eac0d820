"""Choose each class's rules for what they add to the vote, and for what they say alone.

The classes take turns to add a rule. Then each rule in turn may give way to a better one, given
all the others. Among rules that help the vote, those are favoured that are precise and cover much
of their class, since these come back in other samples.

Were all classes equally large, a rule's precision would have to reach the square root of its
class's share, or `_PRECISE` if that is less. Each condition must add a quarter to the rule's gain.
"""

from typing import TYPE_CHECKING

import numpy as np

from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.search_space import NO_CONDITIONS, beam_search, extensions
from musicrules.learn.learners.learner import Context
from musicrules.learn.learners.short.contest import Contest
from musicrules.learn.learners.short.grid import CHANNELS, Grid
from musicrules.learn.learners.short.vocabulary import ShortVocabulary
from musicrules.learn.learners.short.votes import Ballot

if TYPE_CHECKING:
    from musicrules.learn.learners.short.settings import ShortSettings

_WIDTH = 8
_ROUNDS = 3
_SMOOTHING = 0.5  # rows added to each side of a rule, so that a few rows gain little
_CONDITION = 0.8  # a factor on the gain, for each condition after the first
_RULE_COST, _CONDITION_COST = 0.5, 0.3  # the gain that each must bring
_PRECISE = 0.55  # enough precision, however few the classes
_LEAST_COVERAGE = 0.1
_SAME_RULE = 0.5  # the overlap from which rules on the same attributes say the same


def find_rules(
    contest: Contest, settings: "ShortSettings", context: Context
) -> dict[str, list[Conjunction]]:
    """Give each class's rules, the weightiest first."""
    found: dict[str, list[Conjunction]] = {name: [] for name in contest.classes}
    grid = Grid(ShortVocabulary(contest.data, context.plainness, context.limits), contest.rows)
    if not len(grid.runs) or len(np.unique(contest.labels)) < 2:
        return found
    meeting = grid.sums(NO_CONDITIONS, np.ones((len(grid.rows), CHANNELS)))[0, 0] / len(grid.rows)
    ballot, worth = Ballot(contest), grid.words.worth(meeting)
    rules: dict[tuple[int, int], np.ndarray] = {}
    labels = [label for label in range(len(contest.classes)) if label in contest.labels]
    turns = [(label, number) for number in range(settings.max_rules) for label in labels]
    for turn, key in enumerate(_ROUNDS * turns):
        if turn and key == turns[0]:
            ballot.excuse_outliers()
        if (former := rules.pop(key, None)) is not None:
            ballot.remove(key)
            ballot.follow(key[0])
        siblings = [rule for (label, _), rule in rules.items() if label == key[0]]
        if former is None and len(siblings) < key[1]:
            continue  # an earlier turn of this class found nothing
        search = _Search(grid, worth, ballot, key[0], siblings)
        if (rule := search.best(settings.max_conditions, former)) is not None:
            rules[key] = rule
            ballot.add(key, grid.covered(rule))
            ballot.follow(key[0])
    for key in sorted(rules, key=lambda key: -ballot.voters[key][1]):
        found[contest.classes[key[0]]].append(grid.conjunction(rules[key]))
    return found


class _Search:
    """The search for one more rule of a class, given the votes of all the others."""

    def __init__(
        self, grid: Grid, worth: np.ndarray, ballot: Ballot, label: int, siblings: list[np.ndarray]
    ) -> None:
        contest, shares = ballot.contest, ballot.shares(label)
        self.is_own = is_own = contest.labels == label
        own, others = contest.weights * is_own, contest.weights * ~is_own
        self.grid, self.worth, self.siblings = grid, worth, siblings
        self.size, self.share = own.sum(), own.sum() / contest.weights.sum()
        missed, mistaken = ballot.weights * (is_own * (1 - shares), ~is_own * shares)
        self.values = np.column_stack([missed, mistaken, own, others])
        self._rule: np.ndarray | None = None
        self._score = 0.0

    def best(self, max_conditions: int, former: np.ndarray | None) -> np.ndarray | None:
        """Search with a beam, and then exchange single conditions while that helps."""
        if former is not None:
            self._exchange(former)
        list(beam_search(self._one_an_attribute, _WIDTH, max_conditions))
        tried = None
        while (rule := self._rule) is not None and rule is not tried:
            tried = rule
            self._exchange(rule)
        return self._rule

    def _exchange(self, rule: np.ndarray) -> None:
        self._rate(np.array([np.delete(rule, at) for at in range(len(rule))]))

    def _one_an_attribute(self, rules: np.ndarray) -> np.ndarray:
        """Keep the beam varied, or neighbouring thresholds would fill it."""
        scores = self._rate(rules)
        _, firsts, places = np.unique(self.grid.columns, return_index=True, return_inverse=True)
        tops = np.maximum.reduceat(scores, firsts, axis=1)[:, places]
        return np.where((scores == tops) & (scores > 0), scores, -np.inf)

    def _rate(self, rules: np.ndarray) -> np.ndarray:
        """Rate the promise of some rules' extensions, and keep the best that can stand alone."""
        missed, mistaken, hits, errors = self.grid.sums(rules, self.values).clip(0)
        gain = (np.sqrt(missed + _SMOOTHING) - np.sqrt(mistaken + _SMOOTHING)).clip(0) ** 2
        gain *= (_CONDITION * self.worth[rules]).prod(axis=1)[:, None] * self.worth
        precision, coverage = hits / (hits + errors + 1), hits / self.size
        lift = (precision - self.share).clip(0)
        alone = lift * np.sqrt(lift) * coverage**2 * (coverage >= _LEAST_COVERAGE)
        stands = precision >= min(self.share**0.5, _PRECISE)
        cost = _RULE_COST + _CONDITION_COST * (rules.shape[1] + 1)
        self._keep_best(rules, (gain - cost) * alone * stands)
        return np.asarray(gain * alone)

    def _keep_best(self, rules: np.ndarray, scores: np.ndarray) -> None:
        while (score := scores.max()) > self._score * (1 + 1e-9):
            cell = int(scores.argmax())
            (rule,) = extensions(rules, scores, np.array([cell]))
            if self._is_true(rule) and not any(self._repeats(rule, own) for own in self.siblings):
                self._rule, self._score = rule, score
            scores.flat[cell] = 0

    def _is_true(self, rule: np.ndarray) -> bool:
        """Tell whether a rule raises its class's share in plain counts too, without weights."""
        return bool(self.is_own[self.grid.covered(rule)].mean() > self.is_own.mean())

    def _repeats(self, rule: np.ndarray, other: np.ndarray) -> bool:
        """Tell whether two rules have much the same rows, and one's attributes hold the other's."""
        own, theirs = (set(self.grid.columns[each]) for each in (rule, other))
        if not (own <= theirs or theirs <= own):
            return False
        first, second = self.grid.covered(rule), self.grid.covered(other)
        shared = len(np.intersect1d(first, second, assume_unique=True))
        return shared >= _SAME_RULE * (len(first) + len(second) - shared)
