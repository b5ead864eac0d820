"""Read and write tables, keeping the types of the columns that musicrules knows."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.kinds import KINDS, without_namesakes
from musicrules.tables.cells import LONG_ROWS, column_key
from musicrules.tables.compact import compact_frame, for_users
from musicrules.tables.frames import arrow_parts, to_arrow, to_frame, typed_frame
from musicrules.tables.io import load_long, load_table, save_table
from musicrules.tables.needs import Needs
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
    if isinstance(table, str | os.PathLike):
        table = to_frame(load_table(table, partial(_types_for, None)))
    frame = _as_frame(table)
    return typed_frame(frame, _types(_kind_of(frame.columns.tolist(), None, frame)))


def open_table(
    table: PathLike | pd.DataFrame, kind: str | None = None, needs: Needs | None = None
) -> Table:
    """Read a table to learn from. Its kind is recognised here, unless the user has named it.

    A long table is held in compact types, so rows that a user gets go through `handed_over`. Of a
    long file, the attributes beyond ``needs`` are not read.
    """
    kinds = {known.name: known for known in (*KINDS, OTHER)}
    if kind is not None and column_key(kind) not in kinds:
        raise MusicRulesError(f"{kind!r} is no kind of table; choose from {', '.join(kinds)}")
    named = None if kind is None else kinds[column_key(kind)]
    if isinstance(table, str | os.PathLike):
        opened = _open_file(table, named, needs)
    else:
        frame = _as_frame(table)
        if (header := [*map(_flat_name, frame.columns)]) != frame.columns.tolist():
            frame = frame.set_axis(header, axis=1)
        own = _kind_of(header, named, frame)
        opened = Table(compact_frame(frame, _types(own)), own)
    if opened.frame.empty:
        raise MusicRulesError("the table has no rows")
    return opened


def handed_over(frame: pd.DataFrame) -> pd.DataFrame:
    """Give rows of an opened table the types that users expect."""
    return for_users(frame, _attributes())


class OpenedFrames(Mapping[str, pd.DataFrame]):
    """Opened frames by name. Each is `handed_over` only when asked for, since that takes memory."""

    def __init__(self, frames: Mapping[str, pd.DataFrame]) -> None:
        self._frames, self._waiting = dict(frames), set(frames)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self._waiting:
            self._frames[name] = handed_over(self._frames[name])
            self._waiting.remove(name)
        return self._frames[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._frames)

    def __len__(self) -> int:
        return len(self._frames)

    def __repr__(self) -> str:
        return repr(dict(self))


def write_opened(frame: pd.DataFrame, path: PathLike) -> None:
    """Write an opened table in the usual types, which only some rows have at a time."""
    parts = (frame.iloc[start : start + LONG_ROWS] for start in range(0, len(frame), LONG_ROWS))
    save_table((to_arrow(handed_over(part)) for part in parts), path)


def _open_file(path: PathLike, named: TableKind | None, needs: Needs | None) -> Table:
    def unneeded(header: list[str]) -> list[str]:
        return needs.others(header, _kind_of(header, named)) if needs else []

    types = partial(_types_for, named)
    if long := load_long(path, types, unneeded, _attributes()):
        frame, header = long
        typed = types(header)
    else:
        frame, typed = to_frame(load_table(path, types)), {}
        header = frame.columns.tolist()
    kind = _kind_of(header, named, frame)  # the cells may tell what the names did not
    untyped = {name: own for name, own in _types(kind).items() if typed.get(name) != own}
    return Table(compact_frame(frame, untyped), kind)


def _as_frame(table: object) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise MusicRulesError(f"a table is a path or a DataFrame, not a {type(table).__name__}")
    return table


def _kind_of(
    header: Sequence[str], named: TableKind | None, cells: pd.DataFrame | None = None
) -> TableKind:
    return without_namesakes(named or recognise(header, KINDS, cells), header)


def _types_for(named: TableKind | None, header: Sequence[str]) -> dict[str, Kind]:
    return _NAMES | _types(_kind_of(header, named))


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
    save_table(arrow_parts(frame), path)
