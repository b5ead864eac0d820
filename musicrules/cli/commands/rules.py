"""The ``rules`` command."""

from typing import Annotated

import typer

from musicrules.cli import rule_options as shared
from musicrules.cli.app import app
from musicrules.cli.output import Jobs, emit, reporting
from musicrules.cli.rule_options import option
from musicrules.errors import MusicRulesError


@app.command()
def rules(
    context: typer.Context,
    table: shared.Table,
    output: shared.RuleOutput = None,
    target: Annotated[
        list[str] | None,
        option(
            "CLASS",
            "Classes, a column of classes, or COLUMN=CLASS. By default the six expressive "
            "classes, or all in the column label or class.",
        ),
    ] = None,
    learner: Annotated[
        str, option("NAME", "plcg, rl, ripper, plcg-ripper, plcg-both or search.")
    ] = "plcg",
    attributes: shared.Attributes = "paper",
    counter_examples: Annotated[
        str,
        option("competing|opposite", "Notes of a competing class, or all that move the other way."),
    ] = "competing",
    include: shared.Include = None,
    ignore: shared.Ignore = None,
    nominal: shared.Nominal = None,
    min_precision: Annotated[
        float | None, option("SHARE", "Of each rule (PLCG 0.7, rl 0.9), or of the set (search).")
    ] = None,
    min_coverage: Annotated[
        float | None, option("SHARE", "Of the examples, for each rule (PLCG 0.02, rl 0.01).")
    ] = None,
    partition: Annotated[
        str | None,
        option("N|COLUMNS", "PLCG's parts: by default tempo and metre, else 4 at random."),
    ] = None,
    selection: Annotated[
        str | None,
        option("laplace|general", "PLCG: greedy (the default), or all the most general rules."),
    ] = None,
    linkage: Annotated[
        str | None, option("NAME", "PLCG: single (the default), complete, average or weighted.")
    ] = None,
    rl_precision: Annotated[float | None, option("SHARE", "Of RL inside PLCG (0.9).")] = None,
    rl_coverage: Annotated[float | None, option("SHARE", "Of RL inside PLCG (0.01).")] = None,
    pruning: Annotated[float | None, option("FACTOR", "RIPPER's pruning strength (1).")] = None,
    optimizations: Annotated[int | None, option("N", "RIPPER's optimisation passes (2).")] = None,
    max_rules: Annotated[int | None, option("N", "search: the most rules for a class.")] = None,
    max_conditions: Annotated[int | None, option("N", "search: the most in a rule.")] = None,
    max_fp_rate: Annotated[
        float | None, option("SHARE", "search: of the counter-examples that may be covered.")
    ] = None,
    trust: shared.Trust = True,
    shuffles: shared.Shuffles = 99,
    folds: shared.Folds = 5,
    split_by: shared.SplitBy = None,
    group: shared.Group = None,
    cross_validate: Annotated[
        bool,
        typer.Option(
            "--cross-validate",
            help="Give held-out results instead of rules; compare with --learner plcg,ripper.",
        ),
    ] = False,
    per_fold: Annotated[
        bool, typer.Option("--per-fold", help="Cross-validate, with results for each fold.")
    ] = False,
    curve: Annotated[
        bool,
        typer.Option(
            "--curve", help="Give coverage against precision, from PLCG's tree, instead of rules."
        ),
    ] = False,
    seed: shared.Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Learn readable rules for each class of a table."""
    options = dict(context.params)  # all but these go to the API under their own names
    for name in ("output", "trust", "shuffles", "group", "cross_validate", "per_fold", "curve"):
        del options[name]
    if curve and (cross_validate or per_fold or group):
        raise MusicRulesError("--curve cannot be combined with --cross-validate or --group")
    from musicrules.api import comparisons
    from musicrules.api.rules import learn_rules

    if curve:
        with reporting(output, inputs=[table]):
            emit(comparisons.precision_curve(trust=trust, **options), output)
    elif cross_validate or per_fold:
        with reporting(output, inputs=[table]):
            emit(comparisons.cross_validate(by=group, per_fold=per_fold, **options), output)
    else:
        with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
            shared.show_rules(
                learn_rules(trust=trust, shuffles=shuffles, group=group, **options), output
            )
