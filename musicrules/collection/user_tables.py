"""A table that a user keeps about their files: labels and metadata, or a manifest."""

import os
import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from musicrules.errors import MusicRulesError, ReadError
from musicrules.files.atomic import PathLike
from musicrules.tables.cells import Sheet, column_key, match_column
from musicrules.tables.frames import frame_sheet
from musicrules.tables.io import load_sheet, without_row_numbers
from musicrules.tables.values import is_number, typed_column, typed_table

TableLike: TypeAlias = PathLike | pd.DataFrame


def whole_number(text: str) -> str:
    """Undo the ``1.0`` that pandas and spreadsheets make of 1 in a column with gaps."""
    return re.sub(r"^(\d+)([.,]00?|(\.0*)?[eE]\+?0+)$", r"\1", text)


def _without_row_numbers(sheet: Sheet) -> Sheet:
    names = sheet.table.column_names
    first = replace(sheet, table=sheet.table.select(range(min(len(names), 3))))
    with warnings.catch_warnings(action="ignore"), suppress(ReadError):
        dropped = first.table.num_columns - without_row_numbers(typed_table(first, {})).num_columns
        return replace(sheet, table=sheet.table.select(range(dropped, len(names))))
    return sheet


class UserTable:
    """``cells`` maps each column's name, in lower case with underscores, to its values as text."""

    def __init__(self, table: TableLike | Sheet, description: str) -> None:
        if isinstance(table, Sheet):
            self._sheet = table
        elif isinstance(table, pd.DataFrame):
            self._sheet = frame_sheet(table, description)
        elif isinstance(table, str | os.PathLike):
            self._sheet = load_sheet(table)
        else:
            raise MusicRulesError(f"{description} must be a path or a DataFrame")
        self._sheet = _without_row_numbers(self._sheet)
        self.name, self.rows = self._sheet.name, self._sheet.rows
        self.headers = self._sheet.table.column_names
        self._given: dict[str, pa.Array] = {}
        for header in self.headers:
            if column_key(header) in self._given:
                raise ReadError(self.name, f"two columns are called {column_key(header)!r}")
            self._given[column_key(header)] = self._sheet.table[header].combine_chunks()
        if not self._sheet.table.num_rows:
            raise ReadError(self.name, "the table has no rows")
        self._text = {
            name: typed_column(cells, "text", name, self._sheet)
            for name, cells in self._given.items()
        }
        self.cells = {name: text.to_pylist() for name, text in self._text.items()}

    def with_header(self, names: Sequence[str]) -> "UserTable":
        """Put these names on top, for a table whose first row turns out to be data."""
        cells = zip(self.headers, self.cells.values(), strict=True)
        table = pa.table([[first, *rest] for first, rest in cells], names=names)
        rows = [self.rows[0] - 1, *self.rows]
        return UserTable(replace(self._sheet, table=table, rows=rows), self.name)

    def first_of(self, names: Sequence[str]) -> str | None:
        return next((name for name in names if name in self.cells), None)

    def find(self, name: str) -> str:
        return match_column(list(self.cells), name, self.name)

    def metadata(
        self, positions: Sequence[int | None], without: Collection[str | None]
    ) -> dict[str, pa.Array]:
        """Give these rows of the other columns; a position of None gives missing values."""
        rows = pa.array(positions, pa.int64())
        return {
            name: cells.take(rows) for name, cells in self._typed.items() if name not in without
        }

    def error(self, position: int, cause: str) -> ReadError:
        return ReadError(self.name, cause, f"row {self.rows[position]}")

    @cached_property
    def _typed(self) -> dict[str, pa.Array]:
        """Make numbers of those columns that lose nothing by it, such as an ``NA``."""
        columns = dict(self._text)
        for name, text in self._text.items():
            with warnings.catch_warnings(action="ignore"), suppress(ReadError):
                typed = typed_column(self._given[name], None, name, self._sheet)
                same_count = len(typed.unique()) == len(text.unique())
                if is_number(typed) and typed.null_count == text.null_count and same_count:
                    columns[name] = typed
        return columns
