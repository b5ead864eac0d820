"""The terms that a search has proposed, and the choice among them by least squares."""

from typing import NamedTuple

import numpy as np

from musicrules.learn.learners.amounts.search import Proposal
from musicrules.learn.trust.sources import ENOUGH_ROWS

# A plain rule must add a share of what is explained already, within these shares of the variance.
_FURTHER, _LEAST_SHARES = 0.03, (0.0015, 0.003)
_HELPFUL = 0.005  # the share of what is explained already that a filler must add
_SPARED = 0.8  # the share of its amount that fillers must leave to a finding
_ALONE = 0.4  # the share of its amount that a rule must show when it is read alone
_ALIKE = 0.5  # a term so correlated with a chosen one says much the same again
_NEW = 0.25  # the share of a term that the chosen ones must leave unexplained
_SHOWING = 1 / 3  # the share of the works that must have enough rows under a rule
_AGREEING = 0.7  # the share of those in which it must point its way
_MOST = 0.5  # and in which a filler must
_MOST_WORKS = 40  # more are judged in groups, since the search sees little of each
_IDLE = 0.1  # what a term may add to a sharper one, against what that adds to it


class Candidate(NamedTuple):
    """A term, the factor on its gain, and the gain in residual variances that chance can reach."""

    proposal: Proposal
    plainness: float
    by_chance: float
    is_notation: bool


class _Trial(NamedTuple):
    """Each candidate as the next term: its gain, and chance's gain.

    A true one is new, and holds when read alone. A sound one is also fit to be a finding.
    """

    gains: np.ndarray
    is_true: np.ndarray
    is_sound: np.ndarray
    by_chance: np.ndarray
    others_then: np.ndarray  # the chosen terms' amounts beside it


