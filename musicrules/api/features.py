"""One row a tune, with its label and its 150 features."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.batch.tabulation import Recipe, checked_destination, tabulate
from musicrules.collection.discovery import Inputs, as_list, find_sources
from musicrules.collection.labels import Labels
from musicrules.files.atomic import PathLike
from musicrules.files.gate import one_run
from musicrules.folk.own_features import Functions, OwnFeatures
from musicrules.pipelines.tune_labels import finish_features
from musicrules.pipelines.tunes import TuneSettings, tune_rows


def feature_table(
    paths: Inputs,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: str | Sequence[str] | None = None,
    min_class_size: int | None = None,
    features: Functions | None = None,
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
        Take the label from the folder at this depth below ``paths``, counted from 1. With
        ``labels`` or ``label_field``, take this level of a label such as "Europa, Balkan, Serbien".
    label_among
        The classes wanted, where a field names several. A tune gets the first of these that it
        names, or else ``other``.
    min_class_size
        The tunes of smaller classes lose their label, and keep their rows.
    features
        Your own: functions of a :class:`musicrules.FolkTune`, in a list or by name in a dict. Each
        gives a number, text, True, False or None, which goes into the column ``my_<name>``.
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
    own = OwnFeatures.pack(features) if features else None
    with one_run():
        destination = checked_destination(stream_to, [*given, labels])
        sources = find_sources(given)
        labeller = Labels(
            sources, labels, label_field, label_column, label_level, label_among, min_class_size
        )
        settings = TuneSettings(track, quantize, repeats, file_tempo, labeller.field, own)
        finish = partial(finish_features, labeller, sources, discretize)
        result = tabulate(
            Recipe("Features", tune_rows, settings, finish), sources, runner, destination
        )
    labeller.report()
    return publish(result, "feature_table")
