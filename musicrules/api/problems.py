"""A table made ready for learning: its attributes, classes, parts and units of resampling."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from musicrules.api.attributes import Choice, Names, choose_attributes, find_columns
from musicrules.api.tables import find_column, read_table
from musicrules.api.targets import Sides, choose_classes
from musicrules.errors import MusicRulesError, MusicRulesWarning, require_whole
from musicrules.expression.classes import is_expression_table
from musicrules.expression.registry import PARTITION
from musicrules.learn.core.dataset import Dataset, as_frame
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.task import Task, number_groups
from musicrules.learn.trust.resampling import assign_folds, group_figures
from musicrules.progress import progress

Rules = TypeVar("Rules", bound=RuleSet)
Key = TypeVar("Key")
ROWS = "rows"
_RANDOM_PARTS = 4
_OPENING_NOTES = 32
_BARS_A_BLOCK = 4


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What to learn from a table, and how to divide its rows.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default the six expressive classes
        of an expression table, else every class in the column ``label``, ``class`` or ``target``.
    attributes
        For an expression table, the ``paper``'s attributes or ``all``.
    counter_examples
        For an expression table, the notes of a ``competing`` class, or all that move the
        ``opposite`` way.
    include, ignore, nominal
        Columns to add to the attributes, to leave out, and to read as names, not amounts.
    partition
        PLCG's parts: a number of random ones, or columns. By default tempo and time signature
        for an expression table, else four random parts.
    split_by
        The column whose groups stay whole in folds, intervals and shuffles, or ``rows`` for none.
        By default pieces for an expression table, else rows.
    folds
        The number of folds for held-out figures and stability.
    seed
        Decides all that is random.
    """

    target: Names = None
    attributes: str = "paper"
    counter_examples: str = "competing"
    include: Names = ()
    ignore: Names = ()
    nominal: Names = ()
    partition: int | Names = None
    split_by: str | None = None
    folds: int = 5
    seed: int = 0


@dataclass(frozen=True)
class Problem:
    """One task for each class of a table. ``settings`` states the options as they were read."""

    frame: pd.DataFrame
    choice: Choice
    tasks: dict[str, Task]
    parts: np.ndarray
    folds: np.ndarray
    settings: dict[str, Any]

    @property
    def tests(self) -> list[np.ndarray]:
        """The mask of each fold; none if the rows cannot be divided."""
        numbers = np.unique(self.folds)
        return [self.folds == fold for fold in numbers] if len(numbers) > 1 else []


def pose_problem(table: Any, options: TableOptions) -> Problem:
    """Read a table and apply the options to it."""
    require_whole("folds", options.folds, 2, 1000)
    require_whole("seed", options.seed, 0)
    frame = read_rows(table)
    column, sides = choose_classes(frame, options.target, options.counter_examples)
    split_by = options.split_by
    if split_by not in (None, ROWS):
        split_by = find_column(frame, str(split_by))
    ignore = find_columns(frame, options.ignore)
    if split_by in frame and split_by not in find_columns(frame, options.include):
        ignore.append(str(split_by))
    choice = choose_attributes(
        frame, column, options.attributes, options.include, ignore, options.nominal
    )
    data, units = Dataset(frame[choice.names], choice.nominal), resampling_units(frame, split_by)
    tasks = {name: Task(data, *masks, groups=units) for name, masks in _learnable(sides).items()}
    partition, parts = _parts(frame, options)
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
    folds = assign_folds(len(frame) if units is None else units, options.folds, options.seed + 1)
    return Problem(frame, choice, tasks, parts, folds, settings)


def read_rows(table: Any) -> pd.DataFrame:
    """Read a table that has rows, with text for its column names."""
    frame = as_frame(read_table(table))
    if frame.empty:
        raise MusicRulesError("the table has no rows")
    return frame


def _learnable(sides: dict[str, Sides]) -> dict[str, Sides]:
    kept = {name: masks for name, masks in sides.items() if masks[0].any() and masks[1].any()}
    if lacking := ", ".join(name for name in sides if name not in kept):
        cause = f"the table lacks examples or counter-examples of {lacking}"
        if not kept:
            raise MusicRulesError(cause)
        warnings.warn(cause, MusicRulesWarning, stacklevel=4)
    return kept


def _parts(frame: pd.DataFrame, options: TableOptions) -> tuple[int | list[str], np.ndarray]:
    given = options.partition
    if given is None:
        by_section = is_expression_table(frame) and all(name in frame for name in PARTITION)
        given = PARTITION if by_section else _RANDOM_PARTS
    if isinstance(given, str) and given not in frame and given.strip().lstrip("-").isdecimal():
        given = int(given)
    if isinstance(given, int | np.integer):
        require_whole("partition", given, 1, 1000)
        return int(given), assign_folds(len(frame), given, options.seed)
    names = find_columns(frame, given)
    if not names:
        raise MusicRulesError("partition must be a number of parts, or columns")
    return names, number_groups(frame[names])


def resampling_units(frame: pd.DataFrame, split_by: str | None = None) -> np.ndarray | None:
    """Number the groups of rows that are resampled whole; None if each row stands alone."""
    if split_by is not None:
        return number_groups(frame[split_by]) if split_by in frame else None
    if not is_expression_table(frame) or "piece" not in frame:
        return None
    units = number_groups(frame["piece"])
    if "pitch" in frame:  # performances of one score are one piece, whatever their files' names
        openings = (
            frame["pitch"].groupby(units).agg(lambda notes: str(notes.tolist()[:_OPENING_NOTES]))
        )
        units = number_groups(openings)[units]
    if not units.any() and "bar" in frame:
        units = number_groups(frame["bar"]) // _BARS_A_BLOCK
    return units


def with_group_figures(
    rules: Rules, covered: Iterable[np.ndarray], problem: Problem, column: str
) -> Rules:
    """Add to each rule, given the rows that it covers, how it fares across a column's groups."""
    groups, judged = number_groups(problem.frame[column]), []
    for rule, rows in zip(rules, covered, strict=True):
        figures = group_figures(rows, problem.tasks[rule.target], groups)
        judged.append(replace(rule, figures={**rule.figures, **figures}))
    return replace(rules, rules=judged)


def run_all(calls: Mapping[Key, Callable[[], Any]], jobs: int | None) -> dict[Key, Any]:
    """Run the calls on threads, which the compiled search lets work at once, with progress."""
    from joblib import Parallel, delayed

    if jobs is not None:
        require_whole("jobs", jobs, 1, 1024)
    threads = Parallel(jobs or -1, backend="threading", return_as="generator")
    results = {}
    with progress(len(calls), "Learning") as advance:
        for key, result in zip(
            calls, threads(delayed(call)() for call in calls.values()), strict=True
        ):
            results[key] = result
            advance()
    return results
