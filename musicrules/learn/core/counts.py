"""What a class rule covers, for and against its class."""

import math
from typing import Any, NamedTuple

import numpy as np

from musicrules.learn.data.task import Task


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def laplace(tp: Any, fp: Any) -> Any:
    """Give Laplace's estimate of a precision, which doubts small counts. Arrays will do too.

    Examples
    --------
    >>> laplace(2, 0), laplace(89, 9)
    (0.75, 0.9)
    """
    return (tp + 1) / (tp + fp + 2)


class Counts(NamedTuple):
    """How many of a class's examples (``tp``) and counter-examples (``fp``) are covered.

    A share of nothing is NaN.
    """

    tp: int
    positives: int
    fp: int
    negatives: int

    @classmethod
    def of(cls, covered: np.ndarray, task: Task) -> "Counts":
        """Count a task's rows in a Boolean mask."""
        masks = (covered & task.positive, task.positive, covered & task.negative, task.negative)
        return cls(*(int(np.count_nonzero(mask)) for mask in masks))

    @property
    def coverage(self) -> float:
        """The share of the examples that are covered: the true-positive rate."""
        return _share(self.tp, self.positives)

    @property
    def fp_rate(self) -> float:
        """The share of the counter-examples that are covered."""
        return _share(self.fp, self.negatives)

    @property
    def precision(self) -> float:
        """The share of examples among the covered examples and counter-examples."""
        return _share(self.tp, self.tp + self.fp)

    def figures(self) -> dict[str, float]:
        """Give the counts and their shares by name."""
        shares = {"precision": self.precision, "coverage": self.coverage, "fp_rate": self.fp_rate}
        return self._asdict() | shares

    def __str__(self) -> str:
        if not self.tp + self.fp or not self.positives:
            return f"covers {self.tp:,} of {self.positives:,}"
        share = f"{self.tp:,} of {self.positives:,} ({self.coverage:.1%})"
        return f"covers {share}, precision {self.precision:.3f}"
