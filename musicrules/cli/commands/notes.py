"""The ``notes`` command."""

from pathlib import Path
from typing import Annotated

import typer

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli.app import app
from musicrules.cli.output import Jobs, Output, Scheduler, Timeout, reporting, show_batch
from musicrules.errors import warn_of


@app.command()
def notes(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Scores, recordings, folders or zip archives."),
    ],
    output: Output = None,
    repeats: Annotated[bool, typer.Option(help="Play a score's repeats and jumps.")] = True,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = DEFAULT_TIMEOUT_SEC,
) -> None:
    """List the notes of scores and recordings, one row a note."""
    from musicrules.api.notes import read_notes

    with reporting(output, inputs=paths):
        table = read_notes(
            paths,
            repeats=repeats,
            stream_to=output,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
        )
        show_batch(table, output)
        warn_of([f"{entry['file']}: {entry['repair']}" for entry in table.attrs["repairs"]])
