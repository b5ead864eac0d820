"""Join rows into groups, whatever their order."""

import numpy as np


def linked_groups(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give each of ``size`` items the lowest number of all that pairs link it to, however far.

    SciPy's ``connected_components`` takes longer to import than most tables take to group.

    Examples
    --------
    >>> linked_groups(5, np.array([4, 2]), np.array([2, 1])).tolist()
    [0, 1, 1, 3, 1]
    """
    groups = np.arange(size)
    while (groups[first] != groups[second]).any():
        ends = groups[first], groups[second]
        np.minimum.at(groups, np.maximum(*ends), np.minimum(*ends))
        while (groups[groups] != groups).any():
            groups = groups[groups]
    return groups


def first_alike(codes: np.ndarray) -> np.ndarray:
    """Give each item the number of the first with the same code. A negative code stands alone.

    Examples
    --------
    >>> first_alike(np.array([7, -1, 7, -1])).tolist()
    [0, 1, 0, 3]
    """
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.where(codes < 0, np.arange(len(codes)), firsts[inverse])
