"""The ``convert`` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli.app import app
from musicrules.cli.output import Jobs, Scheduler, Timeout, reporting
from musicrules.cli.tune_options import Repeats, Track, TunePaths


@app.command()
def convert(
    paths: TunePaths,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the MIDI files.")
    ],
    track: Track = None,
    repeats: Repeats = True,
    file_tempo: Annotated[
        bool, typer.Option("--file-tempo", help="Keep each file's own tempo.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = DEFAULT_TIMEOUT_SEC,
) -> None:
    """Write a collection of tunes as clean, quantised, monophonic MIDI."""
    from musicrules.api.convert import ACCOUNT, convert_tunes

    with reporting(output, inputs=paths, suffixes=()):
        written = convert_tunes(
            paths,
            output,
            track=track,
            repeats=repeats,
            file_tempo=file_tempo,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
        )
        count = f"{len(written):,} tune{'s' * (len(written) != 1)}"
        print(f"Wrote {count} to {output}; {ACCOUNT} there says what was done", file=sys.stderr)
