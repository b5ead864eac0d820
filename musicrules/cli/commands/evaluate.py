"""The ``evaluate`` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Output, Scoring, argument, option
from musicrules.cli.output import emit, reporting

if TYPE_CHECKING:
    import pandas as pd


@command()
def evaluate(
    rules: Annotated[
        str, argument("RULES", 'A JSON rule file, or one rule: "int_next = 0 => staccato".')
    ],
    table: Annotated[Path, argument("TABLE", "The table to score it on.")],
    output: Output = None,
    measure: Annotated[
        str | None, option("COLUMN", "Give each rule's effect on this column of numbers.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            "--by",
            "--group",
            metavar="COLUMN",
            help="Results for each performer, piece or other value.",
        ),
    ] = None,
    split_by: Annotated[
        str | None,
        option("COLUMN", "The groups that count once in an effect's interval, or rows for none."),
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
    """Test a rule file, or a rule that you type, on a table."""
    from musicrules.api.evaluate import evaluate as try_rules
    from musicrules.api.rules import load_rules
    from musicrules.learn.core.notation import is_typed

    typed, every = is_typed(rules), output is not None if all_rules is None else all_rules
    with reporting(output, inputs=[table] if typed else [rules, table]):
        loaded = None if typed else load_rules(rules)
        found = try_rules(
            rules if loaded is None else loaded,
            table,
            measure=measure,
            by=by,
            split_by=split_by,
            per_rule=per_rule,
            all_rules=every,
            **scoring,
        )
        emit(found, output)
        remarks = []
        if loaded is not None:
            remarks += loaded.remarks(loaded if every else loaded.findings())
            remarks += [] if every else filter(None, [loaded.outcome()])
        for line in remarks if output else ["", *_legend(found), *remarks]:
            print(line, file=sys.stderr)


def _legend(found: "pd.DataFrame") -> list[str]:
    words = {
        "tp": "tp, fp, neither: the covered rows that count for, against and neither.",
        "r": "r: the correlation between the predictions and the n measurements.",
        "effect": "effect: the mean of the n covered rows less the others', with a 95% interval.",
        "per": "Where a rule has a per, its effect is that of one step, among the covered rows.",
    }
    legend = [found.attrs["sentence"], ""] if "sentence" in found.attrs else []
    legend += [line for column, line in words.items() if column in found]
    legend += [
        f"{name} is a ratio: its effect is a factor, and 1 is none."
        for name in found.attrs.get("ratios", ())
    ]
    return legend + [f"{name}. {own}" for name, own in found.attrs.get("definitions", {}).items()]
