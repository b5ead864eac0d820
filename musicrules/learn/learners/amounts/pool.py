"""The terms that a search has proposed, and the choice among them by least squares."""

from typing import NamedTuple

import numpy as np

from musicrules.learn.learners.amounts.search import Proposal
from musicrules.learn.trust.sources import ENOUGH_ROWS

# A plain rule must add a share of what is explained already, within these shares of the variance.
_FURTHER, _LEAST_SHARES = 0.03, (0.0015, 0.003)
_ALONE = 0.4  # the share of its amount that a rule must show when it is read alone
_ALIKE = 0.5  # a term so correlated with a chosen one says much the same again
_NEW = 0.25  # the share of a term that the chosen ones must leave unexplained
_SHOWING = 1 / 3  # the share of the works that must have enough rows under a rule
_AGREEING = 0.7  # the share of those in which it must point its way
_MOST_WORKS = 40  # more are judged in groups, since the search sees little of each
_IDLE = 0.1  # what a term may add to a sharper one, against what that adds to it


class Candidate(NamedTuple):
    """A term, the factor on its gain, and the gain in residual variances that chance can reach."""

    proposal: Proposal
    plainness: float
    by_chance: float
    is_notation: bool


class _Trial(NamedTuple):
    """Each candidate as the next term: its gain, whether it is sound, and chance's gain."""

    gains: np.ndarray
    is_sound: np.ndarray
    by_chance: np.ndarray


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
        self._is_general = np.zeros(0, bool)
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
        self._is_general = np.append(self._is_general, self._works_agree(steps, new))
        terms = [(set(each.proposal.cuts), each.proposal.slope) for each in self.candidates]
        self._narrows = np.pad(self._narrows, (0, size - old))
        for number, (cuts, slope) in enumerate(terms[old:], old):
            self._narrows[number] = [own < cuts and grade == slope for own, grade in terms]
            self._narrows[:, number] = [own > cuts and grade == slope for own, grade in terms]

    def _works_agree(self, steps: np.ndarray, centred: np.ndarray) -> np.ndarray:
        """Tell which terms occur in enough works, and point one way in most of those."""
        starts = self._starts[:: -(-len(self._starts) // _MOST_WORKS)]
        effects = np.add.reduceat(centred * self._outcome, starts, axis=1)
        covered = np.add.reduceat(steps != 0, starts, axis=1, dtype=np.int32)
        others = np.add.reduceat(steps != 1, starts, axis=1, dtype=np.int32)
        shows = (np.minimum(covered, others) >= ENOUGH_ROWS) & (np.abs(effects) > 1e-3)
        agreeing = shows & (effects * effects.sum(axis=1, keepdims=True) > 0)
        is_common = shows.sum(axis=1) >= _SHOWING * len(starts)
        return np.asarray(is_common & (agreeing.sum(axis=1) >= _AGREEING * shows.sum(axis=1)))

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
        is_sound = (
            self._is_general
            & (gains >= (self._narrows * gains).max(axis=1, initial=0))
            & (own > _NEW * squares)
            & (cross**2 <= _ALIKE**2 * np.outer(squares[chosen], squares)).all(axis=0)
            & ~(notation & notation[chosen].any())
            & _is_true_alone(amount, self._alone)
            & _is_true_alone(others_then, self._alone[:, chosen, None]).all(axis=0)
        )
        by_chance = left / len(self._outcome) * [each.by_chance for each in self.candidates]
        return _Trial(gains, is_sound, by_chance)

    def _least(self, chosen: list[int]) -> float:
        explained = self._amounts(chosen) @ self._with_outcome[chosen]
        return float(np.clip(_FURTHER * explained, *np.multiply(_LEAST_SHARES, self._total)))

    def best_beside(self, chosen: list[int]) -> int | None:
        """Give the candidate that is worth most as the next term, if any will do."""
        gains, is_sound, by_chance = self._tried(chosen)
        worth = is_sound * (gains > by_chance) * gains * [c.plainness for c in self.candidates]
        if worth.max(initial=0) <= self._least(chosen):
            return None
        # Of terms that are the same but for rounding, the first is taken.
        return int((worth >= worth.max() * (1 - 1e-4)).argmax())

    def replaces(self, sharper: int, number: int, chosen: list[int]) -> bool:
        """Tell whether one term explains clearly more than another, and leaves it little to add."""
        gains, is_sound, by_chance = self._tried(chosen)
        further = self._tried([*chosen, number]).gains[sharper]
        is_clear = further > max(by_chance[sharper], self._least(chosen))
        left_to_add = gains[number] + further - gains[sharper]
        return bool(is_sound[sharper] and is_clear and left_to_add < _IDLE * further)


def _is_true_alone(amounts: np.ndarray, alone: np.ndarray) -> np.ndarray:
    return np.asarray((alone * np.sign(amounts) >= _ALONE * np.abs(amounts)).all(axis=0))
