"""What the reading of one file has repaired, and how near it is to the limits."""

from collections import Counter
from typing import Literal

from musicrules.errors import MAX_BARS, MAX_NOTES, ReadError

MAX_STEPS = 20_000_000
"""A few signs can ask for much work: each octave line, say, may reach over the whole score."""

_LIMITS = {
    "bars": (MAX_BARS, "bars"),
    "notes": (MAX_NOTES, "notes"),
    "steps": (MAX_STEPS, "steps to follow its lines, signs and expansions"),
}


class Tally:
    def __init__(self, name: str) -> None:
        self.name = name
        self.repairs: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def count(self, what: Literal["bars", "notes", "steps"], number: int) -> None:
        """Add to a count, and refuse the file as soon as that passes its limit."""
        self._counts[what] += number
        limit, things = _LIMITS[what]
        if self._counts[what] > limit:
            raise ReadError(self.name, f"more than the limit of {limit:,} {things}")
