"""Choose the terms of one measurement: propose, take the best, and then reconsider each."""

import math

import numpy as np

from musicrules.learn.core.amounts import Term
from musicrules.learn.core.conditions import simplify, without_idle
from musicrules.learn.core.task import at_least
from musicrules.learn.learners.amounts.pool import Candidate, Pool
from musicrules.learn.learners.amounts.sample import Sample
from musicrules.learn.learners.amounts.search import Proposal, Search
from musicrules.learn.learners.amounts.settings import AmountSettings
from musicrules.learn.learners.amounts.vocabulary import AmountVocabulary, centred

_FURTHER_CONDITION = 0.55  # the plainness of each condition after the first
_GRADED = 0.9  # a flat rule is easier to say and to check
_MAJORITY = 0.9  # of a flat rule that covers most rows, so that it names the exception instead
# The share of half samples in which a term must come back grows with each work, between limits:
# halves of a few works are too rough a sample to ask much of.
_STEADY_A_WORK, _STEADY_LIMITS = 0.025, (0.4, 0.9)
_STEADY_POWER = 2
_SMALLEST_SHARE = 0.003
_FEWEST_ROWS = 5
_TERMS_A_SEARCH = 2


def smallest_rule(rows: int) -> int:
    """Give the fewest rows that a rule may cover, or leave out."""
    return max(_FEWEST_ROWS, at_least(_SMALLEST_SHARE, rows))


def find_terms(words: AmountVocabulary, sample: Sample, settings: AmountSettings) -> list[Term]:
    """Choose the terms that explain a sample's outcome."""
    if len(sample.rows) < 2 * _FEWEST_ROWS or not np.ptp(sample.outcome):
        return []
    choice = _Choice(words, sample, settings)
    choice.admit(choice.search.singles(choice.pool.outcome.astype(float)))
    choice.fill()
    for number in list(choice.chosen):
        choice.propose([other for other in choice.chosen if other != number])
    choice.reconsider()
    choice.keep_to_the_steady()
    return [choice.pool.candidates[number].term for number in choice.chosen]


class _Choice:
    """The terms chosen so far, by their numbers in a pool that grows with each search."""

    def __init__(self, words: AmountVocabulary, sample: Sample, settings: AmountSettings) -> None:
        self.words, self.sample, self.settings = words, sample, settings
        self.search = Search(words, sample.rows, smallest_rule(len(sample.rows)))
        self.pool = Pool(sample.outcome, sample.blocks, sample.levels)
        self.chosen: list[int] = []
        self._favour: np.ndarray | float = 1.0
        self._seen: set[object] = set()

    def fill(self) -> None:
        """Add terms until there are enough, or a new search brings none that will do."""
        while (before := len(self.chosen)) < self.settings.max_rules:
            self.propose(self.chosen)
            for _ in range(min(_TERMS_A_SEARCH, self.settings.max_rules - before)):
                self.chosen += self._best_beside(self.chosen)
            if len(self.chosen) == before:
                return

    def reconsider(self) -> None:
        """Give each term's place to the best that there is beside the others, or to none."""
        for _ in range(len(self.chosen)):
            others = self.chosen[1:]
            self.chosen = others + self._best_beside(others)

    def keep_to_the_steady(self) -> None:
        """Choose afresh, by how often each term comes back in half of the blocks."""
        if not self.chosen:
            return
        shares = self.pool.steadiness(self.settings.max_rules)
        least = np.clip(_STEADY_A_WORK * self.sample.works, *_STEADY_LIMITS)
        self._favour = (shares >= least - 1e-9) * shares**_STEADY_POWER
        self.chosen = []
        for _ in range(self.settings.max_rules):
            self.chosen += self._best_beside(self.chosen)
        self.reconsider()

    def _best_beside(self, chosen: list[int]) -> list[int]:
        if not self.pool.candidates:
            return []
        worth = self.pool.worth(chosen) * self._favour
        if not worth.max() > 0:
            return []
        # Of terms that are the same but for rounding, the first is taken.
        best = int((worth >= worth.max() * (1 - 1e-4)).argmax())
        return [self.pool.narrowed(best, chosen, worth > 0)]

    def propose(self, beside: list[int]) -> None:
        self.admit(self.search.propose(self.pool.residuals(beside), self.settings.max_conditions))

    def admit(self, proposals: list[Proposal]) -> None:
        fresh = {each[1:]: each for each in proposals if each[1:] not in self._seen}
        self._seen.update(fresh)
        steps = np.zeros((len(fresh), self.search.size), np.float32)
        if fresh:
            self.pool.add([*map(self._candidate, fresh.values(), steps)], steps)

    def _candidate(self, proposal: Proposal, steps: np.ndarray) -> Candidate:
        """Spell out a proposal, and fill in its ``steps``, scaled to a common size."""
        words, rows = self.words, self.search.rows_of(proposal.cuts)
        cuts = list(proposal.cuts)
        if len(cuts) > 1:
            cuts = without_idle(cuts, lambda some: len(self.search.rows_of(tuple(some))))
        term = Term(simplify(words.cuts[cut].condition for cut in cuts))
        plainness = words.plainness[cuts].prod()
        if proposal.slope is None:
            steps[rows] = 1
            plainness *= _MAJORITY if 2 * len(rows) > len(steps) else 1
        else:
            slope = words.slopes[proposal.slope]
            attribute = words.attributes[slope.column]
            codes = attribute.codes[self.sample.rows[rows]]
            known = codes < len(attribute.levels)
            values = attribute.levels[codes[known]]
            grading = centred(slope.grading, values)
            own = grading.steps(values)
            steps[rows[known]] = own / (np.abs(own).max() or 1)
            term, plainness = term._replace(grading=grading), plainness * slope.plainness * _GRADED
        by_chance = 8 + 1.2 * term.size * math.log(len(words.cuts))
        return Candidate(
            term,
            plainness * _FURTHER_CONDITION ** (term.size - 1),
            by_chance,
            words.is_notation(term),
        )
