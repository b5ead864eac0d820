"""Scores as the keys of caches, so that what follows from a score is worked out once."""

from collections.abc import Hashable

import numpy as np

from musicrules.model.score import Score

KEPT_SCORES = 8
"""The size of such a cache. A work's performances come together, though with different repeats."""


class ByContent:
    """A score that equals any with the same music, whatever its name, metadata and repairs."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self._content = _content(score)
        self._hash = hash(self._content)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByContent) and self._content == other._content


def _content(score: Score) -> Hashable:
    tables = (score.notes, score.bars, score.markings)
    return (
        *(_frozen(table[name]) for table in tables for name in table.dtype.names or ()),
        *(score.ticks_per_quarter, score.part_names, score.play_order, score.route, score.untold),
        tuple(score.named_jumps.items()),
        score.written and _content(score.written),
    )


def _frozen(values: np.ndarray) -> Hashable:
    return tuple(values.tolist()) if values.dtype == object else values.tobytes()
