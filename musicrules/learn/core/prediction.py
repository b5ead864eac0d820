"""What a rule set predicts for rows that need have no labels or measurements."""

from collections.abc import Iterable

import numpy as np

from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.rules import Rule


def summed_amounts(measure: Measure, rules: Iterable[Rule], data: Dataset) -> np.ndarray:
    """Add the rules' amounts to the baseline, for each row, on the measure's additive scale."""
    summand = measure.scale.summand
    total = np.full(data.size, summand(measure.baseline), float)
    for rule in rules:
        total += summand(rule.amount) * rule.term.steps(data)
    return total
