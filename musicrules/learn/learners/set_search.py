"""Search for the small rule set that covers the most examples within a limit on its errors.

The limit is met through a *price*, the number of examples that one false positive costs. At a given
price, each rule in turn is replaced by the best one for the rows that the others leave; the price
then rises if the set errs too much and falls if it has errors to spare. The best sets seen are
polished under the limit itself.

A set's worth is its true positives less one standard error over the groups, so that a rule which
lives off one piece loses to one that holds everywhere, and less a little for each condition. Where
the rows come in groups, the false-positive rate stays a standard error below its limit, since a
set that was chosen to just meet it errs more in new groups.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from musicrules.errors import require_number, require_whole
from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.task import Task
from musicrules.learn.learners.covering import covering_rules
from musicrules.learn.learners.plcg import grow_tree
from musicrules.learn.learners.search_space import Body, SearchSpace, Tally
from musicrules.learn.trust.resampling import assign_folds

_CAUTION = 1.0  # standard errors
_CONDITION_COST = 0.0005  # as a share of the examples
_MOST_RESERVE = 0.25  # as a share of the allowed false positives
_ROUNDS = 8
_SHORTLIST = 60
_POLISHED_SETS = 4
_TREE_PARTS = 4
_USUAL_PRECISION = 0.7
_MOST_RULES, _MOST_CONDITIONS, _WIDEST_BEAM = 30, 10, 1000

Bodies = tuple[Body, ...]
Merit = Callable[[Tally], np.ndarray]


@dataclass(frozen=True)
class _Limits:
    """What a rule set may cost. A limit on errors that is None does not apply."""

    max_rules: int
    max_conditions: int
    max_fp_rate: float | None
    min_precision: float | None


def best_rule_set(
    task: Task,
    *,
    max_rules: int = 4,
    max_conditions: int = 4,
    max_fp_rate: float | None = None,
    min_precision: float | None = None,
    beam_width: int = 24,
    random_state: Any = 0,
) -> list[Conjunction]:
    """Give the rules, widest first; none if no rule keeps the limits. See ``RuleSearch``."""
    require_whole("max_rules", max_rules, 1, _MOST_RULES)
    require_whole("max_conditions", max_conditions, 1, _MOST_CONDITIONS)
    require_whole("beam_width", beam_width, 1, _WIDEST_BEAM)
    if max_fp_rate is None and min_precision is None:
        min_precision = _USUAL_PRECISION
    require_number("max_fp_rate", max_fp_rate or 0)
    require_number("min_precision", min_precision or 0)
    if not task.positive.any():
        return []
    rng = np.random.default_rng(random_state)
    parts = assign_folds(task.data.size, _TREE_PARTS, rng)
    nodes = grow_tree(task, parts, [covering_rules]).nodes
    space = SearchSpace(task, [node for node in nodes if 0 < len(node) <= max_conditions], rng)
    if not space.conditions:
        return []
    limits = _Limits(max_rules, max_conditions, max_fp_rate, min_precision)
    bodies = _Search(space, limits, beam_width).run()
    widths = space.tally(space.covered(bodies)).tp
    return [space.conjunction(bodies[at]) for at in np.argsort(-widths, kind="stable")]


class _Pool:
    """The promising rules met so far, starting with the seeds."""

    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        self.bodies = list(dict.fromkeys(space.seeds))
        self.halves = space.halves(space.covered(self.bodies))

    def add(self, bodies: list[Body]) -> None:
        known = set(self.bodies)
        new = [body for body in dict.fromkeys(bodies) if body not in known]
        self.bodies += new
        more = self.space.halves(self.space.covered(new))
        self.halves = [np.vstack(pair) for pair in zip(self.halves, more, strict=True)]

    def best(self, free: np.ndarray, merit: Merit) -> list[Body]:
        merits = merit(self.space.pairs(free[None], self.halves))
        return [self.bodies[at] for at in _top(merits, _SHORTLIST)]


class _Search:
    def __init__(self, space: SearchSpace, limits: _Limits, beam_width: int) -> None:
        self.space, self.limits, self.beam_width = space, limits, beam_width
        self.odds = space.positives / max(space.negatives, 1)
        self.price = self.odds * 3
        if limits.min_precision:
            self.price = limits.min_precision / max(1 - limits.min_precision, 0.01)
        self.condition_cost = _CONDITION_COST * space.positives
        self.pool = _Pool(space)
        self.reserve = 0.0
        self.climbed: set[Bodies] = set()

    def run(self) -> Bodies:
        visited: dict[Bodies, float] = {}
        bodies: Bodies = ()
        step = 1.6
        too_many = None
        for _ in range(_ROUNDS):
            bodies = self._sweep(bodies, self._priced, explore=True)
            tally = self.space.tally(self.space.union(bodies))
            if tally.fp:
                self.reserve = min(self.space.fp_uncertainty(bodies), _MOST_RESERVE)
            excess = float(tally.fp - self._allowed(tally.tp))
            visited[bodies] = abs(excess)
            if too_many is not None and too_many != (excess > 0):
                step = math.sqrt(step)
            too_many = excess > 0
            self.price *= step if too_many else 1 / step
        nearest = sorted(visited, key=visited.__getitem__)[:_POLISHED_SETS]
        polished = [self._polish(start) for start in dict.fromkeys([*nearest, ()])]
        return max(polished, key=lambda found: self._worth(found, self._limited))

    def _allowed(self, tp: np.ndarray) -> np.ndarray:
        """How many false positives go with so many true ones."""
        allowed = np.full(np.shape(tp), float(self.space.negatives))
        if self.limits.max_fp_rate is not None:
            allowed *= self.limits.max_fp_rate * (1 - self.reserve)
        if precision := self.limits.min_precision:
            allowed = np.minimum(allowed, tp * (1 - precision) / precision)
        return allowed + 1e-9

    def _priced(self, tally: Tally) -> np.ndarray:
        return tally.tp - self.price * tally.fp

    def _limited(self, tally: Tally) -> np.ndarray:
        """Within the limit errors are nearly free; any set past it is worse than none."""
        within = tally.fp <= self._allowed(tally.tp)
        return np.where(within, tally.tp - 1e-3 * tally.fp, -np.inf)

    def _worths(self, stack: np.ndarray, lengths: np.ndarray, merit: Merit) -> np.ndarray:
        doubt = _CAUTION * self.space.spread(stack, self.price)
        return merit(self.space.tally(stack)) - doubt - self.condition_cost * lengths

    def _worth(self, bodies: Bodies, merit: Merit) -> float:
        length = np.array(sum(map(len, bodies)))
        return float(self._worths(self.space.union(bodies)[None], length, merit)[0])

    def _sweep(self, bodies: Bodies, merit: Merit, *, explore: bool) -> Bodies:
        """Replace each rule in turn, and fill the free places."""
        for _ in range(self.limits.max_rules - len(bodies)):
            filled = self._best_with(bodies, (), merit, explore=explore)
            if len(filled) == len(bodies):
                break
            bodies = filled
        for body in bodies:
            others = tuple(other for other in bodies if other != body)
            bodies = self._best_with(others, body, merit, explore=explore)
        return tuple(sorted(bodies))

    def _polish(self, bodies: Bodies) -> Bodies:
        """Climb under the limit itself, also by trading errors between two rules."""
        bodies = self._sweep(bodies, self._limited, explore=False)
        while bodies not in self.climbed:  # else an earlier climb has gone on from here
            self.climbed.add(bodies)
            trials = [self._sweep(bodies, self._limited, explore=False)]
            for first in range(len(bodies)):
                trials += [self._trade(bodies, first, second) for second in range(first)]
            best = max(trials, key=lambda trial: self._worth(trial, self._limited))
            if self._worth(best, self._limited) <= self._worth(bodies, self._limited) + 1e-6:
                break
            bodies = best
        return bodies

    def _trade(self, bodies: Bodies, first: int, second: int) -> Bodies:
        """Replace two rules at once by the best pair of their variants."""
        others = tuple(body for at, body in enumerate(bodies) if at not in (first, second))
        base = self.space.union(others)
        sides = [self._variants(bodies[at], bodies) for at in (first, second)]
        left, right = (self.space.covered(side) & ~base for side in sides)
        shared, alone = self.space.pairs(left, self.space.halves(right)), self.space.tally(base)
        parts = zip(self.space.tally(left), self.space.tally(right), shared, alone, strict=True)
        merits = self._limited(Tally(*(a[:, None] + b - both + rest for a, b, both, rest in parts)))
        rows, columns = np.unravel_index(_top(merits, _SHORTLIST), merits.shape)
        lengths = np.array(
            [len(sides[0][i]) + len(sides[1][j]) for i, j in zip(rows, columns, strict=True)]
        )
        best = self._worths(left[rows] | right[columns] | base, lengths, self._limited).argmax()
        return tuple(sorted({*others, sides[0][rows[best]], sides[1][columns[best]]}))

    def _variants(self, body: Body, bodies: Bodies) -> list[Body]:
        """The rule, and its neighbours that are best at prices around the present one."""
        stems = self._stems(body)
        counts = self.space.extensions(stems, (other for other in bodies if other != body))
        variants = [body]
        for factor in (0.5, 0.75, 1, 1.4, 2):
            variants += _extended(stems, counts.tp - factor * self.price * counts.fp, 16)
        return list(dict.fromkeys(variants))

    def _stems(self, body: Body) -> list[Body]:
        """What a neighbour of the rule is made from, by adding one condition."""
        shorter = [body[:at] + body[at + 1 :] for at in range(len(body))]
        return shorter + [body] * (len(body) < self.limits.max_conditions)

    def _best_with(self, others: Bodies, body: Body, merit: Merit, *, explore: bool) -> Bodies:
        """Add to ``others`` the best rule found, starting from ``body``, if any rule helps."""
        base = self.space.union(others)
        spent = self.space.tally(base)

        def joint(tally: Tally) -> np.ndarray:
            return merit(Tally(tally.tp + spent.tp, tally.fp + spent.fp))

        if explore:
            self.pool.add(self._beam(others))
        rivals = self.pool.best(~base, joint)
        best: Body = ()
        best_worth = float(self._worths(base[None], np.zeros(1), merit)[0])
        while True:
            stems = self._stems(body)
            counts = self.space.extensions(stems, others)
            rivals += [body, *stems, *_extended(stems, joint(counts), _SHORTLIST)]
            rivals = [rival for rival in dict.fromkeys(rivals) if rival]
            lengths = np.fromiter(map(len, rivals), int)
            worths = self._worths(self.space.covered(rivals) | base, lengths, merit)
            if worths.max() <= best_worth + 1e-6:
                return (*others, best) if best else others
            best, best_worth = rivals[worths.argmax()], float(worths.max())
            body, rivals = best, []

    def _beam(self, others: Bodies) -> list[Body]:
        """Beam search on the free rows. Short rules pay less, as later conditions can mend them."""
        beam: list[Body] = [()]
        found: list[Body] = []
        for depth in range(1, self.limits.max_conditions + 1):
            counts = self.space.extensions(beam, others)
            found += _extended(beam, self._priced(counts), _SHORTLIST // 2, counts)
            lenient = np.geomspace(min(self.odds, self.price), self.price, 4)
            prices = lenient[:2] if depth == 1 else lenient[1:]
            chosen = [
                body
                for price in prices
                for body in _extended(
                    beam, counts.tp - price * counts.fp, self.beam_width // len(prices) + 1, counts
                )
                if len(body) == depth
            ]
            if not (beam := list(dict.fromkeys(chosen))):
                break
        return found


def _top(values: np.ndarray, count: int) -> np.ndarray:
    """The flat places of the largest values, largest first."""
    flat = -values.ravel()
    places = np.argpartition(flat, count)[:count] if count < len(flat) else np.arange(len(flat))
    return places[np.lexsort((places, flat[places]))]


def _extended(
    stems: list[Body], merits: np.ndarray, count: int, distinct: Tally | None = None
) -> list[Body]:
    """The best rules made of a stem and one more condition; with ``distinct``, no two alike."""
    places = _top(merits, count if distinct is None else 12 * count)
    if distinct is not None:
        signatures = distinct.tp.ravel()[places] << 32 | distinct.fp.ravel()[places]
        places = places[np.sort(np.unique(signatures, return_index=True)[1])][:count]
    pairs = zip(*(part.tolist() for part in np.divmod(places, merits.shape[1])), strict=True)
    return [tuple(sorted({*stems[stem], condition})) for stem, condition in pairs]