class Pool:
    """Candidates for the outcome of some rows. Each of the ``works`` has an average of its own."""

    def __init__(self, outcome: np.ndarray, works: np.ndarray) -> None:
        self.candidates: list[Candidate] = []
        self._starts = np.flatnonzero(np.diff(works, prepend=-1))
        self._sizes = np.diff(self._starts, append=len(outcome))
        self._plain_outcome = ((outcome - outcome.mean()) / outcome.std()).astype(np.float32)
        self._outcome = self._centred(self._plain_outcome)
        self._total = float(self._outcome @ self._outcome)
        self._columns = np.empty((256, len(outcome)), np.float32)
        self._products, self._with_outcome = np.zeros((0, 0)), np.zeros(0)
        self._alone = np.zeros((2, 0))  # over all rows, and within the works
        self._in_works = np.zeros((2, 0))  # the share that show a term, and of those that agree
        self._narrows = np.zeros((0, 0), bool)  # which term is which other with further conditions

    def _centred(self, values: np.ndarray) -> np.ndarray:
        means = np.add.reduceat(values, self._starts, axis=-1) / self._sizes.astype(np.float32)
        return np.asarray(values - means.repeat(self._sizes, axis=-1))

    def add(self, candidates: list[Candidate], steps: np.ndarray) -> None:
        """Take in candidates, with the steps of each in every row."""
        old, size = len(self.candidates), len(self.candidates) + len(candidates)
        if size > len(self._columns):
            room = np.empty((2 * size, self._columns.shape[1]), np.float32)
            room[:old], self._columns = self._columns[:old], room
        self.candidates += candidates
        new = self._columns[old:size] = self._centred(steps)
        self._products = np.pad(self._products, (0, size - old))
        self._products[old:] = new @ self._columns[:size].T
        self._products[:old, old:] = self._products[old:, :old].T
        self._with_outcome = np.append(self._with_outcome, new @ self._outcome)
        overall = steps @ self._plain_outcome / (steps.var(axis=1) * steps.shape[1]).clip(1e-9)
        within = self._with_outcome[old:] / self._products.diagonal()[old:].clip(1e-9)
        self._alone = np.hstack([self._alone, [overall, within]])
        self._in_works = np.hstack([self._in_works, self._works_agree(steps, new)])
        terms = [(set(each.proposal.cuts), each.proposal.slope) for each in self.candidates]
        self._narrows = np.pad(self._narrows, (0, size - old))
        for number, (cuts, slope) in enumerate(terms[old:], old):
            self._narrows[number] = [own < cuts and grade == slope for own, grade in terms]
            self._narrows[:, number] = [own > cuts and grade == slope for own, grade in terms]

    def _works_agree(self, steps: np.ndarray, centred: np.ndarray) -> np.ndarray:
        """Give the share of the works that show each term, and of those the share that agree."""
        starts = self._starts[:: -(-len(self._starts) // _MOST_WORKS)]
        effects = np.add.reduceat(centred * self._outcome, starts, axis=1)
        covered = np.add.reduceat(steps != 0, starts, axis=1, dtype=np.int32)
        others = np.add.reduceat(steps != 1, starts, axis=1, dtype=np.int32)
        shows = (np.minimum(covered, others) >= ENOUGH_ROWS) & (np.abs(effects) > 1e-3)
        agreeing = shows & (effects * effects.sum(axis=1, keepdims=True) > 0)
        return np.array([shows.mean(axis=1), agreeing.sum(axis=1) / shows.sum(axis=1).clip(1)])

    def _amounts(self, chosen: list[int]) -> np.ndarray:
        return np.linalg.solve(self._products[np.ix_(chosen, chosen)], self._with_outcome[chosen])

    def residuals(self, chosen: list[int]) -> np.ndarray:
        """Give what the chosen terms leave unexplained in each row."""
        fitted = self._amounts(chosen).astype(np.float32) @ self._columns[chosen]
        return np.asarray(self._outcome - fitted, float)

    def partial(self, number: int, chosen: list[int]) -> np.ndarray:
        """Give the residuals with one further term's part left in."""
        amount = self._amounts([*chosen, number])[-1]
        return np.asarray(self.residuals([*chosen, number]) + amount * self._columns[number])

    def gain(self, steps: np.ndarray, residuals: np.ndarray) -> float:
        """Give the part of some residuals' squares that a term explains on its own."""
        centred = self._centred(steps)
        return float((centred @ residuals) ** 2 / max(centred @ centred, 1e-9))

    def _tried(self, chosen: list[int]) -> _Trial:
        cross, squares = self._products[chosen], self._products.diagonal().clip(1e-6)
        amounts, shared = self._amounts(chosen), np.linalg.solve(cross[:, chosen], cross)
        own = (squares - (cross * shared).sum(axis=0)).clip(1e-4 * squares)
        amount = (self._with_outcome - amounts @ cross) / own
        gains = amount**2 * own
        left = (self._total - amounts @ self._with_outcome[chosen] - gains).clip(0)
        notation = np.array([each.is_notation for each in self.candidates], bool)
        others_then = amounts[:, None] - shared * amount
        showing, agreeing = self._in_works
        is_true = (
            (agreeing > _MOST)
            & (own > _NEW * squares)
            & ~(notation & notation[chosen].any())
            & _is_true_alone(amount, self._alone)
            & _is_true_alone(others_then, self._alone[:, chosen, None]).all(axis=0)
        )
        is_sound = (
            is_true
            & (showing >= _SHOWING)
            & (agreeing >= _AGREEING)
            & (gains >= (self._narrows * gains).max(axis=1, initial=0))
            & (cross**2 <= _ALIKE**2 * np.outer(squares[chosen], squares)).all(axis=0)
        )
        by_chance = left / len(self._outcome) * [each.by_chance for each in self.candidates]
        return _Trial(gains, is_true, is_sound, by_chance, others_then)

    def _explained(self, chosen: list[int]) -> float:
        return float(self._amounts(chosen) @ self._with_outcome[chosen])

    def _least(self, chosen: list[int]) -> float:
        limits = np.multiply(_LEAST_SHARES, self._total)
        return float(np.clip(_FURTHER * self._explained(chosen), *limits))

    def best_beside(self, chosen: list[int]) -> int | None:
        """Give the candidate that is worth most as the next term, if any will do."""
        trial = self._tried(chosen)
        return self._best(trial, trial.is_sound, self._least(chosen))

    def best_filler(self, chosen: list[int], kept: int, findings: np.ndarray) -> int | None:
        """Give the candidate that helps most to predict, though it need not make a finding.

        The first ``kept`` terms are no fillers, and ``findings`` has the places of those whose
        amounts it must leave nearly whole.
        """
        trial, before = self._tried(chosen), self._amounts(chosen[:kept])[findings, None]
        spares = (trial.others_then[findings] / before >= _SPARED).all(axis=0)
        return self._best(trial, trial.is_true & spares, _HELPFUL * self._explained(chosen))

    def _best(self, trial: _Trial, is_allowed: np.ndarray, least: float) -> int | None:
        gains = is_allowed * (trial.gains > trial.by_chance) * trial.gains
        worth = gains * [each.plainness for each in self.candidates]
        if worth.max(initial=0) <= least:
            return None
        # Of terms that are the same but for rounding, the first is taken.
        return int((worth >= worth.max() * (1 - 1e-4)).argmax())

    def replaces(self, sharper: int, number: int, chosen: list[int]) -> bool:
        """Tell whether one term explains clearly more than another, and leaves it little to add."""
        gains, _, is_sound, by_chance, _ = self._tried(chosen)
        further = self._tried([*chosen, number]).gains[sharper]
        is_clear = further > max(by_chance[sharper], self._least(chosen))
        left_to_add = gains[number] + further - gains[sharper]
        return bool(is_sound[sharper] and is_clear and left_to_add < _IDLE * further)


def _is_true_alone(amounts: np.ndarray, alone: np.ndarray) -> np.ndarray:
    return np.asarray((alone * np.sign(amounts) >= _ALONE * np.abs(amounts)).all(axis=0))
