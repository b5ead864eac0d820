"""Measures of subgroups and of sets of them, all unweighted (Lavrač et al. 2004)."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from musicrules.learn.core.counts import Counts

CONDITION_LETTERS = "ABDEFGHIJKLMNOPQRSTU"
"""The names of a rule's conditions in the paper's Table 2, where C is the class."""


def wracc(counts: Counts) -> float:
    """Give the weighted relative accuracy, p(Cond) (p(Class | Cond) - p(Class)).

    Examples
    --------
    >>> wracc(Counts(tp=20, positives=40, fp=5, negatives=60))
    0.1
    """
    tp, positives, fp, negatives = counts
    return (tp * negatives - fp * positives) / (positives + negatives) ** 2


def probabilities(masks: np.ndarray, positive: np.ndarray) -> dict[str, float]:
    """Give the columns of Table 2 of Taminau et al., from one mask for each condition of a rule.

    ``p(A,B)`` stands for the whole rule, however many conditions it has.
    """
    covered = np.logical_and.reduce(masks)
    shares = {}
    for name, mask in (*zip(CONDITION_LETTERS, masks, strict=False), ("A,B", covered)):
        shares[f"p({name})"], shares[f"p({name}|C)"] = _share(mask), _share(mask[positive])
    return shares | {"p(C|A,B)": _share(positive[covered])}


def _share(mask: np.ndarray) -> float:
    return float(mask.mean()) if len(mask) else math.nan


def class_counts(covered: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """Count each rule's rows by class. ``covered`` has the shape (rules, rows)."""
    counts = [np.bincount(codes[mask], minlength=classes) for mask in covered]
    return np.array(counts, int).reshape(len(covered), classes)


def likelihood_ratio(found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Give CN2's significance statistic from each rule's class counts and the classes' sizes."""
    expected = found.sum(axis=1, keepdims=True) * sizes / sizes.sum()
    ratio = np.divide(found, expected, out=np.ones(found.shape), where=found > 0)
    return 2 * (found * np.log(ratio)).sum(axis=1)


def vote(covered: np.ndarray, found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Average the class shares of the rules that cover each row; with none, take the table's.

    Examples
    --------
    >>> vote(np.array([[True], [True]]), np.array([[30, 10], [0, 5]]), np.array([50, 50]))
    array([[0.375, 0.625]])
    """
    total = np.zeros((covered.shape[1], len(sizes)))
    for mask, counts in zip(covered, found, strict=True):
        total[mask] += counts / counts.sum()
    total[~covered.any(axis=0)] = sizes
    return total / total.sum(axis=1, keepdims=True)


def set_measures(
    covered: np.ndarray, codes: np.ndarray, target: int, votes: np.ndarray
) -> dict[str, float]:
    """Measure one class's rules, given their masks and each row's voted chance of that class.

    Returns
    -------
    dict
        ``size``, the number of rules; ``support``, the share of all rows that are of the class and
        covered; the rules' ``mean_coverage`` of all rows, ``mean_significance`` (likelihood ratio)
        and ``unusualness`` (mean WRAcc); ``auc_hull``, the area under the convex hull of the rules'
        ROC points; and ``auc_vote``, the ROC area of the votes. What is undefined is NaN.
    """
    positive, sizes = codes == target, np.bincount(codes, minlength=target + 1)
    positives, negatives = int(positive.sum()), int((~positive).sum())
    found = class_counts(covered, codes, len(sizes))
    counts = [Counts(row[target], positives, row.sum() - row[target], negatives) for row in found]
    rank_sum = pd.Series(votes).rank().to_numpy()[positive].sum() - positives * (positives + 1) / 2
    pairs = positives * negatives
    return {
        "size": len(covered),
        "support": _share(covered.any(axis=0) & positive),
        "mean_coverage": _share(covered.ravel()),
        "mean_significance": _share(likelihood_ratio(found, sizes)),
        "unusualness": _share(np.array([wracc(rule) for rule in counts])),
        "auc_hull": _area_under_hull(counts) if pairs else math.nan,
        "auc_vote": float(rank_sum / pairs) if pairs else math.nan,
    }


def _area_under_hull(counts: Sequence[Counts]) -> float:
    hull = [(0.0, 0.0)]
    for x, y in sorted([*((rule.fp_rate, rule.coverage) for rule in counts), (1.0, 1.0)]):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    across, up = np.array(hull).T
    return float(np.trapezoid(up, across))
