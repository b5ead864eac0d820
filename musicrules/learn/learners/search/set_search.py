"""Search for the small rule set that covers the most examples within a limit on its errors.

The limit is met through a *price*, the number of examples that one false positive costs. At a given
price, each rule in turn is replaced by the best one for the rows that the others leave; the price
then rises if the set errs too much and falls if it has errors to spare. The best sets seen are
polished under the limit itself.

An *objective* rates a set by its true and false positives, either at the price or under the limit.
A set's *cautious score* is that less one standard error over the groups, so that a rule which
lives off one piece loses to one that holds everywhere, and less a little for each condition. Where
the rows come in groups, the false-positive rate stays a standard error below its limit (the
*reserve*), since a set that was chosen to just meet it errs more in new groups.

A rule's *stems* are the rule itself and the rule less one condition. Its neighbours are its stems
with one condition added.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.task import Task
from musicrules.learn.learners.learner import Context
from musicrules.learn.learners.plcg.settings import PLCGSettings
from musicrules.learn.learners.search.grouped_space import Coverage, GroupedSpace, NumberedRule

# What is sought.
_CAUTION = 1.0  # standard errors that a set's score loses
_CONDITION_COST = 0.0005  # as a share of the examples: of two sets much alike, the shorter wins
_MOST_RESERVE = 0.25  # as a share of the allowed false positives, or uneven groups would leave none
_ERROR_COST = 1e-3  # of a false positive within the limit: just enough to break ties
_LEAST_GAIN = 1e-6  # a smaller one is rounding, and following it might never end

# How the price is found. It is multiplied or divided by a step, which shrinks at each overshoot.
_FIRST_LIFT = 3  # at first a rule pays if its odds of an example are this many times the table's
_LEAST_ERROR_SHARE = 0.01  # keeps the first price finite when a precision of 1 is asked for
_FIRST_STEP = 1.6
_ROUNDS = 8  # so the last price tried may be up to 1.6 ** 7, or 27, times above or below the first

# How widely the search looks. More of each takes longer and misses fewer sets.
_TREE_PARTS = 4  # parts of the rows on which PLCG's tree learns the seeds
_SHORTLIST = 60  # rules, the best by the objective, that get the costlier cautious score
_POLISHED_SETS = 4  # those that came nearest to the limit
_TRADE_PRICES = (0.5, 0.75, 1, 1.4, 2)  # times the price: from wider variants to purer ones
_VARIANTS_A_PRICE = 16  # a trade tries every pair of variants, so its time is quadratic in this
_BEAM_PRICES = 4  # steps from the table's odds, at which any enrichment pays, up to the price
_LOOKALIKES = 12  # rules looked at for each distinct one wanted, as many cover the same rows

NumberedRules = tuple[NumberedRule, ...]
Objective = Callable[[Coverage], np.ndarray]


@dataclass(frozen=True)
class Limits:
    """The values of `SearchSettings`. A limit on errors that is None does not apply."""

    max_rules: int
    max_conditions: int
    max_fp_rate: float | None
    min_precision: float | None
    beam_width: int


def best_rule_set(task: Task, limits: Limits, random_state: Any) -> list[Conjunction]:
    """Give the rules, widest first; none if no rule keeps the limits."""
    if not task.positive.any():
        return []
    rng = np.random.default_rng(random_state)
    nodes = PLCGSettings().grow(task, Context(rng, _TREE_PARTS)).nodes
    seeds = [node for node in nodes if 0 < len(node) <= limits.max_conditions]
    space = GroupedSpace(task, seeds, rng)
    if not space.conditions:
        return []
    rules = _Search(space, limits).run()
    widths = space.coverage(space.covered(rules)).tp
    return [space.spell(rules[at]) for at in np.argsort(-widths, kind="stable")]


class _Pool:
    """The promising rules met so far, starting with the seeds."""

    def __init__(self, space: GroupedSpace) -> None:
        self.space = space
        self.rules = list(dict.fromkeys(space.seeds))
        self.by_class = space.by_class(space.covered(self.rules))

    def add(self, rules: list[NumberedRule]) -> None:
        known = set(self.rules)
        new = [rule for rule in dict.fromkeys(rules) if rule not in known]
        self.rules += new
        more = self.space.by_class(self.space.covered(new))
        self.by_class = [np.vstack(pair) for pair in zip(self.by_class, more, strict=True)]

    def best(self, free: np.ndarray, objective: Objective) -> list[NumberedRule]:
        """Shortlist the rules that do best on the rows of the bitset ``free``."""
        scores = objective(self.space.pairs(free[None], self.by_class))
        return [self.rules[at] for at in _top(scores, _SHORTLIST)]


class _Search:
    """One search, with its present price and reserve."""

    def __init__(self, space: GroupedSpace, limits: Limits) -> None:
        self.space, self.limits = space, limits
        self.odds = space.positives / max(space.negatives, 1)
        self.price = self.odds * _FIRST_LIFT
        if limits.min_precision:  # a rule of just that precision breaks even
            self.price = limits.min_precision / max(1 - limits.min_precision, _LEAST_ERROR_SHARE)
        self.condition_cost = _CONDITION_COST * space.positives
        self.pool = _Pool(space)
        self.reserve = 0.0
        self.climbed: set[NumberedRules] = set()

    def run(self) -> NumberedRules:
        """Move the price towards the limit, and polish the sets that came nearest to it."""
        visited: dict[NumberedRules, float] = {}
        rules: NumberedRules = ()
        step = _FIRST_STEP
        too_many = None
        for _ in range(_ROUNDS):
            rules = self._sweep(rules, self._priced, explore=True)
            coverage = self.space.coverage(self.space.union(rules))
            if coverage.fp:
                self.reserve = min(self.space.fp_uncertainty(rules), _MOST_RESERVE)
            excess = float(coverage.fp - self._allowed(coverage.tp))
            visited[rules] = abs(excess)
            if too_many is not None and too_many != (excess > 0):
                step = math.sqrt(step)
            too_many = excess > 0
            self.price *= step if too_many else 1 / step
        nearest = sorted(visited, key=visited.__getitem__)[:_POLISHED_SETS]
        polished = [self._polish(start) for start in dict.fromkeys([*nearest, ()])]
        return max(polished, key=self._set_score)

    def _allowed(self, tp: np.ndarray) -> np.ndarray:
        """How many false positives go with so many true ones."""
        allowed = np.full(np.shape(tp), float(self.space.negatives))
        if self.limits.max_fp_rate is not None:
            allowed *= self.limits.max_fp_rate * (1 - self.reserve)
        if precision := self.limits.min_precision:
            allowed = np.minimum(allowed, tp * (1 - precision) / precision)
        return allowed + 1e-9  # a set exactly at the limit keeps it, however the product rounds

    def _priced(self, coverage: Coverage) -> np.ndarray:
        return coverage.tp - self.price * coverage.fp

    def _limited(self, coverage: Coverage) -> np.ndarray:
        """Within the limit errors are nearly free; any set past it is worse than none."""
        within = coverage.fp <= self._allowed(coverage.tp)
        return np.where(within, coverage.tp - _ERROR_COST * coverage.fp, -np.inf)

    def _cautious_scores(
        self, stack: np.ndarray, lengths: np.ndarray, objective: Objective
    ) -> np.ndarray:
        doubt = _CAUTION * self.space.spread(stack, self.price)
        return objective(self.space.coverage(stack)) - doubt - self.condition_cost * lengths

    def _set_score(self, rules: NumberedRules) -> float:
        """The set's cautious score under the limit."""
        length = np.array(sum(map(len, rules)))
        return float(self._cautious_scores(self.space.union(rules)[None], length, self._limited)[0])

    def _sweep(self, rules: NumberedRules, objective: Objective, *, explore: bool) -> NumberedRules:
        """Replace each rule in turn, and fill the free places."""
        for _ in range(self.limits.max_rules - len(rules)):
            filled = self._best_with(rules, (), objective, explore=explore)
            if len(filled) == len(rules):
                break
            rules = filled
        for rule in rules:
            others = tuple(other for other in rules if other != rule)
            rules = self._best_with(others, rule, objective, explore=explore)
        return tuple(sorted(rules))

    def _polish(self, rules: NumberedRules) -> NumberedRules:
        """Climb under the limit itself, also by trading errors between two rules."""
        rules = self._sweep(rules, self._limited, explore=False)
        while rules not in self.climbed:  # else an earlier climb has gone on from here
            self.climbed.add(rules)
            trials = [self._sweep(rules, self._limited, explore=False)]
            for first in range(len(rules)):
                trials += [self._trade(rules, first, second) for second in range(first)]
            best = max(trials, key=self._set_score)
            if self._set_score(best) <= self._set_score(rules) + _LEAST_GAIN:
                break
            rules = best
        return rules

    def _trade(self, rules: NumberedRules, first: int, second: int) -> NumberedRules:
        """Replace two rules at once by the best pair of their variants."""
        others = tuple(rule for at, rule in enumerate(rules) if at not in (first, second))
        base = self.space.union(others)
        firsts, seconds = (self._variants(rules[at], rules) for at in (first, second))
        left, right = (self.space.covered(side) & ~base for side in (firsts, seconds))
        shared = self.space.pairs(left, self.space.by_class(right))
        # A pair adds to the other rules what each of the two covers, less what they share.
        parts = zip(*map(self.space.coverage, (base, left, right)), shared, strict=True)
        together = Coverage(*(rest + a[:, None] + b - both for rest, a, b, both in parts))
        rows, columns = np.divmod(_top(self._limited(together), _SHORTLIST), len(seconds))
        pairs = [(firsts[row], seconds[column]) for row, column in zip(rows, columns, strict=True)]
        lengths = np.array([len(one) + len(other) for one, other in pairs])
        scores = self._cautious_scores(left[rows] | right[columns] | base, lengths, self._limited)
        return tuple(sorted({*others, *pairs[scores.argmax()]}))

    def _variants(self, rule: NumberedRule, rules: NumberedRules) -> list[NumberedRule]:
        """The rule, and its neighbours that are best at prices around the present one."""
        stems = self._stems(rule)
        counts = self.space.extend(stems, (other for other in rules if other != rule))
        variants = [rule]
        for factor in _TRADE_PRICES:
            scores = counts.tp - factor * self.price * counts.fp
            variants += _extended(stems, scores, _VARIANTS_A_PRICE)
        return list(dict.fromkeys(variants))

    def _stems(self, rule: NumberedRule) -> list[NumberedRule]:
        shorter = [rule[:at] + rule[at + 1 :] for at in range(len(rule))]
        return shorter + [rule] * (len(rule) < self.limits.max_conditions)

    def _best_with(
        self, others: NumberedRules, rule: NumberedRule, objective: Objective, *, explore: bool
    ) -> NumberedRules:
        """Add to ``others`` the best rule found, starting from ``rule``, if any rule helps."""
        base = self.space.union(others)
        spent = self.space.coverage(base)

        def joint(coverage: Coverage) -> np.ndarray:
            return objective(Coverage(coverage.tp + spent.tp, coverage.fp + spent.fp))

        if explore:
            self.pool.add(self._beam(others))
        rivals = self.pool.best(~base, joint)
        best: NumberedRule = ()
        best_score = float(self._cautious_scores(base[None], np.zeros(1), objective)[0])
        while True:
            stems = self._stems(rule)
            counts = self.space.extend(stems, others)
            rivals += [rule, *stems, *_extended(stems, joint(counts), _SHORTLIST)]
            rivals = [rival for rival in dict.fromkeys(rivals) if rival]
            lengths = np.fromiter(map(len, rivals), int)
            scores = self._cautious_scores(self.space.covered(rivals) | base, lengths, objective)
            if scores.max() <= best_score + _LEAST_GAIN:
                return (*others, best) if best else others
            best, best_score = rivals[scores.argmax()], float(scores.max())
            rule, rivals = best, []

    def _beam(self, others: NumberedRules) -> list[NumberedRule]:
        """Beam search on the free rows. Short rules pay less, as later conditions can mend them.

        Unlike `search_space.beam_search`, it fills the beam at several prices at once, and takes
        rules with the same counts for one.
        """
        beam: list[NumberedRule] = [()]
        found: list[NumberedRule] = []
        for depth in range(1, self.limits.max_conditions + 1):
            counts = self.space.extend(beam, others)
            found += _extended(beam, self._priced(counts), _SHORTLIST // 2, counts)
            lenient = np.geomspace(min(self.odds, self.price), self.price, _BEAM_PRICES)
            prices = lenient[:2] if depth == 1 else lenient[1:]
            width, chosen = self.limits.beam_width // len(prices) + 1, []
            for price in prices:
                chosen += _extended(beam, counts.tp - price * counts.fp, width, counts)
            if not (beam := [rule for rule in dict.fromkeys(chosen) if len(rule) == depth]):
                break
        return found


def _top(values: np.ndarray, count: int) -> np.ndarray:
    """The flat places of the largest values, largest first."""
    flat = -values.ravel()
    places = np.argpartition(flat, count)[:count] if count < len(flat) else np.arange(len(flat))
    return places[np.lexsort((places, flat[places]))]


def _extended(
    stems: list[NumberedRule], scores: np.ndarray, count: int, distinct: Coverage | None = None
) -> list[NumberedRule]:
    """The best rules made of a stem and one more condition; with ``distinct``, no two alike."""
    places = _top(scores, count if distinct is None else _LOOKALIKES * count)
    if distinct is not None:
        signatures = distinct.tp.ravel()[places] << 32 | distinct.fp.ravel()[places]
        places = places[np.sort(np.unique(signatures, return_index=True)[1])][:count]
    pairs = zip(*(part.tolist() for part in np.divmod(places, scores.shape[1])), strict=True)
    return [tuple(sorted({*stems[stem], condition})) for stem, condition in pairs]
