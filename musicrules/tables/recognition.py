"""Tell a table's kind from its columns, however it was cut, summed or merged.

A name counts also inside a longer one, in any letter case: ``tempo_ratio_mean``, ``MeanVelocity``
and ``timing_x`` stem from known columns. Everyday words such as ``velocity`` prove nothing alone.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import pandas as pd

from musicrules.tables.cells import bare_key
from musicrules.tables.schema import OTHER, TableKind

_MANY_ATTRIBUTES = 8  # more than another table shares with ours by accident
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONGEST_NAME = 12  # in words


def recognise(frame: pd.DataFrame, kinds: Sequence[TableKind]) -> TableKind:
    """Give the kind that fits and knows most of the columns, the first among equals."""
    fitting = {kind: _known_if_fitting(frame, kind) for kind in kinds}
    best = max(fitting, key=fitting.__getitem__)
    return best if fitting[best] else OTHER


def _known_if_fitting(frame: pd.DataFrame, kind: TableKind) -> int:
    roles = _roles(kind)
    hallmarks, classes = set(map(bare_key, kind.hallmarks)), set(map(bare_key, kind.classes))
    known, marked, labelled = [], False, False
    for name, values in frame.items():
        stems = _phrases(str(name))
        own = {roles[stem] for stem in stems & roles.keys()}
        if stems & classes or ("label" in own and _holds_any(values, kind.classes)):
            own, labelled = {"label"}, True
        marked |= bool(stems & hallmarks)
        if own:
            known.append(own)
    attributes = sum(roles.get(bare_key(name)) == "attribute" for name in frame)
    measured = any("measurement" in own for own in known)
    fits = (
        marked
        or attributes >= _MANY_ATTRIBUTES
        or (labelled and len(known) > 1)
        or (measured and len(known) == len(frame.columns))
    )
    return len(known) * fits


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


def _holds_any(values: Iterable[object], classes: Collection[str]) -> bool:
    """Look inside the cells too, since summing a column of text joins its values."""
    texts = pd.Series(values).astype(str).drop_duplicates().str.lower()
    return any(texts.str.contains(name, regex=False).any() for name in classes)
