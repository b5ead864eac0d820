"""The ``report`` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from musicrules.cli.app import app
from musicrules.cli.kind_option import KindName
from musicrules.cli.output import output_option
from musicrules.cli.scoring_options import CounterExamples, RuleFile, Target
from musicrules.cli.tune_options import Track, number_or_name
from musicrules.errors import MusicRulesError

_USUAL_OUTPUT = Path("report.html")


@app.command()
def report(
    rules: RuleFile,
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="The rules' own table, or another like it.")
    ],
    output: Annotated[
        Path | None, output_option("FILE", "The HTML file; report.html if that is free.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    examples: Annotated[
        int, typer.Option(metavar="N", help="Hits to engrave for each rule, and as many misses.")
    ] = 2,
    target: Target = None,
    kind: KindName = None,
    counter_examples: CounterExamples = None,
    track: Track = None,
) -> None:
    """Write one HTML file with the rules, their figures, and passages to see and hear."""
    from musicrules.api.report import write_report

    if output is None and _USUAL_OUTPUT.exists():
        raise MusicRulesError(f"{_USUAL_OUTPUT} exists; to replace it, give -o {_USUAL_OUTPUT}")
    path = write_report(
        rules,
        table,
        output or _USUAL_OUTPUT,
        title=title,
        examples=examples,
        target=target,
        kind=kind,
        counter_examples=counter_examples,
        track=number_or_name(track),
    )
    print(f"Wrote {path}; open it in a browser", file=sys.stderr)
