"""Hold a long table in types that take little memory, with no change of a value.

Text becomes categories. Whole numbers become small integers where the caller allows it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.tables.cells import LONG_ROWS, Sheet, one_chunk
from musicrules.tables.frames import (
    TEXT,
    arrow_cells,
    has_kind,
    to_frame,
    typed_frame,
    with_known_spellings,
)
from musicrules.tables.schema import Kind
from musicrules.tables.values import is_number, typed_column

_MOST_PLAIN_ROWS = 250_000  # beyond these, plain text would take more than half a gigabyte
_MOST_LOOSE_COLUMNS = 90

_TEXTS = (pa.string(), pa.large_string())
_CODED = pa.dictionary(pa.int32(), pa.string())
# Which of the two a column was is told by its small type: only floats become the nullable ones.
_WIDE: dict[str, type] = {"Int8": float, "Int16": float, "int8": np.int64, "int16": np.int64}


def compact_columns(
    parts: Iterable[Sheet], kinds: Mapping[str, Kind], narrow: Collection[str]
) -> Iterator[tuple[str, pd.Series]]:
    """Join and type the parts of a table, each of which has all its columns and some rows.

    The columns in ``narrow`` may become small integers, which are unfit for arithmetic.
    """
    columns: dict[str, _Column] = {}
    rows, whole = [], None
    for part in (part for part in parts if len(part.rows)):
        whole = whole or replace(part, table=pa.table({}))
        for name, cells in zip(part.table.column_names, part.table.columns, strict=True):
            columns.setdefault(name, _Column(name, kinds.get(name), name in narrow))
            columns[name].add(one_chunk(cells), part)
        rows.append(part.rows)
    if whole is not None:
        whole = replace(whole, rows=rows[0] if len(rows) == 1 else np.concatenate(rows))
        for name in list(columns):
            yield name, columns.pop(name).joined(whole)
            pa.default_memory_pool().release_unused()


class _Column:
    """A column's parts: all of them text that is stored once, or all of another type."""

    def __init__(self, name: str, kind: Kind | None, may_narrow: bool) -> None:
        self.name, self.kind, self.may_narrow = name, kind, may_narrow
        self.parts: list[pa.Array] = []

    def add(self, cells: pa.Array, sheet: Sheet) -> None:
        is_text = cells.type in _TEXTS or pa.types.is_dictionary(cells.type)
        if self.parts and is_number(self.parts[0]):
            cells = typed_column(cells, self.kind, self.name, sheet)
        elif is_text or self.kind in ("nominal", "text"):
            coded = _coded(cells)
            if self.kind in (None, "numeric") and not self.parts and _are_measured(coded, sheet):
                cells = typed_column(cells, self.kind, self.name, sheet)
            if self.kind in ("nominal", "text") or not is_number(cells):
                cells = pa.DictionaryArray.from_arrays(_small(coded.indices), coded.dictionary)
        elif self.kind == "numeric":
            cells = typed_column(cells, self.kind, self.name, sheet)
        self.parts.append(cells)

    def joined(self, sheet: Sheet) -> pd.Series:
        if pa.types.is_dictionary(self.parts[0].type):
            whole = pa.concat_arrays([part.cast(_CODED) for part in self.parts])
            return _from_distinct(whole, self.kind, self.name, sheet, self.may_narrow)
        tables = [pa.table({self.name: part}) for part in self.parts]
        column = pa.concat_tables(tables, promote_options="permissive")[self.name]
        values = _series(one_chunk(column), self.may_narrow)
        # Arrow gives memory back to the system only if nothing that it allotted is left in between.
        return values.copy() if len(self.parts) > 1 else values


def _coded(cells: pa.Array) -> pa.DictionaryArray:
    if pa.types.is_dictionary(cells.type) and cells.type.value_type in _TEXTS:
        return cells.cast(_CODED)
    return cells.cast(pa.string()).dictionary_encode()


def _are_measured(coded: pa.DictionaryArray, sheet: Sheet) -> bool:
    """Tell many different fractions, which take less room as numbers than as their spellings."""
    if sheet.typed or 8 * len(coded.dictionary) < len(coded) - coded.null_count:
        return False
    digits = pc.match_substring_regex(coded.dictionary, r"^-?\d+[.,]\d+$")
    return bool(2 * digits.true_count > len(digits))


def _small(numbers: pa.Array) -> pa.Array:
    for small in (pa.int8(), pa.int16()):
        try:
            numbers[:1000].cast(small)  # to fail soon
            return numbers.cast(small)
        except pa.ArrowInvalid:  # too large, or not whole
            continue
    return numbers


