"""Score a rule set on a table."""

import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import open_table
from musicrules.files.atomic import PathLike
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.scoring import count_table, counting_tasks, rule_lines, rule_targets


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
    tasks = counting_tasks(frame, rule_targets(rules, opened, target, counter_examples))
    lines = rule_lines(rules, frame, tasks, per_rule=per_rule)
    return count_table(lines, frame[find_columns(frame, by)])
