"""The search that stands in for the learner on dealt labels: its conditions, to its length."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.motif_pool import MinedDataset
from musicrules.learn.data.search_space import beam_search
from musicrules.learn.data.strength import strength
from musicrules.learn.learners.short.grid import CHANNELS, Grid
from musicrules.learn.learners.short.vocabulary import ShortVocabulary
from musicrules.learn.trust.chance import Search

_WIDTH = 2


def stand_in(data: Dataset, limits: Mapping[str, Sequence[float]], max_conditions: int) -> Search:
    """Give the best strength for each length of rule. Motifs are chosen anew each time."""
    pool = data.pool if isinstance(data, MinedDataset) else None

    @lru_cache(1)  # competing classes have the same rows
    def search(key: bytes) -> Callable[[np.ndarray], np.ndarray]:
        rows = np.frombuffer(key, np.intp)
        plain = Grid(ShortVocabulary(pool.plain if pool else data, limits=limits), rows)
        choose = pool.chooser(rows) if pool else lambda positive: []
        return lambda deviations: _strongest(
            plain.with_flags(choose(deviations > 0)), deviations, max_conditions
        )

    return lambda rows: search(rows.tobytes())


def _strongest(grid: Grid, deviations: np.ndarray, max_conditions: int) -> np.ndarray:
    best = np.zeros(max_conditions)
    if not len(grid.runs) or not deviations.any():
        return best
    values = np.ones((len(deviations), CHANNELS))
    values[:, 0] = deviations - deviations.mean()

    def score(rules: np.ndarray) -> np.ndarray:
        total, covered, *_ = grid.sums(rules, values)
        return np.asarray(strength(total, covered, len(deviations)))

    for length, (_, scores) in enumerate(beam_search(score, _WIDTH, max_conditions)):
        best[length] = scores.max()
    return np.maximum.accumulate(best.clip(0))
