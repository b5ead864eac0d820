"""Bar numbers as in another edition."""

import re
from dataclasses import replace
from numbers import Integral

from musicrules.errors import MusicRulesError
from musicrules.model.score import Score

_NUMBER = re.compile(r"-?\d{1,9}")


def bar_number(printed: str) -> int | None:
    """Give the number that opens a bar's name.

    Examples
    --------
    >>> bar_number("12a"), bar_number("X1")
    (12, None)
    """
    found = _NUMBER.match(printed)
    return int(found[0]) if found else None


def checked_offset(offset: object) -> int:
    if not isinstance(offset, Integral):
        raise MusicRulesError(f"bar_offset must be a whole number, not {offset!r}")
    return int(offset)


def renumbered(score: Score, offset: int) -> Score:
    """Add to every bar's number. ``12a`` keeps its letter, and ``X1`` stays as it is."""
    if not offset:
        return score
    bars = score.bars.copy()
    for row, printed in enumerate(bars["number"].tolist()):
        if found := _NUMBER.match(printed):
            bars["number"][row] = f"{int(found[0]) + offset}{printed[found.end() :]}"
    return replace(score, bars=bars)
