"""The probability of each candidate pair, over all matchings that keep both sides in order."""

import math

import numpy as np

from musicrules.kernels import kernel


def pair_probabilities(first: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Run the forward-backward algorithm on a band.

    Row ``i`` may pair with column ``first[i] + k``, at ``odds[i, k]`` against leaving both alone.
    ``first`` must not fall.

    Examples
    --------
    One row and two columns at odds of 1 and 2 make three matchings, of weights 1, 1 and 2.

    >>> pair_probabilities(np.array([0]), np.array([[1.0, 2.0]])).round(2)
    array([[0.25, 0.5 ]])
    """
    chances, logs, totals = odds.copy(), np.zeros(len(first)), np.empty(odds.shape[1] + 1)
    whole = _sweep(first, odds, 1, (totals, chances, logs))
    _sweep(first, odds, -1, (totals, chances, logs))
    chances *= np.exp(logs - whole)[:, None]
    return chances


@kernel(error_model="numpy")
def _sweep(first: np.ndarray, odds: np.ndarray, step: int, work: tuple) -> float:
    """Weigh each pair by all matchings of the rows and columns before it, or after it.

    ``totals[k]`` weighs the matchings so far that end before the band's column ``k``, as a share
    of them all. That share goes into ``chances``, and their log weight into ``logs``.
    """
    totals, chances, logs = work
    rows, width = odds.shape
    for k in range(width + 1):
        totals[k] = 1.0
    whole, scale = 0.0, 1.0
    for turn in range(rows):
        row = turn if step > 0 else rows - 1 - turn
        moved = abs(first[row] - first[row - step]) if turn else 0
        logs[row] += whole
        added = 0.0
        for k in range(width):
            column = k if step > 0 else width - 1 - k
            before = scale * totals[min(k + moved, width)]
            chances[row, column] *= before
            totals[k] = before + added
            added += before * odds[row, column]
        totals[width] = 1 + added
        whole, scale = whole + math.log(1 + added), 1 / (1 + added)
    return whole
