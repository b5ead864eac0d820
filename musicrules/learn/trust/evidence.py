"""What counts as evidence for a rule, and how chance could have dealt it otherwise.

An outcome is a number for each row: 1 or 0 for a class, or a measurement. It is NaN in a row that
takes no part. docs/trust.md explains the method.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from musicrules.learn.data.strength import SCALE, strength
from musicrules.learn.data.task import Task
from musicrules.learn.problem.units import Timeline, Units
from musicrules.learn.trust.lines import damped, filled

_CONSTANT = 0.9  # an outcome with this share of its variance between groups is the group's own
_HANDFUL = 3  # groups of at most so many rows are copies or variants

Redraw = Callable[[np.ndarray, np.random.Generator], np.ndarray]


class Evidence(NamedTuple):
    """One row for each thing that counts once, and how far its outcome lies from the usual.

    ``redraw`` deals the deviations anew. ``draws`` says in about how many ways it can.
    """

    rows: np.ndarray
    deviations: np.ndarray
    redraw: Redraw
    draws: float = np.inf

    @property
    def spread(self) -> float:
        """The divisor that puts a `strength` in standard deviations."""
        return float(self.deviations.std()) or 1.0

    def score(self, covered: np.ndarray, among: np.ndarray | None = None) -> float:
        """Give the strength of the rule that covers these rows, ``among`` some or in all."""
        kept = slice(None) if among is None else among[self.rows]
        inside, deviations = covered[self.rows][kept], self.deviations[kept]
        if not inside.any():
            return 0.0
        total = deviations[inside].sum() - deviations.mean() * inside.sum()
        return float(strength(total, inside.sum(), len(inside))) / self.spread


def class_outcome(task: Task) -> np.ndarray:
    """Give 1 for an example, 0 for a counter-example, and NaN for any other row."""
    return np.where(task.positive | task.negative, task.positive, np.nan)


def gather(outcome: np.ndarray, units: Units, seed: int) -> Evidence:
    """Weigh an outcome in the way that the rows' dependence calls for."""
    rows = units.order[np.isfinite(outcome)[units.order]]
    if units.groups is None:
        return Evidence(rows, _scaled(outcome[rows]), _swap)
    groups = np.unique(units.groups[rows], return_inverse=True)[1]
    are_copies = units.timeline is None and np.median(np.bincount(groups)) <= _HANDFUL
    if are_copies or share_between(outcome[rows], groups) >= _CONSTANT:
        rows = one_of_each(rows, groups, seed)
        return Evidence(rows, _scaled(outcome[rows]), _swap)
    if units.timeline is not None:
        return _along(outcome, rows, units.timeline, seed)
    count = groups.max() + 1

    def reverse_some(deviations: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return deviations * random.choice([-1, 1], count)[groups]

    deviations = _scaled(within(outcome[rows], groups))
    return Evidence(rows, deviations, reverse_some, 2.0 ** min(count - 1, 64))


def own_levels(outcome: np.ndarray, units: Units) -> np.ndarray | None:
    """Number the performances, if each is to be compared with its own average, as `gather` does."""
    if units.timeline is None:
        return None
    known, series = np.isfinite(outcome), units.timeline.series
    return series if share_between(outcome[known], series[known]) < _CONSTANT else None


def within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Give each value less the mean of its group."""
    return values - (np.bincount(groups, values) / np.bincount(groups).clip(1))[groups]


def share_between(values: np.ndarray, groups: np.ndarray) -> float:
    """Give the share of the values' variance that lies between groups."""
    return float(1 - within(values, groups).var() / values.var()) if values.var() else 1.0


def one_of_each(rows: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Draw one of the rows for each group, in the order of the groups."""
    drawn = np.random.default_rng(seed).permutation(len(rows))
    return rows[drawn[np.unique(groups[drawn], return_index=True)[1]]]


def _swap(deviations: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return random.permutation(deviations)


def _along(outcome: np.ndarray, rows: np.ndarray, timeline: Timeline, seed: int) -> Evidence:
    """Average the performances of each place. Chance slides the averages along each work.

    Places without an outcome keep their room in the line, or a period would not survive the
    sliding. Their rows are not needed, so it makes no odds whether the table still has them.
    """
    places = np.unique(timeline.places[rows], return_inverse=True)[1]
    singly = within(outcome[rows], timeline.series[rows])
    rows = one_of_each(rows, places, seed)
    _, firsts, works = np.unique(timeline.works[rows], return_index=True, return_inverse=True)
    means = _weighted_means(singly, places, works)
    steps = timeline.places[rows] - timeline.places[rows[firsts]][works]
    cuts, counts = firsts[1:], np.bincount(works)
    parts = zip(np.split(within(means, works), cuts), np.split(steps, cuts), strict=True)
    lines = [damped(filled(own, at, np.random.default_rng([seed, 2]))) for own, at in parts]
    sizes = np.array([len(each) for each in lines])
    starts, line = sizes.cumsum() - sizes, np.concatenate(lines)
    known, twice = starts[works] + steps, np.concatenate([np.tile(each, 2) for each in lines])

    def slide(deviations: np.ndarray, random: np.random.Generator) -> np.ndarray:
        shifts = random.integers(int(len(sizes) == 1 < sizes[0]), sizes)  # a lone work must move
        moved = twice.take(known + (starts + shifts).repeat(counts))
        moved -= (np.add.reduceat(moved, firsts) / counts).repeat(counts)
        return moved * np.sqrt(np.square(deviations).sum() / (np.square(moved).sum() or 1))

    return Evidence(rows, _scaled(within(line[known], works)), slide)


def _weighted_means(values: np.ndarray, places: np.ndarray, works: np.ndarray) -> np.ndarray:
    """Average each place, and weigh each work by the independent performances that it is worth.

    That is how many times steadier its averages are than single values: 1 if the pianists all
    agree, and at most their number. ``works`` has the work of each place.
    """
    played, size = np.bincount(places), np.bincount(works)
    means = np.bincount(places, values) / played
    most = np.bincount(works, played) / size
    single = np.bincount(works[places], values**2) / (most * size)
    averaged = np.bincount(works, means**2) / size
    return means * (single / averaged.clip(1e-12)).clip(1, most)[works]


def _scaled(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean()
    if np.ptp(centred) <= 1e-12 * max(1, np.abs(values).max()):
        return np.zeros(len(values))
    return centred * (SCALE * centred.max() / centred.var())