def _series(cells: pa.Array, may_narrow: bool) -> pd.Series:
    small = _small(cells) if may_narrow and cells.type in (pa.int64(), pa.float64()) else cells
    if small.type != cells.type and (cells.type == pa.float64() or cells.null_count):
        nullable = pd.api.types.pandas_dtype(str(small.type).title())
        return small.to_pandas(types_mapper=lambda _: nullable)
    return to_frame(pa.table({"": small}))[""]


def _from_distinct(
    cells: pa.DictionaryArray, kind: Kind | None, name: str, sheet: Sheet, may_narrow: bool
) -> pd.Series:
    """Type each distinct text once. A message then names the first row that has it."""
    texts = pa.concat_arrays([cells.dictionary, pa.nulls(1, pa.string())])
    places = cells.indices.fill_null(len(cells.dictionary)).to_numpy()
    firsts = np.full(len(texts), len(cells))
    np.minimum.at(firsts, places, np.arange(len(cells)))
    used = np.argsort(firsts)[: np.count_nonzero(firsts < len(cells))]
    rows = [sheet.rows[first] for first in firsts[used].tolist()]
    typed = typed_column(texts.take(used), kind, name, replace(sheet, rows=rows))
    values = _series(typed, may_narrow)
    if typed.type == pa.string():  # the empty text is there for those who fill the gaps with it
        values = values.astype(pd.CategoricalDtype(sorted({"", *typed.drop_null().to_pylist()})))
    among_used = np.zeros(len(texts), np.intp)
    among_used[used] = np.arange(len(used))
    return pd.Series(values.array.take(among_used).take(places), copy=False)


def frame_of(columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Join columns without a copy, unless pandas would later warn of so many loose ones."""
    loose = sum(isinstance(values.dtype, np.dtype) for values in columns.values())
    return pd.DataFrame(columns, copy=loose > _MOST_LOOSE_COLUMNS)


def compact_frame(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """Do as `typed_frame` does. In a long frame, what becomes text becomes categories."""
    if len(frame) <= LONG_ROWS or frame.columns.has_duplicates:
        return typed_frame(frame, kinds)
    frame = with_known_spellings(frame, kinds)
    typed = {}
    for name, values in frame.items():
        is_done = kinds.get(name) != "numeric" and _is_coded_text(values)
        if name in kinds and not is_done and not has_kind(values, kinds[name]):
            cells = pa.table({name: arrow_cells(values)})
            sheet = Sheet("the table", cells, range(1, len(frame) + 1), typed=True)
            typed[name] = dict(compact_columns([sheet], kinds, ()))[name].set_axis(frame.index)
    return _with_columns(frame, typed)


def joined_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put frames end to end. Their categories stay so, where pandas would spell them out."""
    if len(frames) == 1:
        return frames[0]
    coded = {name for frame in frames for name in frame.select_dtypes("category")}
    types = {}
    for name in coded:
        texts = {"", *(text for f in frames if name in f for text in f[name].dropna().unique())}
        if all(name in frame for frame in frames) and all(isinstance(t, str) for t in texts):
            types[name] = pd.CategoricalDtype(sorted(texts))
    return pd.concat([frame.astype(types) for frame in frames], ignore_index=True)


def for_users(frame: pd.DataFrame, narrow: Collection[str]) -> pd.DataFrame:
    """Give a frame the types of a short table, but for the text of a very long one."""
    plain = {}
    for name, values in frame.items():
        if name in narrow and values.dtype.name in _WIDE:
            plain[name] = values.astype(_WIDE[values.dtype.name])
        elif _is_coded_text(values):
            is_short = len(frame) <= _MOST_PLAIN_ROWS
            plain[name] = _spelt_out(values) if is_short else values.cat.remove_categories("")
    return _with_columns(frame, plain)


def _spelt_out(values: pd.Series) -> pd.Series:
    """Do as ``astype`` does, which goes by way of Python's strings and is ten times as slow."""
    texts = values.cat.categories.astype(TEXT).array
    return pd.Series(texts.take(values.cat.codes.to_numpy(), allow_fill=True), values.index)


def _is_coded_text(values: pd.Series) -> bool:
    """Tell the categories that were made here, which are in order from the empty text."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return False
    texts = values.cat.categories
    return texts.inferred_type == "string" and "" in texts and texts.is_monotonic_increasing


def _with_columns(frame: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Do as ``assign`` does, which in pandas 2 copies all the other columns."""
    if not columns:
        return frame
    changed = frame_of({**frame, **columns})
    changed.attrs = frame.attrs
    return changed
