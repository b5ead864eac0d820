"""Make a rule set of a rule that somebody typed, for one table."""

from dataclasses import replace

from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.conditions import HIGH, LOW
from musicrules.learn.data.high_low import fit_thresholds
from musicrules.learn.problem.attributes import find_column
from musicrules.learn.problem.options import COMPETING
from musicrules.learn.problem.targets import choose_classes
from musicrules.tables.schema import Table


def typed_set(rule: Rule, table: Table) -> RuleSet:
    """Give the rule with the limits of its ``H`` and ``L``, which are this table's means."""
    halved = [test.attribute for test in rule.conditions if test.value in (HIGH, LOW)]
    columns = {name: find_column(table.frame, name) for name in halved}
    means = fit_thresholds(table.frame[list(set(columns.values()))])
    return RuleSet(
        [rule], thresholds={name: means[own] for name, own in columns.items() if own in means}
    )


def for_each_class(rules: RuleSet, table: Table, target: str | None) -> RuleSet:
    """Try a rule that names no class on every class of the table."""
    classes = choose_classes(table, target, COMPETING, fewest=1).sides
    return replace(rules, rules=[replace(rules[0], target=name) for name in classes])
