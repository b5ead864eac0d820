"""Find a rule set's classes in a table, and count what its rules cover there."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import CHANCE, KEPT, RuleSet
from musicrules.learn.data.dataset import Dataset, require_groups
from musicrules.learn.data.task import Task, number_groups
from musicrules.learn.problem.attributes import find_target_column
from musicrules.learn.problem.options import COMPETING
from musicrules.learn.problem.targets import (
    Targets,
    column_sides,
    find_class,
    own_classes,
    own_sides,
)
from musicrules.learn.problem.values import check_values
from musicrules.learn.trust.resampling import counts_by_group
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Sides, Table

Rules = TypeVar("Rules", bound=RuleSet)
Line = tuple[dict[str, Any], np.ndarray, Task]
"""A line of a table of counts: its leading cells, the rows covered, and the class's task."""


def rule_targets(
    rules: RuleSet, table: Table, target_column: str | None, counter_examples: str | None
) -> Targets:
    """Mark the rows for and against each class of a rule set, by default as it was learned."""
    if not rules.classes:
        raise MusicRulesError("the rule set has no rules")
    check_values(rules, table)
    counter = counter_examples or str(rules.settings.get("counter_examples", COMPETING))
    column = target_column or rules.settings.get("target_column") or _holder(rules, table)
    if own_classes(table) and not column:
        _compare_labels(rules, table)
        sides = own_sides(table, rules.classes, counter)
        return Targets(None, {name: sides[column_key(name)] for name in rules.classes})
    column = find_target_column(table.frame, column)
    return Targets(column, _sides_in_column(rules, table.frame, column, counter))


def class_definitions(
    rules: RuleSet, table: Table, column: str | None, counter_examples: str | None = None
) -> dict[str, str]:
    """Define those of the rules' classes that are the kind's own, as this table has them."""
    frame, kind = table
    if column is not None and column not in kind.classes.values():
        return {}
    counter = counter_examples or str(rules.settings.get("counter_examples", COMPETING))
    words = {n: kind.class_definition(frame, column_key(n), counter) for n in rules.classes}
    return {name: definition for name, definition in words.items() if definition}


def full_counts(covered: np.ndarray, task: Task) -> dict[str, int]:
    """Give the `Counts` by name, and the covered rows that count ``neither`` for nor against."""
    counts = Counts.of(covered, task)
    return counts._asdict() | {"neither": int(covered.sum()) - counts.tp - counts.fp}


def accounted(rules: Rules, table: Table) -> Rules:
    """Complete newly learned rules: full counts, totals without chance, and classes in words."""
    targets = rule_targets(rules, table, None, None)
    tasks, covered = counting_tasks(table.frame, targets), rules.covers(table.frame)
    counted = [
        replace(r, figures={"neither": full_counts(rows, tasks[r.target])["neither"], **r.figures})
        for r, rows in zip(rules, covered, strict=True)
    ]
    kept, summary = np.array([rule.verdict != CHANCE for rule in rules], bool), {}
    for name, task in tasks.items():
        own = np.array([rule.target == name for rule in rules], bool)
        neither = full_counts(covered[own].any(axis=0), task)["neither"]
        summary[name] = {**rules.summary[name], "neither": neither}
        if not kept[own].all():
            totals = full_counts(covered[own & kept].any(axis=0), task)
            summary[name] |= {KEPT + key: total for key, total in totals.items()}
    definitions = class_definitions(rules, table, targets.column)
    return replace(rules, rules=counted, summary=summary, definitions=definitions)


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
        judged = any(rule.verdict for rule in rules)
        return [
            (
                {"class": rule.target, "rule": rule.body}
                | ({"verdict": rule.verdict} if judged else {}),
                rows,
                tasks[rule.target],
            )
            for rule, rows in zip(rules, covered, strict=True)
        ]
    classes = np.array([rule.target for rule in rules], object)
    return [
        ({"class": name, "rules": len(own := covered[classes == name])}, own.any(axis=0), task)
        for name, task in tasks.items()
    ]


def count_table(lines: list[Line], by: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the lines, once for each distinct row of ``by``."""
    require_groups(by, by.columns)
    groups = number_groups(by) if len(by.columns) else np.zeros(len(by), int)
    firsts = np.unique(groups, return_index=True)[1]
    counted = [counts_by_group(covered, task, groups).T.tolist() for _, covered, task in lines]
    sizes = [np.bincount(groups[covered], minlength=len(firsts)) for _, covered, _ in lines]
    records = [
        head | _cells(Counts(*counts[group]), int(size[group]))
        for group in range(len(firsts))
        for (head, _, _), counts, size in zip(lines, counted, sizes, strict=True)
    ]
    names = ["class", "rule", *_cells(Counts(0, 0, 0, 0), 0)]
    figures = pd.DataFrame(records, columns=None if records else names)
    return with_keys(by.iloc[firsts.repeat(len(lines))], figures)


def with_keys(keys: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Put the groups' names before their figures, under other names where they clash."""
    keys = keys.reset_index(drop=True)
    keys = keys.rename(columns=lambda name: f"by_{name}" if name in figures else name)
    return pd.concat([keys, figures], axis=1)


def _cells(counts: Counts, covered: int) -> dict[str, float]:
    return counts._asdict() | {"neither": covered - counts.tp - counts.fp} | counts.figures()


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
