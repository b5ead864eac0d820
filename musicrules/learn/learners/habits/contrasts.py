"""How far the rows under a condition lie from the other rows of their cell."""

from typing import NamedTuple

import numpy as np

from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.learners.amounts.vocabulary import Vocabulary
from musicrules.learn.learners.habits.design import Design, less_the_others

_LEAST_SHARE, _MOST_SHARE = 0.02, 0.55  # of the rows; a habit names the exception
_LEAST_PLAINNESS = 0.8
_APART = 1.3  # the ratio of the shares of two limits on one attribute that are both tried
_FEWEST_ROWS = 2
_PRIOR_ROWS = 4


class Contrasts(NamedTuple):
    """Arrays of shape (cells, terms). The weight is 0 where a cell cannot show a term.

    ``values`` are counted from the other cells of the stratum if the works are the same, and
    otherwise from the average cell. ``noise`` is the variance that single rows alone would cause.
    """

    values: np.ndarray
    weights: np.ndarray
    noise: np.ndarray

    def of(self, terms: np.ndarray | list[int]) -> "Contrasts":
        return Contrasts(*(each[:, terms] for each in self))


class Terms:
    """The conditions that are tried on a table. Term 0 has none, and stands for the level."""

    def __init__(self, words: Vocabulary, size: int) -> None:
        self._bins = words.bins(np.arange(size))
        self.conditions: list[Conjunction] = [()]
        self._passing, columns, plainness = [np.ones(0, bool)], [-1], [1.0]
        for column, width in enumerate(np.diff(words.starts).tolist()):
            shares, bins = np.bincount(self._bins[column], minlength=width) / size, np.arange(width)
            cuts = [words.cuts[cut] for cut in np.flatnonzero(words.columns == column)]
            tried: list[tuple[bool, float]] = []
            for cut in sorted(cuts, key=lambda cut: -cut.plainness):
                passing = (cut.start <= bins) & (bins < cut.stop) & (bins != cut.hole)
                share, is_low = shares[passing].sum(), cut.start == 0
                if not _LEAST_SHARE <= share <= min(_MOST_SHARE, shares[:-1].sum() - _LEAST_SHARE):
                    continue
                is_near = (side == is_low and 1 / _APART < share / s < _APART for side, s in tried)
                if cut.plainness < _LEAST_PLAINNESS or (cut.condition.op != "=" and any(is_near)):
                    continue
                tried.append((is_low, share))
                self.conditions.append((cut.condition,))
                self._passing.append(passing)
                columns.append(column)
                plainness.append(cut.plainness)
        self.columns, self.plainness = np.array(columns), np.array(plainness)

    def covers(self, term: int) -> np.ndarray:
        if not term:
            return np.ones(self._bins.shape[1], bool)
        return np.asarray(self._passing[term][self._bins[self.columns[term]]])

    def sums(
        self, terms: np.ndarray, rows: np.ndarray, cells: np.ndarray, count: int, values: np.ndarray
    ) -> np.ndarray:
        """Add up each of some ``values`` under each term, with shape (values, cells, terms)."""
        sums = np.zeros((len(values), count, len(terms)))
        for column in np.unique(self.columns[terms[terms > 0]]).tolist():
            own = np.flatnonzero(self.columns[terms] == column)
            passing = np.array([self._passing[term] for term in terms[own]], float).T
            keys = cells * len(passing) + self._bins[column][rows]
            for total, weights in zip(sums, values, strict=True):
                in_bins = np.bincount(keys, weights, count * len(passing))
                total[:, own] = in_bins.reshape(count, -1) @ passing
        return sums


class Panel(NamedTuple):
    """The rows of one table that take part in a design with one measurement."""

    design: Design
    terms: Terms
    rows: np.ndarray
    cells: np.ndarray
    places: np.ndarray

    def compared(self, values: np.ndarray) -> np.ndarray:
        """Count each row from the others' playing of it, if the works are the same."""
        if not self.design.same_works:
            return values
        return less_the_others(values, self.design.members[self.cells], self.places)

    def contrasts(self, outcome: np.ndarray, terms: np.ndarray | list[int]) -> Contrasts:
        """Give each cell's mean under each term less that of its other rows, if it has any."""
        terms, count = np.asarray(terms), len(self.design.members)
        sizes = np.bincount(self.cells, minlength=count)[:, None]
        means = np.bincount(self.cells, outcome, count)[:, None] / sizes.clip(1)
        own = outcome - means[self.cells, 0]
        variance = np.bincount(self.cells, own**2, count)[:, None] / sizes.clip(1)
        parts = np.array([np.ones(len(own)), own, own**2])
        inside, total, squares = self.terms.sums(terms, self.rows, self.cells, count, parts)
        is_shown = np.where(terms, np.minimum(inside, sizes - inside), sizes) >= _FEWEST_ROWS
        inside, outside = inside.clip(1), (sizes - inside).clip(1)
        spread = (squares + _PRIOR_ROWS * variance) / (inside + _PRIOR_ROWS)
        values = np.where(terms, total / inside + total / outside, means)
        noise = (terms > 0) * spread / inside + variance / outside
        return self._weighed(values, noise, is_shown)

    def _weighed(self, values: np.ndarray, noise: np.ndarray, is_shown: np.ndarray) -> Contrasts:
        """Weigh by the rows' noise and the cells' scatter, so that length counts only so far."""
        strata = self.design.strata
        starts = np.flatnonzero(np.diff(strata, prepend=-1))

        def usual(numbers: np.ndarray) -> np.ndarray:
            return np.asarray(np.add.reduceat(numbers * is_shown, starts)[strata] / shown.clip(1))

        shown = np.add.reduceat(is_shown.astype(float), starts)[strata]
        is_shown = is_shown & (shown > 1)
        if self.design.same_works:
            values, noise = values * is_shown, usual(noise)
        else:
            values = (values - usual(values)) * is_shown
        noise = noise + 1e-12 * (values**2).mean() + 1e-100
        scatter = ((values**2 - noise) * is_shown).sum(axis=0) / is_shown.sum(axis=0).clip(1)
        return Contrasts(values, is_shown / (noise + scatter.clip(0)), noise)
