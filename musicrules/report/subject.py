"""What a report is about, and where that came from."""

import hashlib
from dataclasses import replace
from pathlib import Path, PurePath

import pandas as pd

from musicrules.errors import some
from musicrules.files.atomic import PathLike
from musicrules.learn.core.conditions import as_text
from musicrules.learn.core.dataset import as_numbers, holds_numbers
from musicrules.learn.core.limits import short_mean
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.scoring import class_definitions, counting_tasks
from musicrules.learn.problem.targets import Targets
from musicrules.tables.schema import Table

_LONGEST_LIMIT = 12  # characters
_TITLES = {
    **dict.fromkeys(("notes", "all-notes"), "Rules of expression"),
    **{f"{unit}s": f"Rules of expression, {unit} by {unit}" for unit in ("beat", "bar", "phrase")},
    "tunes": "What sets these tunes apart",
}


class Subject:
    """What a report is about.

    Attributes
    ----------
    rules, learned
        The rules that are shown, and all of them.
    outcome, remarks
        That nothing was found, if so, and what was left out.
    labels
        Each row's class; None in a kind of table whose rows have several.
    covered
        For each rule, the rows that it applies to.
    inputs, recipe
        The files by their role, and the call that learns the rules again.
    """

    def __init__(
        self,
        rules: RuleSet,
        table: Table,
        targets: Targets,
        title: str | None,
        *,
        all_rules: bool,
        counter_examples: str | None,
        rule_file: PathLike | None,
        table_file: PathLike | None,
    ) -> None:
        """The files are None for what was given in memory."""
        self.frame = frame = table.frame.reset_index(drop=True)
        self.kind = kind = table.kind
        self.outcome, self.learned = rules.outcome(), rules
        self.title = title or (
            "Nothing was found" if self.outcome else _TITLES.get(kind.name, "Rules")
        )
        shown = rules if all_rules else rules.findings()
        self.remarks = rules.remarks(shown)
        self.definitions = class_definitions(rules, table, targets.column, counter_examples)
        known = {name: column.subject for name, column in kind.describe(frame).items()}
        limits = {name: _readable(frame.get(name), at) for name, at in rules.thresholds.items()}
        self.rules = replace(shown, meanings=known | dict(rules.meanings), thresholds=limits)
        self.tasks = counting_tasks(frame, targets)
        self.covered = shown.covers(frame)
        self.labels: pd.Series | None = None
        if targets.column and not kind.classes:
            self.labels = frame[targets.column].map(as_text, na_action="ignore")
        self.inputs = _inputs(rules, frame, rule_file, table_file)
        learned_here = table_file and len(frame) == rules.settings.get("rows")
        argument = repr(PurePath(str(table_file)).name) if learned_here else "table"
        self.recipe = _recipe(rules, argument, self.labels)


def _readable(column: pd.Series | None, limit: float) -> float:
    """Round an H/L limit that was stored with all its digits, keeping this table's rows."""
    if column is None or not holds_numbers(column) or len(str(limit)) <= _LONGEST_LIMIT:
        return limit
    return short_mean(as_numbers(column), limit)


def _described(given: PathLike | None, otherwise: str) -> str:
    """Name a file without its folders, which would tell a reader about the author's computer."""
    if given is None:
        return otherwise
    with Path(given).expanduser().open("rb") as file:
        return f"{PurePath(given).name} (SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()})"


def _inputs(
    rules: RuleSet, frame: pd.DataFrame, rule_file: PathLike | None, table_file: PathLike | None
) -> dict[str, str]:
    run = rules.run
    inputs = {
        "Table": f"{_described(table_file, 'a DataFrame')}, {len(frame):,} rows",
        "Rules": _described(rule_file, "a rule set in memory"),
    }
    for role, column in (("Sources", "source_file"), ("Scores", "score_file")):
        paths = frame[column].dropna().unique() if column in frame else ()
        if names := [PurePath(str(path)).name for path in paths]:
            inputs[role] = some(names, 4)
    if run and run.labels and isinstance(run.labels, dict):
        inputs["Labels"] = ", ".join(f"{key}={value}" for key, value in run.labels.items())
    if run and run.rows:
        inputs["Learned"] = f"by musicrules {run.version}, from {run.rows} rows"
    return inputs


def _recipe(rules: RuleSet, table: str, labels: pd.Series | None) -> str:
    """Spell the call that gives these rules, from the settings stored with them."""
    every_class = labels is not None and set(labels.dropna()) == set(rules.classes)
    some_classes = () if every_class and rules.run and rules.run.target_column else rules.classes
    return rules.run.call(table, some_classes) if rules.run else ""
