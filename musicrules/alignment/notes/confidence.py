"""How far a match can be trusted.

A match's own probability takes the matches around it on trust. The confidence also asks how well
it keeps time, and how much around it stays unmatched.
"""

import numpy as np

from musicrules.alignment.notes.candidates import Matching
from musicrules.alignment.notes.matching import unmatched_shares
from musicrules.alignment.notes.strikes import Strikes

WEIGHTS = {"base": 0.48, "log odds": 0.63, "timing fit": 0.58, "missed": -0.54, "extra": -4.03}
"""Log odds that a match is right, as ``benchmarks/fit_confidence_weights.py`` prints them."""
_SUREST, _WORST_FIT = 1e-4, 3e-4  # these bound the evidence, so that no one kind outvotes the rest


def match_evidence(strikes: Strikes, matching: Matching, owner: np.ndarray) -> dict:
    """Give what speaks for each strike's match, by the names in ``WEIGHTS``."""
    missed, extra = unmatched_shares(strikes, matching.note, owner >= 0)
    probability = matching.probability
    return {
        "base": np.ones(len(missed)),
        "log odds": np.log((probability + _SUREST) / (1 - probability.clip(max=1) + _SUREST)),
        "timing fit": np.log(matching.density + _WORST_FIT),
        "missed": missed,
        "extra": extra[matching.note],
    }


def match_confidence(evidence: dict, weights: dict[str, float] = WEIGHTS) -> np.ndarray:
    """Estimate the probability that each match is right."""
    return 1 / (1 + np.exp(-sum(weight * evidence[name] for name, weight in weights.items())))
