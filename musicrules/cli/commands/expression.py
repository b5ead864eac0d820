"""The ``expression`` command."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.batch_options import Running, batch_command
from musicrules.cli.melody_options import GlobalTempo, MelodyPart, MelodyStaff, MelodyVoice
from musicrules.cli.output import (
    Output,
    emit,
    print_table,
    reporting,
    show_batch,
)
from musicrules.cli.tune_options import number_or_name
from musicrules.errors import MusicRulesError
from musicrules.expression.settings import ExpressionSettings as Settings
from musicrules.files.atomic import check_output
from musicrules.tables import TABLE_SUFFIXES

_PRINTED_SUMMARY = ["piece", "score_matched", "doubtful_matches", "route", "doubtful_bars"]


@batch_command
def expression(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Match files, scores with recordings, folders or a manifest."
        ),
    ],
    output: Output = None,
    realign: Annotated[
        bool, typer.Option("--realign", help="Align even where there is a match file.")
    ] = False,
    annotations: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="An analysis by note id, or a folder of them named as the scores."
        ),
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a table with each piece's alignment summary."),
    ] = None,
    timing_threshold: Annotated[
        float, typer.Option(help="The least change of beat period that is labelled, as a share.")
    ] = Settings.timing_threshold,
    running_tempo: Annotated[
        int, typer.Option(metavar="N", help="Also compare with the tempo of the last N notes.")
    ] = Settings.running_tempo,
    velocity_threshold: Annotated[
        float, typer.Option(help="A crescendo or diminuendo changes velocity by more than this.")
    ] = Settings.velocity_threshold,
    staccato_below: Annotated[
        float, typer.Option(help="Staccato is held for less than this share of the written length.")
    ] = Settings.staccato_below,
    legato_above: Annotated[
        float, typer.Option(help="Legato is held for more than this share of the written length.")
    ] = Settings.legato_above,
    min_confidence: Annotated[
        float, typer.Option(help="A less certain match gives no labels.")
    ] = Settings.min_confidence,
    melody_part: MelodyPart = None,
    melody_staff: MelodyStaff = None,
    melody_voice: MelodyVoice = None,
    global_tempo: GlobalTempo = None,
    **running: Unpack[Running],
) -> None:
    """Describe and label each melody note of a collection of performances."""
    import pandas as pd

    from musicrules.api.expression import expression_table

    if summary:
        _check_summary(summary, output, [*paths, annotations])
    with reporting(output, inputs=[*paths, annotations]) as failures:
        table = expression_table(
            paths,
            realign=realign,
            annotations=annotations,
            timing_threshold=timing_threshold,
            running_tempo=running_tempo,
            velocity_threshold=velocity_threshold,
            staccato_below=staccato_below,
            legato_above=legato_above,
            min_confidence=min_confidence,
            melody_part=number_or_name(melody_part),
            melody_staff=melody_staff,
            melody_voice=melody_voice,
            global_tempo=global_tempo,
            stream_to=output,
            **running,
        )
        failures += table.attrs["failures"]
        show_batch(table, output)
        pieces = pd.DataFrame(table.attrs["alignments"])
        if summary:
            emit(pieces, summary)
        elif output and (aligned := pieces["method"] == "aligned").any():
            print_table(pieces.loc[aligned, _PRINTED_SUMMARY], shorten=True)


def _check_summary(summary: Path, output: Path | None, inputs: list[Path | None]) -> None:
    check_output(summary, suffixes=TABLE_SUFFIXES, inputs=inputs)
    if output and output.resolve() == summary.resolve():
        raise MusicRulesError(f"{summary}: --summary and -o need different files")
