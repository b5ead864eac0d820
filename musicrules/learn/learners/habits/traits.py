"""Whether the groups differ in something from work to work, and if so which of them do.

The first question pools all groups, and bears the cost of the search. Only then are groups named.
An analysis of variance answers it. The names are dealt anew 399 times within each work, or among
the works, and the result must beat the best of the whole search in 95% of the deals. Where there
are too few ways to deal, Bonferroni's correction at 1% serves too.
"""

from typing import NamedTuple

import numpy as np

from musicrules.learn.learners.habits.contrasts import Contrasts
from musicrules.learn.learners.habits.design import Design
from musicrules.learn.trust.effects import by_student

_PRIOR_FREEDOM = 4  # what the other conditions tell of one's scatter, in cells
_POOLED_CELLS = 8  # what the other groups tell of one's scatter


class Sums(NamedTuple):
    """For each member and term: its cells, their weights, and their weighted values."""

    cells: np.ndarray
    weights: np.ndarray
    totals: np.ndarray


class Apart(NamedTuple):
    """For each member, how far it lies from the others in one term.

    ``chances`` is the p-value of that alone, and 1 for a member that cannot be judged.
    """

    amounts: np.ndarray
    reach: np.ndarray
    chances: np.ndarray
    cells: np.ndarray
    holding: np.ndarray


class Variance:
    """An analysis of variance of many terms, for any way of dealing the members to the cells.

    ``is_level`` marks the terms without a condition.
    """

    def __init__(self, design: Design, contrasts: Contrasts, is_level: np.ndarray) -> None:
        values, weights, noise = contrasts
        self.design, self._parts = design, Sums((weights > 0) * 1.0, weights, weights * values)
        self._squares, shown = (weights * values**2).sum(axis=0), (weights > 0).sum(axis=0).clip(1)
        self._floor = (weights * noise).sum(axis=0) / shown
        # A few cells can agree by luck, so a condition's scatter is drawn towards the usual one.
        self._prior = np.where(is_level, 0, _PRIOR_FREEDOM)
        self._free = (1 - 1 / np.bincount(design.strata)[design.strata]).mean()

    def sums(self, members: np.ndarray) -> Sums:
        from scipy.sparse import csr_array

        owning = csr_array((np.ones(len(members)), (members, np.arange(len(members)))))
        return Sums(*(owning @ part for part in self._parts))

    def scatter(self, sums: Sums) -> tuple[np.ndarray, np.ndarray]:
        """Give the variance of a member's weighted cells, and its degrees of freedom."""
        explained = (sums.totals**2 / sums.weights.clip(1e-300)).sum(axis=0)
        spare = (sums.cells - 1).clip(0).sum(axis=0)
        left = (self._squares - explained).clip(0) + self._prior * self._floor
        variance = np.maximum(left / (spare + self._prior).clip(1), self._floor / 2).clip(1e-300)
        return variance, (spare * (self._free if self.design.same_works else 1) + self._prior).clip(
            1
        )

    def chances(self, members: np.ndarray) -> np.ndarray:
        """Give each term's p-value by Fisher's F, or by the one member that lies furthest out."""
        from scipy.special import fdtrc

        sums = self.sums(members)
        (variance, freedom), judged = self.scatter(sums), sums.cells >= self.design.fewest[:, None]
        own = judged * sums.totals**2 / sums.weights.clip(1e-300) / variance
        count = judged.sum(axis=0).clip(1)
        between = (count * (self._free if self.design.same_works else 1)).clip(1)
        chances = np.ones(len(count))
        for ratio, above, tries in (
            (own.sum(axis=0) / count, between, 1),
            (own.max(axis=0), 1, count),
        ):
            above, tries = np.broadcast_arrays(above, tries, count)[:2]
            at = ratio > 1 + 2 * np.sqrt(2 / above) + 2 * np.log(
                tries
            )  # the rest are far from small
            chances[at] = np.minimum(
                chances[at], tries[at] * fdtrc(above[at], freedom[at], ratio[at])
            )
        return chances


def dealt_members(design: Design, random: np.random.Generator) -> np.ndarray:
    """Deal the members anew among the cells of each stratum."""
    return np.asarray(
        design.members[np.lexsort((random.random(len(design.strata)), design.strata))]
    )


def set_apart(design: Design, contrasts: Contrasts, *, is_level: bool) -> Apart:
    """Measure each member against the others in the one term of ``contrasts``."""
    analysis, members = Variance(design, contrasts, np.array([is_level])), design.members
    sums = analysis.sums(members)
    (pooled,), (freedom,) = analysis.scatter(sums)
    cells, weights, totals = (each[:, 0] for each in sums)
    values, own_weights = contrasts.values[:, 0], contrasts.weights[:, 0]
    means, spare = totals / weights.clip(1e-300), (cells - 1).clip(0)
    squares = np.bincount(members, own_weights * (values - means[members]) ** 2)
    variance = (squares + _POOLED_CELLS * pooled) / (spare + _POOLED_CELLS) / weights.clip(1e-100)
    rest = np.zeros(len(means))
    if not design.same_works:
        others = (weights.sum() - weights).clip(1e-100)
        rest, variance = (totals.sum() - totals) / others, variance + pooled / others
    amounts, freedom = means - rest, np.minimum(freedom, spare + _POOLED_CELLS)
    # One odd member moves the others' mean, but that gives none of them a habit.
    seen = design.peers & (cells > 0) | np.eye(len(means), dtype=bool)
    beyond = (means - np.nanmedian(np.where(seen, means, np.nan), axis=1)) * np.sign(amounts)
    beyond *= 2 if not design.same_works and np.count_nonzero(cells) == 2 else 1
    surely = by_student(np.minimum(np.abs(amounts), beyond).clip(0), np.sqrt(variance), freedom)
    chances = np.where(cells >= design.fewest, surely.p_values, 1)
    agrees = (own_weights > 0) & ((values - rest[members]) * amounts[members] > 0)
    reach = surely.high - surely.amounts
    return Apart(amounts, reach, chances, cells, np.bincount(members, agrees))
