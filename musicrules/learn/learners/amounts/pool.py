"""The terms that a search has proposed, and the choice among them by least squares.

The rows are divided into blocks, such as works, and each block keeps its own sums of products. So
a term's gain can be judged by how well the blocks agree on its amount, at no cost in rows.
"""

from typing import NamedTuple

import numpy as np

from musicrules.learn.core.amounts import Term
from musicrules.learn.trust.amounts import SAME_RULE

_DOUBT = 9  # the squared standard errors that are taken off a gain
_OVERLAP = 0.25  # the power of a term's share that no chosen term has, by which its gain is cut
_ALONE = 0.5  # the share of its amount that a rule must show when it is read alone
_LEAST_SHARE = 0.003  # of the variance, below which a rule is not worth a sentence
_MANY_BLOCKS = 9  # fewer give too rough a standard error to count it in full
_CLEAR, _CLEAR_POWER = 3, 1
_HALVES, _FEWEST_BLOCKS = 60, 4
_ALIKE = 0.5  # a term so correlated with a chosen one says much the same again
_IDLE = 0.25  # rows with less than this share of a rule's amount do not belong under it
_NEW = 0.25  # the share of a term that the chosen ones must leave unexplained


class Candidate(NamedTuple):
    """A term, the factor on its gain, and the gain in residual variances that chance can reach."""

    term: Term
    plainness: float
    by_chance: float
    is_notation: bool


