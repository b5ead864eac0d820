"""Between pandas DataFrames and Arrow tables."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from musicrules.errors import MusicRulesError
from musicrules.tables.cells import LONG_ROWS, Sheet
from musicrules.tables.schema import Kind
from musicrules.tables.values import known_spellings, typed_table

TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""The dtype of text, with NaN for a missing value. pandas 3 calls it ``str``, but under that name
pandas 2 turns a missing value into the text "nan" or "None"."""


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Convert a table, giving its text the dtype ``TEXT`` on every version of pandas."""
    return table.to_pandas(types_mapper={pa.string(): TEXT, pa.large_string(): TEXT}.get)


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    """Convert a frame and any named index; categories and mixed objects become plain values."""
    return _spelt_out(_coded_table(frame))


def _coded_table(frame: pd.DataFrame) -> pa.Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    names = [str(name) for name in frame.columns]
    if not names:
        raise MusicRulesError("the table has no columns")
    repeated, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise MusicRulesError(f"{count} columns of the table are called {repeated!r}")
    return pa.table([arrow_cells(values) for _, values in frame.items()], names=names)


def _spelt_out(table: pa.Table) -> pa.Table:
    return pa.table([*map(_plain, table.columns)], names=table.column_names)


def arrow_parts(frame: pd.DataFrame) -> Iterator[pa.Table]:
    """Convert as `to_arrow` does, spelling out the categories of only some rows at a time."""
    table = _coded_table(frame)
    for start in range(0, len(table) or 1, LONG_ROWS):
        yield _spelt_out(table.slice(start, LONG_ROWS))


def arrow_cells(values: pd.Series) -> pa.Array | pa.ChunkedArray:
    """Convert a column. Mixed objects become text."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = None
    if array is None or pa.types.is_nested(array.type) or hasattr(array.type, "storage_type"):
        array = pa.array(values.astype(object).map(str, na_action="ignore"), from_pandas=True)
    return array


def _plain(array: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    plain_text = pa.types.is_null(array.type) or pa.types.is_large_string(array.type)
    return array.cast(pa.string()) if plain_text else array


def frame_sheet(frame: pd.DataFrame, name: str) -> Sheet:
    return Sheet(name, to_arrow(frame), range(1, len(frame) + 1), typed=True)


def typed_frame(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """Give the columns in ``kinds`` their names and types, leaving the caller's frame as it is."""
    frame = with_known_spellings(frame, kinds)
    wrong = [
        name
        for name, column in frame.items()
        if name in kinds and not has_kind(column, kinds[name])
    ]
    if not wrong:
        return frame
    typed = typed_table(frame_sheet(frame[wrong].reset_index(drop=True), "the table"), kinds)
    return frame.assign(**dict(to_frame(typed).set_axis(frame.index).items()))


def with_known_spellings(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    header = frame.columns.tolist()
    names = known_spellings(header, kinds)
    return frame if names == header else frame.set_axis(names, axis=1)


def has_kind(column: pd.Series, kind: Kind) -> bool:
    if kind == "numeric":
        return pd.api.types.is_numeric_dtype(column.dtype)
    return isinstance(column.dtype, pd.StringDtype)
