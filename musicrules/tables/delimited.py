"""CSV and TSV, with whichever separator the file really has.

Text that a spreadsheet would run as a formula is written after an apostrophe, and read without it.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from musicrules.errors import ReadError
from musicrules.files.text import decode
from musicrules.tables.cells import HEAD_ROWS, Sheet, grid_columns, header_row, named_sheet

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 2**20
_PREAMBLE = re.compile(r'(?:"?sep=(.)"?|```\w*)[ \t]*(?=[\r\n])')
_FRACTION = re.compile(r"-?\d+([.,])\d+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = r"'*[=+\-@\t\r]"
_HARMLESS = r"^[-+]?[0-9.]*$"


def read(file: Path, name: str) -> Sheet:
    text = decode(file.read_bytes())
    stated = None
    if preamble := _PREAMBLE.match(text):
        stated, text = preamble[1], text[preamble.end() :].rstrip().removesuffix("```")
    separator = stated or _find_separator(text, file.suffix.lower())
    try:
        head = _head(text, separator)
        if _has_row_names(head, separator):
            text, head = f'""{separator}{text}', [["", *head[0]], *head[1:]]
        header = header_row(head)
        width = len(head[header]) if head else 0
        columns = _regular_columns(text, separator, width) if header == 0 and width else None
        if columns is None:
            columns = grid_columns(_checked_rows(text, separator, header, width, name), name)
    except csv.Error as error:
        raise ReadError(name, f"a quotation mark is never closed ({error})") from None
    if "'" in text:
        columns = [_without_guards(column) for column in columns]
    return named_sheet(columns, name, header, _has_decimal_comma(head, separator))


def _has_decimal_comma(head: list[list[str]], separator: str) -> bool | None:
    """Let the numbers that can be read in one way only speak for 1,234 and 1.234."""
    if separator == ",":
        return False
    numbers = filter(None, (_FRACTION.fullmatch(cell.strip()) for row in head for cell in row))
    marks = {
        number[1]
        for number in numbers
        if not _THOUSANDS.fullmatch(number[0]) or (separator, number[1]) == (";", ",")
    }
    return marks == {","} if len(marks) == 1 else None


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _head(text: str, separator: str) -> list[list[str]]:
    return list(islice(_rows(text[:_HEAD_CHARACTERS], separator), HEAD_ROWS))


def _has_row_names(head: list[list[str]], separator: str) -> bool:
    """Tell R's ``write.table``, whose header is a cell short. With commas that may be decimals."""
    if separator == "," or len(head) < 3 or len(head[0]) < 2 or not all(head[0]):
        return False
    numbered = (len(row) == len(head[0]) + 1 and row[0].isdecimal() for row in head[1:])
    return all(numbered) and any(row[-1] for row in head[1:])


def _find_separator(text: str, suffix: str) -> str:
    """Take the separator that splits most rows as it splits the header, and then the finest."""

    def fit(separator: str) -> tuple[float, bool, int]:
        try:
            head = [row for row in _head(text, separator) if any(row)]
        except csv.Error:
            head = []
        if _has_row_names(head, separator):
            return 1, True, len(head[0])
        header = header_row(head)
        widths = [len(row) for row in head[header:]]
        if not widths or widths[0] < 2:
            return 0, False, 0
        agreeing = sum(1 if width == widths[0] else (1 < width < widths[0]) / 2 for width in widths)
        # Commas between all rows' words or decimals are likelier than stray tabs or semicolons.
        return agreeing / len(head), separator != ",", widths[0]

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    # Decimal commas split the rows of a one-column table, but not its header.
    if fits[best][0] > 0.25:
        return best
    if suffix == ".txt" and fit(" ")[0] == 1:
        return " "
    return "\t" if suffix == ".tsv" else ","


def _regular_columns(text: str, separator: str, width: int) -> list[pa.Array] | None:
    """Split a file whose rows are all alike with Arrow, which is many times faster than ``csv``."""
    if text.count('"') % 2 or f'{separator} "' in text or separator == " ":
        return None
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def _checked_rows(text: str, separator: str, header: int, width: int, name: str) -> list[list[str]]:
    # The mark comes back as a row of its own unless an open quotation swallows it.
    *rows, last = list(_rows(f"{text}\n.", separator))
    if last != ["."]:
        raise ReadError(name, "a quotation mark is never closed", f"row {len(rows) + 1}")
    for number, row in enumerate(rows[header:], header + 1):
        if any(cell.strip() for cell in row[width:]):
            cause = f"{len(row)} cells under {width} names; put text with {separator!r} in quotes"
            raise ReadError(name, cause, f"row {number}")
    return rows[header:]


def _without_guards(cells: pa.Array) -> pa.Array:
    if not pc.starts_with(cells, "'").true_count:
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
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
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
