"""Divisive clustering in which every cluster is the set of rows that one short rule covers.

A set of rows is divided only where it comes apart: at a valley in one attribute's histogram, or at
one value of a nominal attribute, and only if the two sides differ in the other attributes as well.
So the data choose the number of clusters, and a mere continuum stays whole.

A valley is at most half as high as the peaks on both sides, and ``min_gap`` standard errors below
them. A division must explain ``min_explained`` of the variance of all attributes' ranks, beyond
chance.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.data.conditions import Condition, Conjunction, simplify
from musicrules.learn.data.dataset import Attribute, Dataset, require_groups
from musicrules.learn.learners.subgenres.settings import SubgenreSettings

_WINDOWS = (4, 8)  # the histogram's windows, as parts of an attribute's range
_GRID_POINTS = 64
_OUTLIERS = 0.02  # at each end, left out of that range
_MOST_MISSING = 0.05
_INFINITE = 1e300  # a Dataset holds infinity as the largest float


class _Division(NamedTuple):
    explained: float
    sides: tuple[Condition, Condition]


def cluster_rules(
    table: pd.DataFrame,
    settings: SubgenreSettings | None = None,
    *,
    nominal: Collection[str] = (),
    by: Sequence[str] = (),
) -> list[Conjunction]:
    """Cluster a table's rows, and give one rule for each cluster, the largest first.

    No row satisfies two rules. A row satisfies none if it lacks a value that is tested, or if fewer
    than ``min_size`` rows share its values of ``by``.

    Parameters
    ----------
    nominal
        Columns of numbers to treat as nominal.
    by
        Columns whose values never share a cluster; the rows are divided by them first.

    Examples
    --------
    >>> table = pd.DataFrame({"length": [*range(100, 150), *range(300, 340)]})
    >>> [str(test) for test, in cluster_rules(table)]
    ['length <= 200', 'length > 200']
    """
    settings = settings or SubgenreSettings()
    data = Dataset(table, {*nominal, *by})
    starts: list[Conjunction] = [()]
    require_groups(table, by)
    for name in by:
        tests = [Condition(name, "=", value) for value in data.attributes[name].levels]
        grown = [(*start, test) for start in starts for test in tests]
        starts = [rule for rule in grown if data.mask(rule).sum() >= settings.min_size]
    rules = [
        data.tidy(simplify(rule)) for start in starts for rule in _divide(data, start, settings)
    ]
    return sorted(rules, key=lambda rule: -data.mask(rule).sum())


def _divide(data: Dataset, rule: Conjunction, settings: SubgenreSettings) -> Iterator[Conjunction]:
    rows = np.flatnonzero(data.mask(rule))
    may_divide = len(rule) < settings.max_conditions and len(rows) >= 2 * settings.min_size
    divisions = _divisions(data, rows, settings) if may_divide else ()
    best = max(divisions, key=lambda division: division.explained, default=None)
    if best is None or best.explained < settings.min_explained:
        yield rule
    else:
        for side in best.sides:
            yield from _divide(data, (*rule, side), settings)


def _divisions(data: Dataset, rows: np.ndarray, settings: SubgenreSettings) -> Iterator[_Division]:
    scores = [_scores(attribute, rows) for attribute in data.attributes.values()]
    stacked, variance = np.hstack(scores), sum(score.any() for score in scores)
    for attribute in data.attributes.values():
        for sides in _cuts(attribute, rows, settings):
            first, second = (data.mask([side])[rows] for side in sides)
            size, rest = int(first.sum()), int(second.sum())
            if min(size, rest) >= settings.min_size:
                between = (stacked[first].sum(axis=0) ** 2).sum() / (size * (len(rows) - size))
                yield _Division(between / variance - 1 / (len(rows) - 1), sides)


def _scores(attribute: Attribute, rows: np.ndarray) -> np.ndarray:
    """Give an attribute as centred columns of total variance 1: its ranks, or its common values."""
    codes, counts = attribute.codes[rows], attribute.level_counts(rows)
    if attribute.numeric:
        ranks = np.cumsum(counts) - counts / 2 - counts.sum() / 2
        columns = np.append(ranks, 0)[codes, None]
    else:
        indicators = codes[:, None] == np.flatnonzero(counts >= _OUTLIERS * len(rows))
        columns = indicators - indicators.mean(axis=0)
    return columns / (np.sqrt((columns**2).sum() / len(rows)) or 1)


def _cuts(
    attribute: Attribute, rows: np.ndarray, settings: SubgenreSettings
) -> Iterator[tuple[Condition, Condition]]:
    name, codes = attribute.name, attribute.codes[rows]
    known = np.sort(codes[codes < len(attribute.levels)])
    if len(known) < (1 - _MOST_MISSING) * len(rows):
        return
    if not attribute.numeric:
        for value in attribute.levels[np.flatnonzero(np.bincount(known) >= settings.min_size)]:
            yield Condition(name, "=", value), Condition(name, "!=", value)
    elif (cut := _valley(attribute.levels[known], settings)) is not None:
        yield Condition(name, "<=", cut), Condition(name, ">", cut)


def _valley(ordered: np.ndarray, settings: SubgenreSettings) -> float | None:
    """Find the deepest valley in a sliding histogram, if it is at most half as high as both sides.

    Two things look like valleys and are not: the step from a pile of zeros to the first count, and
    the gaps between whole numbers. So the lowest value is left out, and a window must span several
    distinct values.
    """
    values = ordered[(ordered > ordered[0]) & (np.abs(ordered) < _INFINITE)]
    steps = np.diff(np.unique(values))
    if len(steps) < _GRID_POINTS // 4:
        return None
    low, high = np.quantile(values, [_OUTLIERS, 1 - _OUTLIERS])
    grid = np.linspace(low, high, _GRID_POINTS)
    below = np.searchsorted(ordered, grid, "right")
    is_inside = np.minimum(below, len(ordered) - below) >= settings.min_size
    depth = np.zeros(_GRID_POINTS)
    for width in (high - low) / np.array(_WINDOWS):
        if width >= 3 * np.median(steps):
            starts, ends = np.searchsorted(values, [grid - width / 2, grid + width / 2])
            height = ends - starts
            peak_above = np.maximum.accumulate(height[::-1])[::-1]
            rim = np.minimum(np.maximum.accumulate(height), peak_above)
            errors = (rim - height) / np.sqrt(rim + height + 1)
            depth = np.maximum(depth, errors * (is_inside & (2 * height <= rim)))
    if depth.max() == 0 or depth.max() < settings.min_gap:
        return None
    place = below[depth.argmax()]
    return float(ordered[place - 1] / 2 + ordered[place] / 2)
