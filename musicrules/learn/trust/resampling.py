"""Shuffles, folds, intervals and figures by group, for any learner.

``groups`` numbers the units that are resampled whole, such as pieces, from 0. Without it each
row is a unit.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from musicrules.learn.core.rules import Counts
from musicrules.learn.core.task import Task

_Z = 1.959964
_BOOTSTRAPS = 1000
_ENOUGH_ROWS = 5


def shuffled_orders(size: int, groups: np.ndarray | None, seed: int) -> Iterator[np.ndarray]:
    """Give, without end, the row from which each row takes its label.

    Within groups the labels are rotated, not scattered, so that neighbours and repeated
    passages stay as alike as they were.
    """
    random = np.random.default_rng(seed)
    while groups is None:
        yield random.permutation(size)
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    rows, sizes = np.concatenate(members), [max(len(group), 1) for group in members]
    while True:
        cuts = random.integers(sizes).tolist()
        order = np.empty(size, np.intp)
        order[rows] = np.concatenate(
            [
                part
                for all_, cut in zip(members, cuts, strict=True)
                for part in (all_[cut:], all_[:cut])
            ]
        )
        yield order


def assign_folds(units: int | np.ndarray, folds: int, random_state: Any = 0) -> np.ndarray:
    """Give each row a fold, from a number of rows or from each row's group.

    Groups stay whole. They are dealt in random order, each to the fold with the fewest rows.
    """
    random = np.random.default_rng(random_state)
    if not isinstance(units, np.ndarray):
        return random.permutation(units) % folds
    sizes = np.bincount(units)
    loads, fold_of = np.zeros(min(folds, len(sizes)), int), np.zeros(len(sizes), int)
    for group in random.permutation(len(sizes)):
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[units]


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """Give Wilson's 95% interval for a proportion; NaN without trials.

    Examples
    --------
    >>> [round(limit, 4) for limit in wilson_interval(81, 263)]
    [0.2553, 0.3662]
    """
    if not trials:
        return math.nan, math.nan
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return max(0, (centre - reach) / (trials + _Z**2)), min(1, (centre + reach) / (trials + _Z**2))


def counts_by_group(covered: np.ndarray, task: Task, groups: np.ndarray) -> np.ndarray:
    """Give the four `Counts` of each group, with shape (4, groups)."""
    masks = (covered & task.positive, task.positive, covered & task.negative, task.negative)
    size = groups.max(initial=0) + 1
    return np.array([np.bincount(groups[mask], minlength=size) for mask in masks])


def intervals(covered: np.ndarray, task: Task, random_state: Any = 0) -> dict[str, float]:
    """Give 95% intervals: ``precision_low``, ``precision_high`` and the same for ``coverage``.

    They are Wilson's, widened to the percentiles of a bootstrap over the task's groups. The
    bootstrap alone would claim certainty for a rule that covers rows in a single group.
    """
    counts = Counts.of(covered, task)
    limits = {
        "precision": wilson_interval(counts.tp, counts.tp + counts.fp),
        "coverage": wilson_interval(counts.tp, counts.positives),
    }
    if task.groups is not None:
        by_group = counts_by_group(covered, task, task.groups)
        size = by_group.shape[1]
        draws = np.random.default_rng(random_state).integers(size, size=(_BOOTSTRAPS, size))
        tp, positives, fp = (column[draws].sum(axis=1) for column in by_group[:3])
        for name, trials in (("precision", tp + fp), ("coverage", positives)):
            if trials.any():
                low, high = np.quantile(tp[trials > 0] / trials[trials > 0], [0.025, 0.975])
                limits[name] = min(limits[name][0], low), max(limits[name][1], high)
    return {
        f"{name}_{side}": float(limit)
        for name, pair in limits.items()
        for side, limit in zip(("low", "high"), pair, strict=True)
    }


def group_figures(covered: np.ndarray, task: Task, groups: np.ndarray) -> dict[str, float]:
    """Tell whether a rule holds across groups or is one group's habit.

    Returns
    -------
    dict
        ``groups``: those in which it can be judged, with five covered rows or more and both
        examples and counter-examples. ``groups_holding``: those of them in which its precision
        is above the group's own share of the class. ``largest_group_share``: the share of its
        true positives that come from one group.
    """
    tp, positives, fp, negatives = counts_by_group(covered, task, groups)
    judged = (tp + fp >= _ENOUGH_ROWS) & (positives > 0) & (negatives > 0)
    return {
        "groups": int(judged.sum()),
        "groups_holding": int((judged & (tp * negatives > fp * positives)).sum()),
        "largest_group_share": float(tp.max() / tp.sum()) if tp.any() else math.nan,
    }
