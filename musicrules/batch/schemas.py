"""Join tables whose columns, or whose columns' types, differ from file to file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa

from musicrules.batch.result import Block
from musicrules.tables.columns import arrow_tables


def join_tables(blocks: Sequence[Block]) -> pa.Table:
    made = iter(arrow_tables([block for block in blocks if isinstance(block, dict)]))
    tables = [next(made) if isinstance(block, dict) else block for block in blocks]
    if tables and all(table.schema == tables[0].schema for table in tables):
        return pa.concat_tables(tables)
    schema = common_schema(tables)
    return pa.concat_tables([conform(table, schema) for table in tables] or [pa.table({})])


def common_schema(tables: Iterable[pa.Table]) -> pa.Schema:
    """Find the columns and types that hold all the tables: numbers widen, and text holds all.

    A column without values has a say only if no table has values in it.
    """
    stated: dict[str, set[pa.DataType]] = defaultdict(set)
    filled: dict[str, set[pa.DataType]] = defaultdict(set)
    for table in tables:
        for name, column in zip(table.column_names, table.columns, strict=True):
            stated[name].add(column.type)
            if column.null_count < len(column):
                filled[name].add(column.type)
    return pa.schema({name: _widest(filled[name] or kinds) for name, kinds in stated.items()})


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    present = set(table.column_names)
    columns = [
        table[name].cast(kind) if name in present else pa.nulls(len(table), kind)
        for name, kind in zip(schema.names, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


def _widest(kinds: set[pa.DataType]) -> pa.DataType:
    schemas = [pa.schema({"": kind}) for kind in kinds]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowTypeError:  # Arrow widens numbers, but not to text
        return pa.string()
