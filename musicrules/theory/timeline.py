"""Find moments among sorted ticks."""

import numpy as np


def span_at(starts: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """For each tick, the last of the sorted ``starts`` that is not after it, else the first."""
    return (np.searchsorted(starts, ticks, "right") - 1).clip(0)
