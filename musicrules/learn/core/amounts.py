"""What a rule with an amount has beyond its conditions.

A prediction is a measure's baseline plus the amounts of the rules that hold, or for a ratio times
them. A graded rule's amount counts once for each step of its attribute from the origin.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.dataset import Dataset, require_columns
from musicrules.tables.scales import Scale

MINOR = "minor"
"""The figure, 1 if present, of a rule that adds to predictions but is too slight for a finding."""


class Grading(NamedTuple):
    """How the amount of a graded rule grows with a numeric attribute.

    Attributes
    ----------
    per
        The attribute.
    origin
        Its value at which the rule changes nothing. So does a missing value.
    low, high
        The values beyond which the amount grows no further; None for no limit.
    doubling
        A step is a doubling of the attribute, as suits lengths, and not one more of it.

    Examples
    --------
    >>> Grading("length", 1, high=4, doubling=True).steps(np.array([0.5, 8, np.nan])).tolist()
    [-1.0, 2.0, 0.0]
    """

    per: str
    origin: float = 0
    low: float | None = None
    high: float | None = None
    doubling: bool = False

    def steps(self, values: np.ndarray) -> np.ndarray:
        """Count the steps from the origin to each value."""
        values = values.astype(float)
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        with np.errstate(all="ignore"):
            steps = np.log2(values / self.origin) if self.doubling else values - self.origin
        return np.where(np.isfinite(steps), steps, 0)

    def __str__(self) -> str:
        return f"per {'doubling of ' * self.doubling}{self.per}"


class Term(NamedTuple):
    """A rule without its amount."""

    conditions: Conjunction
    grading: Grading | None = None

    @property
    def size(self) -> int:
        """The number of conditions, of which a grading is one."""
        return len(self.conditions) + (self.grading is not None)

    @property
    def attributes(self) -> list[str]:
        graded = [self.grading.per] if self.grading else []
        return [test.attribute for test in self.conditions] + graded

    def covers(self, data: Dataset) -> np.ndarray:
        """Mark the rows that satisfy the conditions, and have a value to be graded by."""
        covered = data.mask(self.conditions)
        if self.grading is None:
            return covered
        require_columns(data.attributes, [self.grading.per])
        attribute = data.attributes[self.grading.per]
        return np.asarray(covered & (attribute.codes < len(attribute.levels)))

    def steps(self, data: Dataset) -> np.ndarray:
        """Give how many times the amount counts in each row."""
        covered = self.covers(data)
        if self.grading is None:
            return covered.astype(float)
        attribute = data.attributes[self.grading.per]
        try:
            steps = self.grading.steps(attribute.levels)
        except ValueError:
            cause = f"cannot give an amount {self.grading}: the column holds text"
            raise MusicRulesError(cause) from None
        return np.asarray(np.append(steps, 0).take(attribute.codes) * covered)


@dataclass(frozen=True)
class Measure:
    """A numeric column that a rule set predicts.

    Attributes
    ----------
    name
        The column.
    kind
        The name of the kind of table that has it, since beats and bars may share a column's name;
        None for any table.
    baseline
        The prediction for a row to which no rule applies, in the column's own unit.
    scale
    meaning
        A noun phrase for the column.
    figures
        How its rules do together: ``n``, ``r``, ``held_out_r``, and the number ``left_out`` as
        chance.
    """

    name: str
    kind: str | None = None
    baseline: float = 0.0
    scale: Scale = field(default_factory=Scale)
    meaning: str = field(default="", compare=False)
    figures: Mapping[str, Any] = field(default_factory=dict, compare=False)
