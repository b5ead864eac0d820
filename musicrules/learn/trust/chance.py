"""P-values for subgroups, corrected for the whole search by shuffling the classes."""

from collections.abc import Iterator

import numpy as np

from musicrules.learn.core.search_space import SearchSpace, beam_search
from musicrules.learn.learners.subgroups.discovery import Discovery
from musicrules.learn.trust.resampling import shuffled_orders
from musicrules.progress import track

_BEAM_WIDTH = 20


def p_values(
    discovery: Discovery, shuffles: int, units: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """Give each rule's chance of being matched by any rule of any class when classes are shuffled.

    This is Westfall and Young's maximum statistic. A beam search finds each shuffle's strongest
    rule. No real rule is credited with more than that same search finds with the real classes, so
    the test keeps its level even where the beam misses a rule.

    Parameters
    ----------
    units
        Numbers, from 0, the rows that belong together, such as the notes of one piece.
    """
    codes, covered = discovery.codes, discovery.covered
    positive = codes == discovery.rule_classes[:, None]
    counts = ((covered & positive).sum(axis=1), covered.sum(axis=1), positive.sum(axis=1))
    real = np.minimum(_surprise(*counts, len(codes)), _strongest(discovery, codes))
    reached = np.zeros(len(real))
    shuffled = _shuffled_classes(codes, units, seed)
    for _ in track(range(shuffles), "Shuffling"):
        reached += _strongest(discovery, next(shuffled)) >= real
    return (1 + reached) / (1 + shuffles)


def _shuffled_classes(
    codes: np.ndarray, units: np.ndarray | None, seed: int
) -> Iterator[np.ndarray]:
    """Shuffle within the units, or among them if each has a single class."""
    if units is not None:
        of_unit = codes[np.unique(units, return_index=True)[1]]
        if (of_unit[units] == codes).all():
            return (of_unit[order][units] for order in shuffled_orders(len(of_unit), None, seed))
    return (codes[order] for order in shuffled_orders(len(codes), units, seed))


def _surprise(
    hits: np.ndarray, covered: np.ndarray, positives: np.ndarray | int, size: int
) -> np.ndarray:
    """Give the excess of positives over chance, in standard deviations.

    Unlike WRAcc it is on one scale for small and large classes and rules. Bernstein's term, a
    third of the excess, keeps a few rows of a rare class from passing for a strong rule.
    """
    share = positives / size
    excess = hits - covered * share
    variance = (share * (1 - share) / size) * covered * (size - covered)
    return excess / np.sqrt(variance + np.abs(excess) / 3 + 1e-12)


def _strongest(discovery: Discovery, codes: np.ndarray) -> float:
    space, longest = discovery.space, discovery.settings.condition_limit
    return max(
        _strongest_of_class(space, space.select(codes == target), longest)
        for target in discovery.targets
    )


def _strongest_of_class(
    everything: SearchSpace, positives: SearchSpace, max_conditions: int
) -> float:
    def score(rules: np.ndarray) -> np.ndarray:
        hits, covered = positives.count_extensions(rules), everything.count_extensions(rules)
        return _surprise(hits, covered, positives.size, everything.size)

    return max(scores.max() for _, scores in beam_search(score, _BEAM_WIDTH, max_conditions))
