"""The ``report`` command."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

from musicrules.cli.app import command
from musicrules.cli.options import RuleFile, Scoring, Track, argument, option, output_option
from musicrules.cli.rule_options import AllRules
from musicrules.errors import MusicRulesError

_USUAL_OUTPUT = Path("report.html")


@command()
def report(
    rules: RuleFile,
    tables: Annotated[
        list[Path], argument("TABLE...", "The rules' own table, or another like it; one a unit.")
    ],
    output: Annotated[
        Path | None, output_option("FILE", "The HTML file; report.html if that is free.")
    ] = None,
    title: Annotated[str | None, option("TEXT", "The page's heading.")] = None,
    examples: Annotated[int, option("N", "Hits to engrave for each rule, and as many misses.")] = 2,
    all_rules: AllRules = False,
    track: Track = None,
    music: Annotated[
        Path | None, option("DIR", "Where the music is, if the table no longer finds it.")
    ] = None,
    **scoring: Unpack[Scoring],
) -> None:
    """Write a page of findings, with passages to see and hear."""
    from musicrules.api.report import write_report

    if output is None and _USUAL_OUTPUT.exists():
        raise MusicRulesError(f"{_USUAL_OUTPUT} exists; to replace it, give -o {_USUAL_OUTPUT}")
    path = output or _USUAL_OUTPUT
    path = write_report(
        rules,
        tables,
        path,
        title=title,
        examples=examples,
        all_rules=all_rules,
        track=track,
        music=music,
        **scoring,
    )
    print(f"Wrote {path}; open it in a browser", file=sys.stderr)
