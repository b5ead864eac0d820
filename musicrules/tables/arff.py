"""Weka's attribute-relation file format, dense or sparse.

SciPy's reader refuses accents, strings and sparse rows, and garbles escaped text such as O'Neill.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from musicrules.errors import ReadError
from musicrules.files.text import decode
from musicrules.tables.cells import MAX_COLUMNS, Sheet
from musicrules.tables.values import is_number

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_NUMERIC = ("numeric", "real", "integer")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "%": "%", "n": "\n", "r": "\r", "t": "\t"}
_ESCAPING = str.maketrans({plain: f"\\{letter}" for letter, plain in _ESCAPES.items()})
_MAX_CELLS = 10**8


def read(file: Path, name: str) -> Sheet:
    lines = enumerate(re.split(r"\r\n?|\n", decode(file.read_bytes())), 1)
    statements = ((number, tokens) for number, line in lines if (tokens := _tokens(line)))
    # What a sparse row leaves out is 0, or a nominal attribute's first value.
    defaults: dict[str, str] = {}
    numeric = set()
    for number, (keyword, *rest) in statements:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute" or len(rest) < 2 or rest[1].lower() == "relational":
            raise ReadError(name, "expected a plain @attribute, or @data", f"line {number}")
        attribute = _value(rest[0]) or "?"
        if attribute in defaults or len(defaults) == MAX_COLUMNS:
            raise ReadError(name, "a repeated attribute, or too many", f"line {number}")
        if rest[1].lower() in _NUMERIC:
            numeric.add(attribute)
        defaults[attribute] = "0" if attribute in numeric else [*rest, "?", "?"][2]
    if not defaults:
        raise ReadError(name, "no @attribute lines")
    rows = {}
    for number, tokens in statements:
        rows[number] = _row(tokens, list(defaults.values()), name, f"line {number}")
        if len(rows) * len(defaults) > _MAX_CELLS:
            raise ReadError(name, f"more than {_MAX_CELLS:,} values; use Parquet")
    columns = list(zip(*rows.values(), strict=True)) or [()] * len(defaults)
    typed = {
        attribute: _column(tokens, attribute in numeric, name, attribute)
        for attribute, tokens in zip(defaults, columns, strict=True)
    }
    return Sheet(name, pa.table(typed), list(rows), typed=True)


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _value(token: str) -> str | None:
    if len(token) > 1 and token[0] in "'\"" and token[-1] == token[0]:
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return None if token == "?" else token


def _row(tokens: list[str], defaults: list[str], name: str, place: str) -> list[str]:
    if tokens[-3:-2] == ["{"] and len(tokens) > 3:
        raise ReadError(name, "weighted rows are not supported", place)
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise ReadError(name, f"{len(tokens)} values for {len(defaults)} attributes", place)
        return tokens
    try:
        for position, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            defaults[int(position)] = token
    except (ValueError, IndexError):
        raise ReadError(name, "a sparse row needs pairs of index and value", place) from None
    return defaults


def _column(tokens: tuple[str, ...], numeric: bool, name: str, attribute: str) -> pa.Array:
    encoded = pa.array(tokens, pa.string()).dictionary_encode()
    values = pa.array([_value(token) for token in encoded.dictionary.to_pylist()], pa.string())
    try:
        return (values.cast(pa.float64()) if numeric else values).take(encoded.indices)
    except pa.ArrowInvalid as error:
        raise ReadError(name, str(error).lower(), f"attribute {attribute}") from None


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    table = pa.concat_tables(parts).combine_chunks()
    header, cells = [f"@relation {_quote(Path(name).stem)}", ""], []
    for attribute, column in zip(table.column_names, table.columns, strict=True):
        text = column.cast(pa.string())
        if is_number(column):
            declared = "numeric"
            cells.append(pc.replace_substring(text, "inf", "Infinity"))
        else:
            # Weka's learners take nominal attributes and refuse strings.
            values = text.drop_null().unique().sort()
            quoted = [_quote(value) for value in values.to_pylist()]
            declared = f"{{{','.join(quoted)}}}"
            cells.append(pa.array(quoted, pa.string()).take(pc.index_in(text, values)))
        header.append(f"@attribute {_quote(attribute)} {declared}")
    rows = pc.binary_join_element_wise(*cells, ",", null_handling="replace", null_replacement="?")
    file.write_bytes("\n".join([*header, "", "@data", *rows.to_pylist(), ""]).encode())


def _quote(text: str) -> str:
    return text if re.fullmatch(r"[\w./+-]+", text) else f"'{text.translate(_ESCAPING)}'"
