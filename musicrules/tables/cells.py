"""From a grid of text cells to named columns: past titles, empty rows and empty columns."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.errors import MusicRulesError, MusicRulesWarning, ReadError

HEAD_ROWS = 60
"""How many rows are looked at to find the separator and the header."""
MAX_COLUMNS = 16_384

_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_FAMILIAR_NAMES = {"file", "filename", "label", "class", "region", "score", "performance", "match"}
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)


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

    def place(self, row: int, column: str) -> str:
        return f"row {self.rows[row]}, column {column}"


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
    return "".join(filter(str.isalnum, column_key(name)))


def match_column(columns: Sequence[str], name: str, table: str = "the table") -> str:
    """Give the one of ``columns`` that ``name`` means."""
    if name in columns:
        return name
    keys = {column_key(column): column for column in columns}
    if column_key(name) in keys:
        return keys[column_key(name)]
    near = [keys[key] for key in get_close_matches(column_key(name), keys)]
    hint = f"did you mean {near[0]!r}?" if near else f"it has {', '.join(map(str, columns[:8]))}"
    more = ", ..." if not near and len(columns) > 8 else ""
    raise MusicRulesError(f"{table} has no column {name!r}; {hint}{more}")


def header_row(head: Sequence[Sequence[str]]) -> int:
    """Find the header among a file's first rows, below any title, notes or group headings."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    rows = [row for row, count in enumerate(filled) if count]
    if not rows:
        return 0
    usual = sorted(filled[row] for row in rows)[len(rows) * 3 // 4]
    # A header names every column, save perhaps the row names that R and pandas put first.
    full = [
        row
        for row in rows
        if filled[row] + (filled[row] > 1 and not head[row][0].strip()) >= usual
        or _lacks_only_a_name(head, row, filled[row], usual)
    ]
    while len(full) > 2 and _is_comment(*(head[row] for row in (full[0], full[1], full[-1]))):
        del full[0]
    # A title can be as wide as a narrow table; then only the names themselves tell.
    for row in full[:10]:
        familiar = len(_FAMILIAR_NAMES.intersection(map(column_key, head[row])))
        if familiar > 1 or (familiar and (row == full[0] or not filled[row - 1])):
            return row
    return full[0]


def _is_comment(row: Sequence[str], following: Sequence[str], data: Sequence[str]) -> bool:
    """NumPy puts ``#`` before the header itself, so a comment needs names or more comment below."""
    if not row[0].startswith("#"):
        return False
    if following[0].startswith("#"):
        return not data[0].startswith("#")
    numbers = [
        any(_NUMBER.fullmatch(cell.strip()) for cell in cells) for cells in (following, data)
    ]
    return numbers == [False, True] or not _FAMILIAR_NAMES.isdisjoint(map(column_key, following))


def _lacks_only_a_name(head: Sequence[Sequence[str]], row: int, filled: int, usual: int) -> bool:
    """Tell a header with a gap from a title: it is nearly full, and data follows it at once."""
    following = head[row + 1] if row + 1 < len(head) else []
    data_follows = any(_NUMBER.fullmatch(cell.strip()) for cell in following)
    return (filled > 2 and filled * 4 >= usual * 3) or (filled > 1 and data_follows)


def grid_columns(rows: Sequence[Sequence[str]], name: str) -> list[pa.Array]:
    """Turn rows, of which some may stop short, into columns."""
    width = max(map(len, rows), default=0)
    if width > MAX_COLUMNS or width * len(rows) > 20 * sum(map(len, rows)) + 10**6:
        raise ReadError(name, f"a row of {width:,} cells is too wide for this table")
    padded = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
    return [pa.array(column, pa.string()) for column in zip(*padded, strict=True)]


def named_sheet(
    columns: Sequence[pa.Array], name: str, header: int, decimal_comma: bool | None = None
) -> Sheet:
    """Take the first cell of each column, which stands in row ``header`` from 0, as its name."""
    if len(columns) > MAX_COLUMNS:
        raise ReadError(name, f"more than {MAX_COLUMNS:,} columns")
    names, kept = [], []
    for position, column in enumerate(columns):
        cells = _tidy(column)
        if cells.null_count < len(cells):
            names.append(unicodedata.normalize("NFC", cells[0].as_py() or f"column_{position + 1}"))
            kept.append(cells[1:])
    if not kept:
        raise ReadError(name, "the table is empty")
    repeated, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ReadError(name, f"{count} columns are called {repeated!r}", f"row {header + 1}")
    used = _data_rows(kept, names, name)
    table = pa.table(kept, names=names)
    rows = np.flatnonzero(used) + header + 2
    sheet = Sheet(name, table if used.all() else table.filter(used), rows, False, decimal_comma)
    _refuse_units(sheet)
    _refuse_totals(sheet)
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
        message = f"{name}: passed over the notes below the table, from {note[:40]!r} on"
        warnings.warn(message, MusicRulesWarning, stacklevel=2)
    for row in pc.indices_nonzero(pc.equal(columns[-1], names[-1])).to_pylist():
        as_above = (c[row].as_py() in (n, None) for c, n in zip(columns, names, strict=True))
        if filled[row] > 1 and all(as_above):
            used[row] = False
    return used


def _tidy(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, None, cells) if empty.true_count else cells


def _refuse_units(sheet: Sheet) -> None:
    if sheet.table.num_rows < 3:
        return
    columns = [column[:HEAD_ROWS].to_pylist() for column in sheet.table.columns]
    stated = [(first, rest) for first, *rest in columns if first]
    over_numbers = [
        not _NUMBER.match(first) and all(_NUMBER.fullmatch(cell or "") for cell in rest)
        for first, rest in stated
    ]
    if all(over_numbers) and any(first not in ("NA", "?") for first, _ in stated) and columns[1:]:
        cause = f"{stated[0][0]!r} looks like a row of units, not of data; delete that row"
        raise ReadError(sheet.name, cause, f"row {sheet.rows[0]}")


def _refuse_totals(sheet: Sheet) -> None:
    if sheet.table.num_rows < 3:
        return
    first, *others = (column[-1].as_py() or "" for column in sheet.table.columns)
    sums = [cell for cell in others if cell]
    only_here = pc.index(sheet.table.column(0), first).as_py() == sheet.table.num_rows - 1
    if _TOTAL.fullmatch(first) and only_here and sums and all(map(_NUMBER.match, sums)):
        cause = f"{first!r} looks like a row of totals, not of data; delete that row"
        raise ReadError(sheet.name, cause, f"row {sheet.rows[-1]}")
