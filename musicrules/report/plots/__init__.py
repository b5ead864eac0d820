"""Plots of performances and rules. Each takes an Axes, or makes one, and returns it.

The colours are Okabe and Ito's, which colour-blind readers can tell apart, and a shape or a line
style says the same as the colour.
"""

from musicrules.report.plots.matching import alignment
from musicrules.report.plots.performances import (
    against_rules,
    articulation,
    dynamics,
    labelled_curve,
    pianists,
    tempo,
)
from musicrules.report.plots.rules import coverage_precision, distribution, roc, rule_tree

__all__ = [
    "against_rules",
    "alignment",
    "articulation",
    "coverage_precision",
    "distribution",
    "dynamics",
    "labelled_curve",
    "pianists",
    "roc",
    "rule_tree",
    "tempo",
]
