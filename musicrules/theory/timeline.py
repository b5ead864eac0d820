"""Find moments among sorted ticks."""

import numpy as np


def span_at(starts: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """For each tick, the last of the sorted ``starts`` that is not after it, else the first."""
    return starts[1:].searchsorted(ticks, "right")


def is_among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As ``np.isin``, which is slow for numbers as far apart as ticks."""
    others = np.sort(others)
    return others[span_at(others, values)] == values if len(others) else np.zeros(len(values), bool)


def distinct(values: np.ndarray) -> np.ndarray:
    """Sort values and drop their repetitions. ``np.unique`` hashes, which takes far longer."""
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])[: len(values)]]
