"""The ``subgroups`` command."""

from typing import Annotated, Any

from musicrules.cli import rule_options as shared
from musicrules.cli.app import command
from musicrules.cli.options import Jobs, option
from musicrules.cli.output import print_table, reporting
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.trust.settings import TrustSettings


@command(
    shared.options_of(SubgroupSettings),
    shared.table_options(*shared.COLUMN_OPTIONS, "attributes", "folds", "split_by", "seed"),
    shared.options_of(TrustSettings),
)
def subgroups(
    table: shared.Table,
    output: shared.RuleOutput = None,
    target: Annotated[
        list[str] | None,
        option("COLUMN", "The column of classes (label or class), some classes, or COLUMN=CLASS."),
    ] = None,
    all_rules: shared.AllRules = False,
    jobs: Jobs = None,
    **options: Any,
) -> None:
    """Find subgroups that mark out each class, as Taminau et al. do."""
    from musicrules.api.subgroups import find_subgroups

    with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
        found = find_subgroups(table, target, jobs=jobs, **options)
        shared.show_rules(found, output, all_rules)
        shown = found if all_rules else found.findings()
        if shown and not output:
            print("\nEach class's first rule, with its conditions A and B and its class C:\n")
            print_table(shown.table_2())
