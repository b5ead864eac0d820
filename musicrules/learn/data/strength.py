"""The one measure by which a rule is compared with what chance gives."""

from typing import Any

import numpy as np

SCALE = 64
"""Deviations are scaled so that their variance is this many times the largest of them."""


def strength(total: Any, covered: Any, size: int) -> Any:
    """Give the sum of some rows' deviations, over the spread that it has by chance.

    The deviations of all ``size`` rows sum to 0. Bernstein's term, which grows with the sum, keeps
    a few rows of a rare class from passing for a strong rule. Arrays will do too.
    """
    return total / np.sqrt(covered * (1 - covered / size) + np.abs(total) / (3 * SCALE) + 1e-9)
