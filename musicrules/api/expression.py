"""One row a note, beat, bar or phrase, with its attributes, measurements and expressive labels."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import as_list
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import unit_name
from musicrules.files.atomic import PathLike
from musicrules.files.gate import one_run
from musicrules.formats.sources import MusicLike
from musicrules.learn.core.settings import taken_by
from musicrules.pipelines.expression import tabulate_performances
from musicrules.pipelines.performances import PerformanceSettings


def expression_table(
    paths: MusicLike | pd.DataFrame | Iterable[MusicLike | pd.DataFrame],
    *,
    unit: str = "melody",
    realign: bool = False,
    annotations: PathLike | list[PathLike] | None = None,
    bar_offset: int = 0,
    transcribed: bool | None = None,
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
    melody_corrections: PathLike | list[PathLike] | pd.DataFrame | None = None,
    stream_to: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Describe and label every melody note, or other unit, of a collection of performances.

    Parameters
    ----------
    paths
        Match files; scores with their recordings; folders or zip archives of them; or a manifest,
        as a file or a DataFrame. A list may also hold a music21 stream as the score, and mido or
        pretty_midi objects as its recordings. Alignment tables among them, or beside a recording,
        are used in place of the aligner.
    unit : {"melody", "note", "beat", "bar", "phrase"}
        What a row is. ``"note"`` is every written note, in every voice.
    realign
        Align scores and recordings even where there is a match file or an alignment table.
    annotations
        A table of analysis by note id or by bar and beat, or a folder of tables named after the
        scores.
    bar_offset
        Is added to every bar's number.
    transcribed
        Whether the recordings were transcribed from audio. By default each is judged by its notes.
    settings
        An :class:`~musicrules.ExpressionSettings`. It explains the next ten parameters and has
        their defaults; any of them that is given takes the place of its setting.
    timing_threshold, running_tempo, velocity_threshold, staccato_below, legato_above
        The limits of the classes, such as ``running_tempo=20``.
    min_confidence
        A less certain match gives no measurements.
    melody_part, melody_staff, melody_voice, global_tempo
        Where the melody is, such as ``melody_staff=1``, and whether the piece is slow or fast.
    melody_corrections
        A table of the notes, or the bars with their staff or voice, that are or are not melody; or
        a folder of such tables, named after the scores.
    stream_to, jobs, scheduler, timeout
        As for :func:`musicrules.read_notes`.

    Returns
    -------
    DataFrame
        ``attrs["alignments"]`` has a summary of each piece. ``attrs["failures"]`` lists the
        performances that failed or could not be paired, which also raise a warning.
    """
    changes = taken_by(ExpressionSettings, locals())  # the ten parameters that are its fields
    settings = replace(settings or ExpressionSettings(), **changes)
    chosen = PerformanceSettings(settings, realign, unit_name(unit))
    runner = Runner(jobs, scheduler, timeout)
    with one_run():
        result = tabulate_performances(
            as_list(paths),
            annotations,
            chosen,
            runner,
            stream_to,
            bar_offset=bar_offset,
            transcribed=transcribed,
            melody_corrections=melody_corrections,
        )
    return publish(result, "expression_table", alignments=result.records)
