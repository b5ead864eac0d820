"""How far subgroups can be trusted: a permutation test of the whole search, and repeated halves.

``units`` numbers the rows that belong together, such as the notes of one piece, from 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from musicrules.learn.coverage import pack
from musicrules.learn.resampling import assign_folds, group_figures, intervals
from musicrules.learn.rules import Counts
from musicrules.learn.subgroups.discovery import Discovery, Subgroups
from musicrules.learn.subgroups.space import Rows, beam_search, overlap

HALVES = 10
"""How many half-samples are searched, each tested on its other half."""

_NULL_BEAM = 20
Figures = dict[str, float]


def trusted_subgroups(
    discovery: Discovery,
    *,
    permutations: int,
    units: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    random_state: int = 0,
    advance: Callable[[], None] = lambda: None,
) -> Subgroups:
    """Give the subgroups with p-values, intervals, stability and held-out figures.

    With ``groups`` the figures also say in how many groups a rule holds. ``advance`` is called
    after each permutation and each half.
    """
    found = discovery.subgroups()
    if not found.rules:
        return found
    p = p_values(discovery, permutations, units, random_state, advance)
    by_rule, by_class = _repeat_on_halves(discovery, units, random_state, advance)
    rules = []
    for index, rule in enumerate(found):
        covered, task = discovery.covered[index], discovery.task(discovery.rules[index][0], units)
        figures = {**rule.figures, "p_value": float(p[index])}
        figures |= intervals(covered, task, random_state) | by_rule[index]
        if groups is not None:
            figures |= group_figures(covered, task, groups)
        rules.append(replace(rule, figures=figures))
    summary = {name: {**figures, **by_class[name]} for name, figures in found.summary.items()}
    return replace(found, rules=rules, summary=summary)


def p_values(
    discovery: Discovery,
    permutations: int,
    units: np.ndarray | None = None,
    random_state: int = 0,
    advance: Callable[[], None] = lambda: None,
) -> np.ndarray:
    """Give each rule's chance of being matched by any rule of any class when classes are shuffled.

    This is Westfall and Young's maximum statistic. A beam search finds each shuffle's strongest
    rule. No real rule is credited with more than that same search finds in the real classes, so
    the test keeps its level even where the beam misses a rule.
    """
    codes, size = discovery.codes, len(discovery.codes)
    positive = codes == discovery.rule_classes[:, None]
    hits, covered = (discovery.covered & positive).sum(axis=1), discovery.covered.sum(axis=1)
    real = _surprise(hits, covered, positive.sum(axis=1), size).clip(
        max=_strongest(discovery, codes)
    )
    random, reached = np.random.default_rng(random_state), np.zeros(len(real))
    for _ in range(permutations):
        reached += _strongest(discovery, _shuffled(codes, units, random)) >= real - 1e-9
        advance()
    return (1 + reached) / (1 + permutations)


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
        _strongest_of_class(space.everything, space.select(codes == target), longest)
        for target in discovery.targets
    )


def _strongest_of_class(everything: Rows, positives: Rows, max_conditions: int) -> float:
    def score(rules: np.ndarray) -> np.ndarray:
        hits, covered = positives.count_extensions(rules), everything.count_extensions(rules)
        return _surprise(hits, covered, positives.size, everything.size)

    return max(scores.max() for _, scores in beam_search(score, _NULL_BEAM, max_conditions))


def _shuffled(
    codes: np.ndarray, units: np.ndarray | None, random: np.random.Generator
) -> np.ndarray:
    """Shuffle the rows' classes, or the units' if each has one, or else rotate them in each unit.

    Rotating keeps each unit's mix of classes and its runs, which would otherwise pass for signal.
    """
    if units is None:
        return random.permutation(codes)
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    starts = np.cumsum(sizes) - sizes
    unit_class = codes[order[starts]]
    if (unit_class[units] == codes).all():
        return random.permutation(unit_class)[units]
    unit, rotated = units[order], np.empty_like(codes)
    place = (np.arange(len(codes)) + random.integers(sizes)[unit]) % sizes[unit]
    rotated[order] = codes[order[starts[unit] + place]]
    return rotated


def _repeat_on_halves(
    discovery: Discovery, units: np.ndarray | None, random_state: int, advance: Callable[[], None]
) -> tuple[list[Figures], dict[str, Figures]]:
    """Give each rule's stability and held-out figures, and each class's held-out figures.

    A rule's stand-in is the half's rule of its class that covers most nearly the same rows of that
    half. It is the stand-in that is scored on the other half, since the rule itself has seen it.
    """
    random, size = np.random.default_rng(random_state), len(discovery.codes)
    by_rule: list[list[Counts]] = [[] for _ in discovery.rules]
    by_class: dict[int, list[Counts]] = {target: [] for target in discovery.targets}
    found_again = np.zeros(len(by_rule))
    splits = [assign_folds(size if units is None else units, 2, random) for _ in range(HALVES // 2)]
    for training in (split == half for split in splits for half in (0, 1)):
        classes, covered = discovery.repeat_within(training)
        for target, scores in by_class.items():
            test, theirs = discovery.task(target).within(~training), covered[classes == target]
            scores.append(Counts.of(theirs.any(axis=0), test))
            for index in np.flatnonzero(discovery.rule_classes == target) if len(theirs) else ():
                nearness = overlap(
                    pack(theirs & training), pack(discovery.covered[index] & training)
                )
                found_again[index] += nearness.max() >= discovery.settings.max_overlap
                by_rule[index].append(Counts.of(theirs[nearness.argmax()], test))
        advance()
    return (
        [
            {"stability": float(n / HALVES)} | _held_out(c)
            for n, c in zip(found_again, by_rule, strict=True)
        ],
        {discovery.classes[target]: _held_out(scores) for target, scores in by_class.items()},
    )


def _held_out(scores: Sequence[Counts]) -> Figures:
    pooled = Counts(*np.array(scores, int).reshape(-1, 4).sum(axis=0).tolist())
    return {"held_out_coverage": pooled.coverage, "held_out_precision": pooled.precision}
