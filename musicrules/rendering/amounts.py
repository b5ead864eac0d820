"""Rules with amounts, played so that measuring the result gives the amounts back.

Rules for notes, beats and phrases, and the written signs, often describe one and the same slowing.
So a rule is not simply added: the performance so far is measured, and each rule supplies what is
still lacking of its amount.
"""

import numpy as np
import pandas as pd

from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.rules import RuleSet
from musicrules.tables.scales import Scale

ROUNDS = 3  # of measuring and adding, after which little is lacking
_MOST = 1.5  # times its amount that a rule may supply, where something else works against it
_REACH = 3  # notes, beats or bars on either side, from whose average a level is counted
_HUGE = 1e3  # beyond any amount that could be played, and far from overflow


class Amounts:
    """The rules of one measure on the rows of a table. Values are on the scale that adds up.

    Attributes
    ----------
    predicted
        For each row, the baseline and the amounts of the rules that hold.
    """

    def __init__(self, measure: Measure, rules: RuleSet, table: pd.DataFrame, scale: Scale) -> None:
        own, data = rules.for_measure(measure), rules.encode(table)
        stated = measure.scale
        # A measure that was learned from a bare table may add where its dimension multiplies.
        summands = stated.summand(np.array([1.0 * stated.ratio, *(rule.amount for rule in own)]))
        totals = stated.natural(stated.summand(measure.baseline) + summands)
        with np.errstate(all="ignore"):
            totals = np.nan_to_num(scale.summand(totals)).clip(-_HUGE, _HUGE)
        amounts = np.append(totals[0], totals[1:] - totals[0])
        counts = np.column_stack([np.ones(len(table)), *(rule.term.steps(data) for rule in own)])
        self._terms, self._shares = counts * amounts, np.zeros(len(amounts))
        self.predicted = self._terms.sum(axis=1).clip(-_HUGE / 2, _HUGE / 2)

    def top_up(self, measured: np.ndarray, *, with_baseline: bool = False) -> np.ndarray:
        """Give all that the rules supply to each row, once they make up for what is lacking.

        No rule is played backwards. Without the baseline only the differences between rows count.
        """
        known = np.isfinite(measured)
        if known.any():
            terms, lacking = self._terms[known], (self.predicted - measured)[known]
            if not with_baseline:
                terms = (terms - terms.mean(axis=0)).round(9)
            more = np.linalg.lstsq(terms, lacking, rcond=1e-6)[0]
            self._shares = (self._shares + more).clip(0, _MOST)
        return np.asarray(self._terms @ self._shares)


def steps(level: np.ndarray) -> np.ndarray:
    """Give each row's change from the one before."""
    return np.diff(level, prepend=np.nan)


def levels(changes: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
    """Add up changes, counting each level from the average around it, so that nothing drifts.

    With ``lengths`` the average is over time, so a long note stays near the basic tempo and the
    short ones around it give way.

    Examples
    --------
    >>> np.allclose(levels(np.full(1000, 0.1)), 0)
    True
    """
    level = np.cumsum(changes - changes[1:].sum() / max(len(changes) - 1, 1))
    window = _REACH + 1 - np.abs(np.arange(-_REACH, _REACH + 1))
    lengths = np.ones(len(level)) if lengths is None else lengths
    total, weight = (np.convolve(x, window)[_REACH:-_REACH] for x in (level * lengths, lengths))
    return np.asarray(level - total / weight)
