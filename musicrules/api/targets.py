"""The classes that a user asks for, and each one's examples and counter-examples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.api.attributes import USUAL_TARGETS, Names, choose_target
from musicrules.api.tables import find_column
from musicrules.errors import MusicRulesError
from musicrules.expression.classes import CLASSES, COUNTER_EXAMPLES, class_rows, is_expression_table
from musicrules.learn.core.conditions import as_text
from musicrules.learn.core.dataset import Attribute
from musicrules.tables.cells import column_key

MAX_CLASSES = 200
Sides = tuple[np.ndarray, np.ndarray]


class Targets(NamedTuple):
    """Masks of each class's examples and counter-examples.

    ``column`` holds the classes; it is None for the expressive classes, which have three.
    """

    column: str | None
    sides: dict[str, Sides]


def choose_classes(
    frame: pd.DataFrame, target: Names, counter_examples: str, fewest: int = 2
) -> Targets:
    """Read ``--target``: classes, a column of classes, or ``COLUMN=CLASS``."""
    column, wanted = _split_target(frame, target)
    if is_expression_table(frame) and column in (None, *CLASSES.values()):
        named = [column_key(word) for entry in wanted for word in entry.split(",") if word.strip()]
        usual = [name for name, home in CLASSES.items() if home in frame and column in (None, home)]
        return Targets(None, expressive_sides(frame, named or usual, counter_examples))
    column = choose_target(frame, column)
    sides = column_sides(frame, column, counter_examples)
    if len(sides) < fewest:
        raise MusicRulesError(
            f"the column {column} has too few classes: {len(sides)}, where {fewest} are needed"
        )
    return Targets(column, _chosen(sides, wanted, column) or sides)


def _split_target(frame: pd.DataFrame, target: Names) -> tuple[str | None, list[str]]:
    """Give the column that the user named, if any, and the classes."""
    if target is None:
        return None, []
    listed = isinstance(target, Iterable) and not isinstance(target, str)
    given = [as_text(name) for name in target] if listed else [as_text(target)]
    if len(given) == 1:
        keys = {column_key(name) for name in frame.columns}
        head, equals, tail = given[0].partition("=")
        if column_key(given[0]) in keys:
            return find_column(frame, given[0]), []
        has_classes = keys.intersection(USUAL_TARGETS) or is_expression_table(frame)
        if (equals and column_key(head) in keys) or not has_classes:
            return find_column(frame, head), [tail]
    return None, given


def _chosen(sides: dict[str, Sides], wanted: list[str], column: str) -> dict[str, Sides]:
    chosen = {}
    for entry in wanted:
        for word in [entry] if find_class(sides, entry) else entry.split(","):
            name = find_class(sides, word)
            if name is None:
                raise MusicRulesError(
                    f"{word!r} is neither a column nor a class in the column {column}, "
                    f"which has {', '.join(list(sides)[:12])}"
                )
            chosen[name] = sides[name]
    return chosen


def find_class(classes: Iterable[str], given: str) -> str | None:
    """Find a class by its exact name, else whatever its letter case and spaces."""
    alike = [name for name in classes if column_key(name) == column_key(given)]
    return given if given in alike else next(iter(alike), None)


def expressive_sides(frame: pd.DataFrame, names: Iterable[str], counter: str) -> dict[str, Sides]:
    """Mark the rows for and against some expressive classes."""
    return {name: class_rows(frame, column_key(name), counter) for name in names}


def column_sides(frame: pd.DataFrame, column: str, counter_examples: str) -> dict[str, Sides]:
    """Set each class in a column against the others. A row without a class takes no part."""
    if counter_examples != COUNTER_EXAMPLES[0]:
        raise MusicRulesError(
            f"counter-examples {counter_examples!r} do not apply to the classes in {column}"
        )
    labels = Attribute.encode(column, frame[column], nominal=True)
    if len(labels.levels) > MAX_CLASSES:
        raise MusicRulesError(
            f"the column {column} has {len(labels.levels):,} different values, "
            f"and a target may have at most {MAX_CLASSES} classes"
        )
    known = labels.codes < len(labels.levels)
    return {
        name: (labels.codes == code, known & (labels.codes != code))
        for code, name in enumerate(labels.levels)
    }
