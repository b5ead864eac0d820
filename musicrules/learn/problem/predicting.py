"""Add a rule set's predictions to a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.prediction import deciding_classes, fired_rules, summed_amounts
from musicrules.learn.core.rules import CHANCE, Rule, RuleSet
from musicrules.learn.problem.values import check_values
from musicrules.tables.cells import column_key
from musicrules.tables.frames import TEXT
from musicrules.tables.scales import Scale
from musicrules.tables.schema import USUAL_TARGETS, Table, TableKind

PREFIX, FIRED = "predicted_", "rules_fired"


def with_measures(rules: RuleSet, kinds: Sequence[TableKind]) -> RuleSet:
    """Give each rule with an amount its measure, which somebody who types a rule need not state."""
    if not any(rule.measure for rule in rules):
        return rules
    measures, placed = list(rules.measures), []
    for rule in rules:
        if rule.measure:
            fitting = [
                m for m in measures if m.name == rule.measure and rule.kind in (None, m.kind)
            ]
            if not fitting:
                measures.append(_usual_measure(rule, kinds))
            measure = (fitting or measures[-1:])[0]
            if measure.scale.ratio and (rule.amount or 0) <= 0:
                raise MusicRulesError(f"{measure.name} is a ratio, so its amounts must be above 0")
            rule = replace(rule, kind=measure.kind)
        placed.append(rule)
    is_complete = (tuple(placed), tuple(measures)) == (rules.rules, rules.measures)
    return rules if is_complete else replace(rules, rules=placed, measures=measures)


def _usual_measure(rule: Rule, kinds: Sequence[TableKind]) -> Measure:
    homes = (
        kind for kind in kinds if rule.kind in (None, kind.name) and rule.target in kind.by_name
    )
    if (home := next(homes, None)) is None:
        return Measure(rule.target, rule.kind, rule.scale.neutral, rule.scale)
    column = home.by_name[rule.target]
    scale = column.scale or Scale()
    return Measure(rule.target, rule.kind, scale.neutral, scale, column.meaning)


def for_table(rules: RuleSet, table: Table) -> RuleSet:
    """Of a set for several units of row, give the rules that speak of this table's.

    A table that was cut down may no longer show its kind. Then the columns that it has decide.
    """
    frame, kind = table
    named = [*dict.fromkeys(each.kind for each in (*rules.measures, *rules) if each.kind)]
    if not named:
        return rules
    parts = [rules.of_kind(name) for name in ([kind.name] if kind.name in named else named)]
    parts += [replace(part, rules=[r for r in part if r.kind], summary={}) for part in parts]
    if kind.name not in named and rules.classes:
        parts.append(rules.without_amounts())
    if fitting := [part for part in parts if all(name in frame for name in part.attributes)]:
        return fitting[0]
    if kind.columns and kind.name not in named:
        raise MusicRulesError(
            f"the rules are for {' and '.join(named)}, but the table has {kind.name}"
        )
    return parts[0]


def with_predictions(
    rules: RuleSet, table: Table, kinds: Sequence[TableKind], *, all_rules: bool
) -> pd.DataFrame:
    """Give the table with a column for each target, and one with the rules that fired."""
    own = for_table(rules if all_rules else rules.findings(), table)
    check_values(own, table)
    data = own.encode(table.frame)
    covered = own.covers(data)
    columns: dict[str, Any] = {}
    for name, classes in _class_columns(own, [table.kind, *kinds]).items():
        is_own = any(name in kind.classes.values() for kind in kinds)
        deciding = replace(own, summary={}) if is_own else own  # a note may be of neither class
        columns[PREFIX + name] = pd.array(deciding_classes(deciding, classes, covered), TEXT)
    for measure in own.measures:
        total = summed_amounts(measure, own.for_measure(measure), data)
        columns[PREFIX + measure.name] = measure.scale.natural(total).round(9)
    kept = [
        n
        for n, rule in enumerate(rules, 1)
        if rule in own.rules and (all_rules or rule.verdict != CHANCE)
    ]
    columns[FIRED] = pd.array(fired_rules(covered, kept), TEXT)
    return table.frame.assign(**columns)


def _class_columns(rules: RuleSet, kinds: Sequence[TableKind]) -> dict[str, list[str]]:
    """Sort the classes by the column in which they compete."""
    stated = rules.settings.get("target_column")
    columns: dict[str, list[str]] = {}
    for name in rules.classes:
        homes = (kind.classes.get(column_key(name)) for kind in kinds)
        column = stated or next(filter(None, homes), USUAL_TARGETS[0])
        columns.setdefault(str(column), []).append(name)
    return columns
