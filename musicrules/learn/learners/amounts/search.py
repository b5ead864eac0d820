"""A beam search for the terms that explain most of what is still unexplained."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from musicrules.kernels import kernel
from musicrules.learn.core.strength import strength
from musicrules.learn.learners.amounts.vocabulary import Vocabulary

_WIDTH = 4
_GRADED_WIDTH = 2
_PROPOSALS = 5  # of each length
_SINGLES = 60
_CHILDREN = 3  # of one parent, so that the beam is not all of one family


class Proposal(NamedTuple):
    """A term by the numbers of its cuts and its slope, with a rough gain for ranking."""

    gain: float
    cuts: tuple[int, ...]
    slope: int | None = None


@kernel(nogil=True)
def _tally(
    cells: np.ndarray, starts: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Sum the weights of some rows in each bin. A complex number carries two weights at once."""
    bins = np.zeros(starts[-1], np.complex128)
    for row in rows:
        weight, own = weights[row], cells[row]
        for column in range(len(own)):
            bins[np.uint64(starts[column] + own[column])] += weight
    return bins


@kernel(nogil=True)
def _under_cuts(bins: np.ndarray, runs: np.ndarray) -> np.ndarray:
    before = np.zeros(len(bins) + 1, np.complex128)
    for place in range(len(bins)):
        before[place + 1] = before[place] + bins[place]
    sums = np.empty(len(runs), np.complex128)
    for cut in range(len(runs)):
        sums[cut] = before[runs[cut, 1]] - before[runs[cut, 0]]
        if runs[cut, 2] >= 0:
            sums[cut] -= bins[runs[cut, 2]]
    return sums


@kernel(nogil=True)
def _passing(column: np.ndarray, rows: np.ndarray, start: int, stop: int, hole: int) -> np.ndarray:
    kept, size = np.empty_like(rows), 0
    for row in rows:
        kept[size] = row
        size += (start <= column[row]) & (column[row] < stop) & (column[row] != hole)
    return kept[:size]


