"""Short numbers for thresholds, which divide a column's values just as the exact ones do."""

import numpy as np

_PLAIN_DIGITS = 3  # a value as short as 0.375 reads better than any number beside it
_MEAN_DIGITS = 4
_ALL_DIGITS = 17


def short_limit(levels: np.ndarray, op: str, value: float) -> float:
    """Shorten the limit of ``<=``, ``>`` or ``>=``, given a column's sorted distinct values.

    Examples
    --------
    >>> short_limit(np.array([0.25, 0.724507, 0.7391]), "<=", 0.724507)
    0.73
    >>> short_limit(np.array([0.25, 0.724507, 0.7391]), "<=", 0.25)
    0.25
    """
    if op == ">=":
        return 0.0 - short_limit(-levels[::-1], "<=", -value)
    if (gap := _gap(levels, value)) is None:
        return value
    low, high = (float(str(edge)) for edge in gap)
    middle = low / 2 + high / 2
    given = low if gap[0] == value else value
    is_plain = _rounded(given, _PLAIN_DIGITS) == given or (given % 1 == 0 and high - low == 1)
    rounded = [_rounded(n, digits) for digits in range(1, _ALL_DIGITS) for n in (low, middle)]
    return _first_within(gap, [given] * is_plain + [*rounded, low], value)


def short_mean(values: np.ndarray, mean: float) -> float:
    """Round a mean to four digits, or to as many as keep every value on its side.

    Examples
    --------
    >>> short_mean(np.array([90.0, 200, 110]), 400 / 3)
    133.3
    """
    if (gap := _gap(np.unique(values[~np.isnan(values)]), mean)) is None:
        return mean
    return _first_within(gap, [_rounded(mean, n) for n in range(_MEAN_DIGITS, _ALL_DIGITS)], mean)


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _gap(levels: np.ndarray, limit: float) -> np.ndarray | None:
    """Give the last value that is at most the limit, and the next one or some room above."""
    place = np.count_nonzero(levels <= limit)
    if 0 < place < len(levels):
        return levels[place - 1 : place + 1]
    if place and abs(last := levels[-1]) < np.finfo(levels.dtype).max / 2:
        return np.array([last, last + abs(last) / 4 + 1], levels.dtype)
    return None


def _first_within(gap: np.ndarray, numbers: list[float], otherwise: float) -> float:
    """A 32-bit column is compared in its own precision, but from a text file in decimals."""
    low, high = (float(str(edge)) for edge in gap)
    return next((n for n in numbers if low <= n < high and gap[0] <= n < gap[1]), otherwise)
