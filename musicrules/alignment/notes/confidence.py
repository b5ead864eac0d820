"""How far a match can be trusted.

A match's own probability takes the matches around it on trust. The confidence also asks how well
it keeps time, and how much around it stays unmatched.
"""

import numpy as np

from musicrules.alignment.notes.matching import Matching, unmatched_shares
from musicrules.alignment.notes.strikes import Strikes

WEIGHTS = {"base": 1.5, "log odds": 0.45, "timing fit": 0.5, "missed": -4.0, "extra": -3.5}
"""Log odds that a match is right, from a logistic regression on recordings with and without faults.

``benchmarks/fit_confidence_weights.py`` fits them anew. Its weights differ from these, and do no
better on the held-out pieces.
"""
_SUREST, _WORST_FIT = 1e-4, -8  # these bound the evidence, so that no one kind outvotes the rest


def match_evidence(strikes: Strikes, matching: Matching, owner: np.ndarray) -> dict:
    """Give what speaks for each strike's match, by the names in ``WEIGHTS``."""
    missed, extra = unmatched_shares(strikes, matching.note, owner >= 0)
    probability = matching.probability
    return {
        "base": np.ones(len(missed)),
        "log odds": np.log((probability + _SUREST) / (1 - probability.clip(max=1) + _SUREST)),
        "timing fit": matching.fit.clip(_WORST_FIT),
        "missed": missed,
        "extra": extra[matching.note],
    }


def match_confidence(evidence: dict, weights: dict[str, float] = WEIGHTS) -> np.ndarray:
    """Estimate the probability that each match is right."""
    return 1 / (1 + np.exp(-sum(weight * evidence[name] for name, weight in weights.items())))
