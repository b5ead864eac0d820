"""The ``subgenres`` command."""

from pathlib import Path
from typing import Annotated

import typer

from musicrules.cli import rule_options as shared
from musicrules.cli.app import app
from musicrules.cli.output import emit, reporting
from musicrules.cli.rule_options import option


@app.command()
def subgenres(
    table: shared.Table,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A table of the tunes with their subgenres, or a rule file (.json).",
        ),
    ] = None,
    target: Annotated[
        list[str] | None,
        option("CLASS", "Classes, a column of classes, or COLUMN=CLASS. By default every label."),
    ] = None,
    by: Annotated[
        list[str] | None,
        option("COLUMN|none", "Divide by this column first; by default the time signature."),
    ] = None,
    min_size: Annotated[int, option("N", "The fewest tunes in a subgenre.")] = 20,
    min_gap: Annotated[
        float, option("Z", "The depth, in standard errors, of a valley that may divide.")
    ] = 4.0,
    min_explained: Annotated[
        float, option("SHARE", "Of all features' variance, that a division must explain.")
    ] = 0.04,
    max_conditions: Annotated[int, option("N", "The most divisions above a subgenre.")] = 3,
    include: shared.Include = None,
    ignore: shared.Ignore = None,
    nominal: shared.Nominal = None,
) -> None:
    """Cluster the tunes of each class, and describe each cluster by a short rule."""
    options = dict(locals())  # all but the output go to the API under their own names
    del options["output"]
    from musicrules.api.subgenres import find_subgenres

    with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
        found = find_subgenres(**options)
        as_table = output is not None and output.suffix.lower() != ".json"
        shared.show_rules(found, None if as_table else output)
        if as_table:
            emit(found.members, output)
