"""Read and write tables, keeping the types of the columns that musicrules knows."""

import os
from collections.abc import Sequence

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.kinds import KINDS, without_namesakes
from musicrules.tables.cells import column_key
from musicrules.tables.frames import to_arrow, to_frame, typed_frame
from musicrules.tables.io import load_compact, load_table, save_table
from musicrules.tables.recognition import recognise
from musicrules.tables.schema import OTHER, Kind, Table, TableKind

_NAMES: dict[str, Kind] = dict.fromkeys(("file", "title", "score_id"), "text")


def read_table(table: PathLike | pd.DataFrame) -> pd.DataFrame:
    """Read a CSV, TSV, Parquet, xlsx or ARFF table, however a spreadsheet saved it.

    In a features or expression table each known column gets its registered name and type: nominal
    values are text, and a numeric column stays text only if it holds ``H`` and ``L``. Any other
    column is numeric if all its values are numbers, and otherwise text; ``3/4``, ``NA`` and
    ``007`` are text. An empty cell is missing. ``source_file`` and ``score_file`` become absolute.

    Parameters
    ----------
    table
        A path, or a DataFrame, of which only the known columns are converted.
    """
    return _read(table, None).frame


def open_table(
    table: PathLike | pd.DataFrame, kind: str | None = None, *, compact: bool = False
) -> Table:
    """Read a table to learn from. Its kind is recognised here, unless the user has named it.

    With ``compact`` a long file is held in types that save memory, and that no user should get.
    """
    kinds = {known.name: known for known in (*KINDS, OTHER)}
    if kind is not None and column_key(kind) not in kinds:
        raise MusicRulesError(f"{kind!r} is no kind of table; choose from {', '.join(kinds)}")
    if isinstance(table, pd.DataFrame):
        table = table.set_axis([_flat_name(name) for name in table.columns], axis=1)
    opened = _read(table, None if kind is None else kinds[column_key(kind)], compact=compact)
    if opened.frame.empty:
        raise MusicRulesError("the table has no rows")
    return opened


def _read(
    table: PathLike | pd.DataFrame, kind: TableKind | None, *, compact: bool = False
) -> Table:
    def types(header: Sequence[str]) -> dict[str, Kind]:
        return _NAMES | _types(without_namesakes(kind or recognise(header, KINDS), header))

    typed: dict[str, Kind] = {}
    if isinstance(table, str | os.PathLike):
        packed = load_compact(table, types, _attributes()) if compact else None
        typed = {} if packed is None else types(packed.columns.tolist())
        table = to_frame(load_table(table, types)) if packed is None else packed
    if not isinstance(table, pd.DataFrame):
        raise MusicRulesError(f"a table is a path or a DataFrame, not a {type(table).__name__}")
    header = table.columns.tolist()
    kind = without_namesakes(kind or recognise(header, KINDS, table), header)
    untyped = {name: own for name, own in _types(kind).items() if typed.get(name) != own}
    return Table(typed_frame(table, untyped), kind)


def _attributes() -> set[str]:
    """Name the columns that are compared and counted, but not computed with."""
    return {column.name for kind in KINDS for column in kind.columns if column.role == "attribute"}


def _types(kind: TableKind) -> dict[str, Kind]:
    return {column.name: column.kind for column in kind.columns}


def _flat_name(name: object) -> str:
    """Spell a name as text: ``("velocity", "mean")``, as pandas aggregates, is velocity_mean."""
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table atomically, as the extension says: .csv, .tsv, .parquet, .xlsx or .arff.

    Text such as ``=A1`` stays text in a spreadsheet, and :func:`read_table` gives it back as is.
    ``source_file`` and ``score_file`` are stored as seen from the table's folder.
    """
    save_table([to_arrow(frame)], path)
