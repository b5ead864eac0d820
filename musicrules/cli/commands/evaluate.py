"""The ``evaluate`` command."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Output, RuleFile, Scoring, argument
from musicrules.cli.output import emit, reporting


@command()
def evaluate(
    rules: RuleFile,
    table: Annotated[Path, argument("TABLE", "The table to score it on.")],
    output: Output = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            "--by",
            "--group",
            metavar="COLUMN",
            help="Results for each performer, piece or other value.",
        ),
    ] = None,
    per_rule: Annotated[
        bool, typer.Option("--per-rule", help="One row a rule instead of one a class.")
    ] = False,
    **scoring: Unpack[Scoring],
) -> None:
    """Count what a rule set covers in a table, class by class."""
    from musicrules.api.evaluate import evaluate as count_covered

    with reporting(output, inputs=[rules, table]):
        emit(count_covered(rules, table, by=by, per_rule=per_rule, **scoring), output)
