"""A collection's tunes, as objects."""

from collections.abc import Sequence

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.labels import Labels
from musicrules.files.atomic import PathLike
from musicrules.folk.folk_tune import FolkTune
from musicrules.pipelines.tunes import TuneSettings, folk_tunes


def read_tunes(
    paths: Inputs,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: str | Sequence[str] | None = None,
    min_class_size: int | None = None,
    quantize: bool = True,
    repeats: bool = True,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> list[FolkTune]:
    """Read the melodies from which the features are computed. Inputs that fail raise a warning.

    Parameters
    ----------
    paths, labels, label_column, label_field, label_level, label_among, min_class_size
        As for :func:`musicrules.feature_table`.
    quantize, repeats, track, jobs, scheduler, timeout
        Likewise.
    """
    sources = find_sources(paths)
    labeller = Labels(
        sources, labels, label_field, label_column, label_level, label_among, min_class_size
    )
    settings = TuneSettings(track, quantize, repeats, label_field=labeller.field)
    result = folk_tunes(sources, labeller, settings, Runner(jobs, scheduler, timeout))
    labeller.report()
    publish(result.with_rows(pd.DataFrame()), "read_tunes")
    return result.rows
