"""The classes that rules predict, and which notes count for and against each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSION_OF
from musicrules.expression.settings import ExpressionSettings, label_settings

if TYPE_CHECKING:
    import pandas as pd

CLASSES = {
    name: home.name for name, home in DIMENSION_OF.items() if home.sides[name] and home.is_usual
}
"""The melody's classes that are learned by default, and their label columns."""

COUNTER_EXAMPLES = ("competing", "opposite")


def class_rows(
    table: "pd.DataFrame",
    name: str,
    counter_examples: str = "competing",
    homes: Mapping[str, Dimension[Any]] = DIMENSION_OF,
) -> tuple[np.ndarray, np.ndarray]:
    """Mark a class's examples and its counter-examples. Some rows are neither.

    Parameters
    ----------
    name
        A class of any dimension.
    counter_examples
        ``competing``: the notes with another label in the same column. ``opposite``: every note
        that moves the other way, however little. The two agree in a dimension with a
        neutral class, such as portato, since each of its measured notes has a label.
    homes
        The dimension of each class of the table's unit.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame(
    ...     {"timing": ["ritardando", None, "accelerando"], "tempo_ratio": [1.2, 0.99, 0.8]}
    ... )
    >>> class_rows(table, "ritardando")[1].tolist()
    [False, False, True]
    >>> class_rows(table, "ritardando", "opposite")[1].tolist()
    [False, True, True]
    """
    if name not in homes:
        raise MusicRulesError(f"{name!r} is not a class; choose from {', '.join(homes)}")
    if counter_examples not in COUNTER_EXAMPLES:
        raise MusicRulesError(
            f"counter-examples are competing or opposite, not {counter_examples!r}"
        )
    dimension = homes[name]
    measurement, sides = dimension.measurement, dimension.sides
    labels = _needed(table, dimension.name, name)
    positive = labels.isin([name]).to_numpy(bool)
    if counter_examples == "competing" or 0 in sides.values():
        return positive, labels.isin(list(sides)).to_numpy(bool) & ~positive
    measured = _needed(table, measurement, name)
    try:
        values = measured.to_numpy(float, na_value=np.nan)
    except ValueError:
        raise MusicRulesError(f"the column {measurement} must hold numbers") from None
    return positive, ((values - dimension.neutral) * sides[name] < 0) & ~positive


def class_definition(
    table: "pd.DataFrame",
    name: str,
    counter_examples: str = "competing",
    homes: Mapping[str, Dimension[Any]] = DIMENSION_OF,
    unit: str = "note",
) -> str:
    """Say which notes count for a class, against it and neither, by the table's own thresholds."""
    if (dimension := homes.get(name)) is None:
        return ""
    stated: dict[str, Any] = label_settings(table)
    own = next(each for each in dimension.classes if each.name == name)
    words = own.defined(ExpressionSettings(**stated))
    if not stated and callable(own.definition):
        words += " (by the usual thresholds; the table does not state its own)"
    against = " or ".join(other for other in dimension.sides if other != name)
    neither = f"a {unit} with no such label, or not measured"
    if 0 in dimension.sides.values():
        neither = f"a {unit} that was not measured"
    elif counter_examples != "competing":
        against = f"a {unit} that moves the other way, however little"
        neither = f"any other {unit}"
    return f"For: a {unit} that is {words}. Against: {against}. Neither: {neither}."


def _needed(table: "pd.DataFrame", column: str, name: str) -> "pd.Series":
    if column not in table:
        raise MusicRulesError(f"the table has no column {column}, which the class {name} needs")
    return table[column]
