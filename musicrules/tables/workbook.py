"""Excel workbooks. The first visible sheet with a table is read; formulas give their values."""

import datetime
import math
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from musicrules.errors import MusicRulesError, MusicRulesWarning, ReadError
from musicrules.tables.cells import (
    HEAD_ROWS,
    MAX_COLUMNS,
    Sheet,
    grid_columns,
    header_row,
    named_sheet,
)

MAX_ROWS = 1_048_576
MAX_UNPACKED_BYTES = 2**30


def read(file: Path, name: str) -> Sheet:
    with file.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl speaks of styles and extensions that it skips
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise ReadError(name, "larger than the limit of 1 GB unpacked; use Parquet")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            grids = {s.title: _grid(s) for s in book.worksheets if s.sheet_state == "visible"}
        except ReadError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
            raise ReadError(name, f"not an xlsx workbook, or damaged ({error})") from None
    filled = {title: rows for title, rows in grids.items() if any(rows)}
    tables = [title for title, rows in filled.items() if sum(len(row) > 1 for row in rows) > 1]
    titles = tables or list(filled)
    if len(titles) > 1:
        message = f"{name}: read the sheet {titles[0]!r}, and not {', '.join(titles[1:])}"
        warnings.warn(message, MusicRulesWarning, stacklevel=2)
    rows = filled[titles[0]] if titles else []
    header = header_row(rows[:HEAD_ROWS])
    return named_sheet(grid_columns(rows[header:], name), name, header, decimal_comma=False)


def _grid(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = []
    for values in sheet.iter_rows(values_only=True):
        row = [_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        if len(rows) > MAX_ROWS:
            raise ValueError("more rows than a sheet can have")
    return rows


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    table = pa.concat_tables(parts)
    if table.num_rows >= MAX_ROWS or table.num_columns > MAX_COLUMNS:
        size = f"{table.num_rows:,} rows of {table.num_columns:,} columns"
        raise MusicRulesError(f"{name}: {size} do not fit in a workbook; use CSV or Parquet")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"
    sheet.append([_cell(sheet, column) for column in table.column_names])
    for batch in table.to_batches(max_chunksize=4096):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            sheet.append([_cell(sheet, value) for value in row])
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
