"""Amounts by least squares, with 95% intervals from leaving out each unit in turn.

This is the cluster jackknife (MacKinnon, Nielsen and Webb 2023). It assumes nothing of how the
rows of one unit depend on each other, and widens when the units differ or are few.
"""

from typing import NamedTuple

import numpy as np

from musicrules.learn.trust.evidence import within
from musicrules.learn.trust.verdicts import LEVEL

_MOST_UNITS = 2000  # more are pooled at random, which changes an interval by about 2%

Steps = np.ndarray | list[np.ndarray]


class Effects(NamedTuple):
    """For each term its amount, that amount's interval, and the p-value of its being 0.

    All but the amount are NaN for a term that only one unit can show.
    """

    amounts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_values: np.ndarray


def jackknife_units(groups: np.ndarray) -> np.ndarray:
    """Number some rows' groups from 0, pooling them if they are very many."""
    groups = np.unique(groups, return_inverse=True)[1]
    count = groups.max(initial=0) + 1
    if count <= _MOST_UNITS:
        return groups
    return np.asarray(np.random.default_rng(0).permutation(count)[groups] % _MOST_UNITS)


def fit_effects(
    steps: Steps,
    outcome: np.ndarray,
    groups: np.ndarray,
    levels: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Effects:
    """Fit the amounts of some terms together.

    Parameters
    ----------
    steps : array of shape (terms, rows)
    groups
        Each row's unit, numbered from 0.
    levels
        Numbers the rows that are compared only with each other, if not all with all.
    weights
        What a row of each unit counts for, if not all alike.
    """
    sums, sizes = _sums_of_products(steps, outcome, groups, levels)
    if weights is not None:
        sums *= weights[:, None, None]
    products, moments = sums[:, :-1, :-1], sums[:, :-1, -1]
    inverse, rest = np.linalg.pinv(products.sum(axis=0), hermitian=True), products.sum(0) - products
    amounts = inverse @ moments.sum(axis=0)
    others = np.linalg.pinv(rest, 1e-10, hermitian=True)
    without = (others @ (moments.sum(axis=0) - moments)[..., None])[..., 0]
    error = np.sqrt(((without - amounts) ** 2).sum(axis=0) * (1 - 1 / len(products)))
    # Each unit's share in what is known of an amount. A few large ones leave little freedom.
    shares = (inverse @ products * inverse).sum(axis=2) / inverse.diagonal().clip(1e-300)
    freedom = (1 / (shares**2).sum(axis=0).clip(1e-300) - 1).clip(1)
    spread = rest.diagonal(axis1=1, axis2=2) - rest[:, -1] ** 2 / rest[:, -1, -1:].clip(1)
    error = np.where(spread.min(axis=0) > 1e-9 * len(outcome), error, np.nan)
    return by_student(amounts[:-1] / sizes, error[:-1] / sizes, freedom[:-1])


def by_student(amounts: np.ndarray, errors: np.ndarray, freedom: np.ndarray) -> Effects:
    """Give amounts their intervals and p-values, from their standard errors.

    Examples
    --------
    >>> np.ravel(by_student(np.array([5]), np.array([2]), np.array([10]))).round(3).tolist()
    [5.0, 0.544, 9.456, 0.031]
    """
    from scipy.special import stdtr, stdtrit

    reach = stdtrit(freedom, 1 - LEVEL / 2) * errors
    with np.errstate(over="ignore"):
        p_values = 2 * stdtr(freedom, -np.abs(amounts) / errors.clip(1e-300))
    return Effects(amounts, amounts - reach, amounts + reach, p_values)


def _sums_of_products(
    steps: Steps, outcome: np.ndarray, groups: np.ndarray, levels: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Multiply out the terms, a constant and the outcome, in each unit.

    The terms are centred and divided by their sizes, which are given too.
    """
    own = np.zeros(len(outcome), np.intp) if levels is None else levels
    order = np.argsort(groups, kind="stable")
    columns = np.ones((len(steps) + 2, len(outcome)))
    for column, values in zip([*columns[:-2], columns[-1]], [*steps, outcome], strict=True):
        column[:] = within(values, own)[order]
    sizes = np.array([column.std() or 1 for column in columns[:-2]])
    columns[:-2] /= sizes[:, None]
    parts = np.split(columns, np.bincount(groups).cumsum()[:-1], axis=1)
    return np.array([part @ part.T for part in parts]), sizes


def effects_alone(
    steps: np.ndarray,
    covered: np.ndarray | None,
    outcome: np.ndarray,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Give one term's effect in each group, with no regard to other terms; NaN where it has none.

    That of a flat term is the mean of its rows less that of the rest. That of a graded one is the
    slope among the rows that are ``covered``.
    """
    groups = np.zeros(len(steps), np.intp) if groups is None else groups
    count = groups.max(initial=0) + 1
    if covered is not None:
        steps, outcome, groups = steps[covered], outcome[covered], groups[covered]
    centred = within(steps, groups)
    spread = np.bincount(groups, centred**2, count)
    varies = spread > 1e-12 * np.bincount(groups, steps**2, count)
    return np.asarray(
        np.bincount(groups, centred * outcome, count) / np.where(varies, spread, np.nan)
    )
