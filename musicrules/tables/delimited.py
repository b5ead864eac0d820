"""CSV and TSV, with whichever separator the file really has. Arrow splits them into cells.

Text that a spreadsheet would run as a formula is written after an apostrophe, and read without it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from musicrules.errors import ReadError
from musicrules.files.text import decode
from musicrules.tables.cells import (
    HEAD_ROWS,
    Choose,
    Sheet,
    check_size,
    header_row,
    named_sheet,
    one_chunk,
    tidy,
)
from musicrules.tables.values import is_number

PART_BYTES = 2**24 - 2**20  # so that a part is mostly one of Arrow's blocks
_SEPARATORS = "\t;|,"  # a tie goes to the earlier one, since words and numbers have commas too
_HEAD_CHARACTERS = 2**20
_PREAMBLE = re.compile(r'(?:"?sep=([\t -~])"?|```\w*)[ \t]*(?=[\r\n])')
_QUOTED = r'"(?:[^"]++|"")*+"'
_FRACTION = re.compile(r"-?\d+([.,])\d+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = r"'*[=+\-@\t\r]"
_HARMLESS = r"^[-+]?[0-9.]*$"


def read(file: Path, name: str) -> Sheet:
    return _sheet(file.read_bytes(), file.suffix, name)[0]


def is_long(file: Path) -> bool:
    """Tell whether to read in parts. UTF-16, which has zero bytes, cannot be cut at any newline."""
    with file.open("rb") as stream:
        return file.stat().st_size > 4 * PART_BYTES and b"\0" not in stream.read(_HEAD_CHARACTERS)


def read_in_parts(file: Path, name: str, choose: Choose) -> Iterator[Iterable[Sheet]]:
    """Give the chosen columns together, some rows at a time."""
    parts = _parts(file, name)
    first = next(parts)
    chosen = choose(header := first.table.column_names)

    def cut(part: Sheet) -> Sheet:
        if part.table.column_names != header:
            raise pa.ArrowInvalid("the parts have different columns")
        return replace(part, table=part.table.select(chosen), decimal_comma=first.decimal_comma)

    yield map(cut, chain([first], parts))


def _parts(file: Path, name: str) -> Iterator[Sheet]:
    """Cut the file between rows, and read each part under the lines that head the first."""
    head, above, passed = b"", 0, 0
    with file.open("rb") as stream:
        while data := _whole_rows(stream):
            try:
                part, rows = _sheet(head + data, file.suffix, name)
            except ReadError as error:  # a part may look faulty where the whole is not
                raise pa.ArrowInvalid(str(error)) from None
            yield replace(part, rows=np.asarray(part.rows) + passed)
            if not head and len(part.rows):
                above = int(part.rows[0]) - 1
                head = b"".join(islice(BytesIO(data), above))
            passed += rows - above


def _whole_rows(stream: BinaryIO) -> bytes:
    pieces = [stream.read(PART_BYTES), stream.readline()]
    quotes = sum(piece.count(b'"') for piece in pieces if b'"' in piece)
    while quotes % 2 and (line := stream.readline()):
        pieces.append(line)
        quotes += line.count(b'"')
    return b"".join(pieces)


def _sheet(data: bytes, suffix: str, name: str) -> tuple[Sheet, int]:
    """Give also the number of line ends between the rows, whatever those hold."""
    text, stated = decode(data).replace("\0", ""), None
    del data
    if preamble := _PREAMBLE.match(text):
        stated, text = preamble[1], text[preamble.end() :].rstrip().removesuffix("```")
    lines = _first_lines(text)
    separator = stated or _separator(lines, suffix.lower())
    head = [line.split(separator.strip(" ") or None) for line in lines if line.strip()] or [[""]]
    if separator != "," and _has_row_names(head):
        text = f'""{separator}{text}'
    # Arrow sees a quotation only at the very start of a cell.
    if separator == " " or ('"' in text and ' "' in text):
        opening = rf'(?=[ "])(?<![^{re.escape(separator)}\r\n])'  # plain cells need no visit
        text = re.sub(rf"{opening} *({_QUOTED})?", r"\1", text)
    table, widths = _split(text, separator, mode(map(len, head)), name)
    columns = map(_without_guards, table.columns) if "'" in text else table.columns
    grid = [tidy(one_chunk(column)) for column in columns]
    header, advice = header_row(grid), f"put text with {separator!r} in quotes"
    for extra in grid[widths[header] :]:
        if (row := pc.index(extra.is_valid(), True, start=header).as_py()) >= 0:
            cause = f"{widths[row]} cells under {widths[header]} names; {advice}"
            raise ReadError(name, cause, f"row {row + 1}")
    decimal_comma = separator != "," and _has_decimal_comma(grid, separator)
    return named_sheet(grid, name, header, decimal_comma), len(grid[0]) - 1


def _first_lines(text: str) -> list[str]:
    """Give the first lines, with only the letters and digits of what stands in quotes."""
    plain = re.sub(_QUOTED, lambda cell: re.sub(r"\W", "", cell[0]) or "_", text[:_HEAD_CHARACTERS])
    return re.split(r"\r*\n|\r", plain.strip("\r\n"), maxsplit=HEAD_ROWS)[:HEAD_ROWS]


def _separator(lines: list[str], suffix: str) -> str:
    """Take the mark that stands in the most lines running: titles and notes are set off."""

    def runs(mark: str) -> list[int]:
        marked = "".join("x" if mark in line else " " for line in lines)
        return sorted(map(len, marked.split()), reverse=True)

    mark, words = max(_SEPARATORS, key=runs), [len(line.split()) for line in lines if line.strip()]
    if sum(runs(mark)) > len(words) / 4:  # a list of names may have a comma here and there
        return mark
    if suffix == ".txt" and len(set(words[1:])) == 1 and min(words) > 1:
        return " "
    return "\t" if suffix == ".tsv" else ","


def _has_row_names(head: list[list[str]]) -> bool:
    """Tell R's ``write.table``, which numbers its rows and leaves the header a cell short."""
    names, *rows = head
    numbered = all(len(row) == len(names) + 1 and row[0].isdecimal() for row in rows)
    return numbered and min(len(rows), len(names)) > 1 and all(names) and any(r[-1] for r in rows)


