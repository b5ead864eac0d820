"""The conditions that a search may combine, as bitsets, and a beam search over them.

A rule is an array of condition numbers here, and rules of one length are the rows of a matrix.
Only NumPy is used, since loading Numba would take longer than most searches for subgroups.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from musicrules.learn.data.bitsets import count, pack, transposed, unpack
from musicrules.learn.data.conditions import Condition, Conjunction

NO_CONDITIONS = np.empty((1, 0), np.intp)
"""The matrix whose one rule is empty, where every search starts."""

_CACHED_WORDS = 2**15  # 256 KB of intermediate bitsets stay in the processor's cache


class SearchSpace:
    """Numbered conditions, each with the bitset of those of ``size`` rows that satisfy it."""

    def __init__(self, conditions: Sequence[Condition], bits: np.ndarray, size: int) -> None:
        self.conditions, self.bits, self.size = conditions, bits, size
        self._pairs: dict[int, np.ndarray] = {}

    def masks(self, conditions: np.ndarray) -> np.ndarray:
        """Give some conditions' rows, with the shape (conditions, rows)."""
        return unpack(self.bits[conditions], self.size)

    def select(self, mask: np.ndarray) -> "SearchSpace":
        """Give the same conditions over the rows of a Boolean mask."""
        rows = self._by_row.compress(mask, axis=0)
        return SearchSpace(self.conditions, transposed(rows, len(self.bits)), len(rows))

    @cached_property
    def _by_row(self) -> np.ndarray:
        return transposed(self.bits, self.size)

    def conjunction(self, rule: Iterable[int]) -> Conjunction:
        return tuple(self.conditions[number] for number in rule)

    def cover(self, rules: np.ndarray) -> np.ndarray:
        """Give the bitset of each rule, which must have a condition."""
        covered = self.bits[rules[:, 0]]
        for conditions in rules.T[1:]:
            covered &= self.bits[conditions]
        return covered

    @property
    def rules_at_once(self) -> int:
        """How many rules' bitsets fit in the processor's cache."""
        return 1 + _CACHED_WORDS // (self.bits.shape[1] + 1)

    def count_rows(self, rules: np.ndarray) -> np.ndarray:
        """Count the rows under each rule, however many rules and rows there are."""
        parts = np.split(rules, range(self.rules_at_once, len(rules), self.rules_at_once))
        return np.concatenate([count(self.cover(part)) for part in parts])

    def count_extensions(self, rules: np.ndarray) -> np.ndarray:
        """Count the rows under each rule joined with each condition: (rules, conditions)."""
        if rules.shape[1] == 0:
            return count(self.bits)[None]
        if rules.shape[1] > 1:
            return self._count_within(self.cover(rules))
        wanted = rules[:, 0].tolist()
        if new := [condition for condition in wanted if condition not in self._pairs]:
            self._pairs.update(zip(new, self._count_within(self.bits[new]), strict=True))
        return np.array([self._pairs[condition] for condition in wanted])

    @cached_property
    def _by_word(self) -> np.ndarray:
        return np.ascontiguousarray(self.bits.T)

    def _count_within(self, bitsets: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(bitsets), len(self.bits)), np.min_scalar_type(self.size))
        step = 1 + _CACHED_WORDS // (counts.size + 1)
        for start in range(0, len(self._by_word), step):
            words = slice(start, start + step)
            shared = np.bitwise_count(bitsets.T[words, :, None] & self._by_word[words, None])
            counts += shared[0] if step == 1 else shared.sum(axis=0, dtype=counts.dtype)
        return counts.astype(np.int32)


def distinct_conditions(
    masks: Iterable[tuple[Condition, np.ndarray]], size: int
) -> tuple[list[Condition], np.ndarray]:
    """Of conditions that cover the very same rows keep the first. Give them and their bitsets."""
    first: dict[bytes, Condition] = {}
    for condition, mask in masks:
        first.setdefault(pack(mask).tobytes(), condition)
    bits = np.frombuffer(bytearray().join(first), np.uint64)
    return list(first.values()), bits.reshape(len(first), -(-size // 64))


def extensions(parents: np.ndarray, scores: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Spell out the rules at these flat positions of a (parents, conditions) matrix."""
    parent, condition = np.divmod(cells, scores.shape[1])
    return np.column_stack([parents[parent], condition])


def ranked(scores: np.ndarray, above: float) -> np.ndarray:
    """Give the flat positions of the scores above a limit: best first, and in order on a tie."""
    cells = np.flatnonzero(scores > above)
    return cells[np.argsort(-scores.ravel()[cells], kind="stable")]


def beam_search(
    score: Callable[[np.ndarray], np.ndarray], width: int, max_conditions: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each rule length, give the beam's rules and the scores of all their extensions.

    ``score`` rates the extensions of some rules, giving minus infinity to those not worth keeping.
    """
    beam = NO_CONDITIONS
    for length in range(1, max_conditions + 1):
        scores = score(beam)
        scores[np.arange(len(beam))[:, None], beam] = -np.inf
        yield beam, scores
        if length == max_conditions:
            return
        enough = min(width * length, scores.size)  # a rule can be reached from each of its parts
        limit = np.partition(scores, -enough, axis=None)[-enough]
        best = extensions(beam, scores, ranked(scores, np.nextafter(limit, -np.inf))[:enough])
        first: dict[frozenset[int], int] = {}
        for place, rule in enumerate(best.tolist()):
            first.setdefault(frozenset(rule), place)
        beam = best[list(first.values())[:width]]
        if not len(beam):
            return
