"""The expressive dimensions. Each module defines a ``DIMENSION``, and is named below."""

from importlib import import_module

from musicrules.expression.dimension import Dimension

_MODULES = ("timing", "dynamics", "articulation")

DIMENSIONS: tuple[Dimension, ...] = tuple(
    import_module(f"{__name__}.{name}").DIMENSION for name in _MODULES
)
"""In the order of their columns."""

DIMENSION_OF = {name: dimension for dimension in DIMENSIONS for name in dimension.sides}
"""The dimension of each class."""

SHAPINGS = {dimension.name: dimension.shaping for dimension in DIMENSIONS if dimension.shaping}
"""The dimensions that are rendered, by name."""
