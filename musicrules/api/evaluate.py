"""Score a rule set on a table."""

import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.files.atomic import PathLike
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.scoring import (
    class_definitions,
    count_table,
    counting_tasks,
    rule_lines,
    rule_targets,
)


def evaluate(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    *,
    target: str | None = None,
    kind: str | None = None,
    counter_examples: str | None = None,
    by: Names = (),
    per_rule: bool = False,
    all_rules: bool = True,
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
    all_rules
        Whether to count the rules with the verdict ``chance`` too.

    Returns
    -------
    DataFrame
        ``class``, ``rules``, ``tp``, ``positives``, ``fp``, ``negatives``, ``neither``,
        ``precision``, ``coverage`` and ``fp_rate``. Of the covered rows, ``tp`` count for the
        class, ``fp`` against it, and the rest ``neither``. A share of nothing is missing.
        ``attrs["definitions"]`` has each measured class in words.
    """
    rules = load_rules(rules) if all_rules else load_rules(rules).findings()
    frame, _ = opened = open_table(table, kind or rules.settings.get("kind"))
    targets = rule_targets(rules, opened, target, counter_examples)
    lines = rule_lines(rules, frame, counting_tasks(frame, targets), per_rule=per_rule)
    counts = count_table(lines, frame[find_columns(frame, by)])
    counts.attrs["definitions"] = class_definitions(rules, opened, targets.column, counter_examples)
    return counts
