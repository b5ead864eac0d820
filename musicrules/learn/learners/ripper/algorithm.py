"""RIPPER (Cohen 1995): grow, prune, stop by description length, and optimise.

Where Cohen's program and Weka's JRip differ, this follows JRip, and adds the former's pruning
strength. Description lengths are in bits.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from musicrules.learn.core.counts import laplace
from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.task import Task
from musicrules.learn.learners.growing import NO_TESTS, as_conditions, grow_by_gain, narrow, tallies

_SLACK_BITS = 64
_REDUNDANCY = 0.5


def _subset_bits(items: float, chosen: float, share: float) -> float:
    """The cost of naming some items, of which a given share is expected."""
    share = min(max(share, 1e-12), 1 - 1e-12)
    return -chosen * math.log2(share) - (items - chosen) * math.log2(1 - share)


def theory_bits(tests: int, possible: int) -> float:
    """Give the cost of a rule with some of the possible tests.

    Examples
    --------
    >>> [round(theory_bits(k, 100), 4) for k in (0, 1, 2, 3)]
    [0.0, 4.0397, 7.572, 11.1765]
    """
    if not tests:
        return 0.0
    length = math.log2(tests) + 2 * math.log2(math.log2(tests)) if tests > 1 else 0
    return _REDUNDANCY * (length + _subset_bits(possible, tests, tests / possible))


def exception_bits(covered: int, uncovered: int, fp: int, fn: int, class_share: float) -> float:
    """Give the cost of a rule set's errors.

    Examples
    --------
    >>> cases = [(0, 1000, 0, 300), (200, 800, 40, 140), (600, 400, 320, 20)]
    >>> [round(exception_bits(*case, 0.3), 4) for case in cases]
    [923.4817, 690.8595, 1017.8406]
    """
    expected_fp, expected_fn = float(fp), float(fn)
    if covered > uncovered:
        expected_fp = class_share * (fp + fn)
    else:
        expected_fn = (1 - class_share) * (fp + fn)
    return (
        math.log2(covered + uncovered + 1)
        + _subset_bits(covered, fp, expected_fp / max(covered, 1))
        + _subset_bits(uncovered, fn, expected_fn / max(uncovered, 1))
    )


def possible_tests(task: Task) -> int:
    """Count one test for each nominal value in a task's rows, and two for each number."""
    rows, attributes = task.rows, task.data.attributes.values()
    return sum(int(np.count_nonzero(a.level_counts(rows))) * (1 + a.numeric) for a in attributes)


def ripper_rules(
    task: Task,
    *,
    pruning: float,
    optimizations: int,
    min_positives: int,
    random_state: Any,
    whole: Task | None = None,
    class_share: float | None = None,
) -> list[Conjunction]:
    """Learn one class's rules, with the settings of `RipperSettings`.

    Parameters
    ----------
    whole, class_share
        For ordered classes: the task before any rows were removed, and the class's share there
        among the classes still to come.
    """
    if not task.positive.any():
        return []
    cost = _Cost(
        int(np.count_nonzero(task.positive)),
        int(np.count_nonzero(task.negative)),
        class_share or np.count_nonzero(task.positive) / len(task.rows),
        possible_tests(whole or task),
        pruning,
    )
    learner = _ClassLearner(task, cost, min_positives, np.random.default_rng(random_state))
    rules = learner.extend([])
    for _ in range(optimizations):
        rules = learner.extend(learner.optimize(rules))
        kept = cost.delete(learner.credits(rules), reversed(range(len(rules))))[0]
        rules = [rules[index] for index in kept]
    return [rule.conditions for rule in rules]


def ordered_rules(
    tasks: dict[str, Task], **settings: Any
) -> Iterator[tuple[str, Task, Conjunction]]:
    """Learn classes in the given order, each on the rows that earlier rules leave.

    The last class gets no rules. Each rule comes with its class and the rows left to it.
    """
    sizes = [np.count_nonzero(task.positive) for task in tasks.values()]
    free = np.ones(next(iter(tasks.values())).data.size, bool)
    for index, (name, whole) in enumerate(list(tasks.items())[:-1]):
        share = sizes[index] / sum(sizes[index:])
        for rule in ripper_rules(whole.within(free), whole=whole, class_share=share, **settings):
            yield name, whole.within(free), rule
            free = free & ~whole.data.mask(rule)


class _Grown(NamedTuple):
    tests: np.ndarray
    conditions: Conjunction
    bits: np.ndarray


class _Credit(NamedTuple):
    """A rule's length, and the rows for which it is the first rule to match."""

    tests: int
    tp: int
    fp: int


