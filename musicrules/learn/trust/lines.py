"""A work's outcomes as an unbroken line, which chance can slide along its notes."""

import numpy as np

_LOUDEST_PERIOD = 3  # times the mean power of all periods
_LONGEST_LAG = 64
_SURE = 2  # standard errors by which a lag's correlation is marked down when lags are compared


def filled(values: np.ndarray, places: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Lay values out at their places, ascending from 0, and carry their pattern over the gaps.

    A gap repeats the last value that lies whole periods back, as often as known values do.
    Otherwise it takes any value.

    Examples
    --------
    >>> places = np.delete(np.arange(300), [4, 8])
    >>> filled(places % 3 - 1.0, places, np.random.default_rng(0))[:9].tolist()
    [-1.0, 0.0, 1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0]
    """
    size = int(places[-1]) + 1
    line, known = np.zeros(size), np.zeros(size)
    line[places], known[places] = values, 1
    if size == len(places) or not values.any():
        return line
    lag, likeness = _period(line, known)
    source = np.full(size + -size % lag, -1)
    source[places] = places
    source = np.maximum.accumulate(source.reshape(-1, lag)).ravel()[:size]
    periods = (np.arange(size) - source) // lag
    repeats = (source >= 0) & (random.random(size) < likeness**periods)
    return np.where(repeats, line[source], random.choice(values, size))


def _period(line: np.ndarray, known: np.ndarray) -> tuple[int, float]:
    """Give the distance at which known values are most surely alike, and their correlation."""
    lags = np.arange(1, min(_LONGEST_LAG, len(line) - 1) + 1)
    size = 1 << (len(line) + _LONGEST_LAG).bit_length()  # so that no lag wraps round
    values, squares, marks = np.fft.rfft([line, line**2, known], size)
    crossed = np.real([values * values.conj(), squares * marks.conj(), marks * marks.conj()])
    products, powers, pairs = np.fft.irfft(crossed, size)[:, lags]
    likeness = products / powers.clip(1e-9 * line.var())
    best = np.argmax((likeness - _SURE / np.sqrt(pairs.clip(0.1))).round(6))
    return int(lags[best]), float(likeness[best].clip(0, 1))


def damped(line: np.ndarray) -> np.ndarray:
    """Turn down any period that dominates a work, so that a running figure is not told many times.

    Sliding and damping can be done in either order, so damping costs the test none of its level.
    """
    waves = np.fft.rfft(line - line.mean())
    limit = np.sqrt(_LOUDEST_PERIOD * line.var() * len(line))
    return np.fft.irfft(waves * limit / np.abs(waves).clip(limit or 1), len(line))
