"""Read and write tables, keeping the types of the columns that musicrules knows."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.tables.cells import bare_key, match_column
from musicrules.tables.columns import Column, Kind
from musicrules.tables.frames import to_arrow, typed_frame
from musicrules.tables.io import load_table, save_table

_TUNE_COLUMNS = (
    Column("file", "text", "identifier", "the file, relative to the folder given"),
    Column("label", "nominal", "label", "the tune's class"),
    Column("title", "text", "metadata", "the tune's title"),
    Column("origin", "text", "metadata", "the tune's stated origin"),
    Column("type", "text", "metadata", "the tune's stated type"),
    Column("repairs", "text", "metadata", "what was done to the file's contents on reading"),
    Column("source_file", "text", "identifier", "the file's absolute path"),
)
_NAMES = ("file", "title", "score_id")
_STATED_IN_FILES = ("title", "origin", "type", "performer")
_ENOUGH_ATTRIBUTES = 8


@cache
def known_columns() -> dict[str, Column]:
    """Describe every column of the features and expression tables, by name."""
    from musicrules.expression.registry import COLUMNS
    from musicrules.folk.features.registry import FEATURES

    return {column.name: column for column in (*_TUNE_COLUMNS, *FEATURES, *COLUMNS)}


def is_own_table(columns: Iterable[object]) -> bool:
    """Tell a features or expression table, even one cut down, from a table of another origin.

    Another table may well have a column called ``range``, so one known name is not enough.
    """
    names = set(map(bare_key, columns))
    roles = {bare_key(name): column.role for name, column in known_columns().items()}
    found = sum(roles.get(name) == "attribute" for name in names)
    foreign = 0 if "sourcefile" in names else len(names - roles.keys())
    identified = bool(names & {"file", "sourcefile", "scoreid"})
    return found >= _ENOUGH_ATTRIBUTES or (identified and found > foreign)


def read_table(table: PathLike | pd.DataFrame) -> pd.DataFrame:
    """Read a CSV, TSV, Parquet, xlsx or ARFF table, however a spreadsheet saved it.

    In a features or expression table each known column gets its registered name and type: nominal
    values are text, and a numeric column stays text only if it holds ``H`` and ``L``. Any other
    column is numeric if all its values are numbers, and otherwise text; ``3/4``, ``NA`` and
    ``007`` are text. An empty cell is missing.

    Parameters
    ----------
    table
        A path, or a DataFrame, of which only the known columns are converted.
    """
    if isinstance(table, pd.DataFrame):
        own = is_own_table(table.columns)
        return typed_frame(table, _kinds(table.columns)) if own else table
    if not isinstance(table, str | os.PathLike):
        raise MusicRulesError(f"a table is a path or a DataFrame, not a {type(table).__name__}")
    return load_table(table, _kinds).to_pandas()


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table atomically, as the extension says: .csv, .tsv, .parquet, .xlsx or .arff.

    Text such as ``=A1`` stays text in a spreadsheet, and :func:`read_table` gives it back as is.
    """
    save_table([to_arrow(frame)], path)


def find_column(frame: pd.DataFrame, name: str) -> str:
    """Find the column that a user named, whatever its letter case and spaces.

    Examples
    --------
    >>> find_column(pd.DataFrame(columns=["Tune Type"]), "tune_type")
    'Tune Type'
    """
    return match_column(list(frame.columns), name)


def with_metadata(table: pa.Table, metadata: Mapping[str, Any], position: int) -> pa.Table:
    """Add a user's columns at ``position``, so that none is taken for one of ours.

    A column such as ``title`` or ``performer`` takes the place of what the files state. One named
    like any other column of ours gets the prefix ``meta_``.
    """
    reserved = set(map(bare_key, known_columns())) - set(_STATED_IN_FILES)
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


def _kinds(header: Iterable[object]) -> dict[str, Kind]:
    if is_own_table(header):
        return {name: column.kind for name, column in known_columns().items()}
    return dict.fromkeys(_NAMES, "text")
