"""The ``subgroups`` command."""

from typing import Annotated

import typer

from musicrules.cli import rule_options as shared
from musicrules.cli.app import app
from musicrules.cli.output import Jobs, print_table, reporting
from musicrules.cli.rule_options import option


@app.command()
def subgroups(
    table: shared.Table,
    output: shared.RuleOutput = None,
    target: Annotated[
        list[str] | None,
        option("COLUMN", "The column of classes (label or class), some classes, or COLUMN=CLASS."),
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Find the provably best rules instead of CN2-SD's.")
    ] = False,
    max_conditions: Annotated[
        int | None, option("N", "The most conditions in a rule: 2, or 3 with --exact.")
    ] = None,
    max_rules: Annotated[
        int | None,
        option("N", "The most rules a class: 5 with --exact, 10 with weighted covering."),
    ] = None,
    beam_width: Annotated[int, option("N", "How many rules of each length CN2-SD extends.")] = 100,
    covering: Annotated[
        str, option("NAME", "What a covered row weighs: exclusive, additive or multiplicative.")
    ] = "exclusive",
    gamma: Annotated[float, option("FACTOR", "The factor of multiplicative covering.")] = 0.7,
    significance: Annotated[
        float | None, option("LEVEL", "Keep rules that pass CN2's likelihood-ratio test, as 0.05.")
    ] = None,
    max_overlap: Annotated[
        float, option("SHARE", "--exact: fold together rules that share this much of their rows.")
    ] = 0.7,
    attributes: shared.Attributes = "paper",
    include: shared.Include = None,
    ignore: shared.Ignore = None,
    nominal: shared.Nominal = None,
    trust: shared.Trust = True,
    shuffles: shared.Shuffles = 99,
    folds: shared.Folds = 5,
    split_by: shared.SplitBy = None,
    group: shared.Group = None,
    seed: shared.Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Find short rules that set each class of a table apart."""
    options = dict(locals())  # all but the output go to the API under their own names
    del options["output"]
    from musicrules.api.subgroups import find_subgroups

    with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
        found = find_subgroups(**options)
        shared.show_rules(found, output)
        if found and not output:
            print("\nEach class's first rule, with its conditions A and B and its class C:\n")
            print_table(found.table_2())
