"""From what a user names, files, folders or manifests, to one expression table."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from musicrules.batch.chunks import split
from musicrules.batch.result import BatchResult, joined
from musicrules.batch.runner import Runner
from musicrules.batch.schemas import join_tables
from musicrules.batch.tabulation import Recipe, Tables, checked_destination, tabulate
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
    parts = dict(runner.run(work, split(pieces), "Performances"))
    result = joined(parts[position] for position in sorted(parts))
    if not result.rows:
        raise BatchError(result.failures)
    names, tables = [piece.name for piece in pieces], []
    for unit in units:
        if blocks := [own[unit] for own in result.rows if unit in own]:
            kind, rows = UNITS[unit].kind, [join_tables(blocks).combine_chunks()]
            (table,) = _described(kind, manifests, names, rows.__iter__)
            tables.append(Table(to_frame(table), kind))
    result.inputs = pieces
    return result.with_rows(tables)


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
