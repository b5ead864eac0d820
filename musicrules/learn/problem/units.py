"""Which rows of a table belong together, and an order of the rows that is not the table's own.

Identical rows are copies if unrelated columns would give such a row a twin less than once in twenty
tables, and twins mostly share their class. They are also copies if the whole table is there twice
or more. A column in which all rows differ, such as a serial number, is passed over.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.data.dataset import Attribute, row_ranks
from musicrules.learn.problem.options import ROWS
from musicrules.tables.schema import Table

_UNLIKELY = 0.05  # the chance of a twin, below which a row's twins are taken for copies
_FEWEST_ORIGINALS = 20  # fewer different rows are the cells of a cross-table


class Timeline(NamedTuple):
    """Each row's work, performance and place.

    Places are numbered in order, work after work. Those of rows that the table lacks are left out.
    """

    works: np.ndarray
    series: np.ndarray
    places: np.ndarray


class Units(NamedTuple):
    """How a table's rows depend on each other. No number here depends on where a row stands.

    Attributes
    ----------
    order
        The rows, sorted by their contents. Whatever is drawn at random is drawn in this order.
    groups
        Numbers the rows that stay together; None if each stands alone.
    timeline
        Known if the rows follow each other, as notes do.
    """

    order: np.ndarray
    groups: np.ndarray | None = None
    timeline: Timeline | None = None

    @property
    def are_works(self) -> bool:
        """Whether the groups are the timeline's works."""
        if self.groups is None or self.timeline is None:
            return False
        return np.array_equal(self.timeline.works, self.groups)


def find_units(
    table: Table, split_by: str | None, attributes: Sequence[Attribute], labels: Sequence[Attribute]
) -> Units:
    """Take the units from the user's column, else from the table's kind, else from copied rows."""
    frame, kind = table
    contents = row_ranks([each.codes for each in (*attributes, *labels)], len(frame))
    if split_by == ROWS:
        return Units(np.argsort(contents, kind="stable"))
    keys = frame[split_by] if split_by else kind.resampling_units(frame)
    if keys is None:
        order = np.argsort(contents, kind="stable")
        return Units(order, _copies(attributes, labels, order))
    timeline = kind.timeline(frame)
    if timeline is None and not split_by:  # such keys may be mere row numbers
        groups = pd.factorize(keys, use_na_sentinel=False)[0]
        labelled = np.any([each.codes < len(each.levels) for each in labels], axis=0)
        groups = _numbered_along(groups, np.lexsort((contents, ~labelled)))
    else:
        groups = _sorted_codes(keys)
    if timeline is None:
        return Units(np.lexsort((groups, contents)), groups)
    works, series = (_sorted_codes(timeline[n]) for n in ("work", "series"))
    places = timeline["place"].to_numpy(np.int64)
    found = Timeline(works, series, works * (places.max(initial=0) + 1) + places)
    return Units(np.lexsort((contents, found.places, series)), groups, found)


def _sorted_codes(keys: pd.Series) -> np.ndarray:
    return row_ranks([Attribute.encode("", keys).codes], len(keys))


def _numbered_along(groups: np.ndarray, order: np.ndarray) -> np.ndarray:
    numbers = np.empty(len(order), np.intp)
    numbers[order] = pd.factorize(groups[order])[0]
    return numbers


def _copies(
    attributes: Sequence[Attribute], labels: Sequence[Attribute], order: np.ndarray
) -> np.ndarray | None:
    """Group the identical rows that chance cannot explain; None if there are none.

    A column in which all rows differ, such as a name or a serial number, is passed over.
    """
    rows = order[np.any([each.codes < len(each.levels) for each in labels], axis=0)[order]]
    size = len(rows)
    shared = [each for each in attributes if each.level_counts(rows).max(initial=0) > 1]
    alike = row_ranks((each.codes[rows] for each in shared), size)
    if not _FEWEST_ORIGINALS <= alike.max(initial=0) + 1 < size:
        return None
    same = row_ranks([alike, *(each.codes[rows] for each in labels)], size)
    twins = np.full(size, size - 1.0)  # those to expect if the columns were unrelated
    for codes in (each.codes[rows] for each in shared):
        twins *= np.bincount(codes)[codes] / size
    unlikely = twins < _UNLIKELY
    classes = row_ranks((each.codes[rows] for each in labels), size)
    # A table that was written out several times has every row a multiple of that many times.
    times = np.gcd.reduce(np.bincount(same))
    originals = np.argsort(np.argsort(same, kind="stable")) // times
    if _agree(alike[unlikely], same[unlikely], classes):
        originals = np.where(unlikely, size + alike, originals)
    elif times == 1:
        return None
    groups = np.full(len(order), -1)
    groups[rows] = pd.factorize(originals)[0]
    return np.where(groups < 0, groups.max() + 1, groups)


def _agree(alike: np.ndarray, same: np.ndarray, classes: np.ndarray) -> bool:
    """Tell whether twins share their class as copies do: nearer to always than to chance."""
    pairs, agreeing = ((n * (n - 1)).sum() for n in map(np.bincount, (alike, same)))
    by_chance = ((np.bincount(classes) / len(classes)) ** 2).sum()
    return bool(agreeing > pairs * (1 + by_chance) / 2)
