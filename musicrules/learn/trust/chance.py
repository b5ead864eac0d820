"""P-values that allow for the whole search and for all classes: Westfall and Young's step-down.

The search that stands in for `rules` is greedy, and a rule is compared with rules of its own
length. For `subgroups` it is a beam of 20 over the same conditions, and for short class rules a
beam of two.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.evidence import Evidence

Search = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]
"""Given some rows, a function from their deviations to the best strength that a rule reaches.

It gives one for each number of conditions from 1, and the last holds for all longer rules too.
"""

_TIE = 0.02  # in standard deviations: searches round, and a tie must count against the rule
# A rule is beyond doubt at so many times the strength that has this p-value. It is far out, since
# chance has a long tail where a few long passages can happen to coincide.
_CLEARLY, _RARELY = 1.25, 0.01


class Chance:
    """What one search finds for each class: with the real outcomes, and with redrawn ones."""

    def __init__(
        self,
        evidence: Mapping[str, Evidence],
        search: Search,
        shuffles: int,
        seed: int,
        jobs: int | None,
    ) -> None:
        calls = {n: partial(_searches, e, search, shuffles, seed) for n, e in evidence.items()}
        found = run_all(calls, jobs)
        self.evidence = evidence
        self._real = {name: best[0] for name, best in found.items()}
        self._usual = {name: np.median(best, axis=0) for name, best in found.items()}
        unusual = {name: (best - self._usual[name]).max(axis=1) for name, best in found.items()}
        self._best = {name: float(each[0]) for name, each in unusual.items()}
        self._by_class = {name: each[1:] for name, each in unusual.items()}
        self._redrawn = np.max(list(self._by_class.values()), axis=0)

    def p_value(self, target: str, covered: np.ndarray, conditions: int) -> float:
        """Give the share of draws, the real one among them, that do as well in any class.

        A strength counts by how far it is above the usual one for its class and length. A rule is
        credited with no more than the search found with the real outcomes, so the test keeps its
        level even for a learner that outdoes the search.
        """
        real, usual = (_for_length(best[target], conditions) for best in (self._real, self._usual))
        score = min(self.evidence[target].score(covered), real)
        if score <= 0:
            return 1.0
        stronger = [best for best in self._best.values() if best > score - usual]
        return max(self._share_matching(target, each) for each in (score - usual, *stronger))

    def _share_matching(self, target: str, score: float) -> float:
        """Step down: classes whose real rules are stronger have had their turn, and stay out."""
        rivals = [name for name, best in self._best.items() if best <= score or name == target]
        redrawn = np.max([self._by_class[name] for name in rivals], axis=0)
        return (1 + int(np.count_nonzero(redrawn >= score - _TIE))) / (1 + len(redrawn))

    def is_clear(
        self, target: str, covered: np.ndarray, conditions: int, among: np.ndarray
    ) -> bool:
        """Tell whether some of the rows alone put a rule far beyond chance."""
        usual = _for_length(self._usual[target], conditions)
        bar = usual + np.quantile(self._redrawn, 1 - _RARELY)
        return bool(self.evidence[target].score(covered, among) > _CLEARLY * bar)


def _for_length(strengths: np.ndarray, conditions: int) -> float:
    return float(strengths.take(conditions - 1, mode="clip"))


def _searches(evidence: Evidence, search: Search, shuffles: int, seed: int) -> np.ndarray:
    """Search the real deviations, then redrawn ones. One seed deals all classes alike."""
    strongest, random = search(evidence.rows), np.random.default_rng([seed, 1])
    redrawn = (evidence.redraw(evidence.deviations, random) for _ in range(shuffles))
    return np.array([strongest(evidence.deviations), *map(strongest, redrawn)]) / evidence.spread
