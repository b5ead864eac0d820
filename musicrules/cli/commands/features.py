"""The ``features`` command."""

from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Labelling, Output, Repeats, Track, TunePaths
from musicrules.cli.output import reporting, show_batch


@command()
def features(
    paths: TunePaths,
    output: Output = None,
    discretize: Annotated[
        bool, typer.Option("--discretize", help="Give numeric features as H (above the mean) or L.")
    ] = False,
    quantize: Annotated[
        bool, typer.Option(help="Clean each melody and put it on the metrical grid.")
    ] = True,
    repeats: Repeats = True,
    file_tempo: Annotated[
        bool, typer.Option("--file-tempo", help="Use each file's own tempo instead of 120 bpm.")
    ] = False,
    track: Track = None,
    **shared: Unpack[Labelling],
) -> None:
    """Describe each tune: mode, metre, form and the paper's features."""
    from musicrules.api.features import feature_table
    from musicrules.folk.motifs.lines import LINES

    with reporting(output, inputs=[*paths, shared["labels"]]) as failures:
        table = feature_table(
            paths,
            discretize=discretize,
            quantize=quantize,
            repeats=repeats,
            file_tempo=file_tempo,
            track=track,
            stream_to=output,
            **shared,
        )
        failures += table.attrs["failures"]
        show_batch(table.drop(columns=[line.column for line in LINES], errors="ignore"), output)
