"""Search a collection for a motif."""

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.batch.tabulation import Recipe, tabulate
from musicrules.collection.discovery import Inputs, as_list, find_sources
from musicrules.folk.motifs.query import Typed, read_query
from musicrules.pipelines.motifs import occurrence_rows, only_occurrences
from musicrules.pipelines.tunes import TuneSettings


def find_motif(
    paths: Inputs,
    motif: str | None = None,
    *,
    notes: Typed = None,
    intervals: Typed = None,
    degrees: Typed = None,
    rhythm: Typed = None,
    at: str | None = None,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """List the places where a motif occurs in some tunes, in any key and any note values.

    Give its pitches in one way, its rhythm, or both. Each is text or a list.

    Parameters
    ----------
    paths
        A file, folder, zip archive or pattern; a music21, mido or pretty_midi object; or a list.
    motif
        A motif as a rule names it, such as ``closing_degrees(3 2 1)``.
    notes
        Such as ``G4 F#4 D5``. Without octaves, as ``G A Bb``, each note may be in any octave.
    intervals
        Semitones from note to note, such as ``+2 +2 -4``.
    degrees
        Counted from the tune's final as in a major scale, in any octave, such as ``5 4 b3``.
    rhythm
        The proportions of the times from note to note, such as ``3:1:2``.
    at : {"anywhere", "opening", "cadence", "closing"}, optional
        Whether it must open the tune, end a phrase or end the tune.
    track
        The melody's track or part, by name or by number from 1.
    jobs, scheduler, timeout
        As for :func:`musicrules.read_notes`.

    Returns
    -------
    DataFrame
        A row for each written place: ``file``, ``title``, and where the motif starts: ``bar``,
        ``beat`` (from 1; missing in free metre) and ``note`` (from 1, as played).
        ``attrs["failures"]`` lists the inputs that failed, which also raise a warning.
    """
    query = read_query(
        motif, notes=notes, intervals=intervals, degrees=degrees, rhythm=rhythm, at=at
    )
    recipe = Recipe("Searching", occurrence_rows, (TuneSettings(track), query), only_occurrences)
    runner = Runner(jobs, scheduler, timeout)
    return publish(tabulate(recipe, find_sources(as_list(paths)), runner, None), "find_motif")
