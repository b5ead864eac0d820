"""One row a melody note, with its attributes, measurements and expressive labels."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.batch.schemas import join_tables
from musicrules.batch.tabulation import Recipe, checked_destination, tabulate
from musicrules.collection.annotation_files import with_annotations
from musicrules.collection.discovery import as_list, find_sources
from musicrules.collection.manifest import Manifest
from musicrules.collection.pairing import pair_files
from musicrules.collection.performances import named
from musicrules.expression.settings import ExpressionSettings
from musicrules.files.atomic import PathLike
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.formats.sources import MusicLike
from musicrules.kinds import with_metadata
from musicrules.pipelines.performances import PerformanceSettings, expression_rows
from musicrules.tables.io import READABLE_SUFFIXES


def expression_table(
    paths: MusicLike | pd.DataFrame | Iterable[MusicLike | pd.DataFrame],
    *,
    realign: bool = False,
    annotations: PathLike | list[PathLike] | None = None,
    settings: ExpressionSettings | None = None,
    timing_threshold: float | None = None,
    running_tempo: int | None = None,
    velocity_threshold: float | None = None,
    staccato_below: float | None = None,
    legato_above: float | None = None,
    min_confidence: float | None = None,
    melody_part: int | str | None = None,
    melody_staff: int | None = None,
    melody_voice: int | None = None,
    global_tempo: str | None = None,
    stream_to: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Describe and label every melody note of a collection of performances.

    Parameters
    ----------
    paths
        Match files; scores with their recordings; folders or zip archives of them; or a manifest,
        as a file or a DataFrame. A list may also hold a music21 stream as the score, and mido or
        pretty_midi objects as its recordings.
    realign
        Align scores and recordings even where there is a match file.
    annotations
        A table of analysis by note id, or a folder of tables named after the scores.
    settings
        An :class:`~musicrules.ExpressionSettings`. It explains the next ten parameters and has
        their defaults; any of them that is given takes the place of its setting.
    timing_threshold, running_tempo, velocity_threshold, staccato_below, legato_above
        The limits of the classes, such as ``running_tempo=20``.
    min_confidence
        A less certain match gives no measurements.
    melody_part, melody_staff, melody_voice, global_tempo
        Where the melody is, such as ``melody_staff=1``, and whether the piece is slow or fast.
    stream_to, jobs, scheduler, timeout
        As for :func:`musicrules.read_notes`.

    Returns
    -------
    DataFrame
        ``attrs["alignments"]`` has a summary of each piece. ``attrs["failures"]`` lists the
        performances that failed or could not be paired, which also raise a warning.
    """
    named_settings: dict[str, Any] = {
        "timing_threshold": timing_threshold,
        "running_tempo": running_tempo,
        "velocity_threshold": velocity_threshold,
        "staccato_below": staccato_below,
        "legato_above": legato_above,
        "min_confidence": min_confidence,
        "melody_part": melody_part,
        "melody_staff": melody_staff,
        "melody_voice": melody_voice,
        "global_tempo": global_tempo,
    }
    changes = {name: value for name, value in named_settings.items() if value is not None}
    chosen = PerformanceSettings(replace(settings or ExpressionSettings(), **changes), realign)
    given, runner = as_list(paths), Runner(jobs, scheduler, timeout)
    destination = checked_destination(stream_to, given)
    manifests = [Manifest(item, realign=realign) for item in given if _is_manifest(item)]
    pieces = [piece for manifest in manifests for piece in manifest.pieces]
    if len(manifests) < len(given) or not given:
        files = [item for item in given if not _is_manifest(item)]
        pieces += pair_files(find_sources(files, MUSIC_SUFFIXES), realign=realign)
    pieces = named(pieces)
    if annotations is not None:
        pieces = with_annotations(pieces, annotations)
    checked_destination(
        stream_to, [piece.annotations.path for piece in pieces if piece.annotations]
    )
    finish = partial(_described, manifests, [piece.name for piece in pieces])
    recipe = Recipe("Performances", expression_rows, chosen, finish)
    result = tabulate(recipe, pieces, runner, destination)
    return publish(result, "expression_table", alignments=result.records)


def _is_manifest(item: Any) -> bool:
    if isinstance(item, str | os.PathLike):
        return Path(item).suffix.lower() in READABLE_SUFFIXES and not Path(item).is_dir()
    return isinstance(item, pd.DataFrame)


def _described(
    manifests: list[Manifest], names: list[str], tables: Iterator[pa.Table]
) -> Iterator[pa.Table]:
    """Add the manifests' metadata. Their rows are the first pieces, in order."""
    metadata = join_tables([manifest.metadata() for manifest in manifests]).drop_columns(
        ["piece"] if manifests else []
    )
    listed = pa.array(names[: sum(len(manifest.pieces) for manifest in manifests)], pa.string())
    for table in tables:
        rows = pc.index_in(table["piece"], listed)
        columns = {name: metadata[name].take(rows) for name in metadata.column_names}
        yield with_metadata(table, columns, table.num_columns)
