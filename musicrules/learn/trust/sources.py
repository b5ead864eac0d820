"""Whether a rule holds across groups of rows, and whether it only tells sources apart."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from musicrules.learn.data.task import Task
from musicrules.learn.problem.units import Units
from musicrules.learn.trust.evidence import one_of_each, within
from musicrules.learn.trust.resampling import counts_by_group
from musicrules.tables.cells import column_key

# In order of preference.
_SOURCE_WORDS = (
    *("source", "book", "tunebook", "songbook", "collection", "manuscript", "collector"),
    *("transcriber", "edition", "corpus", "archive", "dataset"),
)
_NAMING_WORDS = ("name", "title", "id")
ENOUGH_ROWS = 5
_ENOUGH_DEVIATIONS = 2
_ENOUGH_LEFT = 0.25


def source_word(column: str) -> str | None:
    """Give the word by which a column's name says that it holds the source.

    Examples
    --------
    >>> [source_word(name) for name in ("Source book", "collector_name", "source_file")]
    ['book', 'collector', None]
    """
    words = [word for word in column_key(column).split("_") if word not in _NAMING_WORDS]
    return words[-1] if words and words[-1] in _SOURCE_WORDS else None


def find_source(frame: pd.DataFrame, taken: Collection[str | None]) -> str | None:
    """Find a column that divides the rows among two or more sources, of some size on average."""
    named = [(word, name) for name in frame if (word := source_word(name)) and name not in taken]
    named.sort(key=lambda pair: _SOURCE_WORDS.index(pair[0]))
    fitting = (n for _, n in named if 2 <= frame[n].nunique() <= frame[n].count() / ENOUGH_ROWS)
    return next(fitting, None)


def group_figures(covered: np.ndarray, task: Task, groups: np.ndarray) -> dict[str, float]:
    """Tell whether a rule holds across groups or is one group's habit.

    Returns
    -------
    dict
        ``groups``: those in which it can be judged, with five covered rows or more and both
        examples and counter-examples. ``groups_holding``: those of them in which its precision
        is above the group's own share of the class. ``largest_group_share``: the share of its
        true positives that come from one group.
    """
    tp, positives, fp, negatives = counts_by_group(covered, task, groups)
    judged = (tp + fp >= ENOUGH_ROWS) & (positives > 0) & (negatives > 0)
    return {
        "groups": int(judged.sum()),
        "groups_holding": int((judged & (tp * negatives > fp * positives)).sum()),
        "largest_group_share": float(tp.max() / tp.sum()) if tp.any() else math.nan,
    }


def follows_source(covered: np.ndarray, task: Task, sources: np.ndarray, units: Units) -> bool:
    """Tell whether a rule's gain goes once each row is compared only with its own source's.

    What is left must be a fair part of the gain, and beyond chance by Mantel and Haenszel's test.
    """
    rows = units.order[(task.positive | task.negative)[units.order]]
    if units.groups is not None and units.timeline is None:
        copies = units.groups[rows] * (sources.max() + 1) + sources[rows]
        rows = one_of_each(rows, copies, 0)
    inside, positive, source = covered[rows], task.positive[rows], sources[rows]
    own_inside, own_positive = within(inside, source), within(positive, source)
    left, gain = own_inside @ own_positive, (inside - inside.mean()) @ positive
    squares = np.bincount(source, own_inside**2) * np.bincount(source, own_positive**2)
    spread = np.sqrt((squares / (np.bincount(source) - 1).clip(1)).sum())
    return bool(left <= max(_ENOUGH_DEVIATIONS * spread, _ENOUGH_LEFT * gain))
