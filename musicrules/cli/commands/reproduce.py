"""The ``reproduce`` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import musicrules
from musicrules.cli.app import app
from musicrules.cli.options import Jobs, argument, output_option
from musicrules.cli.output import reporting


class Paper(StrEnum):
    widmer = "widmer"
    folk = "folk"


@app.command()
def reproduce(
    paper: Annotated[
        Paper, typer.Argument(case_sensitive=False, help="Widmer (2003), or Taminau et al. (2009).")
    ],
    paths: Annotated[
        list[Path] | None,
        argument(
            "[PATH]...",
            "widmer: the Batik and Vienna 4x22 corpora, by default the fetched ones. "
            "folk: tunes in one folder a class, or a features table; by default the demo's tunes.",
        ),
    ] = None,
    output: Annotated[
        Path | None, output_option("DIR", "A folder for the tables and figures.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Run a paper's experiments, and show its figures beside ours."""
    with reporting(output, inputs=paths or (), suffixes=()) as failures:
        results = getattr(musicrules, f"reproduce_{paper}")(paths or (), output, jobs=jobs)
        failures += results.failures
        print(results)
        if output:
            print(f"Wrote the results to {output}", file=sys.stderr)
