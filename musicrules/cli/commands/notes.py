"""The ``notes`` command."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Output, Running, argument
from musicrules.cli.output import reporting, show_batch
from musicrules.errors import warn_of


@command()
def notes(
    paths: Annotated[
        list[Path], argument("PATH...", "Scores, recordings, folders or zip archives.")
    ],
    output: Output = None,
    repeats: Annotated[bool, typer.Option(help="Play a score's repeats and jumps.")] = True,
    **running: Unpack[Running],
) -> None:
    """List the notes of scores and recordings, one row a note."""
    from musicrules.api.notes import read_notes

    with reporting(output, inputs=paths) as failures:
        table = read_notes(paths, repeats=repeats, stream_to=output, **running)
        failures += table.attrs["failures"]
        show_batch(table, output)
        warn_of([f"{entry['file']}: {entry['repair']}" for entry in table.attrs["repairs"]])
