"""The classes that compete for the same rows, weighed so that each class counts alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.task import Task


class Contest(NamedTuple):
    """Some classes and their rows.

    Attributes
    ----------
    labels
        Each row's place in ``classes``; one past the last for a row of none of them.
    weights
        Every class has the same sum, and a row 1 on average.
    """

    data: Dataset
    classes: list[str]
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @property
    def sides(self) -> int:
        """The number of classes, with one for the rows of none if there are any."""
        return max(len(self.classes), int(self.labels.max(initial=0)) + 1)


def contests(tasks: Mapping[str, Task]) -> list[Contest]:
    """Put together the tasks that have the same rows."""
    rivals: dict[bytes, dict[str, Task]] = {}
    for name, task in tasks.items():
        rivals.setdefault(task.rows.tobytes(), {})[name] = task
    return [*map(_contest, rivals.values())]


def _contest(tasks: Mapping[str, Task]) -> Contest:
    first = next(iter(tasks.values()))
    rows = first.in_order(first.positive | first.negative)
    members = [*(task.positive[rows] for task in tasks.values()), np.ones(len(rows), bool)]
    labels = np.argmax(members, axis=0)
    sizes = np.bincount(labels)
    weights = len(rows) / (np.count_nonzero(sizes) * sizes[labels])
    return Contest(first.data, list(tasks), rows, labels, weights)
