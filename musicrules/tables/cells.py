"""From a grid of text cells to named columns: past titles, empty rows and empty columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.errors import MusicRulesError, ReadError, some, warn

HEAD_ROWS = 60
"""How many rows are looked at to find the separator and the header."""
LONG_ROWS = 2**16
"""A table with more rows is read in parts, and held in compact types."""
MAX_COLUMNS = 16_384
"""As many as Excel has."""

_SPARSEST = 20  # a grid may have this many places for each cell that the file gives
_SMALL_GRID = 5 * 10**6  # and this many besides, which take a fraction of a second
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_FAMILIAR_NAMES = {
    *("file", "filename", "label", "class", "region", "score", "performance", "match"),
    *("score_id", "xml_id"),
}
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)

Choose = Callable[[list[str]], list[str]]
"""Given a file's header, the columns to read."""


@dataclass(frozen=True)
class Sheet:
    """A table as its file gives it.

    ``rows`` are the file's row numbers, for messages. ``typed`` says that the format states the
    columns' types. ``decimal_comma`` says whether 1,234 is a fraction; None if unknown.
    """

    name: str
    table: pa.Table
    rows: Sequence[int] | np.ndarray
    typed: bool = False
    decimal_comma: bool | None = None


def column_key(name: object) -> str:
    """Spell a column's name so that letter case and spaces do not count.

    Examples
    --------
    >>> column_key(" Source File ")
    'source_file'
    """
    return "_".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def bare_key(name: object) -> str:
    """Keep only a name's letters and digits, since programs and people respell the rest."""
    return _bare(str(name))


@lru_cache(maxsize=MAX_COLUMNS)
def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, column_key(name)))


def match_column(columns: Sequence[str], name: str, table: str = "the table") -> str:
    """Give the one of ``columns`` that ``name`` means."""
    if name in columns:
        return name
    keys = {column_key(column): column for column in columns}
    if column_key(name) in keys:
        return keys[column_key(name)]
    raise missing_column(columns, name, table)


def missing_column(
    columns: Collection[str], name: str, table: str = "the table"
) -> MusicRulesError:
    """Word the error for a column that a table lacks, naming a near miss or what it has."""
    names = [*map(str, columns)]
    hint = near_miss(name, names) or f"it has {some(names, 8)}"
    return MusicRulesError(f"{table} has no column {name!r}; {hint}")


def near_miss(typed: str, choices: Iterable[str]) -> str | None:
    """Suggest the choice that was probably meant, going by letters and digits alone.

    Examples
    --------
    >>> near_miss("Off Bet", ["on-beat", "off-beat"])
    "did you mean 'off-beat'?"
    """
    spellings = {bare_key(choice): choice for choice in choices}
    near = get_close_matches(bare_key(typed), spellings, 1)
    return f"did you mean {spellings[near[0]]!r}?" if near else None


def check_size(rows: int, columns: int, cells: int, name: str) -> None:
    """Refuse a few ``cells`` so scattered that the grid around them would fill the memory."""
    if columns > MAX_COLUMNS or rows * columns > _SPARSEST * cells + _SMALL_GRID:
        cause = f"{rows:,} rows by {columns:,} columns are too wide or too empty for a table"
        raise ReadError(name, f"{cause}; delete any stray cells far from the rest")


