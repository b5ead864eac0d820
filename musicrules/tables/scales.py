"""The scale on which the amounts of a measurement add up."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Scale:
    """How a measurement is made additive, and where it is cut.

    Attributes
    ----------
    ratio
        Its amounts multiply, so they are learned as logarithms.
    low, high
        A value beyond these counts as if it were on them, so that one long pause cannot make a
        rule. They are in the measurement's own unit; None for no limit.
    neutral
        The measurement where the player does nothing: the baseline of rules that state none.

    Examples
    --------
    >>> Scale(ratio=True, high=2).additive(np.array([1, 8, 0])).round(3).tolist()
    [0.0, 0.693, nan]
    """

    ratio: bool = False
    low: float | None = None
    high: float | None = None
    neutral: float = 0.0

    def additive(self, values: np.ndarray) -> np.ndarray:
        """Cut measurements and put them on this scale. What cannot be measured becomes NaN."""
        usable = np.isfinite(values) & ((values > 0) if self.ratio else True)
        values = np.where(usable, values, np.nan)
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        return np.asarray(self.summand(values))

    def summand(self, amount: Any) -> Any:
        """Give an amount or a baseline as it is added."""
        return np.log(amount) if self.ratio else amount

    def natural(self, total: Any) -> Any:
        """Give a sum in the measurement's own unit."""
        return np.exp(total) if self.ratio else total
