"""A table made ready for learning: its attributes, classes, parts and units of resampling."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning, require_whole
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.learners.learner import Context
from musicrules.learn.problem.attributes import Choice, choose_attributes, find_column, find_columns
from musicrules.learn.problem.options import RANDOM_PARTS, ROWS, TableOptions
from musicrules.learn.problem.targets import choose_classes
from musicrules.learn.trust.resampling import assign_folds
from musicrules.tables.schema import Sides, Table, TableKind


@dataclass(frozen=True)
class Problem:
    """One task for each class of a table. ``settings`` states the options as they were read."""

    frame: pd.DataFrame
    kind: TableKind
    target_column: str | None
    choice: Choice
    tasks: dict[str, Task]
    context: Context
    folds: np.ndarray
    settings: dict[str, Any]

    @property
    def own_classes(self) -> bool:
        """Whether the classes are the kind's own, in several columns, not one ``target_column``."""
        return self.target_column is None

    @property
    def tests(self) -> list[np.ndarray]:
        """The mask of each fold; none if the rows cannot be divided."""
        numbers = np.unique(self.folds)
        return [self.folds == fold for fold in numbers] if len(numbers) > 1 else []


def pose_problem(table: Table, options: TableOptions) -> Problem:
    """Apply the options to a table."""
    require_whole("folds", options.folds, 2, 1000)
    require_whole("seed", options.seed, 0)
    frame = table.frame
    column, sides = choose_classes(table, options.target, options.counter_examples)
    split_by = options.split_by
    if split_by not in (None, ROWS):
        split_by = find_column(frame, str(split_by))
    ignore = find_columns(frame, options.ignore)
    if split_by in frame and split_by not in find_columns(frame, options.include):
        ignore.append(str(split_by))
    partition, parts = _parts(table, options)
    choice = choose_attributes(table, column, replace(options, ignore=ignore))
    data, units = Dataset(frame[choice.names], choice.nominal), resampling_units(table, split_by)
    tasks = {name: Task(data, *masks, groups=units) for name, masks in _learnable(sides).items()}
    settings = {
        "target_column": column,
        "attributes": options.attributes,
        "counter_examples": options.counter_examples,
        "include": find_columns(frame, options.include),
        "ignore": ignore,
        "nominal": find_columns(frame, options.nominal),
        "partition": partition,
        "split_by": split_by,
        "folds": options.folds,
        "seed": options.seed,
    }
    if options.kind is not None:
        settings["kind"] = table.kind.name
    folds = assign_folds(len(frame) if units is None else units, options.folds, options.seed + 1)
    context = Context(options.seed, parts)
    return Problem(frame, table.kind, column, choice, tasks, context, folds, settings)


def _learnable(sides: dict[str, Sides]) -> dict[str, Sides]:
    kept = {name: masks for name, masks in sides.items() if masks[0].any() and masks[1].any()}
    if lacking := ", ".join(name for name in sides if name not in kept):
        cause = f"the table lacks examples or counter-examples of {lacking}"
        if not kept:
            raise MusicRulesError(cause)
        warnings.warn(cause, MusicRulesWarning, stacklevel=4)
    return kept


def _parts(table: Table, options: TableOptions) -> tuple[int | list[str], np.ndarray]:
    frame, usual, given = table.frame, table.kind.partition, options.partition
    if given is None:
        given = usual if usual and all(name in frame for name in usual) else RANDOM_PARTS
    if isinstance(given, str) and given not in frame and given.strip().lstrip("-").isdecimal():
        given = int(given)
    if isinstance(given, int | np.integer):
        require_whole("partition", given, 1, 1000)
        return int(given), assign_folds(len(frame), given, options.seed)
    names = find_columns(frame, given)
    if not names:
        raise MusicRulesError("partition must be a number of parts, or columns")
    return names, number_groups(frame[names])


def resampling_units(table: Table, split_by: str | None = None) -> np.ndarray | None:
    """Number the groups of rows that are resampled whole; None if each row stands alone."""
    keys = table.frame.get(split_by) if split_by else table.kind.resampling_units(table.frame)
    return None if keys is None else number_groups(keys)
