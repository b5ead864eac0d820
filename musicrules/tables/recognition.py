"""Tell a table's kind from its columns, however it was cut, summed or merged.

A name counts also inside a longer one, in any letter case: ``tempo_ratio_mean``, ``MeanVelocity``
and ``timing_x`` stem from known columns. Everyday words such as ``velocity`` prove nothing alone.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import pandas as pd
from pandas.api.types import is_numeric_dtype

from musicrules.tables.cells import bare_key
from musicrules.tables.schema import OTHER, USUAL_TARGETS, TableKind

_MANY_ATTRIBUTES = 8  # more than another table shares with ours by accident
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MADE_BY_PANDAS = {"index", "count", "size", "sum", "mean", "median", "std", "min", "max"}
_PLACES = {"bar", "beat", "scoreid", "onsetquarter"}  # a table of whole pieces has none of them
_ANY_PLAYERS_WORDS = {"legato", "staccato"}
# For measurements with everyday names, the limits in MIDI's steps within which they may be ours.
_USUAL_MEDIANS = {
    "velocity": (15, 115),
    "loudness": (15, 115),
    "pedal": (0, 127),
    "balance": (-30, 50),
}
_LONGEST_NAME = 12  # in words


def recognise(
    names: Sequence[object], kinds: Sequence[TableKind], cells: pd.DataFrame | None = None
) -> TableKind:
    """Give the kind that fits and knows most of the columns, the first among equals.

    A name that is exactly a kind's own decides a tie. The ``cells``, where they are at hand,
    tell a label column from another of its name. A table that no kind fits may still have been cut
    from one, and then its measurements and labels are ``withheld``.
    """
    readings = {kind: _Reading(names, kind, cells) for kind in kinds}
    fitting = {kind: reading.known * reading.fits() for kind, reading in readings.items()}
    keys = {bare_key(name) for name in names}
    best = max(fitting, key=lambda kind: (fitting[kind], len(keys & _vocabulary(kind)[0].keys())))
    if fitting[best]:
        return best
    outcomes = {
        n for own in readings.values() if own.may_be_cut() for n in own.measured + own.labels
    }
    withheld = tuple(str(name) for name in names if name in outcomes)
    return replace(OTHER, withheld=withheld) if withheld else OTHER


class _Reading:
    """A table's columns, taken for those of one kind."""

    def __init__(
        self, names: Sequence[object], kind: TableKind, cells: pd.DataFrame | None
    ) -> None:
        self.kind, self.cells, self.keys = kind, cells, [bare_key(name) for name in names]
        self.known = 0
        self.marked: list[object] = []
        self.measured: list[object] = []
        self.labels: list[object] = []
        self.foreign: list[str] = []
        roles, hallmarks = _vocabulary(kind)
        for name in names:
            key, stems = _spellings(str(name))
            own = {roles[stem] for stem in stems & roles.keys()}
            is_label = key in kind.classes or ("label" in own and self._shows_classes(name, stems))
            if own or is_label:
                self.known += 1
            elif key not in _MADE_BY_PANDAS:
                self.foreign.append(key)
            self.marked += [name] * bool(stems & hallmarks)
            self.measured += [name] * ("measurement" in own)
            self.labels += [name] * is_label

    def fits(self) -> bool:
        roles = _vocabulary(self.kind)[0]
        if sum(roles.get(key) == "attribute" for key in self.keys) >= _MANY_ATTRIBUTES:
            return True
        # Such a table has a column of classes of its own, and little of ours.
        if len(self.foreign) > self.known and not set(self.foreign).isdisjoint(USUAL_TARGETS):
            return False
        is_bare = (self.labels or self.measured) and not self.foreign
        return bool(self.marked or (self.labels and self.known > 1) or is_bare)

    def may_be_cut(self) -> bool:
        """Tell whether the measurements or labels look like the kind's own, among other columns."""
        has_company = self.known > 1 or len(self.foreign) <= 1
        return (
            any(name in self.marked for name in self.measured)
            or not _PLACES.isdisjoint(self.keys)
            or bool(self.labels and "piece" in self.keys)
            or any(map(self._has_own_classes, self.labels))
            or (has_company and any(map(self._has_usual_values, self.measured)))
        )

    def _columns(self, name: object) -> list[pd.Series]:
        if self.cells is None or name not in self.cells:
            return []
        return [column for _, column in self.cells[[name]].items()]

    def _words(self, name: object) -> set[str]:
        texts = (column for column in self._columns(name) if not is_numeric_dtype(column))
        return {str(value).lower() for column in texts for value in column.dropna().unique()}

    def _shows_classes(self, name: object, stems: set[str]) -> bool:
        """Look in the name, as of a dummy, and inside the cells, since summing joins their text."""
        text = " ".join(self._words(name))
        return any(own in stems or own in text for own in self.kind.classes)

    def _has_own_classes(self, name: object) -> bool:
        """Tell a label column whose words are not merely those of any player."""
        stems, words = _spellings(str(name))[1], self._words(name)
        own = {each for each, column in self.kind.classes.items() if bare_key(column) in stems}
        return not own.isdisjoint(words) and not words <= _ANY_PLAYERS_WORDS

    def _has_usual_values(self, name: object) -> bool:
        """Of a name such as ``mean_velocity`` too, but not of an ``angular_velocity``."""
        words = {word.lower() for word in _WORD.findall(str(name))} - _MADE_BY_PANDAS - {"x", "y"}
        low, high = _USUAL_MEDIANS.get("".join(words), (1, 0))
        numbers = (column.dropna() for column in self._columns(name) if is_numeric_dtype(column))
        return any(len(column) and low <= column.median() <= high for column in numbers)


@cache
def _vocabulary(kind: TableKind) -> tuple[dict[str, str], set[str]]:
    roles = {bare_key(column.name): str(column.role) for column in kind.columns}
    return roles, set(map(bare_key, kind.hallmarks))


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[str, set[str]]:
    """Give a name, and every run of its words, spelt as `bare_key` does.

    Examples
    --------
    >>> sorted(_spellings("meanTempo_ratio")[1])
    ['mean', 'meantempo', 'meantemporatio', 'ratio', 'tempo', 'temporatio']
    """
    words = [word.lower() for word in _WORD.findall(name)]
    sizes = range(1, min(len(words), _LONGEST_NAME) + 1)
    runs = {"".join(words[at : at + size]) for size in sizes for at in range(len(words))}
    return bare_key(name), runs | {bare_key(name)}
