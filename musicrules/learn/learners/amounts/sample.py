"""The rows that a search for amounts looks at."""

from typing import Any, NamedTuple

import numpy as np

from musicrules.learn.core.dataset import Dataset
from musicrules.learn.problem.units import Units
from musicrules.learn.trust.evidence import own_levels, within
from musicrules.learn.trust.resampling import assign_folds

_MOST_ROWS = 60_000  # more change no choice; the amounts are measured on all rows afterwards
_MOST_BLOCKS = 24
_STRETCHES = 8  # the blocks of a lone group


class Sample(NamedTuple):
    """Rows, block after block, with their outcomes. See `Pool` for ``blocks`` and ``levels``."""

    rows: np.ndarray
    outcome: np.ndarray
    blocks: np.ndarray
    levels: np.ndarray
    works: int = 1


def distinct_notes(data: Dataset, units: Units) -> np.ndarray:
    """Give one number to the rows that are the same place with the same attributes."""
    if units.timeline is None:
        return np.argsort(units.order)
    contents = np.zeros(data.size, np.uint64)
    for attribute in data.attributes.values():
        contents = contents * np.uint64(0x9E3779B97F4A7C15) + attribute.codes
    order = np.lexsort((contents, units.timeline.places))
    is_new = np.diff(contents[order]).astype(bool) | np.diff(units.timeline.places[order]).astype(
        bool
    )
    numbers = np.empty(data.size, np.intp)
    numbers[order] = np.append(0, is_new.cumsum())
    return numbers


def draw_sample(outcome: np.ndarray, units: Units, notes: np.ndarray, seed: Any) -> Sample:
    """Average the outcomes of each of the `distinct_notes`, and deal those into blocks.

    Rows whose outcome is NaN take no part.
    """
    random, rows = np.random.default_rng(seed), units.order[np.isfinite(outcome)[units.order]]
    if not len(rows):
        return Sample(rows, rows, rows, rows)
    _, firsts, alike = np.unique(notes[rows], return_index=True, return_inverse=True)
    values, works = outcome[rows], np.zeros(len(rows), np.intp)
    if units.timeline is not None and (series := own_levels(outcome, units)) is not None:
        works = units.timeline.works[rows]
        values = within(values, series[rows]) + values - within(values, works)
    means = np.bincount(alike, values) / np.bincount(alike)
    if len(firsts) > _MOST_ROWS:
        kept = np.sort(random.permutation(len(firsts))[:_MOST_ROWS])
        firsts, means = firsts[kept], means[kept]
    rows, works = rows[firsts], works[firsts]
    blocks = _blocks(rows, units, random)
    order = np.lexsort((works, blocks))
    # A work that lies in several blocks, as a lone one does, still has one average.
    levels = np.append(0, np.diff(works[order]).astype(bool).cumsum())
    return Sample(rows[order], means[order], blocks[order], levels, len(np.unique(works)))


def _blocks(rows: np.ndarray, units: Units, random: np.random.Generator) -> np.ndarray:
    if units.groups is not None:
        groups = np.unique(units.groups[rows], return_inverse=True)[1]
        if groups.any():
            return assign_folds(groups, _MOST_BLOCKS, random)
    if units.timeline is not None:
        return np.arange(len(rows)) * _STRETCHES // len(rows)
    return assign_folds(len(rows), _MOST_BLOCKS, random)
