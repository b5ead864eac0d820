"""A table made ready for learning amounts: its measurements, attributes and units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, require_whole
from musicrules.learn.core.amounts import Measure
from musicrules.learn.data.dataset import Attribute, Dataset, as_numbers, holds_numbers
from musicrules.learn.problem.attributes import (
    Choice,
    choose_attributes,
    find_column,
    find_columns,
    select_columns,
)
from musicrules.learn.problem.options import ROWS, Names, TableOptions
from musicrules.learn.problem.units import Units, find_units
from musicrules.learn.trust.resampling import deal_rows
from musicrules.tables.scales import Scale
from musicrules.tables.schema import Table, TableKind


@dataclass(frozen=True)
class AmountProblem:
    """Each measure of a table with its outcome: cut, made additive, and NaN where there is none.

    ``settings`` states the options as they were read, and ``folds`` gives each row's fold.
    """

    frame: pd.DataFrame
    kind: TableKind
    measures: list[Measure]
    outcomes: dict[str, np.ndarray]
    choice: Choice
    data: Dataset
    units: Units
    folds: np.ndarray
    group: str | None
    settings: dict[str, Any]


def pose_amounts(table: Table, options: TableOptions, group: str | None = None) -> AmountProblem:
    """Apply the options, whose ``target`` names the measurements, to a table.

    Rules will be compared across the column ``group``.
    """
    require_whole("folds", options.folds, 2, 1000)
    require_whole("seed", options.seed, 0)
    frame, kind = table
    measures = [measure_of(table, name) for name in _measured_columns(table, options.target)]
    names, split_by = [measure.name for measure in measures], options.split_by
    if split_by not in (None, ROWS):
        split_by = find_column(frame, str(split_by))
    added = select_columns(table, options.include, to_add=True)
    ignore = select_columns(table, options.ignore)
    if both := [name for name in names if name in added]:
        raise MusicRulesError(f"{both[0]} is measured, so it cannot be an attribute too")
    group = None if group is None else find_column(frame, group)
    ignore += [str(n) for n in (split_by, group) if n in frame and n not in (*added, *ignore)]
    choice = choose_attributes(table, None, replace(options, ignore=[*ignore, *names]))
    data = Dataset(frame[choice.names], choice.nominal)
    outcomes = {measure.name: outcome_of(frame, measure) for measure in measures}
    units = units_of(table, split_by, data, list(outcomes.values()))
    taking_part = np.logical_or.reduce([np.isfinite(own) for own in outcomes.values()])
    folds = deal_rows(units, taking_part, options.folds, options.seed + 1)
    settings = {
        "attributes": options.attributes,
        "include": added,
        "ignore": list(dict.fromkeys(ignore)),
        "nominal": select_columns(table, options.nominal),
        "split_by": split_by,
        "folds": options.folds,
        "seed": options.seed,
        "kind": None if options.kind is None else kind.name,
    }
    return AmountProblem(
        frame, kind, measures, outcomes, choice, data, units, folds, group, settings
    )


def measure_of(table: Table, name: str) -> Measure:
    """Describe a column of numbers as its kind does. Any other simply adds up."""
    if not holds_numbers(table.frame[name]) and table.frame[name].notna().any():
        raise MusicRulesError(f"the column {name} holds text, but an amount needs numbers")
    if (column := table.kind.by_name.get(name)) is None:
        return Measure(name, table.kind.name if table.kind.columns else None)
    scale = column.scale or Scale()
    return Measure(name, table.kind.name, scale.neutral, scale, column.meaning)


def outcome_of(frame: pd.DataFrame, measure: Measure) -> np.ndarray:
    """Give a measure's values on its additive scale, refusing a column that has none."""
    outcome = measure.scale.additive(as_numbers(frame[measure.name]).astype(float))
    if np.isnan(outcome).all():
        raise MusicRulesError(f"the column {measure.name} has no measurements")
    return outcome


def units_of(
    table: Table, split_by: str | None, data: Dataset, outcomes: list[np.ndarray]
) -> Units:
    """Find the rows that belong together."""
    labels = [Attribute.encode("", pd.Series(outcome)) for outcome in outcomes]
    return find_units(table, split_by, list(data.attributes.values()), labels)


def _measured_columns(table: Table, given: Names) -> list[str]:
    frame, kind = table
    if named := find_columns(frame, given):
        return named
    usual = (name for name, column in kind.describe(frame).items() if column.scale)
    if not (found := [name for name in usual if frame[name].notna().any()]):
        raise MusicRulesError("the table has no known measurement; name a column with --measure")
    return found
