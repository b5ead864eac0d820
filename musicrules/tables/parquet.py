"""Parquet, which keeps its columns' types."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from musicrules.errors import ReadError
from musicrules.tables.cells import Sheet

PART_ROWS = 2**14
_SMALL_BYTES = 2**27
_MAX_PACKING = 1000


def read(file: Path, name: str) -> Sheet:
    (sheet,) = read_parts(file, name, whole=True)
    return sheet


def is_long(file: Path) -> bool:
    return bool(pq.read_metadata(file).num_rows > 4 * PART_ROWS)


def read_parts(file: Path, name: str, *, whole: bool = False) -> Iterator[Sheet]:
    limit = max(_SMALL_BYTES, _MAX_PACKING * file.stat().st_size)
    too_large = ReadError(
        name, f"it unpacks to more than {limit >> 20:,} MB, the limit for a file of its size"
    )
    with file.open("rb") as stream:
        stored = pq.ParquetFile(stream)
        layout, schema = stored.metadata, stored.schema_arrow
        groups = map(layout.row_group, range(layout.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        if sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks) > limit:
            raise too_large
        # A text is stored once, however many rows have it. So it is measured before it is copied.
        coded = {c.path_in_schema for c in chunks if c.has_dictionary_page} & {*schema.names}
        reader = pq.ParquetFile(stream, metadata=layout, read_dictionary=sorted(coded))
        unnamed_index = [column for column in schema.names if column.startswith("__index_level")]
        start, batches = 1, reader.iter_batches(PART_ROWS, use_threads=False)
        for part in [reader.read()] if whole else map(pa.table, batches):
            part.validate(full=True)
            limit -= sum(_decoded_bytes(c) for column in part.columns for c in column.chunks)
            if limit < 0:
                raise too_large
            table = part.cast(schema).drop_columns(unnamed_index).replace_schema_metadata()
            yield Sheet(name, table, range(start, start + table.num_rows), typed=True)
            start += table.num_rows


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
