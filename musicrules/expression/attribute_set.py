"""A set of attributes, each defined once: its name, type, meaning and computation."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from musicrules.tables.schema import Column, Kind

if TYPE_CHECKING:
    from musicrules.expression.context import Context

Computation = Callable[["Context"], np.ndarray]


class AttributeSet:
    """Collects functions that give one value for each melody note. A function names its column."""

    def __init__(self) -> None:
        self.computations: dict[Column, Computation] = {}

    def numeric(self, meaning: str) -> Callable[[Computation], Computation]:
        """Register an attribute of numbers, with NaN where it is undefined."""
        return self._register("numeric", meaning)

    def nominal(self, meaning: str) -> Callable[[Computation], Computation]:
        """Register an attribute of words, with None where it is undefined."""
        return self._register("nominal", meaning)

    def compute(self, context: "Context") -> dict[str, np.ndarray]:
        values = {column: compute(context) for column, compute in self.computations.items()}
        # Three decimals keep thresholds readable, and the same after a trip through a spreadsheet.
        return {
            column.name: array.astype(float).round(3) if column.kind == "numeric" else array
            for column, array in values.items()
        }

    def _register(self, kind: Kind, meaning: str) -> Callable[[Computation], Computation]:
        def register(compute: Computation) -> Computation:
            self.computations[Column(compute.__name__, kind, "attribute", meaning)] = compute
            return compute

        return register
