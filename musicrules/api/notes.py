"""One row a note, from any number of scores and recordings."""

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.batch.tabulation import Recipe, checked_destination, tabulate
from musicrules.collection.discovery import Inputs, as_list, find_sources
from musicrules.files.atomic import PathLike
from musicrules.files.gate import one_run
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.pipelines.notes import note_rows


def read_notes(
    paths: Inputs,
    *,
    repeats: bool = True,
    stream_to: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Read scores and recordings into one table of notes.

    Parameters
    ----------
    paths
        A file, folder, zip archive or pattern; a music21, mido or pretty_midi object; or a list.
        ``file#2`` is a file's second movement.
    repeats
        Play a score's repeats and jumps. If false, each bar comes once.
    stream_to
        Write the rows to this file as they come, and return the table without them. A run that
        was interrupted resumes.
    jobs, scheduler, timeout
        Local workers (all cores by default), or the address of a Dask scheduler; and the seconds
        that one file may take. None of them changes a row.

    Returns
    -------
    DataFrame
        ``file``, ``pitch`` (the nearest key) and ``exact_pitch`` (with any microtone or bend). For
        MIDI, CEUS and match files: ``onset_sec``, ``offset_sec`` (the key's release) and
        ``velocity``. For notation: ``onset_quarter``, ``duration_quarter``, ``is_grace``, ``bar``,
        ``part``, ``staff``, ``voice``, ``score_id``, ``pass``, ``spelling`` and ``beat`` (from 1;
        missing in free metre). ``phrase`` and ``syllable`` are given where a file states them.
        ``attrs["failures"]`` lists the inputs that failed, which also raise a warning, and
        ``attrs["repairs"]`` what was mended or left out on reading.
    """
    given = as_list(paths)
    with one_run():
        runner, destination = (
            Runner(jobs, scheduler, timeout),
            checked_destination(stream_to, given),
        )
        recipe = Recipe("Reading notes", note_rows, repeats)
        result = tabulate(recipe, find_sources(given, MUSIC_SUFFIXES), runner, destination)
    return publish(result, "read_notes", repairs=result.repairs)
