"""Write a collection as clean, quantised, monophonic MIDI files."""

from pathlib import Path

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, as_list
from musicrules.files.atomic import PathLike
from musicrules.pipelines.conversion import convert
from musicrules.pipelines.tunes import TuneSettings


def convert_tunes(
    paths: Inputs,
    output: PathLike,
    *,
    track: int | str | None = None,
    repeats: bool = True,
    file_tempo: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Write each tune's melody as a MIDI file with the same features as its source.

    Parameters
    ----------
    output
        The folder to add to. It gets the inputs' folder structure, and its ``converted.csv`` gets
        the returned rows. A file is replaced only by a new conversion of the same source.
    paths, track, repeats, file_tempo, jobs, scheduler, timeout
        As for :func:`musicrules.feature_table`.

    Returns
    -------
    DataFrame
        One row a new ``file``, with its ``source``, header fields, ``notes`` and ``repairs``.
        ``attrs["failures"]`` lists the inputs that failed, which also raise a warning.
    """
    settings = TuneSettings(track, True, repeats, file_tempo)
    runner = Runner(jobs, scheduler, timeout)
    result = convert(as_list(paths), Path(output).expanduser(), settings, runner)
    return publish(result, "convert_tunes")
