"""Score a rule set on a table."""

import pandas as pd

from musicrules.api.rules import load_rules
from musicrules.api.tables import handed_over, open_table
from musicrules.files.atomic import PathLike
from musicrules.learn.core.notation import is_typed, read_rule
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.hypotheses import effect_table, fit_table
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.predicting import for_table
from musicrules.learn.problem.scoring import (
    class_definitions,
    count_table,
    counting_tasks,
    rule_lines,
    rule_targets,
)
from musicrules.learn.problem.typed import for_each_class, typed_set
from musicrules.tables.needs import Needs
from musicrules.tables.schema import Table


def evaluate(
    rules: PathLike | RuleSet,
    table: PathLike | pd.DataFrame,
    *,
    measure: str | None = None,
    target: str | None = None,
    kind: str | None = None,
    counter_examples: str | None = None,
    by: Names = (),
    split_by: str | None = None,
    per_rule: bool = False,
    all_rules: bool = True,
) -> pd.DataFrame:
    """Try a rule set or a typed rule on a table, such as other pianists' performances.

    Parameters
    ----------
    rules
        A rule file, a rule set, or a rule typed as it is printed: ``"int_next = 0 => staccato"``.
        Without ``=> class`` it is counted for every class.
    measure
        A column of numbers. Gives each rule's effect on it, in place of counts.
    target
        The column of classes; by default the one that the rules were learned from.
    kind : {"notes", "all-notes", "beats", "bars", "phrases", "tunes", "other"}, optional
        By default the kind named when the rules were learned, or else the table's columns tell.
    counter_examples : {"competing", "opposite"}, optional
        For an expression table; by default as the rules were learned.
    by
        Columns, such as ``performer`` or ``piece``, for each of whose values to give results.
    split_by
        For an effect's interval, as in `musicrules.TableOptions`.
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

        With ``measure``: ``effect``, the mean of the ``n`` covered rows less that of the
        ``n_other`` rows (for a ratio, times), its 95% interval from ``effect_low`` to
        ``effect_high``, and ``p_value``; ``attrs["sentence"]`` says a single effect in words. For
        rules with amounts: each measure's ``r`` between prediction and measurement, or with
        ``per_rule`` each rule's effect.

    Examples
    --------
    >>> table = pd.DataFrame({"beat": [1, 2, 1, 2], "loudness": [70, 61, 74, 63]})
    >>> float(evaluate("beat = 1", table, measure="loudness")["effect"][0].round(6))
    10.0
    """
    named = (measure, target, by, split_by)
    if is_typed(rules):
        typed = read_rule(str(rules))
        opened = open_table(
            table, kind, Needs(None, [*typed.term.attributes, typed.target, *named])
        )
        rules = typed_set(typed, opened)
        measure = measure or rules[0].measure
        if not measure and not rules[0].target:
            rules = for_each_class(rules, opened, target)
    else:
        rules = load_rules(rules) if all_rules else load_rules(rules).findings()
        outcomes = [rules.settings.get("target_column"), *(rule.target for rule in rules)]
        needs = Needs(None, [rules.attributes, outcomes, [m.name for m in rules.measures], *named])
        opened = open_table(table, kind or rules.settings.get("kind"), needs)
        rules = for_table(rules, opened)
    groups = find_columns(opened.frame, by)
    if measure:
        return handed_over(effect_table(rules, opened, measure, groups, split_by))
    parts = []
    if rules.classes or not rules.measures:
        parts.append(
            _counts(rules.without_amounts(), opened, target, counter_examples, groups, per_rule)
        )
    if rules.measures:
        parts.append(
            effect_table(rules, opened, None, groups, split_by)
            if per_rule
            else fit_table(rules, opened, groups)
        )
    both = pd.concat(parts, ignore_index=True)
    both.attrs = {"definitions": {}} | parts[0].attrs | parts[-1].attrs
    return handed_over(both)


def _counts(
    rules: RuleSet,
    table: Table,
    target: str | None,
    counter: str | None,
    by: list[str],
    per_rule: bool,
) -> pd.DataFrame:
    frame, targets = table.frame, rule_targets(rules, table, target, counter)
    lines = rule_lines(rules, frame, counting_tasks(frame, targets), per_rule=per_rule)
    counts = count_table(lines, frame[by])
    counts.attrs["definitions"] = class_definitions(rules, table, targets.column, counter)
    return counts
