"""The motifs that a table offers as conditions, and the choice of those that tell a class.

A table has too many motifs for a learner, so the labels choose some. That is part of learning:
each fold chooses again from its training rows, and each shuffle from its own labels.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd

from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.dataset import Attribute, Bins, Dataset, Merged
from musicrules.learn.data.mining import recurring_motifs
from musicrules.learn.data.task import Task
from musicrules.tables.motifs import ABSENT, PRESENT, Line, Motif, as_lines

_A_CLASS, _FEWEST_A_CLASS, _IN_ALL = 12, 3, 400
_SHORTLIST = 400
_ALIKE = 0.7  # the correlation from which a motif only repeats a better one
_LEVELS = np.array([ABSENT, PRESENT], object)


class MotifPool:
    """The recurring motifs of a table, beside its ``plain`` attributes.

    Of motifs that the very same rows have, the first line's shortest stands for all.
    """

    def __init__(self, frame: pd.DataFrame, lines: Sequence[Line], plain: Dataset) -> None:
        self.plain = plain
        first: dict[bytes, Motif] = {}
        for line in lines:
            for motifs, bits in recurring_motifs(frame[line.column], line):
                for motif, own in zip(motifs, bits, strict=True):
                    first.setdefault(own.tobytes(), motif)
        self._motifs = list(first.values())
        bits = np.frombuffer(b"".join(first), np.uint64)
        self._by_word = bits.reshape(len(first), -(-len(frame) // 64)).T.copy()
        self._unspelt = {
            line.name: np.array(as_lines(frame[line.column]).is_null(), bool) for line in lines
        }
        self.attributes: dict[str, Attribute] = {}
        """Each motif that a learner has been offered so far, on any rows."""

    def chosen_for(self, tasks: Sequence[Task]) -> "MinedDataset":
        """Give the plain attributes, and the motifs that best tell each task's rows apart."""
        most = max(min(_A_CLASS, _IN_ALL // len(tasks)), _FEWEST_A_CLASS)
        choosers = (self.chooser(task.rows, most) for task in tasks)
        found = (choose(t.positive[t.rows]) for choose, t in zip(choosers, tasks, strict=True))
        data = MinedDataset(self, [motif for motifs in found for motif in motifs])
        self.attributes |= data.motifs
        return data

    def chooser(
        self, rows: np.ndarray, most: int = _A_CLASS
    ) -> Callable[[np.ndarray], list[Attribute]]:
        """Make a choice among some rows. Given a mask over them, it gives the telling motifs."""
        among = self._bitset(rows)
        having = self._count(among)
        spread = np.sqrt(having * (1 - having / max(len(rows), 1)))
        spread[spread == 0] = np.inf

        def choose(positive: np.ndarray) -> list[Attribute]:
            excess = self._count(self._bitset(rows[positive])) - having * positive.mean()
            telling = np.abs(excess) / spread
            bar = (
                np.partition(telling, -_SHORTLIST)[-_SHORTLIST] if len(telling) > _SHORTLIST else 0
            )
            best = np.flatnonzero(telling >= max(bar, 1e-9))
            best = best[np.argsort(-telling[best], kind="stable")]
            bits = self._by_word.T[best] & among
            chosen: list[Attribute] = []
            while len(best) and len(chosen) < most:
                chosen.append(self._attribute(best[0]))
                together = count(bits & bits[0]) - having[best] * having[best[0]] / len(rows)
                differs = np.abs(together) < _ALIKE * spread[best] * spread[best[0]]
                best, bits = best[differs], bits[differs]
            return chosen

        return lambda positive: choose(positive) if len(rows) else []

    def _bitset(self, rows: np.ndarray) -> np.ndarray:
        mask = np.zeros(self.plain.size, bool)
        mask[rows] = True
        return pack(mask)

    def _count(self, rows: np.ndarray) -> np.ndarray:
        """Count the rows of a bitset that have each motif; word by word stays in the cache."""
        counts = np.zeros(len(self._motifs), np.min_scalar_type(self.plain.size))
        for word in np.flatnonzero(rows):
            counts += np.bitwise_count(self._by_word[word] & rows[word])
        return counts.astype(float)

    def _attribute(self, number: int) -> Attribute:
        motif = self._motifs[number]
        codes = unpack(self._by_word[:, number], self.plain.size).astype(np.uint8)
        codes[self._unspelt[motif.line]] = len(_LEVELS)
        return Attribute(str(motif), False, _LEVELS, codes)


class MinedDataset(Dataset):
    """A pool's plain attributes with some of its motifs.

    A learner sees only those, but any rule that was learned from the pool can be applied.
    """

    def __init__(self, pool: MotifPool, motifs: Iterable[Attribute]) -> None:
        plain, self.pool = pool.plain, pool
        self.motifs = {each.name: each for each in motifs if each.name not in plain.attributes}
        self.size, self.attributes = plain.size, plain.attributes | self.motifs
        self._everything, self._bitsets, self._rounded = plain.bits(()), {}, {}

    @cached_property
    def frame(self) -> pd.DataFrame:
        plain, texts = self.pool.plain.frame, np.array([*_LEVELS, None])
        columns = {name: texts[motif.codes] for name, motif in self.motifs.items()}
        return pd.concat([plain, pd.DataFrame(columns, plain.index)], axis=1)

    def bits(self, conditions: Iterable[Condition]) -> np.ndarray:
        tests = list(conditions)
        for test in tests:
            if test not in self._bitsets and test.attribute not in self.attributes:
                self._bitsets[test] = pack(self.pool.attributes[test.attribute].mask(test))
        return super().bits(tests)

    def choosing_anew(self, rows: np.ndarray) -> Callable[[np.ndarray], "MinedDataset"]:
        choose = self.pool.chooser(rows)
        return lambda positive: MinedDataset(self.pool, choose(positive))

    @cached_property
    def bins(self) -> Bins:
        """The plain attributes' bins are made once, since each shuffle needs them."""
        plain, added = self.pool.plain.bins, Bins(list(self.motifs.values()), self.size)
        bins, offset = copy(plain), int(plain.starts[-1])
        bins.attributes = plain.attributes + added.attributes
        bins.numeric = np.append(plain.numeric, added.numeric)
        bins.widths = np.append(plain.widths, added.widths)
        bins.starts = np.append(plain.starts, added.starts[1:] + offset)
        bins.cells = np.hstack([plain.cells, added.cells + bins.cell_type(offset)])
        return bins

    @cached_property
    def merged(self) -> Merged:
        """No rows are merged, since motifs that were not chosen may tell them apart."""
        return Merged(self, np.arange(self.size))
