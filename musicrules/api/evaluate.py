"""Score a rule set on a table."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.attributes import USUAL_TARGETS, Names, choose_target, find_columns
from musicrules.api.problems import read_rows
from musicrules.api.rules import load_rules
from musicrules.api.targets import Sides, column_sides, expressive_sides, find_class
from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.classes import is_expression_table
from musicrules.expression.settings import label_settings
from musicrules.files.atomic import PathLike
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.rules import Counts, RuleSet
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.trust.resampling import counts_by_group
from musicrules.tables.cells import column_key


def evaluate(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    *,
    target: str | None = None,
    counter_examples: str | None = None,
    by: Names = (),
    per_rule: bool = False,
) -> pd.DataFrame:
    """Count what each class's rules cover in a table, such as other pianists' performances.

    Parameters
    ----------
    target
        The column of classes; by default the one that the rules were learned from.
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
    rules, frame = load_rules(rules), read_rows(table)
    tasks = class_tasks(rules, frame, target=target, counter_examples=counter_examples)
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
    frame: pd.DataFrame,
    *,
    target: str | None = None,
    counter_examples: str | None = None,
) -> dict[str, Task]:
    """Find in a table the examples and counter-examples of each class of a rule set."""
    if not rules.classes:
        raise MusicRulesError("the rule set has no rules")
    counter = counter_examples or str(rules.settings.get("counter_examples", "competing"))
    column = target or _learned_column(rules, frame)
    if column is None and is_expression_table(frame):
        _compare_labels(rules, frame)
        sides = expressive_sides(frame, rules.classes, counter)
    else:
        sides = _sides_in_column(rules, frame, choose_target(frame, column), counter)
    rows_only = Dataset(frame[[]])
    return {name: Task(rows_only, *masks) for name, masks in sides.items()}


def _learned_column(rules: RuleSet, frame: pd.DataFrame) -> str | None:
    """Give the column that the rules name, or for typed rules the only one with their classes."""
    if column := rules.settings.get("target_column"):
        return str(column)
    if is_expression_table(frame) or set(map(column_key, frame)).intersection(USUAL_TARGETS):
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


def _compare_labels(rules: RuleSet, frame: pd.DataFrame) -> None:
    learned, here = rules.settings.get("labels"), label_settings(frame)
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
