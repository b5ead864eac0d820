"""Parquet, which keeps its columns' types."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from musicrules.tables.cells import Sheet


def read(file: Path, name: str) -> Sheet:
    with file.open("rb") as stream:
        table = pq.ParquetFile(stream).read()
    table.validate(full=True)
    unnamed_index = [column for column in table.column_names if column.startswith("__index_level")]
    table = table.drop_columns(unnamed_index).replace_schema_metadata()
    return Sheet(name, table, range(1, table.num_rows + 1), typed=True)


def write(parts: Iterable[pa.Table], file: Path, name: str) -> None:
    rest = iter(parts)
    first = next(rest)
    with file.open("wb") as stream, pq.ParquetWriter(stream, first.schema) as writer:
        for part in chain([first], rest):
            writer.write_table(part)
