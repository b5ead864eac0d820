"""Checks on a learner's settings."""

import math
from numbers import Integral, Real
from typing import Any

from musicrules.errors import MusicRulesError


def require_number(name: str, value: Any, low: float = 0, high: float = 1) -> None:
    """Refuse a setting that is not a finite number within limits; by default, a share."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        limits = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
        raise MusicRulesError(f"{name} must be a number {limits}, not {value!r}")


def require_whole(name: str, value: Any, low: int, high: float = math.inf) -> None:
    """Refuse a setting that is not a whole number within limits."""
    require_number(name, value, low, high)
    if not isinstance(value, Integral):
        raise MusicRulesError(f"{name} must be a whole number, not {value!r}")


def at_least(share: float, total: int) -> int:
    """Give the fewest rows, one or more, that make up a share of a total.

    Examples
    --------
    >>> at_least(0.07, 100), at_least(0.02, 101), at_least(0, 100)
    (7, 3, 1)
    """
    return max(1, math.ceil(share * total - 1e-9))
