"""95% intervals for a rule's precision and coverage, which allow for rows that belong together."""

import math

import numpy as np

from musicrules.learn.data.task import Task
from musicrules.learn.trust.evidence import within

_Z = 1.959964


def wilson_interval(hits: float, trials: float) -> tuple[float, float]:
    """Give Wilson's 95% interval for a proportion; NaN without trials.

    Examples
    --------
    >>> [round(limit, 4) for limit in wilson_interval(81, 263)]
    [0.2553, 0.3662]
    """
    if not trials:
        return math.nan, math.nan
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * max(trials - hits, 0) / trials + _Z**2 / 4)
    return max(0, (centre - reach) / (trials + _Z**2)), min(1, (centre + reach) / (trials + _Z**2))


def intervals(covered: np.ndarray, task: Task) -> dict[str, float]:
    """Give ``precision_low``, ``precision_high`` and the same for ``coverage``.

    They are Wilson's, for the number of independent rows that the task's groups are worth.
    """
    labelled = task.positive | task.negative
    found: dict[str, float] = {}
    shares = {"precision": (task.positive, covered), "coverage": (covered, task.positive)}
    for name, (hit, tried) in shares.items():
        trials = tried & labelled
        hits, size = np.count_nonzero(hit & trials), np.count_nonzero(trials)
        inflation = 1.0
        if task.groups is not None and size:
            likeness = _likeness(hit[labelled].astype(float), task.groups[labelled])
            inflation = _design_effect(hit[trials], task.groups[trials], likeness)
        low, high = wilson_interval(hits / inflation, size / inflation)
        found |= {f"{name}_low": float(low), f"{name}_high": float(high)}
    return found


def _likeness(values: np.ndarray, groups: np.ndarray) -> float:
    """Give the correlation between two rows of one group."""
    freedom = len(values) - np.count_nonzero(np.bincount(groups))
    if not freedom or not values.var():
        return 1.0
    return max(0.0, 1 - (within(values, groups) ** 2).sum() / freedom / values.var(ddof=1))


def _design_effect(hits: np.ndarray, groups: np.ndarray, likeness: float) -> float:
    """Give the number of rows that are worth one independent row (Kish).

    It is measured from how the groups differ. The whole table's ``likeness`` counts as one group
    more, and decides alone where they cannot differ: with one group, or nothing but hits.
    """
    sizes, share = np.bincount(groups), hits.mean()
    typical_size = (sizes**2).sum() / len(hits)
    count = len(hits) / typical_size
    effect = 1 + (typical_size - 1) * likeness
    if 0 < share < 1:
        scatter = ((np.bincount(groups, hits) - share * sizes) ** 2).sum()
        effect = scatter / (len(hits) * share * (1 - share)) + effect / count
    student = _Z + 2.37 / count + 2.82 / count**2  # Fisher's series for the quantile of t
    return float(np.clip(1 + (effect - 1) * (student / _Z) ** 2, 1, typical_size))
