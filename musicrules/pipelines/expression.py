"""From what a user names, files, folders or manifests, to one expression table."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.batch.schemas import join_tables
from musicrules.batch.tabulation import Recipe, Tables, checked_destination, tabulate
from musicrules.collection.annotation_files import with_annotations
from musicrules.collection.discovery import find_sources
from musicrules.collection.manifest import Manifest
from musicrules.collection.pairing import pair_files
from musicrules.collection.performances import named
from musicrules.expression.units.registry import UNITS
from musicrules.files.atomic import PathLike
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.kinds import with_metadata
from musicrules.pipelines.performances import PerformanceSettings, expression_rows
from musicrules.pipelines.works import WorkNames
from musicrules.tables.io import READABLE_SUFFIXES
from musicrules.tables.schema import TableKind


def tabulate_performances(
    given: list[Any],
    annotations: PathLike | list[PathLike] | None,
    settings: PerformanceSettings,
    runner: Runner,
    stream_to: PathLike | None,
) -> BatchResult:
    """Find and pair the performances, and describe each with its manifest's metadata."""
    destination = checked_destination(stream_to, given)
    manifests = [Manifest(item, realign=settings.realign) for item in given if _is_manifest(item)]
    pieces = [piece for manifest in manifests for piece in manifest.pieces]
    if len(manifests) < len(given) or not given:
        files = [item for item in given if not _is_manifest(item)]
        pieces += pair_files(find_sources(files, MUSIC_SUFFIXES), realign=settings.realign)
    pieces = named(pieces)
    if annotations is not None:
        pieces = with_annotations(pieces, annotations)
    finish = partial(
        _described, UNITS[settings.unit].kind, manifests, [piece.name for piece in pieces]
    )
    recipe = Recipe("Performances", expression_rows, settings, finish)
    return tabulate(recipe, pieces, runner, destination)


def _is_manifest(item: Any) -> bool:
    if isinstance(item, str | os.PathLike):
        return Path(item).suffix.lower() in READABLE_SUFFIXES and not Path(item).is_dir()
    return isinstance(item, pd.DataFrame)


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
