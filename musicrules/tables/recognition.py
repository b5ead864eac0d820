"""Tell a table's kind from its columns, however it was cut, summed or merged.

A name counts also inside a longer one, in any letter case: ``tempo_ratio_mean``, ``MeanVelocity``
and ``timing_x`` stem from known columns. Everyday words such as ``velocity`` prove nothing alone.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache

import pandas as pd

from musicrules.tables.cells import bare_key
from musicrules.tables.schema import OTHER, USUAL_TARGETS, TableKind

_MANY_ATTRIBUTES = 8  # more than another table shares with ours by accident
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MADE_BY_PANDAS = {"index", "count", "size", "sum", "mean", "median", "std", "min", "max"}
_LONGEST_NAME = 12  # in words


def recognise(frame: pd.DataFrame, kinds: Sequence[TableKind]) -> TableKind:
    """Give the kind that fits and knows most of the columns, the first among equals."""
    fitting = {kind: _known_if_fitting(frame, kind) for kind in kinds}
    best = max(fitting, key=fitting.__getitem__)
    return best if fitting[best] else OTHER


def _known_if_fitting(frame: pd.DataFrame, kind: TableKind) -> int:
    roles, hallmarks = _roles(kind), set(map(bare_key, kind.hallmarks))
    known, foreign, marked, measured, labelled = 0, [], False, False, False
    for name, values in frame.items():
        stems = _phrases(str(name))
        own = {roles[stem] for stem in stems & roles.keys()}
        is_label = bare_key(name) in kind.classes or (
            "label" in own and not labelled and _shows_classes(stems, values, kind.classes)
        )
        if own or is_label:
            known += 1
        elif bare_key(name) not in _MADE_BY_PANDAS:
            foreign.append(bare_key(name))
        marked |= bool(stems & hallmarks)
        measured |= "measurement" in own
        labelled |= is_label
    many = sum(roles.get(bare_key(name)) == "attribute" for name in frame) >= _MANY_ATTRIBUTES
    signs = marked or (labelled and known > 1) or ((labelled or measured) and not foreign)
    # Such a table has a column of classes of its own, and little of ours.
    unrelated = len(foreign) > known and not set(foreign).isdisjoint(USUAL_TARGETS)
    return known if many or (signs and not unrelated) else 0


@cache
def _roles(kind: TableKind) -> dict[str, str]:
    return {bare_key(column.name): column.role for column in kind.columns}


def _phrases(name: str) -> set[str]:
    """Give every run of a name's words, spelt as `bare_key` does.

    Examples
    --------
    >>> sorted(_phrases("meanTempo_ratio"))
    ['mean', 'meantempo', 'meantemporatio', 'ratio', 'tempo', 'temporatio']
    """
    words = [word.lower() for word in _WORD.findall(name)]
    sizes = range(1, min(len(words), _LONGEST_NAME) + 1)
    runs = {"".join(words[at : at + size]) for size in sizes for at in range(len(words))}
    return runs | {bare_key(name)}


def _shows_classes(stems: set[str], values: pd.Series, classes: Collection[str]) -> bool:
    """Look in the name, as of a dummy, and inside the cells, since summing joins their text."""
    text = " ".join(values.astype(str).dropna().unique()).lower()
    return any(name in stems or name in text for name in classes)
