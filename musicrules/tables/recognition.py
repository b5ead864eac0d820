"""Tell a table's kind from its columns, however it was cut, summed or merged.

A name counts also inside a longer one, in any letter case: ``tempo_ratio_mean``, ``MeanVelocity``
and ``timing_x`` stem from known columns. Everyday words such as ``velocity`` prove nothing alone.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import pandas as pd

from musicrules.tables.cells import bare_key
from musicrules.tables.schema import OTHER, USUAL_TARGETS, TableKind

_MANY_ATTRIBUTES = 8  # more than another table shares with ours by accident
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MADE_BY_PANDAS = {"index", "count", "size", "sum", "mean", "median", "std", "min", "max"}
_LONGEST_NAME = 12  # in words


def recognise(
    names: Sequence[object], kinds: Sequence[TableKind], cells: pd.DataFrame | None = None
) -> TableKind:
    """Give the kind that fits and knows most of the columns, the first among equals.

    A name that is exactly a kind's own decides a tie. The ``cells``, where they are at hand,
    tell a label column from another of its name.
    """
    fitting = {kind: _known_if_fitting(names, kind, cells) for kind in kinds}
    keys = {bare_key(name) for name in names}
    best = max(fitting, key=lambda kind: (fitting[kind], len(keys & _vocabulary(kind)[0].keys())))
    return best if fitting[best] else OTHER


def _known_if_fitting(names: Sequence[object], kind: TableKind, cells: pd.DataFrame | None) -> int:
    roles, hallmarks = _vocabulary(kind)
    known, attributes, foreign = 0, 0, []
    marked = measured = labelled = False
    for name in names:
        key, stems = _spellings(str(name))
        own = {roles[stem] for stem in stems & roles.keys()}
        is_label = key in kind.classes or (
            "label" in own
            and not labelled
            and _shows_classes(stems, _distinct(cells, name), kind.classes)
        )
        if own or is_label:
            known += 1
        elif key not in _MADE_BY_PANDAS:
            foreign.append(key)
        marked |= bool(stems & hallmarks)
        measured |= "measurement" in own
        labelled |= is_label
        attributes += roles.get(key) == "attribute"
    signs = marked or (labelled and known > 1) or ((labelled or measured) and not foreign)
    # Such a table has a column of classes of its own, and little of ours.
    unrelated = len(foreign) > known and not set(foreign).isdisjoint(USUAL_TARGETS)
    return known if attributes >= _MANY_ATTRIBUTES or (signs and not unrelated) else 0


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


def _distinct(cells: pd.DataFrame | None, name: object) -> list[object]:
    if cells is None or name not in cells:
        return []
    return [value for _, column in cells[[name]].items() for value in column.dropna().unique()]


def _shows_classes(stems: set[str], cells: list[object], classes: Collection[str]) -> bool:
    """Look in the name, as of a dummy, and inside the cells, since summing joins their text."""
    text = " ".join(map(str, cells)).lower()
    return any(name in stems or name in text for name in classes)
