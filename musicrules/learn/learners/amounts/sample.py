"""The rows that a search for amounts looks at."""

from typing import Any, NamedTuple

import numpy as np

from musicrules.learn.data.dataset import Dataset
from musicrules.learn.problem.units import Units
from musicrules.learn.trust.evidence import own_levels, within

_MOST_ROWS = 60_000  # more change no choice; the amounts are measured on all rows afterwards
_MOST_EVENING = 2  # so that a work in which nothing happens is not blown up


class Sample(NamedTuple):
    """Rows, work after work, with their outcomes. All are of one if no work has its own level."""

    rows: np.ndarray
    outcome: np.ndarray
    works: np.ndarray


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
    """Average the outcomes of each of the `distinct_notes`.

    Rows whose outcome is NaN take no part.
    """
    random, rows = np.random.default_rng(seed), units.order[np.isfinite(outcome)[units.order]]
    if not len(rows):
        return Sample(rows, rows, rows)
    _, firsts, alike = np.unique(notes[rows], return_index=True, return_inverse=True)
    values, works = outcome[rows], np.zeros(len(rows), np.intp)
    if units.timeline is not None and (series := own_levels(outcome, units)) is not None:
        works = units.timeline.works[rows]
        values = within(values, series[rows]) + values - within(values, works)
    means = np.bincount(alike, values) / np.bincount(alike)
    if len(firsts) > _MOST_ROWS:
        kept = np.sort(random.permutation(len(firsts))[:_MOST_ROWS])
        firsts, means = firsts[kept], means[kept]
    means = _evened(means, works[firsts])
    order = np.argsort(works[firsts], kind="stable")
    return Sample(rows[firsts[order]], means[order], works[firsts[order]])


def _evened(values: np.ndarray, works: np.ndarray) -> np.ndarray:
    """Bring the works to a like spread, or the few that are played most freely would choose."""
    deviations = within(values, works)
    if not (works.any() and deviations.any()):
        return values
    spreads = np.sqrt(np.bincount(works, deviations**2) / np.bincount(works).clip(1))[works]
    ratios = (spreads / deviations.std()).clip(1 / _MOST_EVENING, _MOST_EVENING)
    return np.asarray(values - deviations + deviations / ratios)
