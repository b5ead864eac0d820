"""Folds, and counts by group. ``groups`` numbers the rows that stay together, from 0."""

from typing import Any

import numpy as np

from musicrules.learn.data.task import Task
from musicrules.learn.problem.units import Units


def assign_folds(units: int | np.ndarray, folds: int, random_state: Any = 0) -> np.ndarray:
    """Give each row a fold, from a number of rows or from each row's group.

    Groups stay whole. They are dealt in random order, each to the fold with the fewest rows.
    """
    random = np.random.default_rng(random_state)
    if not isinstance(units, np.ndarray):
        return random.permutation(units) % folds
    sizes = np.bincount(units).tolist()
    loads, fold_of = [0] * min(folds, len(sizes)), np.zeros(len(sizes), int)
    for group in random.permutation(len(sizes)).tolist():
        fold_of[group] = lightest = loads.index(min(loads))
        loads[lightest] += sizes[group]
    return fold_of[units]


def deal_rows(units: Units, taking_part: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Give each row a fold, whatever the order of the rows and whichever others there are.

    A row that takes no part goes with its group, or else to the first fold.
    """
    rows = units.order[taking_part[units.order]]
    groups = np.arange(len(taking_part)) if units.groups is None else units.groups
    dealt = len(rows) if units.groups is None else np.unique(groups[rows], return_inverse=True)[1]
    fold_of = np.zeros(groups.max() + 1, int)
    fold_of[groups[rows]] = assign_folds(dealt, folds, seed)
    return fold_of[groups]


def counts_by_group(covered: np.ndarray, task: Task, groups: np.ndarray) -> np.ndarray:
    """Give the four `Counts` of each group, with shape (4, groups)."""
    masks = (covered & task.positive, task.positive, covered & task.negative, task.negative)
    size = groups.max(initial=0) + 1
    return np.array([np.bincount(groups[mask], minlength=size) for mask in masks])
