"""Count the rows shared by every pair of bitsets from two stacks."""

import numpy as np

from musicrules.bits import popcount
from musicrules.kernels import kernel


@kernel(nogil=True)
def _fill(few: np.ndarray, many: np.ndarray, counts: np.ndarray) -> None:
    for column in range(len(many)):
        for row in range(len(few)):
            total = 0
            for word in range(few.shape[1]):
                total += popcount(few[row, word] & many[column, word])
            counts[row, column] = total


def overlaps(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    """Give a matrix of counts, with a row for each bitset of ``few`` and a column for ``many``.

    Examples
    --------
    >>> overlaps(np.array([[0b0111]], np.uint64), np.array([[0b0110], [0b1000]], np.uint64))
    array([[2, 0]])
    """
    counts = np.empty((len(few), len(many)), np.int64)
    _fill(np.ascontiguousarray(few), np.ascontiguousarray(many), counts)
    return counts
