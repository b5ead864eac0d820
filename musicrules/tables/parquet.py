"""Parquet, which keeps its columns' types."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from musicrules.errors import ReadError
from musicrules.tables.cells import LONG_ROWS, Choose, Sheet

_SMALL_BYTES = 2**27
_MAX_PACKING = 1000


def read(file: Path, name: str) -> Sheet:
    with file.open("rb") as stream:
        stored = _Stored(stream, file.stat().st_size, name)
        sheet = stored.sheet(None)
    return replace(sheet, table=sheet.table.cast(stored.schema).drop_columns(stored.index))


def is_long(file: Path) -> bool:
    return bool(pq.read_metadata(file).num_rows > LONG_ROWS)


def read_in_parts(file: Path, name: str, choose: Choose) -> Iterator[Iterable[Sheet]]:
    """Give each chosen column by itself, as one part. Its text is stored once, as in the file."""
    with file.open("rb") as stream:
        stored = _Stored(stream, file.stat().st_size, name)
        header = [column for column in stored.schema.names if column not in stored.index]
        if len(set(header)) < len(header):
            raise pa.ArrowInvalid("two columns have one name")
        for column in choose(header):
            yield [stored.sheet([column])]


class _Stored:
    """An open file, and how much more may be unpacked from it."""

    def __init__(self, stream: BinaryIO, size: int, name: str) -> None:
        self._name, self._room = name, max(_SMALL_BYTES, _MAX_PACKING * size)
        self._too_large = ReadError(
            name,
            f"it unpacks to more than {self._room >> 20:,} MB, the limit for a file of its size",
        )
        stored = pq.ParquetFile(stream)
        layout, fields = stored.metadata, stored.schema_arrow
        groups = map(layout.row_group, range(layout.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        if sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks) > self._room:
            raise self._too_large
        # A text is stored once, however many rows have it. So it is measured before it is copied.
        coded = {c.path_in_schema for c in chunks if c.has_dictionary_page} & {*fields.names}
        self._reader = pq.ParquetFile(stream, metadata=layout, read_dictionary=sorted(coded))
        self.schema = fields.remove_metadata()
        self.index = [column for column in fields.names if column.startswith("__index_level")]

    def sheet(self, columns: list[str] | None) -> Sheet:
        table = self._reader.read(columns, use_threads=columns is None)
        table.validate(full=True)
        self._room -= sum(_decoded_bytes(c) for column in table.columns for c in column.chunks)
        if self._room < 0:
            raise self._too_large
        return Sheet(self._name, table.replace_schema_metadata(), range(1, len(table) + 1), True)


def _decoded_bytes(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type) or pa.types.is_primitive(values.type.value_type):
        return values.nbytes
    return pc.sum(pc.binary_length(values.dictionary).take(values.indices), min_count=0).as_py()


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    rest = iter(parts)
    first = next(rest)
    with file.open("wb") as stream, pq.ParquetWriter(stream, first.schema) as writer:
        for part in chain([first], rest):
            writer.write_table(part)
