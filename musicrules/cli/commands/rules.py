"""The ``rules`` command."""

from typing import Annotated, Any

import typer

from musicrules.cli import rule_options as shared
from musicrules.cli.app import command
from musicrules.cli.options import Jobs, option
from musicrules.cli.output import emit, reporting
from musicrules.errors import MusicRulesError
from musicrules.learn.learners.registry import LEARNERS, USUAL_LEARNER
from musicrules.learn.trust.settings import TrustSettings


@command(shared.table_options(), shared.learner_options(), shared.options_of(TrustSettings))
def rules(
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
    learner: Annotated[str, option("NAME", f"One of {', '.join(LEARNERS)}.")] = USUAL_LEARNER,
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
    all_rules: shared.AllRules = False,
    jobs: Jobs = None,
    **options: Any,
) -> None:
    """Learn rules for each class, by Widmer's PLCG or another learner."""
    trust, shuffles, group = (options.pop(name) for name in ("trust", "shuffles", "group"))
    options |= {"target": target, "learner": learner, "jobs": jobs}
    if curve and (cross_validate or per_fold or group):
        raise MusicRulesError("--curve cannot be combined with --cross-validate or --group")
    from musicrules.api import comparisons
    from musicrules.api.rules import learn_rules

    if curve:
        with reporting(output, inputs=[table]):
            emit(comparisons.precision_curve(table, trust=trust, **options), output)
    elif cross_validate or per_fold:
        with reporting(output, inputs=[table]):
            emit(comparisons.cross_validate(table, by=group, per_fold=per_fold, **options), output)
    else:
        with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
            found = learn_rules(table, trust=trust, shuffles=shuffles, group=group, **options)
            shared.show_rules(found, output, all_rules)
