"""CN2-SD (Lavrač, Kavšek, Flach and Todorovski 2004): beam search on WRAcc, weighted covering."""

import numpy as np

from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.search_space import SearchSpace, beam_search, extensions, ranked
from musicrules.learn.learners.subgroups.measures import likelihood_ratio
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.learners.subgroups.space import gain

_CHECKED_AT_ONCE = 64  # one of the best few rules is mostly admissible, so the rest can wait


def cn2sd_rules(
    space: SearchSpace, codes: np.ndarray, target: int, settings: SubgroupSettings
) -> list[np.ndarray]:
    """Learn one class's rules, each the best on the weights that those before it have left.

    ``codes`` numbers each row's class. Learning stops when the class's rows weigh less than one
    row together, or no new rule is both better than chance and significant.
    """
    search = _Search(space, codes, target, settings)
    times_covered = np.zeros(len(codes), int)
    while len(search.rules) < settings.rule_limit:
        weights = _weights(times_covered, settings) * search.is_positive
        rule = search.best_rule(weights) if weights.sum() >= 1 else None
        if rule is None:
            break
        search.rules.append(rule)
        search.covers.append(space.cover(rule[None])[0])
        times_covered += unpack(search.covers[-1], len(codes))
    return search.rules


def _weights(times_covered: np.ndarray, settings: SubgroupSettings) -> np.ndarray:
    if settings.covering == "additive":
        return 1 / (times_covered + 1)
    return (settings.gamma if settings.covering == "multiplicative" else 0.0) ** times_covered


class _Search:
    """The search for one class's next rule, which remembers the rules so far."""

    def __init__(
        self, space: SearchSpace, codes: np.ndarray, target: int, settings: SubgroupSettings
    ) -> None:
        self.space, self.target, self.settings = space, target, settings
        self.is_positive = codes == target
        self.positives = space.select(self.is_positive)
        self.classes = pack(codes == np.arange(codes.max() + 1)[:, None])
        self.min_ratio = _critical_ratio(settings.significance, len(np.unique(codes)))
        self.rules: list[np.ndarray] = []
        self.covers: list[np.ndarray] = []

    def best_rule(self, weights: np.ndarray) -> np.ndarray | None:
        """Find the admissible rule of highest weighted WRAcc; on a tie, the shortest."""
        space, positives = self.space, self.positives
        strata = [(w, self.space.select(weights == w)) for w in np.unique(weights[weights > 0])]
        totals = weights.sum(), space.size - positives.size

        def score(rules: np.ndarray) -> np.ndarray:
            covered = space.count_extensions(rules)
            weight = sum(weight * rows.count_extensions(rules) for weight, rows in strata)
            scores = gain(weight, covered - positives.count_extensions(rules), *totals)
            before = count(space.cover(rules))[:, None] if rules.size else space.size
            scores[(weight == 0) | (covered == before)] = -np.inf
            return scores

        best, best_score = None, 0.0
        settings, step = self.settings, min(_CHECKED_AT_ONCE, space.rules_at_once)
        for beam, scores in beam_search(score, settings.beam_width, settings.condition_limit):
            cells = ranked(scores, best_score)
            for start in range(0, len(cells), step):
                rules = extensions(beam, scores, cells[start : start + step])
                if len(passed := np.flatnonzero(self._is_admissible(rules))):
                    best, best_score = rules[passed[0]], scores.flat[cells[start + passed[0]]]
                    break
        return best

    def _is_admissible(self, rules: np.ndarray) -> np.ndarray:
        """A rule must be new, significant, and better than chance without the weights too."""
        covered = self.space.cover(rules)
        found, sizes = count(covered[:, None] & self.classes), count(self.classes)
        passes = found[:, self.target] * sizes.sum() > found.sum(axis=1) * sizes[self.target]
        if self.covers:
            passes &= (covered[:, None] != np.array(self.covers)).any(axis=2).all(axis=1)
        if self.min_ratio:
            passes &= likelihood_ratio(found, sizes) >= self.min_ratio
        return passes


def _critical_ratio(significance: float | None, classes: int) -> float:
    if significance is None or classes < 2:
        return 0.0
    from scipy.special import chdtri

    return float(chdtri(classes - 1, significance))
