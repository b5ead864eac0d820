"""Keep the finished parts of a table: in memory, or on disk so that a run can be resumed.

On disk each part is an Arrow file named after a digest of the release, the settings and its files'
names, sizes and times. A part that another release or other settings made is never picked up.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import musicrules
from musicrules.batch.rows import Rows
from musicrules.errors import Failure
from musicrules.files.atomic import replacing

_FORMAT = 1
_ACCOUNT = ("failures", "records", "remarks")


@dataclass(frozen=True)
class Part:
    """A chunk's rows, and the fields of :class:`Rows` that account for its files."""

    table: pa.Table
    account: dict[str, list[Any]]


def make_part(outcome: Sequence[Rows | Failure]) -> Part:
    pieces = [Rows(failures=[item]) if isinstance(item, Failure) else item for item in outcome]
    tables = [_block_table(block) for piece in pieces for block in piece.blocks]
    account = {name: [x for piece in pieces for x in getattr(piece, name)] for name in _ACCOUNT}
    return Part(join_tables(tables), account)


def join_tables(tables: Sequence[pa.Table]) -> pa.Table:
    schema = common_schema(map(telling_schema, tables))
    return pa.concat_tables([conform(table, schema) for table in tables] or [pa.table({})])


def part_key(settings: str, items: Sequence[Any]) -> str:
    stamps = [(item.file, item.source_file, item.stamp) for item in items]
    described = json.dumps([_FORMAT, musicrules.__version__, settings, stamps])
    return hashlib.sha256(described.encode()).hexdigest()[:32]


class Spool:
    """Holds parts by key, in a hidden folder beside ``output`` or, without one, in memory."""

    def __init__(self, output: Path | None) -> None:
        self._folder = output and output.with_name(f".{output.name}.resume")
        self._held: dict[str, Part] = {}

    def get(self, key: str) -> Part | None:
        if not self._folder:
            return self._held.get(key)
        try:
            table = pa.ipc.open_file((self._folder / f"{key}.arrow").read_bytes()).read_all()
            account = json.loads(table.schema.metadata[b"account"])
        except (OSError, pa.ArrowException):
            return None  # not made yet, or cut short by a power failure
        return Part(table.replace_schema_metadata(), account)

    def put(self, key: str, part: Part) -> None:
        if not self._folder:
            self._held[key] = part
            return
        table = part.table.combine_chunks()
        table = table.replace_schema_metadata({"account": json.dumps(part.account)})
        with (
            replacing(self._folder / f"{key}.arrow") as draft,
            draft.open("wb") as stream,
            pa.ipc.new_file(stream, table.schema) as writer,
        ):
            writer.write_table(table)

    def discard(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def telling_schema(table: pa.Table) -> dict[str, tuple[pa.DataType, bool]]:
    """Give each column's type, and whether it has any value to bear that type out."""
    return {
        name: (column.type, column.null_count < len(column))
        for name, column in zip(table.column_names, table.columns, strict=True)
    }


def common_schema(schemas: Iterable[dict[str, tuple[pa.DataType, bool]]]) -> pa.Schema:
    """Find the columns and types that hold all the tables: numbers widen, and text holds all."""
    seen: dict[str, set[tuple[pa.DataType, bool]]] = {}
    for schema in schemas:
        for name, told in schema.items():
            seen.setdefault(name, set()).add(told)
    return pa.schema({name: _common_type(told) for name, told in seen.items()})


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    present = set(table.column_names)
    columns = [
        table[name].cast(kind) if name in present else pa.nulls(len(table), kind)
        for name, kind in zip(schema.names, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


def _common_type(told: set[tuple[pa.DataType, bool]]) -> pa.DataType:
    kinds = {kind for kind, borne_out in told if borne_out} or {kind for kind, _ in told}
    if len(kinds) == 1:
        return kinds.pop()
    numeric = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    return pa.float64() if numeric else pa.string()


def _block_table(block: Any) -> pa.Table:
    if isinstance(block, pa.Table):
        return block
    length = max(len(values) for values in block.values() if not isinstance(values, str))
    return pa.table({name: _column(values, length) for name, values in block.items()})


def _column(values: Any, length: int) -> pa.Array:
    if isinstance(values, str):
        return pa.repeat(values, length)
    numeric = isinstance(values, np.ndarray) and values.dtype != object
    return pa.array(values, None if numeric else pa.string(), from_pandas=True)
