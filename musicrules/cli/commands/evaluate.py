"""The ``evaluate`` command."""

import sys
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
    all_rules: Annotated[
        bool | None,
        typer.Option(help="Count the rules that chance explains; by default only with -o."),
    ] = None,
    **scoring: Unpack[Scoring],
) -> None:
    """Count what a rule set covers in a table, class by class."""
    from musicrules.api.evaluate import evaluate as count_covered
    from musicrules.api.rules import load_rules

    with reporting(output, inputs=[rules, table]):
        loaded, every = load_rules(rules), output is not None if all_rules is None else all_rules
        counts = count_covered(loaded, table, by=by, per_rule=per_rule, all_rules=every, **scoring)
        emit(counts, output)
        legend = ["tp, fp, neither: the covered rows that count for, against and neither."]
        legend += [f"{name}. {words}" for name, words in counts.attrs["definitions"].items()]
        remarks = loaded.remarks(loaded if every else loaded.findings())
        remarks += [] if every else filter(None, [loaded.outcome()])
        for line in remarks if output else ["", *legend, *remarks]:
            print(line, file=sys.stderr)
