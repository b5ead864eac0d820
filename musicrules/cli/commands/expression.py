"""The ``expression`` command."""

from pathlib import Path
from typing import Annotated, TypedDict, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.head_start import head_start
from musicrules.cli.options import BarOffset, Melody, Output, Running, argument, option
from musicrules.cli.output import ALIGNMENT_SUMMARY, emit, print_table, reporting, show_batch
from musicrules.files.atomic import check_output
from musicrules.tables import TABLE_SUFFIXES


class _Limits(TypedDict):
    """The limits of the classes."""

    timing_threshold: Annotated[
        float, typer.Option(help="The least change of beat period that is labelled, as a share.")
    ]
    running_tempo: Annotated[int, option("N", "Also compare with the tempo of the last N notes.")]
    velocity_threshold: Annotated[
        float, typer.Option(help="A crescendo or diminuendo changes velocity by more than this.")
    ]
    staccato_below: Annotated[
        float, typer.Option(help="Staccato is held for less than this share of the written length.")
    ]
    legato_above: Annotated[
        float, typer.Option(help="Legato is held for more than this share of the written length.")
    ]
    min_confidence: Annotated[float, typer.Option(help="A less certain match gives no labels.")]


class _Options(_Limits, Melody, Running):
    """The options that go to the API unchanged."""


@command()
def expression(
    paths: Annotated[
        list[Path],
        argument(
            "PATH...", "Match files, scores with recordings, alignments, folders or a manifest."
        ),
    ],
    output: Output = None,
    unit: Annotated[
        str, option("UNIT", "What a row is: melody (a melody note), note, beat, bar or phrase.")
    ] = "melody",
    realign: Annotated[
        bool, typer.Option("--realign", help="Align even where there is an alignment.")
    ] = False,
    annotations: Annotated[
        Path | None,
        option("PATH", "An analysis by note id or bar, or a folder of them named as the scores."),
    ] = None,
    bar_offset: BarOffset = 0,
    transcribed: Annotated[
        bool | None,
        typer.Option(help="Whether the MIDI was transcribed from audio; by default it is judged."),
    ] = None,
    summary: Annotated[
        Path | None, option("FILE", "Write a table with each piece's alignment summary.")
    ] = None,
    **options: Unpack[_Options],
) -> None:
    """Measure how each note, beat, bar or phrase was played."""
    if summary:
        check_output(summary, suffixes=TABLE_SUFFIXES, role="--summary")
    inputs = [*paths, annotations, options["melody_corrections"]]
    with (
        reporting(output, inputs=inputs) as failures,
        head_start([] if options["scheduler"] else paths),
    ):
        import pandas as pd

        from musicrules.api.expression import expression_table

        table = expression_table(
            paths,
            unit=unit,
            realign=realign,
            annotations=annotations,
            bar_offset=bar_offset,
            transcribed=transcribed,
            stream_to=output,
            **options,
        )
        failures += table.attrs["failures"]
        show_batch(table, output)
        pieces = pd.DataFrame(table.attrs["alignments"])
        if summary:
            emit(pieces, summary)
        elif output and (aligned := pieces["method"] == "aligned").any():
            print_table(pieces.loc[aligned, ALIGNMENT_SUMMARY], shorten=True)
