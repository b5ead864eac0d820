"""The ``discover`` command."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

from musicrules.cli import rule_options
from musicrules.cli.app import command
from musicrules.cli.options import Labelling, Track, argument, option, output_option
from musicrules.cli.output import reporting

_WIDEST = 100


@command(rule_options.table_options("include", "ignore", "nominal", "split_by", "seed"))
def discover(
    paths: Annotated[
        list[Path],
        argument("PATH...", "Performances or tunes, as files, folders or a manifest; or a table."),
    ],
    output: Annotated[
        Path | None,
        output_option(
            "FILE|DIR",
            "A report (.html), the rules (.json), a table, or a folder for all three and the data.",
        ),
    ] = None,
    target: Annotated[
        list[str] | None,
        option(
            "COLUMN",
            "Columns of numbers, or a column of classes. By default the measurements of "
            "performances, and else the labels.",
        ),
    ] = None,
    compare: Annotated[
        str | None,
        option("COLUMN", "Find what sets each performer, composer or other group apart."),
    ] = None,
    top: Annotated[
        int | None, option("N", "Print this many findings; by default about 12.", min=1)
    ] = None,
    kind: Annotated[
        str | None,
        option("KIND", "performances or tunes, if the files mislead; or a kind of table."),
    ] = None,
    attributes: Annotated[str, option("musical|paper|all", "Which attributes to use.")] = "musical",
    track: Track = None,
    **shared: Unpack[Labelling],
) -> None:
    """Say in sentences how pianists play, or what sets tunes apart."""
    from musicrules.api.discover import discover as run

    options: dict[str, Any] = {"target": target, "kind": kind, "attributes": attributes, **shared}
    with reporting(output, inputs=[*paths, shared["labels"]], suffixes=()) as failures:
        found = run(paths, output, compare=compare, track=track, **options)
        failures += found.failures
        _print(repr(found.top(top)))
        if output:
            print(f"Wrote {output}", file=sys.stderr)


def _print(account: str) -> None:
    """In a terminal, wrap the lines and set the claims in bold."""
    if not sys.stdout.isatty():
        print(account)
        return
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for line in account.splitlines():
        is_claim = line.lstrip().partition(". ")[0].isdecimal()
        line = textwrap.fill(line, width, subsequent_indent=" " * 4, break_on_hyphens=False)
        typer.secho(line, bold=is_claim)
