"""The ``evaluate`` command."""

from pathlib import Path
from typing import Annotated

import typer

from musicrules.cli.app import app
from musicrules.cli.kind_option import KindName
from musicrules.cli.output import Output, emit, reporting
from musicrules.cli.scoring_options import CounterExamples, RuleFile, Target


@app.command()
def evaluate(
    rules: RuleFile,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The table to score it on.")],
    output: Output = None,
    target: Target = None,
    kind: KindName = None,
    counter_examples: CounterExamples = None,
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
) -> None:
    """Count what a rule set covers in a table, class by class."""
    from musicrules.api.evaluate import evaluate as count_covered

    with reporting(output, inputs=[rules, table]):
        result = count_covered(
            rules,
            table,
            target=target,
            kind=kind,
            counter_examples=counter_examples,
            by=by,
            per_rule=per_rule,
        )
        emit(result, output)
