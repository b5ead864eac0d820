"""The expressive dimensions.

One of a note defines a ``DIMENSION`` in its module, which is named below. Those of ornaments, of
beats and bars, and of phrases are listed in ``ornaments``, ``spans`` and ``phrases``.
"""

from importlib import import_module

from musicrules.expression.dimension import Dimension
from musicrules.expression.playing import Playing

_MODULES = ("timing", "dynamics", "articulation", "sounding", "pedalling", "asynchrony", "balance")

DIMENSIONS: tuple[Dimension[Playing], ...] = tuple(
    import_module(f"{__name__}.{name}").DIMENSION for name in _MODULES
)
"""In the order of their columns."""

DIMENSION_OF = {name: dimension for dimension in DIMENSIONS for name in dimension.sides}
"""The dimension of each class."""

SHAPINGS = {dimension.name: dimension.shaping for dimension in DIMENSIONS if dimension.shaping}
"""The dimensions that are rendered, by name."""
