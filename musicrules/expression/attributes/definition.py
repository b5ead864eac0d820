"""An attribute is defined once, in its family's module: its name, type, meaning and computation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from musicrules.expression.context import Context
from musicrules.model.score import Detail
from musicrules.tables.schema import Column, Kind

Computation = Callable[[Any], np.ndarray]
"""Gives one value for each row, from its unit's context: a `Context`, `Voices` or `Spans`."""

FAMILIES: dict[str, dict[Column, Computation]] = defaultdict(dict)
"""Each module's attributes by its ``__name__``, in the order in which they stand there."""


def numeric(meaning: str) -> Callable[[Computation], Computation]:
    """Define an attribute of numbers, named after its function, with NaN where it is undefined."""
    return lambda compute: _define(compute, "numeric", meaning)


def nominal(meaning: str, values: str | Sequence[str] = ()) -> Callable[[Computation], Computation]:
    """Define an attribute of words, named after its function, with None where it is undefined.

    ``values`` are all the words that it can give; a text has them with spaces between.
    """
    words = values.split() if isinstance(values, str) else values
    return lambda compute: _define(compute, "nominal", meaning, *words)


def needs(detail: Detail) -> Callable[[Computation], Computation]:
    """Make an attribute missing in a score whose source cannot state this, such as a MIDI file."""
    return _only_where(lambda context: np.array(not context.score.untold & detail))


def metrical(compute: Computation) -> Computation:
    """Make an attribute missing in bars without a metre."""
    return _only_where(lambda context: context.score.bars["beats"][context.bar] > 0)(compute)


def _only_where(known: Computation) -> Callable[[Computation], Computation]:
    def restrict(compute: Computation) -> Computation:
        @wraps(compute)
        def restricted(context: Context) -> np.ndarray:
            values, is_known = compute(context), known(context)
            missing: Any = None if values.dtype == object else np.nan
            return values if is_known.all() else np.where(is_known, values, missing)

        return restricted

    return restrict


def _define(compute: Computation, kind: Kind, meaning: str, *values: str) -> Computation:
    column = Column(compute.__name__, kind, "attribute", meaning, values)
    FAMILIES[compute.__module__][column] = compute
    return compute
