"""Read a long table part by part into types that take little memory, with no change of a value.

Text becomes categories. Whole numbers become small integers where the caller allows it.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from musicrules.tables.cells import Sheet
from musicrules.tables.frames import to_frame
from musicrules.tables.schema import Kind
from musicrules.tables.values import is_number, typed_column

_TEXTS = (pa.string(), pa.large_string())


def compact_frame(
    parts: Iterable[Sheet], kinds: Mapping[str, Kind], narrow: Collection[str]
) -> pd.DataFrame | None:
    """Join and type the parts of one table; None if they do not fit together.

    The columns in ``narrow`` may become small integers, which are unfit for arithmetic.
    """
    columns: dict[str, list[pa.Array]] = {}
    rows, whole = [], None
    for part in (part for part in parts if len(part.rows)):
        whole = whole or replace(part, table=pa.table({}))
        if columns and part.table.column_names != list(columns):
            return None
        sheet = replace(part, decimal_comma=whole.decimal_comma)
        for name, chunks in zip(part.table.column_names, part.table.columns, strict=True):
            cells = chunks.combine_chunks()
            if kinds.get(name) == "numeric":
                if not is_number(cells := typed_column(cells, "numeric", name, sheet)):
                    return None
                cells = _narrowed(cells) if name in narrow else cells
            elif name in kinds or cells.type in _TEXTS or pa.types.is_dictionary(cells.type):
                cells = cells.cast(pa.string()).dictionary_encode("encode")
                cells = pa.DictionaryArray.from_arrays(_narrowed(cells.indices), cells.dictionary)
            columns.setdefault(name, []).append(cells)
        rows.append(np.asarray(part.rows))
    if whole is None:
        return None
    whole, joined = replace(whole, rows=np.concatenate(rows)), {}
    for name in list(columns):
        joined[name] = _joined(columns.pop(name), kinds.get(name), name, whole)
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(joined, copy=False)


def _narrowed(numbers: pa.Array) -> pa.Array:
    for small in (pa.int8(), pa.int16()):
        try:
            return numbers.cast(small)
        except pa.ArrowInvalid:  # too large, or not whole
            continue
    return numbers


def _joined(parts: list[pa.Array], kind: Kind | None, name: str, sheet: Sheet) -> pd.Series:
    if pa.types.is_dictionary(parts[0].type):
        return _from_distinct(parts, kind, name, sheet)
    tables = [pa.table({name: part}) for part in parts]
    column = pa.concat_tables(tables, promote_options="permissive")[name]
    if column.null_count and column.type in (pa.int8(), pa.int16()):
        return column.to_pandas(types_mapper=lambda t: pd.api.types.pandas_dtype(str(t).title()))
    return column.to_pandas()


def _from_distinct(parts: list[pa.Array], kind: Kind | None, name: str, sheet: Sheet) -> pd.Series:
    """Type each distinct text once. A message then names the first row that has it."""
    distinct = pa.concat_arrays([part.dictionary for part in parts]).dictionary_encode("encode")
    starts = np.cumsum([0, *(len(part.dictionary) for part in parts)])
    places = [start + part.indices.to_numpy() for start, part in zip(starts, parts, strict=False)]
    codes = distinct.indices.to_numpy()[np.concatenate(places)]
    firsts = np.asarray(sheet.rows)[pd.Series(codes).drop_duplicates().index]
    typed = typed_column(distinct.dictionary, kind, name, replace(sheet, rows=firsts))
    values = to_frame(pa.table({name: typed}))[name]
    if typed.type == pa.string():  # the empty text is there for those who fill the gaps with it
        values = values.astype(pd.CategoricalDtype(sorted({"", *typed.drop_null().to_pylist()})))
    return pd.Series(values.array.take(codes))
