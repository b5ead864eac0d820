"""How far the rows that a rule covers lie from the rest, in a measurement."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, warn
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.prediction import correlation, summed_amounts
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.dataset import Dataset, require_groups
from musicrules.learn.data.task import number_groups
from musicrules.learn.problem.attributes import find_column
from musicrules.learn.problem.measures import measure_of, outcome_of, units_of
from musicrules.learn.problem.options import ROWS
from musicrules.learn.problem.scoring import with_keys
from musicrules.learn.problem.units import Units
from musicrules.learn.problem.values import check_values
from musicrules.learn.trust.effects import fit_effects, jackknife_units
from musicrules.tables.cells import column_key
from musicrules.tables.schema import Table

_LEVEL = 0.05  # as for the interval
_FIGURES = ("effect", "effect_low", "effect_high", "p_value")


def effect_table(
    rules: RuleSet, table: Table, column: str | None, by: list[str], split_by: str | None
) -> pd.DataFrame:
    """Give each rule's effect on a column, or on its own measure, for each group of ``by``."""
    rules = replace(rules, rules=[rule for rule in rules if _bears_on(rule, column, len(rules))])
    if column and not rules:
        raise MusicRulesError(f"there is no rule for {column}")
    if split_by not in (None, ROWS):
        split_by = find_column(table.frame, str(split_by))
    check_values(rules, table)
    data, parts, lines = rules.encode(table.frame), _parts(table.frame, by), []
    names = [find_column(table.frame, column or rule.target) for rule in rules]
    measures = {name: _measure(rules, table, name) for name in names}
    outcomes = {name: outcome_of(table.frame, measure) for name, measure in measures.items()}
    others = [] if table.kind.columns else [name for name in table.frame if name not in measures]
    units = units_of(table, split_by, Dataset(table.frame[others]), list(outcomes.values()))
    ranks, own_units = np.argsort(units.order), []
    for rows in parts:
        rows = rows[np.argsort(ranks[rows])]
        own_units.append(Units(rows, _groups_within(table, units, rows, split_by)))
    for rule, name, covered in zip(rules, names, rules.covers(data), strict=True):
        steps = rule.term.steps(data) * covered
        head = {"rule": rule.body, "measure": name} | ({"per": rule.per} if rule.per else {})
        lines.append(
            [
                head | _effect(rule, measures[name], covered, steps, outcomes[name], own)
                for own in own_units
            ]
        )
    found = _with_keys(table.frame[by], parts, lines, ["rule", "measure", *_FIGURES, "n"])
    if (found["effect"].notna() & found["effect_low"].isna()).any():
        warn(
            "an effect has no interval where the rule's rows, or all the others, lie in one work "
            "or other unit; --by work looks within each"
        )
    found.attrs["ratios"] = [name for name, measure in measures.items() if measure.scale.ratio]
    if len(found) == 1 and not by and np.isfinite(found["effect"].iloc[0]):
        found.attrs["sentence"] = _in_words(rules[0], lines[0][0], measures[names[0]], table)
    return found


def _in_words(rule: Rule, line: dict[str, Any], measure: Measure, table: Table) -> str:
    """Say an effect as a finding would be said."""
    stated = replace(
        rule,
        target=measure.name,
        amount=line["effect"],
        figures={"amount_low": line["effect_low"], "amount_high": line["effect_high"]},
        scale=measure.scale,
        kind=table.kind.name,
        group=None,
    )
    said = f"{stated.sentence} {stated.extent}"
    if line["p_value"] < _LEVEL:
        return said
    return f"The table does not show that {said[0].lower()}{said[1:]}"


def fit_table(rules: RuleSet, table: Table, by: list[str]) -> pd.DataFrame:
    """Tell how well each measure that the table has is predicted, for each group of ``by``."""
    data, parts, lines = rules.encode(table.frame), _parts(table.frame, by), []
    for measure in [m for m in rules.measures if m.name in table.frame] or rules.measures:
        name, own = find_column(table.frame, measure.name), rules.for_measure(measure)
        outcome = outcome_of(table.frame, _measure(rules, table, name))
        predicted, head = summed_amounts(measure, own, data), {"measure": name, "rules": len(own)}
        known = [rows[np.isfinite(outcome[rows])] for rows in parts]
        lines.append(
            [
                head | {"n": len(rows), "r": correlation(predicted[rows], outcome[rows])}
                for rows in known
            ]
        )
    return _with_keys(table.frame[by], parts, lines, ["measure", "rules", "n", "r"])


def _bears_on(rule: Rule, column: str | None, among: int) -> bool:
    """Of a whole set, an amount is tried only on its own measure."""
    if column is None:
        return rule.measure is not None
    return among == 1 or rule.measure is None or column_key(rule.measure) == column_key(column)


def _measure(rules: RuleSet, table: Table, name: str) -> Measure:
    """Take a column's scale from the rules, if they have one, and else from the table's kind."""
    usual = measure_of(table, name)
    return next((measure for measure in rules.measures if measure.name == name), usual)


def _parts(frame: pd.DataFrame, by: list[str]) -> list[np.ndarray]:
    require_groups(frame, by)
    groups = number_groups(frame[by]) if by else np.zeros(len(frame), int)
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])


def _groups_within(
    table: Table, units: Units, rows: np.ndarray, split_by: str | None
) -> np.ndarray | None:
    """Give the units of some rows, in their order. A lone work falls into its blocks of bars."""
    if units.groups is None:
        return None
    groups = units.groups[rows]
    if split_by is None and not np.ptp(groups):
        keys = table.kind.resampling_units(table.frame.iloc[rows])
        return groups if keys is None else pd.factorize(keys, sort=True, use_na_sentinel=False)[0]
    return groups


def _effect(
    rule: Rule,
    measure: Measure,
    covered: np.ndarray,
    steps: np.ndarray,
    outcome: np.ndarray,
    units: Units,
) -> dict[str, Any]:
    """``units`` has the rows of one part as its order, and a group for each of those."""
    rows = units.order
    used = np.isfinite(outcome[rows]) & (covered[rows] if rule.grading else True)
    rows, groups = rows[used], np.flatnonzero(used) if units.groups is None else units.groups[used]
    counts = {"n": int(covered[rows].sum()), "n_other": int((~covered[rows]).sum())}
    if not len(rows) or not np.ptp(steps[rows]):
        return dict.fromkeys(_FIGURES, np.nan) | counts
    *amounts, p_value = np.ravel(
        fit_effects(steps[None, rows], outcome[rows], jackknife_units(groups))
    )
    return (
        dict(zip(_FIGURES, [*measure.scale.natural(np.array(amounts)), p_value], strict=True))
        | counts
    )


def _with_keys(
    by: pd.DataFrame, parts: list[np.ndarray], lines: list[list[dict[str, Any]]], columns: list[str]
) -> pd.DataFrame:
    """Tabulate lines that have a record for each part, part after part."""
    records = [line[number] for number in range(len(parts)) for line in lines]
    figures = pd.DataFrame(records, columns=None if records else columns)
    return with_keys(by.iloc[np.repeat([rows[0] for rows in parts], len(lines))], figures)
