"""The classes that a user asks for, and each one's examples and counter-examples."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.data.conditions import as_text
from musicrules.learn.data.dataset import Attribute, holds_numbers
from musicrules.learn.problem.attributes import find_column, find_target_column
from musicrules.learn.problem.options import COMPETING, Names
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Sides, Table

MAX_CLASSES = 200


class Targets(NamedTuple):
    """Masks of each class's examples and counter-examples.

    ``column`` holds the classes; it is None for the kind's own classes, which may have several.
    """

    column: str | None
    sides: dict[str, Sides]


def choose_classes(
    table: Table, target: Names, counter_examples: str = COMPETING, fewest: int = 2
) -> Targets:
    """Read ``--target``: classes, a column of classes, or ``COLUMN=CLASS``."""
    frame = table.frame
    column, wanted = _split_target(table, target)
    if own := own_classes(table, column):
        named = [word for entry in wanted for word in entry.split(",") if word.strip()]
        return Targets(None, own_sides(table, named or own, counter_examples))
    column = find_target_column(frame, column)
    sides = column_sides(frame, column, counter_examples)
    if len(sides) < fewest:
        raise MusicRulesError(
            f"the column {column} has too few classes: {len(sides)}, where {fewest} are needed"
        )
    return Targets(column, _chosen(sides, wanted, column) or sides)


def own_classes(table: Table, column: str | None = None) -> list[str]:
    """List the kind's classes whose labels the table has: the usual ones, or one column's."""
    columns = table.kind.classes.items()
    names = [name for name, own in columns if own in table.frame and column in (None, own)]
    return [name for name in names if name not in table.kind.further_classes] or names


def _split_target(table: Table, target: Names) -> tuple[str | None, list[str]]:
    """Give the column that the user named, if any, and the classes."""
    if target is None:
        return None, []
    frame = table.frame
    listed = isinstance(target, Iterable) and not isinstance(target, str)
    given = [as_text(name) for name in target] if listed else [as_text(target)]
    if len(given) == 1:
        keys = {column_key(name) for name in frame.columns}
        head, equals, tail = given[0].partition("=")
        if column_key(given[0]) in keys:
            return find_column(frame, given[0]), []
        has_classes = keys.intersection(USUAL_TARGETS) or own_classes(table)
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


def own_sides(table: Table, names: Iterable[str], counter_examples: str) -> dict[str, Sides]:
    """Mark the rows for and against some of the kind's own classes."""
    rows = table.kind.class_rows
    assert rows, "a kind with classes says which rows they have"
    return {key: rows(table.frame, key, counter_examples) for key in map(column_key, names)}


def column_sides(
    frame: pd.DataFrame, column: str, counter_examples: str = COMPETING
) -> dict[str, Sides]:
    """Set each class in a column against the others. A row without a class takes no part."""
    if counter_examples != COMPETING:
        raise MusicRulesError(
            f"counter-examples {counter_examples!r} do not apply to the classes in {column}"
        )
    labels = Attribute.encode(column, frame[column], nominal=True)
    if len(labels.levels) > MAX_CLASSES:
        advice = ". These are numbers: group them into classes" * holds_numbers(frame[column])
        raise MusicRulesError(
            f"the column {column} has {len(labels.levels):,} different values, "
            f"and a target may have at most {MAX_CLASSES} classes{advice}"
        )
    known = labels.codes < len(labels.levels)
    return {
        name: (labels.codes == code, known & (labels.codes != code))
        for code, name in enumerate(labels.levels)
    }