class _Cost(NamedTuple):
    """Description lengths for one class."""

    positives: int
    negatives: int
    class_share: float
    possible: int
    pruning: float

    def exceptions(self, tp: int, fp: int) -> float:
        uncovered = self.positives + self.negatives - tp - fp
        return exception_bits(tp + fp, uncovered, fp, self.positives - tp, self.class_share)

    def theory(self, tests: int) -> float:
        return self.pruning * theory_bits(tests, self.possible)

    def delete(self, credits: list[_Credit], order: Iterable[int] = ()) -> tuple[list[int], float]:
        """Try rules for deletion in the given order; give those left and their length."""
        tp, fp = sum(rule.tp for rule in credits), sum(rule.fp for rule in credits)
        kept = list(range(len(credits)))
        for index in order:
            rule = credits[index]
            without = self.exceptions(tp - rule.tp, fp - rule.fp)
            if rule.fp >= rule.tp or without <= self.exceptions(tp, fp) + self.theory(rule.tests):
                kept.remove(index)
                tp, fp = tp - rule.tp, fp - rule.fp
        return kept, self.exceptions(tp, fp) + sum(self.theory(credits[i].tests) for i in kept)


class _ClassLearner:
    def __init__(self, task: Task, cost: _Cost, least: int, random: np.random.Generator) -> None:
        self.data, self.cost, self.least, self.random = task.data, cost, least, random
        self.sides = pack(np.array([task.positive, task.negative]))
        self.tally, self.in_order = tallies(task.positive), task.in_order

    def extend(self, rules: list[_Grown]) -> list[_Grown]:
        """Add rules for the examples not yet covered (IREP*)."""
        shortest = min(self.cost.delete([])[1], self.cost.delete(self.credits(rules))[1])
        while (free := self.sides & ~self._union(rules))[0].any():
            growing, pruning = self._split(free)
            tests = self._grow(growing, NO_TESTS)
            _, tp, fp = narrow(self.data.bins, pruning, self.tally, tests)
            longer = [*rules, self._best_prefix(tests, laplace(tp, fp))]
            credits = self.credits(longer)
            length = self.cost.delete(credits)[1]
            if length > shortest + _SLACK_BITS or credits[-1].fp >= credits[-1].tp:
                break
            rules, shortest = longer, min(shortest, length)
        return rules

    def optimize(self, rules: list[_Grown]) -> list[_Grown]:
        """Put in each rule's place the cheapest of itself, a revision and a replacement."""
        for index, rule in enumerate(rules):
            before, after = rules[:index], rules[index + 1 :]
            free = self.sides & ~self._union(before)
            if not (free & rule.bits).any():
                continue
            growing, pruning = self._split(free)
            pruning = pruning[~unpack(self._union(after), self.data.size)[pruning]]
            rivals = [rule] + [
                self._most_accurate_prefix(self._grow(growing, start), pruning)
                for start in (rule.tests, NO_TESTS)
            ]
            later = range(index + 1, len(rules))
            lengths = [
                self.cost.delete(self.credits([*before, rival, *after]), later)[1]
                for rival in rivals
            ]
            rules[index] = rivals[lengths.index(min(lengths))]
        return rules

    def credits(self, rules: list[_Grown]) -> list[_Credit]:
        if not rules:
            return []
        reached = np.bitwise_or.accumulate([rule.bits for rule in rules])
        totals = count(reached[:, None] & self.sides)
        totals[1:] -= totals[:-1].copy()
        pairs = zip(rules, totals.tolist(), strict=True)
        return [_Credit(len(rule.tests), tp, fp) for rule, (tp, fp) in pairs]

    def _union(self, rules: list[_Grown]) -> np.ndarray:
        union = np.zeros_like(self.sides[0])
        for rule in rules:
            union |= rule.bits
        return union

    def _split(self, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Draw a third of the examples and of the counter-examples, rounded down, for pruning."""
        masks = unpack(sides, self.data.size)
        drawn = [
            self.random.choice(rows, len(rows) // 3, replace=False, shuffle=False)
            for rows in map(self.in_order, masks)
        ]
        pruning, growing = np.concatenate(drawn), masks[0] | masks[1]
        growing[pruning] = False
        return np.flatnonzero(growing), pruning

    def _grow(self, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        return grow_by_gain(
            self.data.bins, rows, self.tally, start=start, min_positives=self.least, smoothing=1
        )

    def _most_accurate_prefix(self, tests: np.ndarray, rows: np.ndarray) -> _Grown:
        _, tp, fp = narrow(self.data.bins, rows, self.tally, tests)
        accuracy = (tp + fp[0] - fp) / max(len(rows), 1)
        accuracy[0] = laplace(tp[0], len(rows) - tp[0])
        return self._best_prefix(tests, accuracy)

    def _best_prefix(self, tests: np.ndarray, scores: np.ndarray) -> _Grown:
        tests = tests[: scores.argmax()]
        conditions = as_conditions(self.data.bins, tests, strict=False)
        return _Grown(tests, conditions, self.data.bits(conditions))
