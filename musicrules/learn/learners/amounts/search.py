"""A beam search for the terms that explain most of what is still unexplained."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.learn.data.strength import strength
from musicrules.learn.learners.amounts.familiar import AmountVocabulary
from musicrules.learn.learners.amounts.histograms import Cuts, Histograms

_WIDTH = 6
_SINGLES = 30
_CHILDREN = 3  # of one parent, so that the beam is not all of one family
TIE = 0.01
"""The power of the plainness where fit is to decide."""


class Proposal(NamedTuple):
    """A term by the numbers of its cuts and its slope, with a rough gain for ranking."""

    gain: float
    cuts: Cuts
    slope: int | None = None

    @property
    def size(self) -> int:
        return len(self.cuts) + (self.slope is not None)


class Search(Histograms):
    """Searches some rows of a table."""

    def __init__(self, words: AmountVocabulary, rows: np.ndarray, least: int) -> None:
        super().__init__(words, rows)
        self.words, self.least, self.size = words, least, len(rows)
        slopes = words.slopes
        self._steps = np.concatenate([[], *(slope.steps for slope in slopes)])
        bins = [words.starts[slope.column] + np.arange(len(slope.steps)) for slope in slopes]
        self._step_bins = np.concatenate([[], *bins]).astype(np.intp)
        self._slope_of = np.repeat(np.arange(len(slopes)), [len(each) for each in bins])
        self._slope_plainness = np.array([slope.plainness for slope in slopes])

    def _graded(self, slope: int, rows: np.ndarray) -> np.ndarray:
        """Give a grading's steps in some rows, from their mean. A missing value has none."""
        _, _, column, steps = self.words.slopes[slope]
        bins = self.columns[column].take(rows)
        counts = np.bincount(bins, minlength=len(steps))[: len(steps)]
        return np.append(steps - steps @ counts / max(counts.sum(), 1), 0).take(bins)

    def steps(self, proposal: Proposal) -> np.ndarray:
        """Give a term's steps in each row, scaled to a common size."""
        rows, steps = self.rows_of(proposal.cuts), np.zeros(self.size, np.float32)
        own = np.ones(1) if proposal.slope is None else self._graded(proposal.slope, rows)
        steps[rows] = own / (np.abs(own).max() or 1)
        return steps

    def propose(self, residuals: np.ndarray, longest: int) -> list[Proposal]:
        """Give the best few terms of each length, flat and graded."""
        weights = 1 + 1j * (residuals - residuals.mean())
        flat, graded = self._children((), weights, _SINGLES)
        found = flat + graded[: _SINGLES // 2]
        for _ in range(longest - 1):
            families = [self._children(each.cuts, weights, _CHILDREN) for each in flat[:_WIDTH]]
            flat, graded = (_best([p for own in families for p in own[n]]) for n in (0, 1))
            found += flat + graded[:_CHILDREN]
        return found

    def variants(self, term: Proposal, residuals: np.ndarray, longest: int) -> Iterator[Proposal]:
        """Give the terms that fit best, plain or not, with one thing added or exchanged."""
        weights = 1 + 1j * (residuals - residuals.mean())
        parents = [tuple(cut for cut in term.cuts if cut != left) for left in (None, *term.cuts)]
        for parent in (parent for parent in parents if len(parent) < longest):
            for best in self._children(parent, weights, 2, TIE):
                yield from best
            if term.slope is not None and len(parent) + 1 < longest:
                yield from self._where_graded(term.slope, parent, residuals)

    def _children(
        self, parent: Cuts, weights: np.ndarray, count: int, power: float = 1
    ) -> tuple[list[Proposal], list[Proposal]]:
        """Give the best flat terms that have one cut more, and the best that have a slope."""
        words = self.words
        bins = self.in_bins(parent, weights)
        own = words.plainness[list(parent)].prod()
        flat = self._flat_gains(bins) * (words.plainness * own) ** power
        flat[list(parent)] = 0
        graded = self._graded_gains(bins) * (self._slope_plainness * own) ** power
        best = np.zeros(len(flat))
        np.maximum.at(best, words.families, flat)
        cuts = [int((flat * (words.families == n)).argmax()) for n in _leading(best, count)]
        return (
            [Proposal(flat[cut], tuple(sorted((*parent, cut)))) for cut in cuts],
            [Proposal(graded[slope], parent, slope) for slope in _leading(graded, count)],
        )

    def _flat_gains(self, bins: np.ndarray) -> np.ndarray:
        sums = self.under_cuts(bins)
        spread = (sums.real * (1 - sums.real / self.size)).clip(1e-9)
        usable = (sums.real >= self.least) & (sums.real <= self.size - self.least)
        return np.asarray(usable * sums.imag**2 / spread)

    def _graded_gains(self, bins: np.ndarray) -> np.ndarray:
        """Fit each grading to some rows, from their histogram."""
        own, steps = bins[self._step_bins], self._steps
        parts = (own.real, own.imag, own.real * steps, own.imag * steps, own.real * steps**2)
        size, total, moment, product, square = (np.bincount(self._slope_of, p) for p in parts)
        mean = moment / size.clip(1)
        spread = square - mean * moment
        usable = (size >= self.least) & (spread > 1e-9 * square)
        return np.asarray(usable * (product - mean * total) ** 2 / np.where(usable, spread, 1))

    def _where_graded(self, slope: int, parent: Cuts, residuals: np.ndarray) -> list[Proposal]:
        """Find the further cut under which one grading does most."""
        words, own = self.words, self.words.slopes[slope]
        steps = self._graded(slope, self.rows_of(()))
        weights = steps**2 + 1j * steps * residuals
        sums = self.under_cuts(self.in_bins(parent, weights))
        usable = (sums.real >= self.least * steps.var()) & (words.columns != own.column)
        usable[list(parent)] = False
        gains = usable * sums.imag**2 / sums.real.clip(1e-300) * words.plainness**TIE
        return [Proposal(gains[n], tuple(sorted((*parent, n))), slope) for n in _leading(gains, 1)]

    def strongest(self, deviations: np.ndarray, longest: int) -> np.ndarray:
        """Give the best strength, either way, of a greedy rule of each length from 1."""
        cuts: Cuts = ()
        weights, found = 1 + 1j * deviations, np.zeros(longest)
        for length in range(longest if self.words.cuts else 0):
            sums = self.under_cuts(self.in_bins(cuts, weights))
            usable = (sums.real >= self.least) & (sums.real <= self.size - self.least)
            strengths = usable * np.abs(strength(sums.imag, sums.real, self.size))
            cuts += (int(strengths.argmax()),)
            found[length] = strengths.max()
        return np.maximum.accumulate(found)


def _leading(gains: np.ndarray, count: int) -> list[int]:
    """Give the places of the largest few gains above 0."""
    bar = np.partition(gains, -count)[-count] if len(gains) > count else 0
    best = np.flatnonzero((gains >= bar) & (gains > 0))
    return best[np.argsort(-gains[best], kind="stable")[:count]].tolist()


def _best(proposals: list[Proposal]) -> list[Proposal]:
    distinct = {each[1:]: each for each in proposals}
    return sorted(distinct.values(), key=lambda each: -each.gain)[:_WIDTH]
