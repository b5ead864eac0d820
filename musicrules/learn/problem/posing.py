"""A table made ready for learning: its attributes, classes, parts and units of resampling."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning, require_whole
from musicrules.learn.data.dataset import Attribute, Dataset
from musicrules.learn.data.motif_pool import MotifPool
from musicrules.learn.data.task import Task, number_groups
from musicrules.learn.learners.learner import Context
from musicrules.learn.problem.attributes import (
    Choice,
    choose_attributes,
    find_column,
    find_columns,
    select_columns,
    with_included_motifs,
)
from musicrules.learn.problem.options import RANDOM_PARTS, ROWS, TableOptions
from musicrules.learn.problem.targets import choose_classes
from musicrules.learn.problem.units import Units, find_units
from musicrules.learn.trust.resampling import deal_rows
from musicrules.learn.trust.sources import find_source
from musicrules.tables.schema import Sides, Table, TableKind


@dataclass(frozen=True)
class Problem:
    """One task for each class of a table. ``settings`` states the options as they were read.

    With a ``pool``, the tasks have motifs that all the labels chose. So whatever is to be tested on
    other rows must be learned through `learning_from`.
    """

    frame: pd.DataFrame
    kind: TableKind
    target_column: str | None
    choice: Choice
    tasks: dict[str, Task]
    context: Context
    folds: np.ndarray
    settings: dict[str, Any]
    units: Units
    group: str | None
    pool: MotifPool | None = None

    def learning_from(self, training: np.ndarray) -> "Problem":
        """Keep the labels of some rows only, and let those choose the motifs."""
        tasks = {name: task.within(training) for name, task in self.tasks.items()}
        if self.pool is None:
            return replace(self, tasks=tasks)
        data = self.pool.chosen_for(list(tasks.values()))
        motifs = self.kind.describe(data.frame[list(data.motifs)]).values()
        plain = self.pool.plain.attributes
        choice = self.choice._replace(
            names=list(data.attributes),
            nominal=[*(name for name in self.choice.nominal if name in plain), *data.motifs],
            meanings=self.choice.meanings | {motif.name: motif.meaning for motif in motifs},
        )
        tasks = {name: replace(task, data=data) for name, task in tasks.items()}
        return replace(self, tasks=tasks, choice=choice)

    @property
    def data(self) -> Dataset:
        """The attributes, which all tasks share."""
        return next(iter(self.tasks.values())).data

    @property
    def own_classes(self) -> bool:
        """Whether the classes are the kind's own, in several columns, not one ``target_column``."""
        return self.target_column is None

    @property
    def tests(self) -> list[np.ndarray]:
        """The mask of each fold; none if the rows cannot be divided."""
        numbers = np.unique(self.folds)
        return [self.folds == fold for fold in numbers] if len(numbers) > 1 else []


def pose_problem(table: Table, options: TableOptions, group: str | None = None) -> Problem:
    """Apply the options to a table.

    Rules will be compared across the column ``group``, by default one that names the source.
    """
    require_whole("folds", options.folds, 2, 1000)
    require_whole("seed", options.seed, 0)
    table = with_included_motifs(table, options.include)
    frame = table.frame
    column, sides = choose_classes(table, options.target, options.counter_examples)
    split_by = options.split_by
    if split_by not in (None, ROWS):
        split_by = find_column(frame, str(split_by))
    ignore = select_columns(table, options.ignore)
    added = [n for n in select_columns(table, options.include, to_add=True) if n != column]
    group = _group(frame, group, added, column)
    ignore += [str(n) for n in (split_by, group) if n in frame and n not in (*added, *ignore)]
    choice = choose_attributes(table, column, replace(options, ignore=ignore))
    data, sides = Dataset(frame[choice.names], choice.nominal), _learnable(sides)
    columns = [column] if column else dict.fromkeys(table.kind.classes.values())
    labels = [Attribute.encode(n, frame[n], nominal=True) for n in columns if n in frame]
    lines = [Attribute.encode(line.column, frame[line.column]) for line in choice.lines]
    units = find_units(table, split_by, [*data.attributes.values(), *lines], labels)
    tasks = {name: Task(data, *masks, units.groups, units.order) for name, masks in sides.items()}
    taking_part = np.any(list(sides.values()), axis=(0, 1))
    partition, parts = _parts(table, options, units, taking_part)
    settings = {
        "target_column": column,
        "attributes": options.attributes,
        "counter_examples": options.counter_examples,
        "include": added,
        "ignore": list(dict.fromkeys(ignore)),
        "nominal": select_columns(table, options.nominal),
        "partition": partition,
        "split_by": split_by,
        "folds": options.folds,
        "seed": options.seed,
    }
    if options.kind is not None:
        settings["kind"] = table.kind.name
    folds = deal_rows(units, taking_part, options.folds, options.seed + 1)
    context = Context(options.seed, parts, table.kind.plainness, table.kind.limits)
    posed = Problem(
        frame, table.kind, column, choice, tasks, context, folds, settings, units, group
    )
    if not choice.lines:
        return posed
    pool = MotifPool(frame, choice.lines, data)
    return replace(posed, pool=pool).learning_from(np.ones(len(frame), bool))


def _group(
    frame: pd.DataFrame, given: str | None, added: list[str], target: str | None
) -> str | None:
    if given is None:
        return find_source(frame, [*added, target])
    if (group := find_column(frame, given)) in added:
        raise MusicRulesError(f"{group} groups the rows, so it cannot be an attribute too")
    return group


def _learnable(sides: dict[str, Sides]) -> dict[str, Sides]:
    kept = {name: masks for name, masks in sides.items() if masks[0].any() and masks[1].any()}
    if lacking := ", ".join(name for name in sides if name not in kept):
        cause = f"the table lacks examples or counter-examples of {lacking}"
        if not kept:
            raise MusicRulesError(cause)
        warnings.warn(cause, MusicRulesWarning, stacklevel=4)
    return kept


def _parts(
    table: Table, options: TableOptions, units: Units, taking_part: np.ndarray
) -> tuple[int | list[str], np.ndarray]:
    frame, usual, given = table.frame, table.kind.partition, options.partition
    if given is None:
        given = usual if usual and all(name in frame for name in usual) else RANDOM_PARTS
    if isinstance(given, str) and given not in frame and given.strip().lstrip("-").isdecimal():
        given = int(given)
    if isinstance(given, int | np.integer):
        require_whole("partition", given, 1, 1000)
        return int(given), deal_rows(Units(units.order), taking_part, int(given), options.seed)
    names = find_columns(frame, given)
    if not names:
        raise MusicRulesError("partition must be a number of parts, or columns")
    numbers = number_groups(frame[names].iloc[units.order])
    parts = np.empty(len(frame), np.min_scalar_type(numbers.max()))
    parts[units.order] = numbers
    return names, parts
