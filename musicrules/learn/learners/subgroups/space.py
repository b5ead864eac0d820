"""The conditions that a subgroup search may use, and the counts of their conjunctions.

A rule is an array of condition numbers here, and rules of one length are the rows of a matrix.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from musicrules.learn.core.bitsets import count, pack
from musicrules.learn.core.conditions import HIGH, LOW, Condition, Conjunction
from musicrules.learn.core.dataset import Attribute

MAX_VALUES = 256
"""Of a column with more distinct values, such as a title, only this many commonest are tried."""

NO_CONDITIONS = np.empty((1, 0), np.intp)


class Rows:
    """Some rows of a table, as one bitset a condition."""

    def __init__(self, masks: np.ndarray) -> None:
        self.size = masks.shape[1]
        self.bits = pack(masks)
        self._by_word = np.ascontiguousarray(self.bits.T)
        self._pairs: dict[int, np.ndarray] = {}

    def cover(self, rules: np.ndarray) -> np.ndarray:
        """Give the bitset of each rule, which must have a condition."""
        covered = self.bits[rules[:, 0]]
        for conditions in rules.T[1:]:
            covered &= self.bits[conditions]
        return covered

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

    def _count_within(self, bitsets: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(bitsets), len(self.bits)), np.min_scalar_type(self.size))
        step = 1 + 2**15 // (counts.size + 1)  # words at a time, to stay in the processor's cache
        for start in range(0, len(self._by_word), step):
            words = slice(start, start + step)
            shared = np.bitwise_count(bitsets.T[words, :, None] & self._by_word[words, None])
            counts += shared[0] if step == 1 else shared.sum(axis=0, dtype=counts.dtype)
        return counts.astype(np.int32)


class Space:
    """Conditions of the form ``attribute = value``, and a Boolean mask of each one's rows."""

    def __init__(self, conditions: Sequence[Condition], masks: np.ndarray) -> None:
        self.conditions, self.masks = conditions, masks
        self.everything = Rows(masks)

    @classmethod
    def of(cls, frame: pd.DataFrame, thresholds: Mapping[str, float]) -> "Space":
        """List a table's conditions: H and L if a column has a threshold, and else its values.

        Of conditions that cover the very same rows only the first is kept, and those that cover
        every row or none are left out.
        """
        distinct: dict[bytes, tuple[Condition, np.ndarray]] = {}
        for name, column in frame.items():
            for value, mask in _values(column, thresholds.get(name)):
                if 0 < np.count_nonzero(mask) < len(mask):
                    rows = np.packbits(mask).tobytes()
                    distinct.setdefault(rows, (Condition(name, "=", value), mask))
        masks = np.array([mask for _, mask in distinct.values()], bool)
        conditions = [condition for condition, _ in distinct.values()]
        return cls(conditions, masks.reshape(len(conditions), len(frame)))

    def select(self, mask: np.ndarray) -> Rows:
        """Take the rows of a Boolean mask."""
        return Rows(self.masks.compress(mask, axis=1))

    def conjunction(self, rule: np.ndarray) -> Conjunction:
        return tuple(self.conditions[number] for number in rule)


def _values(column: pd.Series, threshold: float | None) -> list[tuple[str, np.ndarray]]:
    if threshold is not None:
        numbers = column.to_numpy(float, na_value=np.nan)
        return [(HIGH, numbers > threshold), (LOW, numbers <= threshold)]
    attribute = Attribute.encode(column.name, column, nominal=True)
    tried: Sequence[int] = range(len(attribute.levels))
    if len(tried) > MAX_VALUES:
        sizes = np.bincount(attribute.codes)[: len(tried)]
        tried = sorted(np.argsort(-sizes, kind="stable")[:MAX_VALUES].tolist())
    return [(attribute.levels[code], attribute.codes == code) for code in tried]


def gain(positives: Any, negatives: Any, *totals: float) -> np.ndarray:
    """Give WRAcc times the squared table size, which is a whole number and so compares exactly.

    The arguments are the covered positives and negatives, and then the totals of both.
    """
    all_positives, all_negatives = totals
    return positives * float(all_negatives) - negatives * float(all_positives)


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
        _, first = np.unique(np.sort(best, axis=1), axis=0, return_index=True)
        beam = best[np.sort(first)[:width]]
        if not len(beam):
            return
