"""Find a rule set's classes in a table, and count what its rules cover there."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.rules import Counts, RuleSet
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.problem.attributes import find_target_column
from musicrules.learn.problem.options import COMPETING
from musicrules.learn.problem.targets import (
    Targets,
    column_sides,
    find_class,
    own_classes,
    own_sides,
)
from musicrules.learn.trust.resampling import counts_by_group
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Sides, Table

Line = tuple[dict[str, Any], np.ndarray, Task]
"""A line of a table of counts: its leading cells, the rows covered, and the class's task."""


def rule_targets(
    rules: RuleSet, table: Table, target_column: str | None, counter_examples: str | None
) -> Targets:
    """Mark the rows for and against each class of a rule set, by default as it was learned."""
    if not rules.classes:
        raise MusicRulesError("the rule set has no rules")
    counter = counter_examples or str(rules.settings.get("counter_examples", COMPETING))
    column = target_column or rules.settings.get("target_column") or _holder(rules, table)
    if own_classes(table) and not column:
        _compare_labels(rules, table)
        sides = own_sides(table, rules.classes, counter)
        return Targets(None, {name: sides[column_key(name)] for name in rules.classes})
    column = find_target_column(table.frame, column)
    return Targets(column, _sides_in_column(rules, table.frame, column, counter))


def counting_tasks(frame: pd.DataFrame, targets: Targets) -> dict[str, Task]:
    """Give tasks that serve to count rows, and have no attributes to learn from."""
    rows_only = Dataset(frame[[]])
    return {name: Task(rows_only, *masks) for name, masks in targets.sides.items()}


def rule_lines(
    rules: RuleSet, frame: pd.DataFrame, tasks: Mapping[str, Task], *, per_rule: bool
) -> list[Line]:
    """Give a line for each rule, or for each class's rules together."""
    covered = rules.covers(frame)
    if per_rule:
        return [
            ({"class": rule.target, "rule": rule.body}, rows, tasks[rule.target])
            for rule, rows in zip(rules, covered, strict=True)
        ]
    classes = np.array([rule.target for rule in rules], object)
    return [
        ({"class": name, "rules": len(own := covered[classes == name])}, own.any(axis=0), task)
        for name, task in tasks.items()
    ]


def count_table(lines: list[Line], by: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the lines, once for each distinct row of ``by``."""
    groups = number_groups(by) if len(by.columns) else np.zeros(len(by), int)
    firsts = np.unique(groups, return_index=True)[1]
    counted = [counts_by_group(covered, task, groups).T.tolist() for _, covered, task in lines]
    figures = pd.DataFrame(
        head | Counts(*counts[group]).figures()
        for group in range(len(firsts))
        for (head, _, _), counts in zip(lines, counted, strict=True)
    )
    keys = by.iloc[firsts.repeat(len(lines))].reset_index(drop=True)
    keys = keys.rename(columns=lambda name: f"by_{name}" if name in figures else name)
    return pd.concat([keys, figures], axis=1)


def _holder(rules: RuleSet, table: Table) -> str | None:
    """For rules typed by hand, find the only column with their classes, if no usual one has."""
    if own_classes(table) or set(map(column_key, table.frame)).intersection(USUAL_TARGETS):
        return None
    holders = [name for name, values in table.frame.items() if values.isin(rules.classes).any()]
    return holders[0] if len(holders) == 1 else None


def _sides_in_column(
    rules: RuleSet, frame: pd.DataFrame, column: str, counter: str
) -> dict[str, Sides]:
    present = column_sides(frame, column, counter)
    names = {name: find_class(present, name) for name in rules.classes}
    if not any(names.values()):
        raise MusicRulesError(
            f"the column {column} has none of the rules' classes ({', '.join(list(names)[:8])})"
        )
    absent = np.zeros(len(frame), bool), np.logical_or(*next(iter(present.values())))
    return {name: present[found] if found else absent for name, found in names.items()}


def _compare_labels(rules: RuleSet, table: Table) -> None:
    learned, here = rules.settings.get("labels"), table.kind.label_settings(table.frame)
    for name, value in learned.items() if isinstance(learned, dict) else ():
        if here.get(name, value) != value:
            message = f"the rules were learned with {name} {value}, but the table has {here[name]}"
            warnings.warn(message, MusicRulesWarning, stacklevel=4)
