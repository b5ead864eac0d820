"""What a learner is given: the examples and counter-examples of one class."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from musicrules.learn.data.dataset import Dataset


@dataclass(frozen=True)
class Task:
    """One class to be told from its counter-examples.

    Attributes
    ----------
    data : Dataset
    positive, negative : Boolean masks over ``data``
        The examples and counter-examples. A row that is neither takes no part.
    groups : integers over ``data``, or None
        Rows that belong together and must not be split between training and test.
    order : the numbers of all rows, or None
        The order in which to draw rows at random, so that the table's own does not matter.
    """

    data: Dataset
    positive: np.ndarray
    negative: np.ndarray
    groups: np.ndarray | None = None
    order: np.ndarray | None = None

    @property
    def rows(self) -> np.ndarray:
        """The numbers of the rows that take part."""
        return np.flatnonzero(self.positive | self.negative)

    def in_order(self, mask: np.ndarray) -> np.ndarray:
        """Give the numbers of the rows in a mask, to draw from."""
        return np.flatnonzero(mask) if self.order is None else self.order[mask[self.order]]

    def within(self, mask: np.ndarray) -> "Task":
        """Restrict the task to some rows, without encoding anything again."""
        return replace(self, positive=self.positive & mask, negative=self.negative & mask)


def number_groups(values: Any) -> np.ndarray:
    """Number the distinct values of a column, or rows of a frame, from 0. Missing is one value."""
    frame = pd.DataFrame(values if isinstance(values, pd.DataFrame) else np.asarray(values))
    return frame.groupby(list(frame), dropna=False, sort=False, observed=True).ngroup().to_numpy()


def at_least(share: float, total: int) -> int:
    """Give the fewest rows, one or more, that make up a share of a total.

    Examples
    --------
    >>> at_least(0.07, 100), at_least(0.02, 101), at_least(0, 100)
    (7, 3, 1)
    """
    return max(1, math.ceil(share * total - 1e-9))
