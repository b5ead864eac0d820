"""From what a user names, files, folders or manifests, to one expression table."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.batch.chunks import split
from musicrules.batch.result import BatchResult, joined
from musicrules.batch.runner import Runner
from musicrules.batch.schemas import common_schema, join_tables
from musicrules.batch.tabulation import Recipe, Tables, batches, checked_destination, tabulate
from musicrules.collection.annotation_files import with_tables
from musicrules.collection.gathering import gather_performances, with_defaults
from musicrules.collection.manifest import Manifest
from musicrules.collection.melody_files import with_melody_corrections
from musicrules.errors import BatchError
from musicrules.expression.units.registry import UNITS
from musicrules.files.atomic import PathLike
from musicrules.kinds import with_metadata
from musicrules.model.renumbering import checked_offset
from musicrules.pipelines.performances import PerformanceSettings, expression_rows, rows_by_unit
from musicrules.pipelines.works import WorkNames
from musicrules.tables.cells import LONG_ROWS, Sheet
from musicrules.tables.columns import Columns
from musicrules.tables.compact import compact_columns, frame_of
from musicrules.tables.frames import to_frame
from musicrules.tables.schema import Table, TableKind


def tabulate_performances(
    given: list[Any],
    annotations: PathLike | list[PathLike] | None,
    settings: PerformanceSettings,
    runner: Runner,
    stream_to: PathLike | None,
    *,
    bar_offset: int = 0,
    transcribed: bool | None = None,
    melody_corrections: Any = None,
) -> BatchResult:
    """Find and pair the performances, and describe each with its manifest's metadata."""
    destination = checked_destination(stream_to, given)
    pieces, manifests = gather_performances(given, realign=settings.realign)
    pieces = with_defaults(pieces, checked_offset(bar_offset), transcribed)
    if annotations is not None:
        pieces = with_tables(pieces, annotations, "annotations")
    pieces = with_melody_corrections(pieces, melody_corrections)
    finish = partial(
        _described, UNITS[settings.unit].kind, manifests, [piece.name for piece in pieces]
    )
    recipe = Recipe("Performances", expression_rows, settings, finish)
    return tabulate(recipe, pieces, runner, destination)


def tabulate_units(
    given: list[Any], units: Sequence[str], settings: PerformanceSettings, runner: Runner
) -> BatchResult[list[Table]]:
    """Give a table for each of several units, from one reading of the performances."""
    pieces, manifests = gather_performances(given, realign=settings.realign)
    pieces = with_melody_corrections(with_defaults(pieces, 0), None)
    work = partial(rows_by_unit, units, settings)
    chunks = split(pieces)
    with closing(runner.run(work, chunks, "Performances")) as outcomes:
        parts = {at: part.with_rows([_by_unit(units, part.rows)]) for at, part in outcomes}
    result = joined(parts.pop(position) for position in range(len(chunks)))
    names, tables = [piece.name for piece in pieces], []
    for unit in units:
        if own := [made.pop(unit) for made in result.rows if unit in made]:
            kind, count, schema = UNITS[unit].kind, sum(map(len, own)), common_schema(own)
            rows = _described(kind, manifests, names, partial(batches, _emptying(own), schema))
            tables.append(Table(_frame(rows, count, kind), kind))
    if not tables:
        raise BatchError(result.failures)
    result.inputs = pieces
    return result.with_rows(tables)


def _by_unit(units: Sequence[str], made: list[dict[str, Columns]]) -> dict[str, pa.Table]:
    blocks = {unit: [own[unit] for own in made if unit in own] for unit in units}
    return {unit: join_tables(own) for unit, own in blocks.items() if own}


def _emptying(tables: list[pa.Table]) -> Iterator[pa.Table]:
    while tables:
        yield tables.pop(0)


def _frame(tables: Iterator[pa.Table], count: int, kind: TableKind) -> pd.DataFrame:
    """Join the parts. A long table is held as compactly as if it came from a file."""
    if count <= LONG_ROWS:
        return to_frame(pa.concat_tables(tables))
    sheets = (Sheet(kind.name, table, range(len(table)), typed=True) for table in tables)
    types = {column.name: column.kind for column in kind.columns}
    narrow = {column.name for column in kind.columns if column.role == "attribute"}
    return frame_of(dict(compact_columns(sheets, types, narrow)))


def _described(
    kind: TableKind, manifests: list[Manifest], names: list[str], tables: Tables
) -> Iterator[pa.Table]:
    """Name the works, and add the metadata of the manifests, whose rows are the first pieces."""
    metadata = join_tables([manifest.metadata() for manifest in manifests])
    fields = [name for name in metadata.column_names if name != "piece"]
    listed = pa.array(names[: sum(len(manifest.pieces) for manifest in manifests)], pa.string())
    for table in map(WorkNames().settle, tables()):
        rows = pc.index_in(table["piece"], listed)
        columns = {name: metadata[name].take(rows) for name in fields}
        yield with_metadata(table, columns, table.num_columns, kind)