def _split(text: str, separator: str, usual: int, name: str) -> tuple[pa.Table, np.ndarray]:
    """Give the cells and each row's width. Rows of another width are filled up and put back."""
    odd: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    def parse(rows: str, width: int) -> pa.Table:
        types = dict.fromkeys(map(str, range(width)), pa.string())
        # Arrow numbers the rows that it sets aside only when it reads in one thread.
        reading = csv.ReadOptions(column_names=list(types), use_threads=False, block_size=2**24)
        parsing = csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside)
        parsing.newlines_in_values, parsing.ignore_empty_lines = True, False
        converting = csv.ConvertOptions(
            column_types=types, null_values=[""], strings_can_be_null=True
        )
        return csv.read_csv(pa.py_buffer(rows.encode()), reading, parsing, converting)

    check_size(1, usual, usual, name)
    # This last row comes back as it is, unless an open quotation swallows it.
    table = parse(f"{text}\n{separator * (usual - 1)}\0", usual)
    widths = np.full(len(table) + len(odd), usual)
    if table.columns[-1][-1:].to_pylist() != ["\0"]:
        raise ReadError(name, "a quotation mark is never closed", f"row {len(widths)}")
    if odd:
        widths[[row.number - 1 for row in odd]] = [row.actual_columns for row in odd]
        width = int(widths.max())
        check_size(len(widths), width, len(text), name)
        filled = "".join(f"{row.text}{separator * (width - row.actual_columns)}\n" for row in odd)
        table = pa.concat_tables([table, parse(filled, width)], promote_options="default")
        table = table.take(np.argsort(np.argsort(widths != usual, kind="stable")))
    return table.slice(0, len(table) - 1), widths


def _has_decimal_comma(grid: list[pa.Array], separator: str) -> bool | None:
    """Let the numbers that can be read in one way only speak for 1,234 and 1.234."""
    cells = (cell for column in grid for cell in column[:HEAD_ROWS].drop_null().to_pylist())
    marks = {
        number[1]
        for number in filter(None, map(_FRACTION.fullmatch, cells))
        if not _THOUSANDS.fullmatch(number[0]) or (separator, number[1]) == (";", ",")
    }
    return marks == {","} if len(marks) == 1 else None


def _without_guards(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    separator = "\t" if file.suffix.lower() == ".tsv" else ","
    with file.open("wb") as stream:
        for number, part in enumerate(parts):
            if number == 0:
                header = _cells(pa.array(part.column_names, pa.string()))
                stream.write(f"{separator.join(header.to_pylist())}\n".encode())
            for batch in part.to_batches(max_chunksize=8192):
                cells = [_cells(column) for column in batch.columns]
                lines = pc.binary_join_element_wise(*cells, separator, null_handling="replace")
                stream.write("\n".join([*lines.to_pylist(), ""]).encode())


def _cells(column: pa.Array) -> pa.Array:
    if is_number(column):
        return column.cast(pa.string())
    encoded = column.cast(pa.string()).dictionary_encode()
    text = encoded.dictionary
    risky = pc.and_not(
        pc.match_substring_regex(text, f"^{_FORMULA}"), pc.match_substring_regex(text, _HARMLESS)
    )
    text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    # Any separator is quoted: a spreadsheet may split the file at another one than ours.
    special = pc.match_substring_regex(text, f'["\r\n{_SEPARATORS}]')
    return pc.if_else(special, quoted, text).take(encoded.indices)
