"""One row a tune, with its label and its 150 features."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.runner import Runner
from musicrules.batch.tabulation import Recipe, checked_destination, tabulate
from musicrules.collection.discovery import as_list, find_sources
from musicrules.collection.labels import Labels
from musicrules.collection.source import Source
from musicrules.files.atomic import PathLike
from musicrules.folk.features.registry import FEATURES
from musicrules.kinds import with_metadata
from musicrules.pipelines.tunes import TuneSettings, tune_rows
from musicrules.tables.frames import to_arrow


def feature_table(
    paths: Any,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    discretize: bool = False,
    quantize: bool = True,
    repeats: bool = True,
    file_tempo: bool = False,
    track: int | str | None = None,
    stream_to: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Compute the 150 features of every tune in a collection.

    Parameters
    ----------
    paths
        A file, folder, zip archive or pattern; a music21, mido or pretty_midi object; or a list.
    labels, label_column
        A table that names each file, and its column of labels. Its other columns are carried as
        metadata. Without it, a tune's label is its folder's name.
    label_field
        Take the label from this field of a tune's header, such as ``origin`` or ``type``.
    label_level
        Take the label from the folder at this depth below ``paths``, counted from 1.
    discretize
        Give numeric features as ``H`` (above the collection's mean) or ``L``.
    quantize
        Clean each melody and put it on the metrical grid.
    repeats
        Play repeats and jumps.
    file_tempo
        Use each file's own tempo, not 120 quarters a minute.
    track
        The melody's track or part, by name or by number from 1.
    stream_to, jobs, scheduler, timeout
        As for :func:`musicrules.read_notes`.

    Returns
    -------
    DataFrame
        ``file``, ``label``, metadata, the features, ``repairs`` and ``source_file``.
        ``attrs["failures"]`` lists the inputs that failed, which also raise a warning.
    """
    given = as_list(paths)
    runner = Runner(jobs, scheduler, timeout)
    destination = checked_destination(stream_to, [*given, labels])
    sources = find_sources(given)
    labeller = Labels(labels, label_field, label_column, label_level, sources=sources)
    settings = TuneSettings(track, quantize, repeats, file_tempo, labeller.field)
    finish = partial(_finish, labeller, {source.file: source for source in sources}, discretize)
    frame = tabulate(Recipe("Features", tune_rows, settings, finish), sources, runner, destination)
    labeller.report()
    return frame


def _finish(
    labeller: Labels, sources: dict[str, Source], discretize: bool, tables: Iterator[pa.Table]
) -> Iterable[pa.Table]:
    labelled = (_labelled(table, labeller, sources) for table in tables)
    return [_high_low(pa.concat_tables(labelled))] if discretize else labelled


def _labelled(table: pa.Table, labeller: Labels, sources: dict[str, Source]) -> pa.Table:
    """Fill in ``label``, which holds the header field so far, and add the user's metadata."""
    tunes = [sources[file] for file in table["file"].to_pylist()]
    stated = table["label"].to_pylist()
    labels = [labeller.label(*pair) for pair in zip(tunes, stated, strict=True)]
    table = table.set_column(1, "label", pa.array(labels, pa.string()))
    return with_metadata(
        table, labeller.metadata(tunes), table.column_names.index(FEATURES[0].name)
    )


def _high_low(table: pa.Table) -> pa.Table:
    # HighLow is these two functions as an estimator, at the price of loading scikit-learn.
    from musicrules.learn.core.high_low import apply_thresholds, fit_thresholds

    numeric = table.select([c.name for c in FEATURES if c.kind == "numeric"]).to_pandas()
    levels = to_arrow(apply_thresholds(numeric, fit_thresholds(numeric, ())))
    names = table.column_names
    return pa.table({name: (levels if name in numeric else table)[name] for name in names})
