"""How far a match can be trusted.

A match's own probability takes the matches around it on trust. The confidence also asks how well
it keeps time, and how much around it stays unmatched. The weights are a logistic regression's,
rounded, on recordings with and without seeded faults.
"""

import numpy as np

from musicrules.alignment.notes.strikes import Strikes
from musicrules.model.score import Mark

_NEIGHBOURS = 12  # on each side
_BASE, _ODDS, _FIT, _MISSED, _EXTRA = 1.5, 0.45, 0.5, -4.0, -3.5
_SUREST = 1e-4


def unmatched_shares(
    strikes: Strikes, note: np.ndarray, ornamental: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the share missed around each strike, and the share extra around each performed note."""
    order = np.argsort(strikes.quarter, kind="stable")
    missed = np.empty(len(note))
    missed[order] = _share_around(((note < 0) & ~strikes.has(Mark.HIDDEN | Mark.CUE))[order])
    extra = ~ornamental
    extra[note[note >= 0]] = False
    return missed, _share_around(extra)


def _share_around(flags: np.ndarray) -> np.ndarray:
    totals, rows = np.append(0, np.cumsum(flags)), np.arange(len(flags))
    first, end = (rows - _NEIGHBOURS).clip(0), (rows + _NEIGHBOURS + 1).clip(max=len(flags))
    return (totals[end] - totals[first] - flags) / (end - first - 1).clip(1)


def match_confidence(
    probability: np.ndarray, fit: np.ndarray, missed: np.ndarray, extra: np.ndarray
) -> np.ndarray:
    """Estimate the probability that each match is right."""
    odds = np.log((probability + _SUREST) / (1 - probability.clip(max=1) + _SUREST))
    evidence = _BASE + _ODDS * odds + _FIT * fit.clip(-8) + _MISSED * missed + _EXTRA * extra
    return 1 / (1 + np.exp(-evidence))
