"""Give a table's columns their types: numbers however they are spelt, and text left as text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from musicrules.errors import ReadError, warn
from musicrules.tables.cells import Sheet, bare_key, column_key, one_chunk
from musicrules.tables.metres import METRE_COLUMN, restored_metres
from musicrules.tables.schema import Kind

HIGH_LOW = frozenset("HL")
"""What a numeric column holds once it has been discretised."""

_NO_NUMBER = re.compile(r"na|n/a|nan|null|none|\?|-|#n/a|#nv|#[a-z/0]+[!?]", re.IGNORECASE)
_PLAIN = r"[-+]?((0|[1-9]\d{0,17})(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
_IS_PLAIN = re.compile(_PLAIN, re.ASCII)
_NOT_PLAIN = r"^[-+]?(0\d|\d{19}|0[xX])"  # Arrow would read these codes as numbers
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}
_WHOLE_WITH_POINT = re.compile(r"^(-?\d+)[.,]0+$")  # how pandas saves 1 in a column with gaps
_FEW_VALUES = 100  # more than this are names or titles, not classes
_FEW_STRAYS = 3  # more words than this among numbers are no slip

_Fault = Callable[[str, str], ReadError]
"""Makes the error for a value and a cause, with the value's first row."""


def typed_table(sheet: Sheet, kinds: Mapping[str, Kind]) -> pa.Table:
    """Type each column as ``kinds`` says, under its name there, or else by its values."""
    names = known_spellings(sheet.table.column_names, kinds)
    columns = [
        typed_column(one_chunk(chunks), kinds.get(name), name, sheet)
        for name, chunks in zip(names, sheet.table.columns, strict=True)
    ]
    return pa.table(columns, names=names)


def known_spellings(header: Sequence[str], known: Collection[str]) -> list[str]:
    """Spell each name as in ``known``, unless another column has that spelling already."""
    free = {bare_key(name): name for name in set(known).difference(header)}
    return [name if name in known else free.pop(bare_key(name), name) for name in header]


def is_number(column: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def typed_column(cells: pa.Array, kind: Kind | None, name: str, sheet: Sheet) -> pa.Array:
    if sheet.typed and (kind is None or (kind == "numeric" and is_number(cells))):
        return cells
    cells = cells.cast(pa.string())
    may_be_grouped = sheet.decimal_comma and pc.match_substring(cells, ".").true_count
    if kind in (None, "numeric") and not may_be_grouped:
        numbers = _plain_numbers(cells)
        if numbers is not None:
            return numbers
    encoded = cells.dictionary_encode()
    values = encoded.dictionary.to_pylist()
    if not name.endswith("_file"):  # a path must keep its spelling to be found again
        values = [_plain_text(value) for value in values]
    if kind == "nominal" and name != "label":
        values = [_WHOLE_WITH_POINT.sub(r"\1", value.replace("−", "-")) for value in values]
    is_flag = set(map(str.lower, values)) <= {"true", "false"} and not cells.null_count
    if is_flag and kind in (None, "numeric"):
        return cells.cast(pa.bool_())

    def fault(value: str, cause: str) -> ReadError:
        row = sheet.rows[pc.index(encoded.indices, values.index(value)).as_py()]
        return ReadError(sheet.name, f"{value!r} {cause}", f"row {row}, column {name}")

    if kind in (None, "numeric") and not set(values) <= HIGH_LOW:
        spelt = _spelt_numbers(values, kind == "numeric", sheet.decimal_comma, fault)
        if spelt is not None:
            respelt = pa.array(map(spelt.get, values), pa.string())
            return _plain_numbers(respelt.take(encoded.indices))
    metres = restored_metres(values) if METRE_COLUMN.search(column_key(name)) else {}
    for value in (value for value, metre in metres.items() if metre is None):
        cause = "is a metre that a spreadsheet turned into a date; format the column as text"
        raise fault(value, f"{cause} and type it again, or use an xlsx file")
    if kind != "text" and len(values) <= _FEW_VALUES:
        _warn_of_spellings([value for value in values if value not in metres], fault)
    return pa.array(map(metres.get, values, values), pa.string()).take(encoded.indices)


def _plain_text(value: str) -> str:
    return unicodedata.normalize("NFC", value).replace("\xa0", " ").rstrip("\0")


def _plain_numbers(cells: pa.Array) -> pa.Array | None:
    """Convert a column in one step if all of it is spelt as programs spell numbers."""
    try:
        cells[:50].cast(pa.float64())  # failing on a whole column of words is slow
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    whole = pc.equal(pc.floor(numbers), numbers)
    if pc.match_substring_regex(cells.filter(whole).unique(), _NOT_PLAIN).true_count:
        return None
    if whole.true_count < len(cells) or not len(cells):
        return numbers
    try:
        exact = pc.max(pc.abs(numbers)).as_py() < 2**53
        return (numbers if exact else cells).cast(pa.int64())
    except pa.ArrowInvalid:
        return numbers


def _spelt_numbers(
    values: list[str], required: bool, decimal_comma: bool | None, fault: _Fault
) -> dict[str, str | None] | None:
    """Respell decimal commas and thousands, less the signs for "missing"; None if this is text."""
    stated = [value for value in values if not _NO_NUMBER.fullmatch(value)]
    if not required and sum(not value[:1].isalpha() for value in stated) * 2 <= len(stated):
        return None
    point, comma = ({value: _spelt(value, mark) for value in stated} for mark in ".,")
    likelier_first = (comma, point) if decimal_comma else (point, comma)
    best = max(likelier_first, key=lambda spelt: sum(map(bool, spelt.values())))
    if strays := [value for value in stated if not best[value]]:
        if required:
            raise fault(strays[0], "is not a number")
        are_few = len(strays) <= _FEW_STRAYS and len(stated) > 2 * len(strays)
        if are_few and not strays[0].isdecimal():
            warn(str(fault(strays[0], "is not a number, so the whole column is read as text")))
        return None
    if decimal_comma is None and all(point.values()) and all(comma.values()):
        for value in (value for value in stated if point[value] != comma[value]):
            raise fault(value, "may be a fraction or thousands; write it without a comma")
    return best


def _warn_of_spellings(values: list[str], fault: _Fault) -> None:
    spellings: dict[str, str] = {}
    for value in values:
        first = spellings.setdefault(column_key(value).rstrip("."), value)
        if first != value and len(value) > 3:  # the chords "VII" and "vii" differ on purpose
            warn(str(fault(value, f"is spelt {first!r} in other rows; the two are kept apart")))
            break


def _spelt(value: str, decimal_mark: str) -> str | None:
    """Respell a number as programs do, given its decimal mark; None if it is no such number."""
    value = unicodedata.normalize("NFKC", value).replace("−", "-")
    value = re.sub(r" ?%$", "e-2", value)
    if grouped := _GROUPED[decimal_mark].fullmatch(value):
        value = value.replace(grouped[1][0], "")
    if decimal_mark == ",":
        value = "" if "." in value else value.replace(",", ".")
    return value if _IS_PLAIN.fullmatch(value) else None
