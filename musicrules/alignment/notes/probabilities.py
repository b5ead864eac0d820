"""The probability of each candidate pair, over all matchings that keep both sides in order."""

import math

import numpy as np

from musicrules.kernels import kernel


def pair_probabilities(first: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Run the forward-backward algorithm on a band.

    Row ``i`` may pair with column ``first[i] + k``, at ``log_odds[i, k]`` against leaving both
    alone. ``first`` must not fall.

    Examples
    --------
    One row and two columns at odds of 1 and 2 make three matchings, of weights 1, 1 and 2.

    >>> pair_probabilities(np.array([0]), np.log([[1.0, 2.0]])).round(2)
    array([[0.25, 0.5 ]])
    """
    forward, backward = np.empty_like(log_odds), np.empty_like(log_odds)
    totals = np.empty(log_odds.shape[1] + 1)
    whole = _sweep(first, log_odds, totals, forward)
    _sweep(-first[::-1], log_odds[::-1, ::-1].copy(), totals, backward)
    return np.exp(forward + log_odds + backward[::-1, ::-1] - whole)


@kernel()
def _sweep(first: np.ndarray, log_odds: np.ndarray, totals: np.ndarray, out: np.ndarray) -> float:
    """Give each pair the log weight of all matchings of the rows and columns before it.

    ``totals[k]`` weighs the matchings so far that end before the band's column ``k``, as a share
    of them all.
    """
    width = len(totals) - 1
    for k in range(width + 1):
        totals[k] = 1.0
    whole = 0.0
    for row in range(len(first)):
        moved = first[row] - first[row - 1] if row else 0
        for k in range(width + 1):
            totals[k] = totals[k + moved if k + moved < width else width]
        added = 0.0
        for k in range(width):
            before = totals[k]
            out[row, k] = whole + math.log(before + 1e-300)
            totals[k] += added
            added += before * math.exp(log_odds[row, k])
        totals[width] += added
        whole += math.log(totals[width])
        for k in range(width + 1):
            totals[k] /= totals[width]
    return whole
