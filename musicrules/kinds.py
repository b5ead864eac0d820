"""The kinds of table that musicrules writes, whose columns' names are reserved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from musicrules.expression.kind import NOTES
from musicrules.expression.units.registry import UNITS
from musicrules.folk.kind import TUNES
from musicrules.tables.cells import bare_key
from musicrules.tables.schema import TableKind

KINDS = (*(unit.kind for unit in UNITS.values()), TUNES)

_STATED_IN_FILES = ("title", "origin", "type", "performer", "composer", "work", "variant_group")


def without_namesakes(kind: TableKind, header: Sequence[object]) -> TableKind:
    """Leave a user their own ``ambitus`` or ``mode`` in a features table of release 0.1.0.

    Such a table has all of the paper's features, the user's columns before them, and no musical
    feature after them.
    """
    keys = [bare_key(str(name)) for name in header]
    paper, musical = (set(map(bare_key, TUNES.attribute_sets[s])) for s in ("paper", "musical"))
    if kind is not TUNES or not paper <= set(keys) or musical.isdisjoint(keys):
        return kind
    if not musical.isdisjoint(keys[min(map(keys.index, paper)) :]) or musical <= set(keys):
        return kind
    return replace(kind, columns=tuple(c for c in kind.columns if bare_key(c.name) not in musical))


def with_metadata(
    table: pa.Table, metadata: Mapping[str, Any], position: int, kind: TableKind = NOTES
) -> pa.Table:
    """Add a user's columns at ``position``, so that none is taken for one of ours.

    A column such as ``title`` or ``performer`` takes the place of what the files state. One named
    like any other column of ours gets the prefix ``meta_``.
    """
    # Words such as "form" and "mode" are only taken where the table has those features.
    free = {*_STATED_IN_FILES, *(set(TUNES.attribute_sets["musical"]) - set(table.column_names))}
    ours = {*NOTES.by_name, *kind.by_name} - set(_STATED_IN_FILES) | set(TUNES.by_name) - free
    reserved = set(map(bare_key, ours))
    for name, values in reversed(list(metadata.items())):
        if name in _STATED_IN_FILES and name in table.column_names:
            merged = pc.coalesce(values.cast(pa.string()), table[name])
            table = table.set_column(table.column_names.index(name), name, merged)
            continue
        while (
            bare_key(name) in reserved
            or name in table.column_names
            or name.startswith("annotation_")
        ):
            name = f"meta_{name}"
        table = table.add_column(position, name, values)
    return table
