"""What a rule's conditions on one attribute leave of its values."""

import math
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")
_LARGEST = 1e9  # no scale of music reaches this far
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class UnsayableError(Exception):
    """A wording has no words for these conditions, such as a text where it expects a number."""


def as_text(value: Any) -> str:
    """Spell a nominal value or a class, so that a trip through a spreadsheet leaves it alone.

    Examples
    --------
    >>> as_text(3.0), as_text(3), as_text("3/4")
    ('3', '3', '3/4')
    """
    text = str(value)
    return text if isinstance(value, str) else text.removesuffix(".0")


class Span(NamedTuple):
    """A range of numbers. An open end is not part of it."""

    low: float = -math.inf
    high: float = math.inf
    low_open: bool = False
    high_open: bool = False

    def mirrored(self) -> "Span":
        return Span(-self.high, -self.low, self.high_open, self.low_open)

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))


class Allowed(tuple[tuple[str, float | str], ...]):
    """Tests on one attribute, each an operator and a value.

    Examples
    --------
    >>> Allowed([(">", 1), ("!=", 3)]).among(range(5))
    [2, 4]
    """

    def admits(self, value: Any) -> bool:
        if isinstance(value, str):
            if any(op not in ("=", "!=") for op, _ in self):
                raise UnsayableError
            return all(COMPARISONS[op](value, as_text(limit)) for op, limit in self)
        return all(COMPARISONS[op](value, _number(limit)) for op, limit in self)

    def among(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in values if self.admits(value)]

    def named(self, op: str) -> list[str]:
        """Give the values that are tested with one operator, as text."""
        return list(dict.fromkeys(as_text(value) for own, value in self if own == op))

    def mirrored(self) -> "Allowed":
        """Give the same tests for the number with its sign changed."""
        turned = str.maketrans("<>", "><")
        return Allowed((op.translate(turned), 0.0 - _number(value)) for op, value in self)

    @property
    def span(self) -> Span:
        """The range that the tests leave, apart from its `gaps`."""
        tests = [(op, _number(value)) for op, value in self]
        lows = [(value, op == ">") for op, value in tests if op in ("=", ">", ">=")]
        highs = [(value, op != "<") for op, value in tests if op in ("=", "<", "<=")]
        low, low_open = max(lows, default=(-math.inf, False))
        high, high_closed = min(highs, default=(math.inf, True))
        return Span(low, high, low_open, not high_closed)

    @property
    def gaps(self) -> list[float]:
        """The numbers within the `span` that are ruled out."""
        limits = Allowed(test for test in self if test[0] != "!=")
        return limits.among(sorted({_number(value) for op, value in self if op == "!="}))


def _number(value: float | str) -> float:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        raise UnsayableError from None
    if not abs(number) < _LARGEST:
        raise UnsayableError
    return number
