"""The strongest rule of any length, found greedily. It stands in for every learner of `rules`."""

from collections.abc import Callable

import numpy as np

from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.task import at_least
from musicrules.learn.learners.growing import MAX_TESTS, merged_tallies, strengths

_LENGTHS = 6  # longer rules are all judged together
_SMALLEST_RULE = 0.01  # as a share of the rows that lie above the usual


def greedy_search(data: Dataset, rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Make a search of these rows. Given their deviations, it gives the best strengths."""
    offered = data.choosing_anew(rows)

    def strongest(deviations: np.ndarray) -> np.ndarray:
        merged = offered(deviations > 0).merged
        # Rounding the running sum keeps the total at 0.
        weights = np.diff(np.rint(deviations.cumsum()), prepend=0)
        least = at_least(_SMALLEST_RULE, int(np.count_nonzero(deviations > 0)))
        found = strengths(merged.data.bins, *merged_tallies(merged, rows, weights), least)
        return found.take([*range(1, _LENGTHS), MAX_TESTS], mode="clip")

    return strongest
