"""Amounts by least squares, with 95% intervals from leaving out each unit in turn.

This is the cluster jackknife (MacKinnon, Nielsen and Webb 2023). It assumes nothing of how the
rows of one unit depend on each other, and widens when the units differ or are few.
"""

from typing import NamedTuple

import numpy as np

from musicrules.learn.trust.evidence import within
from musicrules.learn.trust.verdicts import LEVEL

_MOST_UNITS = 2000  # more are pooled at random, which changes an interval by about 2%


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
    steps: np.ndarray, outcome: np.ndarray, groups: np.ndarray, levels: np.ndarray | None = None
) -> Effects:
    """Fit the amounts of some terms together.

    Parameters
    ----------
    steps : array of shape (terms, rows)
    groups
        Each row's unit, numbered from 0.
    levels
        Numbers the rows that are compared only with each other, if not all with all.
    """
    from scipy.special import stdtr, stdtrit

    own = np.zeros(len(outcome), np.intp) if levels is None else levels
    columns = [within(column, own) for column in steps]
    sizes = np.array([column.std() or 1 for column in columns])
    columns = [*(c / size for c, size in zip(columns, sizes, strict=True)), np.ones(len(outcome))]
    products = np.empty((groups.max() + 1, len(columns), len(columns)))
    for one, other in zip(*np.triu_indices(len(columns)), strict=True):
        sums = np.bincount(groups, columns[one] * columns[other])
        products[:, one, other] = products[:, other, one] = sums
    centred = within(outcome, own)
    moments = np.transpose([np.bincount(groups, column * centred) for column in columns])
    inverse = np.linalg.pinv(products.sum(axis=0), hermitian=True)
    amounts = inverse @ moments.sum(axis=0)
    others = np.linalg.pinv(products.sum(axis=0) - products, 1e-10, hermitian=True)
    without = (others @ (moments.sum(axis=0) - moments)[..., None])[..., 0]
    # Each unit's share in what is known of an amount. A few large ones leave little freedom.
    shares = np.einsum("ij,gjk,ki->gi", inverse, products, inverse) / inverse.diagonal().clip(
        1e-300
    )
    freedom = (1 / (shares**2).sum(axis=0).clip(1e-300) - 1).clip(1)
    error = np.sqrt(((without - amounts) ** 2).sum(axis=0) * (1 - 1 / len(products)))
    rest = products.sum(axis=0) - products
    spread = rest.diagonal(axis1=1, axis2=2) - rest[:, -1] ** 2 / rest[:, -1, -1:].clip(1)
    is_shown = spread.min(axis=0)[:-1] > 1e-9 * len(outcome)
    amounts, error, freedom = amounts[:-1], np.where(is_shown, error[:-1], np.nan), freedom[:-1]
    reach = stdtrit(freedom, 1 - LEVEL / 2) * error
    p_values = 2 * stdtr(freedom, -np.abs(amounts) / error.clip(1e-300))
    return Effects(amounts / sizes, (amounts - reach) / sizes, (amounts + reach) / sizes, p_values)


def effects_alone(
    steps: np.ndarray, covered: np.ndarray | None, outcome: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Give one term's effect in each group, with no regard to other terms; NaN where it has none.

    That of a flat term is the mean of its rows less that of the rest. That of a graded one is the
    slope among the rows that are ``covered``.
    """
    count = groups.max(initial=0) + 1
    if covered is not None:
        steps, outcome, groups = steps[covered], outcome[covered], groups[covered]
    centred = within(steps, groups)
    spread = np.bincount(groups, centred**2, count)
    varies = spread > 1e-12 * np.bincount(groups, steps**2, count)
    return np.asarray(
        np.bincount(groups, centred * outcome, count) / np.where(varies, spread, np.nan)
    )
