"""Excel workbooks. The first visible sheet with a table is read; formulas give their values."""

import errno
import math
import os
import sys
import warnings
import zipfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
from lxml import etree
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.worksheet._reader import WorkSheetParser

from musicrules.errors import MusicRulesError, ReadError, warn
from musicrules.tables.cells import MAX_COLUMNS, Sheet, check_size, header_row, named_sheet, tidy

MAX_ROWS = 1_048_576
MAX_UNPACKED_BYTES = 2**30
_MAX_PACKING = 100  # real sheets shrink to between a fifth and a thirtieth
_SMALL_BYTES = 2**24  # read within seconds, however tightly packed
_MAX_BLANKS = 2 * 10**6  # formatted but empty rows and cells: some seconds' work
_BLANKS_PER_VALUE = 20  # and so many more for each filled cell

_Cells = dict[int, dict[int, str]]
"""The text of a sheet's filled cells, by column and then by row, both from 0."""


def read(file: Path, name: str) -> Sheet:
    limit = min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, _MAX_PACKING * file.stat().st_size))
    too_large = ReadError(name, f"it unpacks to more than {limit >> 20:,} MB; use CSV or Parquet")
    # openpyxl warns of the styles and extensions that it skips.
    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > limit:
                raise too_large
            book = openpyxl.load_workbook(stream, read_only=True)
            sheets = {
                s.title: _cells(s, name) for s in book.worksheets if s.sheet_state == "visible"
            }
        except ReadError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
            raise ReadError(name, f"not an xlsx workbook, or damaged ({error})") from None
    tables = [title for title, cells in sheets.items() if _is_table(cells)]
    first, *others = tables or [title for title, cells in sheets.items() if cells] or [""]
    if others:
        warn(f"{name}: read the sheet {first!r}, and not {', '.join(others)}")
    cells = sheets.get(first, {})
    height = max(map(max, cells.values()), default=0) + 1
    check_size(height, len(cells), sum(map(len, cells.values())), name)
    # A workbook stores a text once, however many cells show it.
    if sum(sum(map(len, column.values())) for column in cells.values()) > limit:
        raise too_large
    grid = [pa.nulls(height, pa.string())] * (max(cells, default=0) + 1)
    for place, column in cells.items():
        grid[place] = tidy(pa.array([*map(column.get, range(height))], pa.string()))
    return named_sheet(grid, name, header_row(grid), decimal_comma=False)


def _cells(sheet: Any, name: str) -> _Cells:
    """Ask openpyxl's parser itself: ``iter_rows`` fills in every gap, up to 16,384 in a row."""
    cells: _Cells = defaultdict(dict)
    blanks = 0
    dates = sheet.parent.epoch, sheet.parent._date_formats, sheet.parent._timedelta_formats
    with sheet._get_source() as xml:
        parser = WorkSheetParser(xml, sheet._shared_strings, True, *dates)
        for number, row in parser.parse():
            parser.row_dimensions.clear()  # or it keeps every row's height and style
            blanks += 1 + len(row)
            if blanks > _MAX_BLANKS:
                raise ReadError(
                    name, "too many empty cells are formatted; copy the table to a new workbook"
                )
            for cell in row:
                if (value := cell["value"]) is not None and (text := str(value)):
                    text = text.removesuffix(" 00:00:00") if cell["data_type"] == "d" else text
                    cells[cell["column"] - 1][number - 1] = sys.intern(text)
                    blanks -= _BLANKS_PER_VALUE
    _fill_merged(cells, parser.merged_cells.mergeCell if parser.merged_cells else (), name)
    return cells


def _fill_merged(cells: _Cells, merged: Iterable[Any], name: str) -> None:
    """Give a cell that is merged downwards to each of its rows that holds anything else."""
    rows: list[int] = []
    room = _MAX_BLANKS
    for span in merged:
        column = cells.get(span.min_col - 1, {})
        if span.min_col == span.max_col and (text := column.get(span.min_row - 1)):
            rows = rows or sorted({row for filled in cells.values() for row in filled})
            below = rows[bisect_left(rows, span.min_row) : bisect_left(rows, span.max_row)]
            if (room := room - len(below)) < 0:
                raise ReadError(name, "too many cells are merged; fill in each row instead")
            column.update(dict.fromkeys(below, text))


def _is_table(cells: _Cells) -> bool:
    """Tell a table from a cover sheet: it has two rows or more beyond the first column."""
    return len({row for place, column in cells.items() if place for row in column}) > 1


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    table = pa.concat_tables(parts)
    if table.num_rows >= MAX_ROWS or table.num_columns > MAX_COLUMNS:
        size = f"{table.num_rows:,} rows of {table.num_columns:,} columns"
        raise MusicRulesError(f"{name}: {size} do not fit in a workbook; use CSV or Parquet")
    try:
        _save(table, file)
    except etree.SerialisationError as error:
        # openpyxl writes a temporary file through lxml, which says IO_ENOSPC for a full disk.
        number = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(number, os.strerror(number)) from None


def _save(table: pa.Table, file: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"
    sheet.append([_cell(sheet, column) for column in table.column_names])
    for batch in table.to_batches(max_chunksize=4096):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            sheet.append([_cell(sheet, value) for value in row])
    sheet.close()
    # lxml overlooks a failure of its last write.
    with Path(sheet._writer.out).open("rb") as written:
        written.seek(max(written.seek(0, os.SEEK_END) - 32, 0))
        if b"</worksheet>" not in written.read():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    book.save(file)


def _cell(sheet: Any, value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        value = str(value)
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
    # Typed and formatted as text, it is neither run as a formula nor turned into a date on editing.
    cell.data_type, cell.number_format = "s", "@"
    return cell
