"""Choose the terms of one measurement: propose, take the best, and then reconsider each.

Few terms hold throughout mixed repertoire, where trills, rests or grace notes come in only some
works. So the places left go to fillers: terms that add to predictions, and are no findings.
"""

import math
from collections.abc import Callable

import numpy as np

from musicrules.learn.core.amounts import MINOR, Term
from musicrules.learn.data.conditions import simplify, without_idle
from musicrules.learn.data.task import at_least
from musicrules.learn.learners.amounts.familiar import AmountVocabulary, centred
from musicrules.learn.learners.amounts.fitting import Fit
from musicrules.learn.learners.amounts.pool import Candidate, Pool
from musicrules.learn.learners.amounts.sample import Sample
from musicrules.learn.learners.amounts.search import TIE, Proposal, Search
from musicrules.learn.learners.amounts.settings import AmountSettings

_FURTHER_CONDITION = 0.4  # the plainness of each condition after the first
_GRADED = 0.9  # a flat rule is easier to say and to check
_SMALLEST_SHARE = 0.003
_FEWEST_ROWS = 5
_SEARCHES = 4
_STEP = 0.15  # the share of its gain that a sharper term must add
_ABRUPT = 4  # how far it must outdo the step after it, times that share


def smallest_rule(rows: int) -> int:
    """Give the fewest rows that a rule may cover, or leave out."""
    return max(_FEWEST_ROWS, at_least(_SMALLEST_SHARE, rows))


def find_rules(
    words: AmountVocabulary,
    sample: Sample,
    settings: AmountSettings,
    measured: Callable[[list[Term], list[Term]], Fit],
    *,
    with_fillers: bool = True,
) -> Fit:
    """Choose the terms that explain a sample's outcome, and have them and the fillers measured."""
    if len(sample.rows) < 2 * _FEWEST_ROWS or not np.ptp(sample.outcome):
        return measured([], [])
    proposals = _Choice(words, sample, settings).terms()
    fit = measured([*proposals], [])
    if not (with_fillers and 0 < len(fit.rules) < settings.max_rules):
        return fit
    terms = [rule.term for rule in fit.rules]
    findings = np.flatnonzero([MINOR not in rule.figures for rule in fit.rules])
    fillers = _Choice(words, sample, settings).fillers([proposals[t] for t in terms], findings)
    filled = measured(terms, fillers) if fillers else fit
    return filled if any(rule.term in terms for rule in filled.rules) else fit


class _Choice:
    """Knows terms by their numbers in a pool that grows with each search."""

    def __init__(self, words: AmountVocabulary, sample: Sample, settings: AmountSettings) -> None:
        self.words, self.sample, self.settings = words, sample, settings
        self.search = Search(words, sample.rows, smallest_rule(len(sample.rows)))
        self.pool = Pool(sample.outcome, sample.works)
        self._numbers: dict[object, int] = {}
        self._sharper: dict[int, list[int]] = {}

    def terms(self) -> dict[Term, Proposal]:
        """Search what is still unexplained and choose again, until the choice stands."""
        chosen: list[int] = []
        for _ in range(_SEARCHES):
            before = set(chosen)
            residuals = self.pool.residuals(chosen)
            self._admit(self.search.propose(residuals, self.settings.max_conditions))
            while len(chosen) < self.settings.max_rules and (best := self._best_beside(chosen)):
                chosen += best
            for _ in range(len(chosen)):  # each place goes to the best beside the others, or none
                chosen = chosen[1:] + self._best_beside(chosen[1:])
            if set(chosen) == before:
                break
        proposals = [self.pool.candidates[number].proposal for number in chosen]
        return {self._spelt(each): each for each in proposals}

    def fillers(self, kept: list[Proposal], findings: np.ndarray) -> list[Term]:
        """Fill the places that are left beside some terms, each with a single condition."""
        chosen = self._admit(kept)
        while len(chosen) < self.settings.max_rules:
            self._admit(self.search.propose(self.pool.residuals(chosen), 1))
            if (best := self.pool.best_filler(chosen, len(kept), findings)) is None:
                break
            chosen.append(best)
        return [self._spelt(self.pool.candidates[n].proposal) for n in chosen[len(kept) :]]

    def _best_beside(self, chosen: list[int]) -> list[int]:
        """Take the term that is worth most, or a sharper one if the rows clearly follow that."""
        if (best := self.pool.best_beside(chosen)) is None:
            return []
        if best not in self._sharper:
            self._sharper[best] = self._admit(self._sharpened(best, chosen))
        return [n for n in self._sharper[best] if self.pool.replaces(n, best, chosen)] or [best]

    def _sharpened(self, number: int, chosen: list[int]) -> list[Proposal]:
        """Find a term, plain or not, that the rows follow much more exactly than this one.

        Some change always fits a little better, and then another. One that is right gains much,
        and leaves little for the next.
        """
        residuals, longest = self.pool.partial(number, chosen), self.settings.max_conditions

        def rated(each: Proposal) -> Proposal:
            gain = self.pool.gain(self.search.steps(each), residuals)
            return each._replace(gain=gain * self._plainness(each) ** TIE)

        term, found, leap = rated(self.pool.candidates[number].proposal), [], 0.0
        while True:
            variants = map(rated, self.search.variants(term, residuals, longest + 1))
            best = max([term, *variants], key=lambda each: each.gain)
            step = best.gain - term.gain
            if leap > _ABRUPT * step:
                found = [term]
            if step <= _STEP * best.gain or best.size > longest:
                return found
            term, leap = best, step * step / best.gain

    def _admit(self, proposals: list[Proposal]) -> list[int]:
        fresh = {each[1:]: each for each in proposals if each[1:] not in self._numbers}
        self._numbers |= {key: number for number, key in enumerate(fresh, len(self._numbers))}
        if fresh:
            steps = np.array([*map(self.search.steps, fresh.values())])
            self.pool.add([*map(self._candidate, fresh.values())], steps)
        return [self._numbers[each[1:]] for each in proposals]

    def _plainness(self, proposal: Proposal) -> float:
        words, slope = self.words, proposal.slope
        graded = 1 if slope is None else words.slopes[slope].plainness * _GRADED
        own = words.plainness[list(proposal.cuts)].prod()
        return float(own * graded * _FURTHER_CONDITION ** (proposal.size - 1))

    def _candidate(self, proposal: Proposal) -> Candidate:
        words, plainness = self.words, self._plainness(proposal)
        grading = None if proposal.slope is None else words.slopes[proposal.slope].grading
        term = Term(tuple(words.cuts[cut].condition for cut in proposal.cuts), grading)
        by_chance = (8 + 1.2 * term.size * math.log(len(words.cuts) + 1)) / math.sqrt(plainness)
        return Candidate(proposal, plainness, by_chance, words.is_notation(term))

    def _spelt(self, proposal: Proposal) -> Term:
        """Give a proposal's conditions, and its grading with an origin amid the covered rows."""
        words, search = self.words, self.search
        cuts = without_idle(proposal.cuts, lambda some: len(search.rows_of(tuple(some))))
        conditions = simplify(words.cuts[cut].condition for cut in cuts)
        if proposal.slope is None:
            return Term(conditions)
        grading, _, column, _ = words.slopes[proposal.slope]
        levels, codes = words.attributes[column].levels, words.attributes[column].codes
        codes = codes[self.sample.rows[search.rows_of(proposal.cuts)]]
        return Term(conditions, centred(grading, levels[codes[codes < len(levels)]]))