class Pool:
    """Candidates for the outcome of some rows.

    Parameters
    ----------
    outcome
    blocks
        Each row's block, in rising order.
    levels
        Numbers the runs of rows that have an average of their own, such as one work's.
    """

    def __init__(self, outcome: np.ndarray, blocks: np.ndarray, levels: np.ndarray) -> None:
        self.candidates: list[Candidate] = []
        self._runs = np.flatnonzero(np.diff(levels, prepend=-1))
        self._run_sizes = np.diff(self._runs, append=len(outcome))
        firsts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
        self._blocks = [slice(*ends) for ends in zip(firsts, [*firsts[1:], None], strict=True)]
        self._plain_outcome = ((outcome - outcome.mean()) / outcome.std()).astype(np.float32)
        self.outcome = self._centred(self._plain_outcome)
        self._total = float(self.outcome @ self.outcome)
        self._columns = np.empty((256, len(outcome)), np.float32)
        self._products = np.zeros((len(firsts), 0, 0))
        self._with_outcome = np.zeros((len(firsts), 0))
        self._alone = np.zeros((2, 0))
        self._likeness = np.zeros((0, 0))  # correlations, with each term turned its own way

    def _centred(self, values: np.ndarray) -> np.ndarray:
        means = np.add.reduceat(values, self._runs, axis=-1) / self._run_sizes.astype(np.float32)
        return np.asarray(values - means.repeat(self._run_sizes, axis=-1))

    def add(self, candidates: list[Candidate], steps: np.ndarray) -> None:
        """Take in candidates, with the steps of each in every row."""
        old, size = len(self.candidates), len(self.candidates) + len(candidates)
        if size > len(self._columns):
            room = np.empty((2 * size, self._columns.shape[1]), np.float32)
            room[:old], self._columns = self._columns[:old], room
        self.candidates += candidates
        new = self._columns[old:size] = self._centred(steps)
        self._products = np.pad(self._products, ((0, 0), (0, size - old), (0, size - old)))
        for products, rows in zip(self._products, self._blocks, strict=True):
            products[old:] = new[:, rows] @ self._columns[:size, rows].T
            products[:old, old:] = products[old:, :old].T
        with_outcome = np.array([new[:, rows] @ self.outcome[rows] for rows in self._blocks])
        self._with_outcome = np.hstack([self._with_outcome, with_outcome])
        overall = steps @ self._plain_outcome / (steps.var(axis=1) * steps.shape[1]).clip(1e-9)
        within = with_outcome.sum(axis=0) / np.einsum("ij,ij->i", new, new).clip(1e-9)
        self._alone = np.hstack([self._alone, [overall, within]])
        whole = self._products.sum(axis=0)
        lengths = np.sqrt(whole.diagonal().clip(1e-9)) * np.where(self._alone[1] < 0, -1, 1)
        self._likeness = whole / np.outer(lengths, lengths)

    def residuals(self, chosen: list[int]) -> np.ndarray:
        """Give what the chosen terms leave unexplained in each row."""
        products = self._products[:, chosen][:, :, chosen].sum(axis=0)
        amounts = np.linalg.solve(products, self._with_outcome[:, chosen].sum(axis=0))
        return np.asarray(self.outcome - amounts.astype(np.float32) @ self._columns[chosen], float)

    def worth(self, chosen: list[int]) -> np.ndarray:
        """Rate each candidate as the next term; 0 if it would not do."""
        cross = self._products[:, chosen]
        inner, squares = cross[:, :, chosen], self._products.diagonal(axis1=1, axis2=2)
        inverse = np.linalg.inv(inner.sum(axis=0))
        with_chosen = self._with_outcome[:, chosen].sum(axis=0)
        amounts, shared = inverse @ with_chosen, inverse @ cross.sum(axis=0)
        # By block, each candidate's own part: its square, and its product with the residuals.
        own = squares + ((inner @ shared - 2 * cross) * shared).sum(axis=1)
        left = self._with_outcome - amounts @ cross
        left = left - left[:, chosen] @ shared
        size = own.sum(axis=0).clip(1e-9)
        amount, novelty = left.sum(axis=0) / size, size / squares.sum(axis=0).clip(1e-6)
        gain = amount**2 * size
        without_block = (left.sum(axis=0) - left) / (size - own).clip(1e-4 * size)
        doubt = ((without_block - amount) ** 2).sum(axis=0) * (1 - 1 / len(own)) * size
        noise = (self._total - amounts @ with_chosen - gain).clip(0) / len(self.outcome)
        _, plainness, by_chance, notation = zip(*self.candidates, strict=True)
        usable = (
            (novelty > _NEW)
            & (np.abs(self._likeness[chosen]) <= _ALIKE).all(axis=0)
            & ~(np.array(notation) & any(notation[number] for number in chosen))
            & (gain > np.maximum(_LEAST_SHARE * self._total, noise * by_chance))
            & _is_true_alone(amount, self._alone)
            & _is_true_alone(amounts[:, None] - shared * amount, self._alone[:, chosen, None]).all(
                0
            )
        )
        sure = (gain - _DOUBT * min(1, len(own) / _MANY_BLOCKS) * doubt).clip(0)
        return np.asarray(usable * sure * plainness * self._clearness(amount, novelty))

    def narrowed(self, number: int, chosen: list[int], usable: np.ndarray) -> int:
        """Give a term, or a usable one with more conditions that drops only rows without effect."""
        term, gains = self.candidates[number].term, {}
        for other in np.flatnonzero(usable & (self._likeness[number] >= SAME_RULE)).tolist():
            narrow = self.candidates[other]
            is_flat = not (term.grading or narrow.term.grading)
            if not (is_flat and set(term.conditions) < set(narrow.term.conditions)):
                continue
            terms = [*chosen, number, other]
            products = self._products[:, terms][:, :, terms].sum(axis=0)
            with_outcome = self._with_outcome[:, terms].sum(axis=0)
            inverse = np.linalg.pinv(products, hermitian=True)
            *_, dropped, further = amounts = inverse @ with_outcome
            gain = further**2 / inverse[-1, -1]
            noise = (self._total - amounts @ with_outcome) / len(self.outcome)
            is_clear = gain > max(_LEAST_SHARE * self._total, noise * narrow.by_chance)
            if is_clear and abs(dropped) < _IDLE * abs(dropped + further):
                gains[other] = gain
        return max(gains, key=gains.__getitem__, default=number)

    def _clearness(self, amounts: np.ndarray, novelty: np.ndarray) -> np.ndarray:
        """Favour terms that show clearly alone, since they do not hang on the choice of others."""
        alone = np.abs(self._alone[1]) / np.abs(amounts).clip(1e-12)
        return np.asarray(alone.clip(max=_CLEAR) ** _CLEAR_POWER * novelty**_OVERLAP)

    def steadiness(self, terms: int) -> np.ndarray:
        """Give the share of half samples that choose each candidate, or one much like it.

        This is stability selection (Meinshausen and Bühlmann 2010), with forward selection in all
        halves at once. With too few blocks to halve, every share is 1.
        """
        blocks, size = self._with_outcome.shape
        if blocks < _FEWEST_BLOCKS:
            return np.ones(size)
        random = np.random.default_rng(0)
        drawn = random.permuted(np.tile(np.arange(blocks) % 2, (_HALVES // 2, 1)), axis=1)
        halves, every = np.vstack([drawn, 1 - drawn]).astype(float), np.arange(_HALVES)
        plainness = np.array([each.plainness for each in self.candidates])
        notation = np.array([each.is_notation for each in self.candidates])
        squares = (halves @ self._products.diagonal(axis1=1, axis2=2)).clip(1e-9)
        own, left, parts = squares.copy(), halves @ self._with_outcome, np.zeros((0, _HALVES, size))
        favour = np.tile(plainness, (_HALVES, 1))
        is_back = np.zeros((_HALVES, size), bool)
        for _ in range(terms):
            amounts, novelty = left / own.clip(1e-9), (own / squares).clip(0)
            usable = (novelty > _NEW) & _is_true_alone(amounts, self._alone[:, None])
            worth = usable * amounts * left * favour * self._clearness(amounts, novelty)
            best, is_any = worth.argmax(axis=1), worth.max(axis=1, keepdims=True) > 0
            is_back |= is_any & (self._likeness[best] >= SAME_RULE)
            favour *= ~np.outer(notation[best], notation)
            favour *= np.abs(self._likeness[best]) <= _ALIKE
            # One step of Gram and Schmidt takes the new term out of all the others.
            part = np.einsum("hb,bhc->hc", halves, self._products[:, best])
            part -= np.einsum("kh,khc->hc", parts[:, every, best], parts)
            length = np.sqrt(own[every, best, None].clip(1e-9))
            part *= is_any / length
            left, own = left - part * left[every, best, None] / length, own - part**2
            parts = np.concatenate([parts, part[None]])
        return np.asarray(is_back.mean(axis=0))


def _is_true_alone(amounts: np.ndarray, alone: np.ndarray) -> np.ndarray:
    return np.asarray((alone * np.sign(amounts) >= _ALONE * np.abs(amounts)).all(axis=0))
