"""What a rule set predicts for rows that need have no labels or measurements."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.counts import Counts, laplace
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.dataset import Dataset

WEIGHT = "weight"
"""The figure that says how much a class rule's vote counts."""


def summed_amounts(measure: Measure, rules: Iterable[Rule], data: Dataset) -> np.ndarray:
    """Add the rules' amounts to the baseline, for each row, on the measure's additive scale."""
    summand = measure.scale.summand
    total = np.full(data.size, summand(measure.baseline), float)
    for rule in rules:
        total += summand(rule.amount) * rule.term.steps(data)
    return total


def correlation(predicted: np.ndarray, values: np.ndarray) -> float:
    """Give Pearson's r; NaN if either is constant."""
    varies = len(values) > 1 and np.ptp(predicted) > 0 and np.ptp(values) > 0
    return round(float(np.corrcoef(predicted, values)[0, 1]), 6) if varies else np.nan


def deciding_classes(rules: RuleSet, classes: Sequence[str], covered: np.ndarray) -> np.ndarray:
    """Choose among some competing classes for each row; None where nothing decides.

    Rules with weights vote. Otherwise, of the rules that cover a row, the one with the best Laplace
    estimate decides, and of rules without counts the first. ``covered`` is as `RuleSet.covers`
    gives it.
    """
    chosen = np.full(covered.shape[1], _usual_class(rules, classes), object)
    own = [at for at, rule in enumerate(rules) if not rule.measure and rule.target in classes]
    if own and all(rules[at].figures.get(WEIGHT, 0) > 0 for at in own):
        votes = summed_votes(rules, classes, covered)
        return np.where(votes.any(axis=0), np.array(classes, object)[votes.argmax(axis=0)], chosen)
    for at in sorted(own, key=lambda at: (_trustworthiness(rules[at]), -at)):
        chosen[covered[at]] = rules[at].target
    return chosen


def summed_votes(rules: RuleSet, classes: Sequence[str], covered: np.ndarray) -> np.ndarray:
    """Add up the weights of each class's rules that cover a row: (classes, rows)."""
    votes = np.zeros((len(classes), covered.shape[1]))
    for rule, rows in zip(rules, covered, strict=True):
        if not rule.measure and rule.target in classes:
            votes[classes.index(rule.target), rows] += rule.figures[WEIGHT]
    return votes.round(9)


def _trustworthiness(rule: Rule) -> float:
    return float(laplace(rule.counts.tp, rule.counts.fp)) if rule.counts else 1.0


def _usual_class(rules: RuleSet, classes: Sequence[str]) -> str | None:
    """Give the class of a row that no rule covers.

    Unless the set names one, it is the class with most training rows that its rules missed. There
    is none if such a row may be of no class, or of one that was not learned.
    """
    if rules.default is not None:
        return rules.default
    counts = [rules.summary.get(name, {}) for name in classes]
    if not all(own.keys() >= set(Counts._fields) for own in counts):
        return None
    rows = sum(own["positives"] for own in counts)
    if any(own["positives"] + own["negatives"] != rows or own.get("neither") for own in counts):
        return None
    missed = [(own["positives"] - own["tp"], own["positives"]) for own in counts]
    return classes[missed.index(max(missed))]


def fired_rules(covered: np.ndarray, numbers: Sequence[int]) -> np.ndarray:
    """List for each row the numbers of the rules that cover it, as text; None for no rule.

    Examples
    --------
    >>> fired_rules(np.array([[1, 0, 0], [1, 1, 0]], bool), [1, 4]).tolist()
    ['1; 4', '4', None]
    """
    patterns = np.zeros(covered.shape[1], np.intp)
    texts: list[str] = [""]
    for number, rows in zip(numbers, covered, strict=True):
        patterns, seen = pd.factorize(2 * patterns + rows)
        texts = [texts[key // 2] + f"{number}; " * (key % 2) for key in seen.tolist()]
    return np.array([text.removesuffix("; ") or None for text in texts], object)[patterns]
