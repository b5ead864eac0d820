"""The rules that the set search may try, as bitsets laid out for counting by group.

A rule here is a sorted tuple of condition numbers. The examples fill the first words of a bitset
and the counter-examples the rest. Within each part every group starts on a word of its own, so
that a group's count is the sum over a slice.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.bitsets import pack
from musicrules.learn.core.conditions import Condition, Conjunction, simplify
from musicrules.learn.core.overlaps import overlaps
from musicrules.learn.core.task import Task

Body = tuple[int, ...]

_MOST_GROUPS = 48
_CUTS = 12
_REMEMBERED_SETS = 12


class Tally(NamedTuple):
    """Covered examples and counter-examples, as arrays of one shape."""

    tp: np.ndarray
    fp: np.ndarray


class SearchSpace:
    """A task's conditions, with those of ``seeds`` added and exact duplicates left out."""

    def __init__(self, task: Task, seeds: Sequence[Conjunction], rng: np.random.Generator) -> None:
        rows, self._starts, self._shares = _layout(task, rng)
        self._grouped = _has_groups(task)
        self._split = int(self._starts[len(self._shares)])
        self.everything = pack(rows >= 0)
        self.positives, self.negatives = int(task.positive.sum()), int(task.negative.sum())
        wanted = task.data.candidates(task.rows, max_cuts=_CUTS, negations=True)
        wanted.sort(key=lambda condition: condition.op == "!=")
        self.conditions: list[Condition] = []
        numbers: dict[bytes, int] = {}
        number_of: dict[Condition, int] = {}
        for condition in dict.fromkeys([*wanted, *(test for seed in seeds for test in seed)]):
            bits = (pack(task.data.mask([condition])[rows]) & self.everything).tobytes()
            number_of[condition] = numbers.setdefault(bits, len(numbers))
            if len(numbers) > len(self.conditions):
                self.conditions.append(condition)
        self._bits = np.frombuffer(bytearray().join(numbers), np.uint64).reshape(
            -1, len(rows) // 64
        )
        self._halves = self.halves(self._bits)
        self._counted: dict[frozenset[Body], dict[Body, np.ndarray]] = {}
        self.seeds = [tuple(sorted({number_of[test] for test in seed})) for seed in seeds]

    def covered(self, bodies: Iterable[Body]) -> np.ndarray:
        """Give a stack with each rule's bitset."""
        listed = list(bodies)
        stack = np.tile(self.everything, (len(listed), 1))
        for bits, body in zip(stack, listed, strict=True):
            for condition in body:
                bits &= self._bits[condition]
        return stack

    def union(self, bodies: Iterable[Body]) -> np.ndarray:
        """Give the bitset of the rows that any of the rules covers."""
        return np.bitwise_or.reduce(self.covered(bodies), axis=0)

    def tally(self, stack: np.ndarray) -> Tally:
        """Count the rows of one bitset or a stack."""
        counts = np.bitwise_count(stack)
        return Tally(
            counts[..., : self._split].sum(-1, int), counts[..., self._split :].sum(-1, int)
        )

    def halves(self, stack: np.ndarray) -> list[np.ndarray]:
        """Split a stack into its examples and its counter-examples."""
        return [stack[:, : self._split].copy(), stack[:, self._split :].copy()]

    def pairs(self, stack: np.ndarray, halves: list[np.ndarray]) -> Tally:
        """Count the rows that each bitset of a stack shares with each of a split stack."""
        return Tally(*map(overlaps, self.halves(stack), halves))

    def extensions(self, stems: Sequence[Body], others: Iterable[Body]) -> Tally:
        """Count what each stem, with each condition added, covers beyond the other rules.

        The shape is (stems, conditions). The search keeps asking for the same stems.
        """
        taken = frozenset(others)
        known = self._counted.pop(taken, {})
        self._counted[taken] = known
        if len(self._counted) > _REMEMBERED_SETS:
            del self._counted[next(iter(self._counted))]
        if new := [stem for stem in stems if stem not in known]:
            counts = self.pairs(self.covered(new) & ~self.union(taken), self._halves)
            known.update(zip(new, np.stack(counts, axis=1), strict=True))
        return Tally(*np.stack([known[stem] for stem in stems], axis=1))

    def spread(self, stack: np.ndarray, price: float) -> np.ndarray:
        """The standard error, over groups, of ``tp - price * fp`` for each bitset.

        A rule whose gain comes from a single group has an error as large as that gain.
        """
        tp, fp = self._by_group(stack)
        return self._standard_error(tp - price * fp)

    def fp_uncertainty(self, bodies: Iterable[Body]) -> float:
        """The standard error of the rules' false positives as a share of them; 0 without groups."""
        fp = self._by_group(self.union(bodies)[None])[1]
        return float(self._standard_error(fp)[0] / max(fp.sum(), 1)) if self._grouped else 0.0

    def _by_group(self, stack: np.ndarray) -> Tally:
        counts = np.add.reduceat(np.bitwise_count(stack), self._starts, axis=1, dtype=np.int32)
        return Tally(*np.hsplit(counts, 2))

    def _standard_error(self, counts: np.ndarray) -> np.ndarray:
        return np.linalg.norm(counts - counts.sum(1, keepdims=True) * self._shares, axis=1)

    def conjunction(self, body: Body) -> Conjunction:
        """Spell a rule out, its most selective condition first."""
        sizes = np.bitwise_count(self._bits[list(body)]).sum(axis=1)
        return simplify(self.conditions[body[at]] for at in np.argsort(sizes, kind="stable"))


def _has_groups(task: Task) -> bool:
    """With under five groups no spread shows, so the rows stand alone."""
    return task.groups is not None and len(np.unique(task.groups[task.rows])) >= 5


def _layout(task: Task, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row at each bit (-1 for padding), each group's first words, and its share of the rows."""
    rows = task.rows
    groups = task.groups[rows] if task.groups is not None and _has_groups(task) else rows
    distinct, groups = np.unique(groups, return_inverse=True)
    count = min(len(distinct), _MOST_GROUPS)
    groups = (rng.permutation(len(distinct)) % count)[groups]
    blocks = groups + count * task.negative[rows]
    sizes = np.bincount(blocks, minlength=2 * count)
    words = np.maximum(-(-sizes // 64), 1)
    starts = np.cumsum(words) - words
    order = np.argsort(blocks, kind="stable")
    places = np.arange(len(rows)) + (64 * starts - np.cumsum(sizes) + sizes)[blocks[order]]
    laid_out = np.full(64 * words.sum(), -1)
    laid_out[places] = rows[order]
    return laid_out, starts, np.bincount(groups) / len(rows)
