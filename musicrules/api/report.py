"""Write a rule set and its evidence as one HTML file."""

import hashlib
import os
import warnings
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.evaluate import class_tasks
from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesWarning, require_whole, some
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.learn.core.conditions import as_text
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.task import Task
from musicrules.learn.problem.attributes import find_column
from musicrules.report.examples import Examples
from musicrules.report.page import Subject, report_html, source_notices
from musicrules.tables.schema import Table

_TITLES = {"note": "Rules of expression", "tune": "What sets these tunes apart", "row": "Rules"}
_SUBGROUP_SEARCHES = ("cn2sd", "exact")
_NOT_OPTIONS = ("version", "rows", "labels", "target_column")


def write_report(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    output: PathLike,
    *,
    title: str | None = None,
    examples: int = 2,
    target: str | None = None,
    counter_examples: str | None = None,
    track: int | str | None = None,
) -> Path:
    """Write each rule with its figures, and with passages to see and hear, as one HTML file.

    Passages come from the files that the table names. If those have moved, a warning and the
    report say so, and the rest is written.

    Parameters
    ----------
    table
        The table that the rules were learned from, or another one to try them on.
    output
        An ``.html`` file.
    examples
        The hits to engrave for each rule, and as many misses; 0 to 20.
    target, counter_examples
        As for `evaluate`.
    track
        For MIDI tunes, the track that `feature_table` was given.

    Returns
    -------
    Path
        The file written.
    """
    require_whole("examples", examples, 0, 20)
    path = check_output(output, suffixes=(".html", ".htm"), inputs=[rules, table])
    rule_set = load_rules(rules)
    frame, kind = open_table(table, rule_set.settings.get("kind"))
    frame, unit = frame.reset_index(drop=True), kind.unit
    tasks = class_tasks(
        rule_set, Table(frame, kind), target=target, counter_examples=counter_examples
    )
    known = {name: column.meaning for name, column in kind.describe(frame).items()}
    rule_set = replace(rule_set, meanings=known | dict(rule_set.meanings))
    labels = (
        None
        if unit == "note"
        else _labels(frame, tasks, target or rule_set.settings.get("target_column"))
    )
    finder = Examples(frame, labels, track) if examples and unit != "row" else None
    inputs = _inputs(rules, table, rule_set, frame)
    learned_here = _is_path(table) and len(frame) == rule_set.settings.get("rows")
    recipe = _recipe(rule_set, repr(PurePath(str(table)).name) if learned_here else "table", labels)
    subject = Subject(title or _TITLES[unit], rule_set, frame, tasks, unit, labels, inputs, recipe)
    write_text(path, report_html(subject, finder, examples))
    for notice in source_notices(finder) if finder else ():
        warnings.warn(notice, MusicRulesWarning, stacklevel=2)
    return path


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _labels(frame: pd.DataFrame, tasks: dict[str, Task], column: str | None) -> pd.Series:
    """Each row's class, from its column or else as far as the rules' classes tell."""
    if column is not None:
        return frame[find_column(frame, column)].map(as_text, na_action="ignore")
    labels = np.where(next(iter(tasks.values())).negative, "other", None)  # type: ignore[call-overload]
    for name, task in tasks.items():
        labels[task.positive] = name
    return pd.Series(labels)


def _described(given: Any, otherwise: str) -> str:
    """Name a file without its folders, which would tell a reader about the author's computer."""
    if not _is_path(given):
        return otherwise
    with Path(given).expanduser().open("rb") as file:
        return f"{PurePath(given).name} (SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()})"


def _inputs(rules: Any, table: Any, rule_set: RuleSet, frame: pd.DataFrame) -> dict[str, str]:
    settings = rule_set.settings
    inputs = {
        "Table": f"{_described(table, 'a DataFrame')}, {len(frame):,} rows",
        "Rules": _described(rules, "a rule set in memory"),
    }
    for role, column in (("Sources", "source_file"), ("Scores", "score_file")):
        paths = frame[column].dropna().unique() if column in frame else ()
        if len(paths):
            names = [PurePath(str(path)).name for path in paths]
            inputs[role] = some(names, 4)
    if isinstance(settings.get("labels"), dict):
        inputs["Labels"] = ", ".join(f"{key}={value}" for key, value in settings["labels"].items())
    if settings.keys() >= {"version", "rows"}:
        inputs["Learned"] = f"by musicrules {settings['version']}, from {settings['rows']} rows"
    return inputs


def _recipe(rules: RuleSet, table: str, labels: pd.Series | None) -> str:
    """Spell the call that gives these rules, from the settings stored with them."""
    settings = rules.settings
    if "learner" not in settings:
        return ""
    column, classes = settings.get("target_column"), rules.classes
    if column and (labels is None or set(labels.dropna()) != set(classes)):
        column = f"{column}={','.join(classes)}"
    options: dict[str, Any] = {"target": column or classes}
    options |= {name: value for name, value in settings.items() if name not in _NOT_OPTIONS}
    if not options.get("shuffles"):
        options |= {"shuffles": None, "trust": False}
    function = "learn_rules"
    if settings["learner"] in _SUBGROUP_SEARCHES:
        function, options["learner"] = "find_subgroups", None
    given = [
        f"{name}={value!r}"
        for name, value in options.items()
        if name.isidentifier() and value not in (None, [])
    ]
    lines = "".join(f"    {argument},\n" for argument in [table, *given])
    return f"musicrules.{function}(\n{lines})"
