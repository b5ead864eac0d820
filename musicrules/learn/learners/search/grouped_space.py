"""The set search's conditions, with the rows laid out for counting by class and by group.

The examples fill the first words of a bitset and the counter-examples the rest. Within each part
every group starts on a word of its own, so that a group's count is the sum over a slice.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.learn.data.bitsets import count, pack
from musicrules.learn.data.conditions import Condition, Conjunction, simplify
from musicrules.learn.data.overlaps import overlaps
from musicrules.learn.data.search_space import SearchSpace, distinct_conditions
from musicrules.learn.data.task import Task

NumberedRule = tuple[int, ...]
"""A rule as the sorted numbers of its conditions."""

_FEWEST_GROUPS = 5  # with fewer no spread shows, so the rows stand alone
_MOST_GROUPS = 48  # more are pooled at random, since each one pads the bitsets by up to two words
_CUTS = 12  # thresholds tried in a numeric column; the time grows in step with them
_REMEMBERED_SETS = 12  # sets of other rules whose counts are kept, which bounds the memory


class Coverage(NamedTuple):
    """Covered examples and counter-examples, as arrays of one shape."""

    tp: np.ndarray
    fp: np.ndarray


class GroupedSpace(SearchSpace):
    """A task's conditions, with those of ``seeds`` added and exact duplicates left out."""

    def __init__(self, task: Task, seeds: Sequence[Conjunction], rng: np.random.Generator) -> None:
        rows, self._starts, self._shares = _layout(task, rng)
        self._grouped = _has_groups(task)
        self._split = int(self._starts[len(self._shares)])
        self.everything = pack(rows >= 0)
        self.positives, self.negatives = int(task.positive.sum()), int(task.negative.sum())
        wanted = task.data.candidates(task.rows, max_cuts=_CUTS, negations=True)
        wanted.sort(key=lambda condition: condition.op == "!=")  # of two alike, "=" is kept

        def laid_out(condition: Condition) -> np.ndarray:
            return task.data.mask([condition])[rows] & (rows >= 0)

        seeded = dict.fromkeys(condition for seed in seeds for condition in seed)
        masks = ((condition, laid_out(condition)) for condition in [*wanted, *seeded])
        super().__init__(*distinct_conditions(masks, len(rows)), len(rows))
        by_rows = {bits.tobytes(): number for number, bits in enumerate(self.bits)}
        numbers = {condition: by_rows[pack(laid_out(condition)).tobytes()] for condition in seeded}
        self.seeds = [tuple(sorted({numbers[condition] for condition in seed})) for seed in seeds]
        self._by_class = self.by_class(self.bits)
        self._counted: dict[frozenset[NumberedRule], dict[NumberedRule, np.ndarray]] = {}

    def covered(self, rules: Iterable[NumberedRule]) -> np.ndarray:
        """Give a stack with each rule's bitset."""
        listed = list(rules)
        stack = np.tile(self.everything, (len(listed), 1))
        for bits, rule in zip(stack, listed, strict=True):
            for condition in rule:
                bits &= self.bits[condition]
        return stack

    def union(self, rules: Iterable[NumberedRule]) -> np.ndarray:
        """Give the bitset of the rows that any of the rules covers."""
        return np.bitwise_or.reduce(self.covered(rules), axis=0)

    def coverage(self, stack: np.ndarray) -> Coverage:
        """Count the rows of one bitset or a stack."""
        return Coverage(count(stack[..., : self._split]), count(stack[..., self._split :]))

    def by_class(self, stack: np.ndarray) -> list[np.ndarray]:
        """Split a stack into its examples and its counter-examples."""
        return [stack[:, : self._split].copy(), stack[:, self._split :].copy()]

    def pairs(self, stack: np.ndarray, split: list[np.ndarray]) -> Coverage:
        """Count the rows that each bitset of a stack shares with each of one split `by_class`."""
        return Coverage(*map(overlaps, self.by_class(stack), split))

    def extend(self, stems: Sequence[NumberedRule], others: Iterable[NumberedRule]) -> Coverage:
        """Count what each stem, with each condition added, covers beyond the other rules.

        The shape is (stems, conditions). The search keeps asking for the same stems.
        """
        taken = frozenset(others)
        known = self._counted.pop(taken, {})
        self._counted[taken] = known
        if len(self._counted) > _REMEMBERED_SETS:
            del self._counted[next(iter(self._counted))]
        if new := [stem for stem in stems if stem not in known]:
            counts = self.pairs(self.covered(new) & ~self.union(taken), self._by_class)
            known.update(zip(new, np.stack(counts, axis=1), strict=True))
        return Coverage(*np.stack([known[stem] for stem in stems], axis=1))

    def spread(self, stack: np.ndarray, price: float) -> np.ndarray:
        """The standard error, over groups, of ``tp - price * fp`` for each bitset.

        A rule whose gain comes from a single group has an error as large as that gain.
        """
        tp, fp = self._by_group(stack)
        return self._standard_error(tp - price * fp)

    def fp_uncertainty(self, rules: Iterable[NumberedRule]) -> float:
        """The standard error of the rules' false positives as a share of them; 0 without groups."""
        fp = self._by_group(self.union(rules)[None])[1]
        return float(self._standard_error(fp)[0] / max(fp.sum(), 1)) if self._grouped else 0.0

    def _by_group(self, stack: np.ndarray) -> Coverage:
        counts = np.add.reduceat(np.bitwise_count(stack), self._starts, axis=1, dtype=np.int32)
        return Coverage(*np.hsplit(counts, 2))

    def _standard_error(self, counts: np.ndarray) -> np.ndarray:
        return np.linalg.norm(counts - counts.sum(1, keepdims=True) * self._shares, axis=1)

    def spell(self, rule: NumberedRule) -> Conjunction:
        """Spell a rule out, its most selective condition first."""
        sizes = count(self.bits[list(rule)])
        return simplify(self.conjunction(rule[at] for at in np.argsort(sizes, kind="stable")))


def _has_groups(task: Task) -> bool:
    return task.groups is not None and len(np.unique(task.groups[task.rows])) >= _FEWEST_GROUPS


def _layout(task: Task, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row at each bit (-1 for padding), each group's first words, and its share of the rows."""
    rows = task.in_order(task.positive | task.negative)
    grouped = task.groups is not None and _has_groups(task)
    groups = task.groups[rows] if task.groups is not None and grouped else np.arange(len(rows))
    distinct, groups = np.unique(groups, return_inverse=True)
    pools = min(len(distinct), _MOST_GROUPS)
    groups = (rng.permutation(len(distinct)) % pools)[groups]
    blocks = groups + pools * task.negative[rows]
    sizes = np.bincount(blocks, minlength=2 * pools)
    words = np.maximum(-(-sizes // 64), 1)
    starts = np.cumsum(words) - words
    order = np.argsort(blocks, kind="stable")
    places = np.arange(len(rows)) + (64 * starts - np.cumsum(sizes) + sizes)[blocks[order]]
    laid_out = np.full(64 * words.sum(), -1)
    laid_out[places] = rows[order]
    return laid_out, starts, np.bincount(groups) / len(rows)
