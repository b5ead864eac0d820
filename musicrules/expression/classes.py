"""The classes that rules predict, and which notes count for and against each."""

from typing import TYPE_CHECKING

import numpy as np

from musicrules.errors import MusicRulesError

if TYPE_CHECKING:
    import pandas as pd

CLASSES = {
    "ritardando": "timing",
    "accelerando": "timing",
    "crescendo": "dynamics",
    "diminuendo": "dynamics",
    "staccato": "articulation",
    "legato": "articulation",
}
"""The paper's six target classes and their label columns."""

COUNTER_EXAMPLES = ("competing", "opposite")

_LABEL_COLUMNS = CLASSES | {"portato": "articulation"}
# The measurement, its value when nothing changes, and the side on which the class lies.
_MOVEMENTS = {
    "ritardando": ("tempo_ratio", 1, 1),
    "accelerando": ("tempo_ratio", 1, -1),
    "crescendo": ("velocity_change", 0, 1),
    "diminuendo": ("velocity_change", 0, -1),
}


def is_expression_table(table: "pd.DataFrame") -> bool:
    """Tell whether a table has melody notes' attributes and at least one of the label columns."""
    columns = set(table.columns)
    return bool(columns & set(CLASSES.values()) and columns & {"score_id", "metr_strength"})


def class_rows(
    table: "pd.DataFrame", name: str, counter_examples: str = "competing"
) -> tuple[np.ndarray, np.ndarray]:
    """Mark a class's examples and its counter-examples. Some rows are neither.

    Parameters
    ----------
    name
        One of ``CLASSES``, or ``portato``.
    counter_examples
        ``competing``: the notes with another label in the same column. ``opposite``: every note
        that moves the other way, however little. For articulation the two agree.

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
    if name not in _LABEL_COLUMNS:
        raise MusicRulesError(f"{name!r} is not a class; choose from {', '.join(_LABEL_COLUMNS)}")
    if counter_examples not in COUNTER_EXAMPLES:
        raise MusicRulesError(
            f"counter-examples are competing or opposite, not {counter_examples!r}"
        )
    column = _LABEL_COLUMNS[name]
    labels = _needed(table, column, name)
    positive = labels.isin([name]).to_numpy(bool)
    if counter_examples == "competing" or name not in _MOVEMENTS:
        rivals = [other for other, home in _LABEL_COLUMNS.items() if home == column]
        return positive, labels.isin(rivals).to_numpy(bool) & ~positive
    measurement, unchanged, side = _MOVEMENTS[name]
    measured = _needed(table, measurement, name)
    try:
        values = measured.to_numpy(float, na_value=np.nan)
    except ValueError:
        raise MusicRulesError(f"the column {measurement} must hold numbers") from None
    return positive, ((values - unchanged) * side < 0) & ~positive


def _needed(table: "pd.DataFrame", column: str, name: str) -> "pd.Series":
    if column not in table:
        raise MusicRulesError(f"the table has no column {column}, which the class {name} needs")
    return table[column]
