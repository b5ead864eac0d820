"""A feature is one entry in a set's ``FEATURES``: its name, type, meaning and computation."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from musicrules.tables.schema import Column

Computation = Callable[[Any], np.ndarray]
"""Gives one value a tune of a ``Batch`` or an ``Outline``, whatever its other tunes are."""

shared = lru_cache(maxsize=1)
"""Marks a function or class of a batch that several features use, so that it runs once a batch."""


class Feature(NamedTuple):
    column: Column
    compute: Computation


def numeric(name: str, meaning: str, compute: Computation) -> Feature:
    """Define a feature of numbers. NaN, or a division by zero, leaves a value undefined."""
    return Feature(Column(name, "numeric", "attribute", meaning), compute)


def nominal(name: str, meaning: str, compute: Computation, *values: str) -> Feature:
    """Define a feature of words, with None where it is undefined, and its ``values`` if fixed."""
    return Feature(Column(name, "nominal", "attribute", meaning, values), compute)