class Search:
    """Searches some rows of a table."""

    def __init__(self, words: Vocabulary, rows: np.ndarray, least: int) -> None:
        self.words, self.least, self.size = words, least, len(rows)
        self._cells = words.cells(rows)
        self._columns = np.ascontiguousarray(self._cells.T)
        slopes = words.slopes
        self._steps = np.concatenate([[], *(slope.steps for slope in slopes)])
        bins = [words.starts[slope.column] + np.arange(len(slope.steps)) for slope in slopes]
        self._step_bins = np.concatenate([[], *bins]).astype(np.intp)
        self._slope_of = np.repeat(np.arange(len(slopes)), [len(each) for each in bins])
        self._slope_plainness = np.array([slope.plainness for slope in slopes])

    def rows_of(self, cuts: tuple[int, ...]) -> np.ndarray:
        """Give the rows that pass all these cuts."""
        rows = np.arange(self.size, dtype=np.uint32)
        for cut in cuts:
            rows = _passing(self._columns[self.words.columns[cut]], rows, *self.words.cuts[cut][2:])
        return rows

    def propose(self, residuals: np.ndarray, longest: int) -> list[Proposal]:
        """Give the best few terms of each length, flat and graded."""
        graded: list[Proposal] = []

        def flat_gains(bins: np.ndarray, parent: tuple[int, ...]) -> np.ndarray:
            graded.extend(self._best_slopes(bins, parent))
            return self._flat_gains(bins)

        found = self._beam(1 + 1j * (residuals - residuals.mean()), flat_gains, longest, _WIDTH)
        for length in range(longest):
            found += _best([each for each in graded if len(each.cuts) == length], _PROPOSALS // 2)
        if graded and longest > 1:
            found += self._where_graded(max(graded).slope or 0, residuals, longest - 1)
        return found

    def singles(self, outcome: np.ndarray) -> list[Proposal]:
        """Give the conditions that say most alone: each word, but one threshold an attribute."""
        words = self.words
        bins = _tally(
            self._cells, words.starts, self.rows_of(()), 1 + 1j * (outcome - outcome.mean())
        )
        gains = self._flat_gains(bins) * words.plainness
        best: dict[object, Proposal] = {}
        for cut in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)].tolist():
            test = words.cuts[cut].condition
            family = test if test.op == "=" else (test.attribute, test.op[0])
            best.setdefault(family, Proposal(gains[cut], (cut,)))
        return list(best.values())[:_SINGLES]

    def _flat_gains(self, bins: np.ndarray) -> np.ndarray:
        sums = _under_cuts(bins, self.words.runs)
        spread = (sums.real * (1 - sums.real / self.size)).clip(1e-9)
        usable = (sums.real >= self.least) & (sums.real <= self.size - self.least)
        return np.asarray(usable * sums.imag**2 / spread)

    def _beam(
        self,
        weights: np.ndarray,
        gains_of: Callable[[np.ndarray, tuple[int, ...]], np.ndarray],
        longest: int,
        width: int,
    ) -> list[Proposal]:
        words, found = self.words, []
        beam: list[tuple[int, ...]] = [()]
        for _ in range(longest):
            children = []
            for parent in beam:
                gains = gains_of(
                    _tally(self._cells, words.starts, self.rows_of(parent), weights), parent
                )
                gains *= words.plainness * words.plainness[list(parent)].prod()
                gains[list(parent)] = 0
                for _ in range(_CHILDREN if parent else width + 1):
                    if gains.max(initial=0) <= 0:
                        break
                    cut = int(gains.argmax())
                    children.append(Proposal(gains[cut], tuple(sorted((*parent, cut)))))
                    gains[words.columns == words.columns[cut]] = 0
            best = _best(children, width + 1)
            found += best
            beam = [each.cuts for each in best[:width]]
            if beam and len(beam[0]) == 1:  # a cut's two sides gain alike, but not their parts
                beam += [(other,) for (cut,) in beam[:2] for other in self._other_side(cut)]
        return found + [
            Proposal(0, (other,))
            for each in found
            if len(each.cuts) == 1
            for other in self._other_side(each.cuts[0])
        ]

    def _other_side(self, cut: int) -> list[int]:
        cuts, columns = self.words.cuts, self.words.columns
        own = np.flatnonzero(columns == columns[cut]).tolist()
        is_paired = len(own) == 2 or self.words.attributes[columns[cut]].numeric
        return [own[own.index(cut) ^ 1]] if is_paired or any(cuts[n].hole >= 0 for n in own) else []

    def _best_slopes(self, bins: np.ndarray, parent: tuple[int, ...]) -> list[Proposal]:
        """Fit each grading to the rows of one parent, from their histogram."""
        if not len(self._steps):
            return []
        own, steps = bins[self._step_bins], self._steps
        size, total, moment, product, square = (
            np.bincount(self._slope_of, weights)
            for weights in (
                own.real,
                own.imag,
                own.real * steps,
                own.imag * steps,
                own.real * steps**2,
            )
        )
        mean = moment / size.clip(1)
        spread = square - mean * moment
        usable = (size >= self.least) & (spread > 1e-9 * square)
        gains = usable * (product - mean * total) ** 2 / np.where(usable, spread, 1)
        gains *= self._slope_plainness * self.words.plainness[list(parent)].prod()
        best = np.argsort(-gains, kind="stable")[:_CHILDREN].tolist()
        return [Proposal(gains[slope], parent, slope) for slope in best if gains[slope] > 0]

    def _where_graded(self, slope: int, residuals: np.ndarray, longest: int) -> list[Proposal]:
        """Find the conditions under which one grading does most."""
        own = self.words.slopes[slope]
        steps = np.append(own.steps, np.nan)[self._columns[own.column]]
        steps = np.nan_to_num(steps - np.nanmean(steps))
        least = self.least * steps.var()

        def gains(bins: np.ndarray, _: tuple[int, ...]) -> np.ndarray:
            sums = _under_cuts(bins, self.words.runs)
            usable = (sums.real >= least) & (self.words.columns != own.column)
            return np.asarray(usable * sums.imag**2 / sums.real.clip(1e-300))

        found = self._beam(steps**2 + 1j * steps * residuals, gains, longest, _GRADED_WIDTH)
        return [each._replace(slope=slope) for each in found if each.gain]

    def strongest(self, deviations: np.ndarray, longest: int) -> np.ndarray:
        """Give the best strength, either way, of a greedy rule of each length from 1."""
        cuts: tuple[int, ...] = ()
        weights, found = 1 + 1j * deviations, np.zeros(longest)
        for length in range(longest if self.words.cuts else 0):
            bins = _tally(self._cells, self.words.starts, self.rows_of(cuts), weights)
            sums = _under_cuts(bins, self.words.runs)
            usable = (sums.real >= self.least) & (sums.real <= self.size - self.least)
            strengths = usable * np.abs(strength(sums.imag, sums.real, self.size))
            cuts += (int(strengths.argmax()),)
            found[length] = strengths.max()
        return np.maximum.accumulate(found)


def _best(proposals: list[Proposal], count: int) -> list[Proposal]:
    distinct = {each[1:]: each for each in proposals}
    return sorted(distinct.values(), key=lambda each: -each.gain)[:count]
