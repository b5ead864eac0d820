"""Choose a table's reader or writer by its extension. In memory a table is an Arrow table."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from musicrules.errors import ReadError
from musicrules.files.atomic import PathLike, check_output, replacing
from musicrules.files.gate import note_inputs
from musicrules.files.places import Places
from musicrules.tables import TABLE_SUFFIXES
from musicrules.tables.cells import Choose, Sheet
from musicrules.tables.paths import with_found_categories, with_found_paths, with_stored_paths
from musicrules.tables.schema import Kind
from musicrules.tables.values import known_spellings, typed_table

if TYPE_CHECKING:
    import pandas as pd

MAX_TABLE_BYTES = 2**31 - 1
"""The largest table to read, other than Parquet."""

KindsFor = Callable[[Sequence[str]], Mapping[str, Kind]]

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    ".parquet": "parquet",
    ".arff": "arff",
}
_UNNAMED = ("column_1", "Unnamed: 0", "Unnamed: 0.1", "...1")
READABLE_SUFFIXES = tuple(_FORMATS)


def load_table(path: PathLike, kinds_for: KindsFor) -> pa.Table:
    """Read a table and give its columns their types.

    ``kinds_for`` takes the header and gives the kinds of the columns that the caller knows; their
    names are matched whatever their letter case. The other columns' types are inferred.
    """
    sheet = load_sheet(path)
    kinds = kinds_for(sheet.table.column_names)
    table = without_row_numbers(typed_table(sheet, kinds))
    return with_found_paths(table, _places(path), is_ours="source_file" in kinds)


def load_long(
    path: PathLike, kinds_for: KindsFor, unneeded: Choose, narrow: Collection[str]
) -> "tuple[pd.DataFrame, list[str]] | None":
    """Read a long CSV or Parquet table into `compact_columns`, and give its whole header too.

    Any other table gives None, and so does one whose parts do not fit: `load_table` then reads it
    or names its fault.
    """
    from musicrules.tables.compact import compact_columns, frame_of  # it loads pandas

    kinds: dict[str, Kind] = {}
    spellings: dict[str, str] = {}

    def choose(header: list[str]) -> list[str]:
        kinds.update(kinds_for(header))
        spellings.update(zip(header, known_spellings(header, kinds), strict=True))
        skipped = unneeded(list(spellings.values()))
        return [name for name in header if spellings[name] not in skipped]

    def named(part: Sheet) -> Sheet:
        names = [spellings[name] for name in part.table.column_names]
        return replace(part, table=part.table.rename_columns(names))

    columns: dict[str, pd.Series] = {}
    try:
        for parts in _in_parts(path, choose):
            columns.update(compact_columns(map(named, parts), kinds, narrow))
    except (OSError, UnicodeError, pa.ArrowException):
        return None
    if not columns:
        return None
    pa.default_memory_pool().release_unused()
    unnamed = list(takewhile(_UNNAMED.__contains__, list(columns)[:-1]))
    if unnamed:
        leading = pa.table({name: columns[name] for name in [*unnamed, list(columns)[-1]]})
        for name in set(unnamed).difference(without_row_numbers(leading).column_names):
            del columns[name], spellings[name]
    frame = frame_of(columns)
    with_found_categories(frame, _places(path), is_ours="source_file" in kinds)
    return frame, list(spellings.values())


def long_header(path: PathLike) -> list[str]:
    """Give a long CSV or Parquet table's header without reading it all; else an empty list."""
    header: list[str] = []

    def choose(names: list[str]) -> list[str]:
        header.extend(names)
        return []

    with suppress(OSError, UnicodeError, pa.ArrowException):
        list(_in_parts(path, choose))
    return header


def _in_parts(path: PathLike, choose: Choose) -> Iterator[Iterable[Sheet]]:
    file = Path(path).expanduser()
    module = _FORMATS.get(file.suffix.lower())
    if module == "parquet" or (module == "delimited" and file.stat().st_size <= MAX_TABLE_BYTES):
        reader = import_module(f"{__package__}.{module}")
        if file.is_file() and reader.is_long(file):
            note_inputs([file])
            yield from reader.read_in_parts(file, str(path), choose)


def _places(table: PathLike) -> Places:
    return Places(Path(table).expanduser().resolve().parent)


def without_row_numbers(table: pa.Table) -> pa.Table:
    """Drop the unnamed index that pandas and R write: in a sorted table it predicts the class."""
    while table.num_columns > 1 and table.column_names[0] in _UNNAMED:
        first = table.column(0)
        if not pa.types.is_integer(first.type) or len(first.unique()) < len(first):
            break
        table = table.remove_column(0)
    return table


def load_sheet(path: PathLike) -> Sheet:
    """Read a table's cells as the file gives them."""
    file = Path(path).expanduser()
    if file.is_dir():
        raise ReadError(str(path), "this is a folder, and a table is needed")
    if file.suffix.lower() not in _FORMATS:
        raise ReadError(str(path), f"not a known kind of table ({', '.join(TABLE_SUFFIXES)})")
    module = _FORMATS[file.suffix.lower()]
    note_inputs([file])
    try:
        if module != "parquet" and file.stat().st_size > MAX_TABLE_BYTES:
            raise ReadError(str(path), "larger than the limit of 2 GB; use Parquet")
        return import_module(f"{__package__}.{module}").read(file, str(path))
    except (OSError, UnicodeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"damaged ({error})"
        raise ReadError(str(path), " ".join(cause.lower().split())) from None


def save_table(parts: Iterable[pa.Table], path: PathLike) -> None:
    """Write one or more tables of one schema, end to end, as one file.

    CSV, TSV and Parquet are written a part at a time, in bounded memory.
    """
    module = _FORMATS[check_output(path, suffixes=TABLE_SUFFIXES).suffix.lower()]
    places = _places(path)
    parts = (with_stored_paths(part, places) for part in parts)
    with replacing(path) as draft:
        import_module(f"{__package__}.{module}").write(parts, draft, str(path))
