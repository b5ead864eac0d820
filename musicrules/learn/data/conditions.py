"""Tests on one attribute, and the logic of their conjunctions.

A missing value satisfies no condition, ``!=`` included.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import NamedTuple, TypeVar

from musicrules.wording.allowed import COMPARISONS, as_text

Test = TypeVar("Test")
HIGH, LOW = "H", "L"
OP_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}


def loosely(text: str) -> str:
    """Spell a name so that letter case and the composition of accents do not count."""
    return unicodedata.normalize("NFC", text).casefold()


class Condition(NamedTuple):
    """A test such as ``metr_strength <= 1``. ``op`` is ``=``, ``!=`` or an inequality."""

    attribute: str
    op: str
    value: float | str

    def __str__(self) -> str:
        return f"{self.attribute} {self.op} {as_text(self.value)}"

    def implies(self, other: "Condition") -> bool:
        """Tell whether every value that passes this test passes the other."""
        if self.attribute != other.attribute:
            return False
        if self == other:
            return True
        if isinstance(self.value, str) != isinstance(other.value, str):
            return False
        if self.op == "=":
            return bool(COMPARISONS[other.op](self.value, other.value))
        if other.op == "!=":
            return not COMPARISONS[self.op](other.value, self.value)
        same_direction = self.op[0] == other.op[0]
        return same_direction and (
            bool(COMPARISONS[other.op](self.value, other.value))
            or (self.value == other.value and self.op in ("<", ">"))
        )


Conjunction = tuple[Condition, ...]


def subsumes(general: Conjunction, specific: Conjunction) -> bool:
    """Tell whether ``general`` covers whatever ``specific`` covers, on any table."""
    return all(any(tight.implies(loose) for tight in specific) for loose in general)


def without_idle(tests: Sequence[Test], covered: Callable[[list[Test]], int]) -> list[Test]:
    """Drop, from the last on, each test without which no more rows are ``covered``.

    Examples
    --------
    >>> without_idle([2, 4, 3], lambda divisors: sum(
    ...     all(number % divisor == 0 for divisor in divisors) for number in range(100)
    ... ))
    [4, 3]
    """
    kept = list(tests)
    size = covered(kept)
    for place in reversed(range(len(kept))):
        if covered(others := kept[:place] + kept[place + 1 :]) == size:
            kept = others
    return kept


def simplify(conditions: Iterable[Condition]) -> Conjunction:
    """Drop each condition that another one implies, keeping the order.

    Examples
    --------
    >>> simplify([Condition("a", "<=", 5), Condition("a", "<=", 3)])
    (Condition(attribute='a', op='<=', value=3),)
    """
    distinct = tuple(dict.fromkeys(conditions))
    implied = {
        loose
        for tight, loose in permutations(distinct, 2)
        if tight.attribute == loose.attribute and tight.implies(loose)
    }
    return tuple(condition for condition in distinct if condition not in implied)
