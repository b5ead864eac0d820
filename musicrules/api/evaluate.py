"""Score a rule set on a table."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.files.atomic import PathLike
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.rules import Counts, RuleSet
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.problem.attributes import USUAL_TARGETS, choose_target, find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.targets import column_sides, find_class, own_classes, own_sides
from musicrules.learn.trust.resampling import counts_by_group
from musicrules.tables.cells import column_key
from musicrules.tables.schema import Sides, Table


def evaluate(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    *,
    target: str | None = None,
    kind: str | None = None,
    counter_examples: str | None = None,
    by: Names = (),
    per_rule: bool = False,
) -> pd.DataFrame:
    """Count what each class's rules cover in a table, such as other pianists' performances.

    Parameters
    ----------
    target
        The column of classes; by default the one that the rules were learned from.
    kind : {"notes", "tunes", "other"}, optional
        By default the kind named when the rules were learned, or else the table's columns tell.
    counter_examples : {"competing", "opposite"}, optional
        For an expression table; by default as the rules were learned.
    by
        Columns, such as ``performer`` or ``piece``, for each of whose values to give results.
    per_rule
        Give a row for each rule, with the column ``rule`` in place of ``rules``.

    Returns
    -------
    DataFrame
        ``class``, ``rules``, ``tp``, ``positives``, ``fp``, ``negatives``, ``precision``,
        ``coverage`` and ``fp_rate``. A share of nothing is missing.
    """
    rules = load_rules(rules)
    frame, _ = opened = open_table(table, kind or rules.settings.get("kind"))
    tasks = class_tasks(rules, opened, target=target, counter_examples=counter_examples)
    covered = rules.covers(frame)
    targets = np.array([rule.target for rule in rules], object)
    heads: list[dict[str, Any]]
    if per_rule:
        heads = [{"class": rule.target, "rule": rule.body} for rule in rules]
        masks = list(covered)
    else:
        heads = [{"class": name, "rules": len(rules.for_class(name))} for name in tasks]
        masks = [covered[targets == name].any(axis=0) for name in tasks]
    lines = [(head, mask, tasks[head["class"]]) for head, mask in zip(heads, masks, strict=True)]
    return count_table(lines, frame[find_columns(frame, by)])


def class_tasks(
    rules: RuleSet,
    table: Table,
    *,
    target: str | None = None,
    counter_examples: str | None = None,
) -> dict[str, Task]:
    """Find in a table the examples and counter-examples of each class of a rule set."""
    if not rules.classes:
        raise MusicRulesError("the rule set has no rules")
    frame = table.frame
    counter = counter_examples or str(rules.settings.get("counter_examples", "competing"))
    column = target or _learned_column(rules, table)
    if column is None and own_classes(table):
        _compare_labels(rules, table)
        sides = {
            name: own_sides(table, [name], counter)[column_key(name)] for name in rules.classes
        }
    else:
        sides = _sides_in_column(rules, frame, choose_target(frame, column), counter)
    rows_only = Dataset(frame[[]])
    return {name: Task(rows_only, *masks) for name, masks in sides.items()}


def _learned_column(rules: RuleSet, table: Table) -> str | None:
    """Give the column that the rules name, or for typed rules the only one with their classes."""
    frame = table.frame
    if column := rules.settings.get("target_column"):
        return str(column)
    if own_classes(table) or set(map(column_key, frame)).intersection(USUAL_TARGETS):
        return None
    holders = [name for name, values in frame.items() if values.isin(rules.classes).any()]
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


def count_table(
    lines: list[tuple[dict[str, Any], np.ndarray, Task]], by: pd.DataFrame
) -> pd.DataFrame:
    """Tabulate (leading cells, covered rows, task), once for each distinct row of ``by``."""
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