def one_chunk(column: pa.ChunkedArray) -> pa.Array:
    """Join a column's chunks. Arrow's own method copies even a single one."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def tidy(cells: pa.Array) -> pa.Array:
    """Remove the spaces around cells, and make the empty ones missing."""
    letters = np.frombuffer(cells.buffers()[-1] or b"", np.int8)
    if letters.min(initial=127) <= ord(" "):  # as is any byte beyond ASCII
        cells = pc.utf8_trim_whitespace(cells)
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, None, cells) if empty.true_count else cells


def header_row(grid: Sequence[pa.Array]) -> int:
    """Find the header among a file's first rows, below any title, notes or group headings."""
    head = list(zip(*(cells[:HEAD_ROWS].to_pylist() for cells in grid), strict=True))
    filled = [sum(map(bool, row)) for row in head]
    counts = sorted(filter(None, filled))
    if not counts:
        return 0
    usual = counts[len(counts) * 3 // 4]
    numeric = [any(map(_NUMBER.fullmatch, filter(None, row))) for row in head] + [False]
    # A header names every column, or nearly: R and pandas leave the first without a name.
    full = [
        row
        for row, count in enumerate(filled)
        if count + (count > 1 and not head[row][0]) >= usual
        or (count > 2 and count * 4 >= usual * 3)
        or (count > 1 and numeric[row + 1])
    ]
    # NumPy puts "#" before the header itself, so a comment needs names or more comment below.
    hashed = [(row[0] or "").startswith("#") for row in head]
    while len(full) > 2 and hashed[full[0]]:
        below, data = full[1], full[-1]
        are_names = _familiar(head[below]) or numeric[data] > numeric[below]
        is_comment = not hashed[data] if hashed[below] else are_names
        if not is_comment:
            break
        del full[0]
    # A title can be as wide as a narrow table; then only the names themselves tell.
    for row in full[:10]:
        if _familiar(head[row]) >= (1 if row == full[0] or not filled[row - 1] else 2):
            return row
    return full[0]


def _familiar(row: Sequence[str | None]) -> int:
    return len(_FAMILIAR_NAMES.intersection(map(column_key, row)))


def named_sheet(
    grid: Sequence[pa.Array], name: str, header: int, decimal_comma: bool | None
) -> Sheet:
    """Name the columns by row ``header``, counted from 0, and keep the data below it."""
    names, kept = [], []
    for place, cells in enumerate(grid):
        if cells[header:].null_count < len(cells) - header:
            heading = cells[header].as_py() or f"column_{place + 1}"
            names.append(unicodedata.normalize("NFC", heading))
            kept.append(cells[header + 1 :])
    if not kept:
        raise ReadError(name, "the table is empty")
    repeated, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ReadError(name, f"{count} columns are called {repeated!r}", f"row {header + 1}")
    used = _data_rows(kept, names, name)
    table = pa.table(kept, names=names)
    rows = np.flatnonzero(used) + header + 2
    sheet = Sheet(name, table if used.all() else table.filter(used), rows, False, decimal_comma)
    if len(rows) > 2 and len(names) > 1:
        _refuse_units_and_totals(sheet)
    return sheet


def _data_rows(columns: Sequence[pa.Array], names: Sequence[str], name: str) -> np.ndarray:
    """Mark all but empty rows, the headers of joined files, and notes set off below the table."""
    filled = np.zeros(len(columns[0]), np.int16)
    for cells in columns:
        filled += cells.is_valid().to_numpy(zero_copy_only=False)
    used, wide = filled > 0, np.flatnonzero(filled > 1)
    if not len(wide):
        return used
    used[wide[-1] :] = np.logical_and.accumulate(used[wide[-1] :])
    for row in np.flatnonzero(~used & (filled > 0))[:1]:
        note = next(cells[row].as_py() for cells in columns if cells[row].is_valid)
        warn(f"{name}: passed over the notes below the table, from {note[:40]!r} on")
    for row in pc.indices_nonzero(pc.equal(columns[-1], names[-1])).to_pylist():
        as_above = (c[row].as_py() in (n, None) for c, n in zip(columns, names, strict=True))
        if filled[row] > 1 and all(as_above):
            used[row] = False
    return used


def _refuse_units_and_totals(sheet: Sheet) -> None:
    def refuse(cell: str, what: str, row: int) -> NoReturn:
        cause = f"{cell!r} looks like a row of {what}, not of data; delete that row"
        raise ReadError(sheet.name, cause, f"row {sheet.rows[row]}")

    columns = sheet.table.columns
    tops = [column[:HEAD_ROWS].to_pylist() for column in columns if column[0].is_valid]
    if any(top[0] not in ("NA", "?") for top in tops) and all(
        not _NUMBER.match(unit) and all(_NUMBER.fullmatch(cell or "") for cell in below)
        for unit, *below in tops
    ):
        refuse(tops[0][0], "units", 0)
    word, *others = (column[-1].as_py() or "" for column in columns)
    only_here = _TOTAL.fullmatch(word) and word not in columns[0][:-1].to_pylist()
    if only_here and any(others) and all(map(_NUMBER.match, filter(None, others))):
        refuse(word, "totals", -1)
