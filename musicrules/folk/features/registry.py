"""The 150 global features of Taminau et al. (2009): their names, types, meanings and values."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import Feature
from musicrules.model.tune import Tune
from musicrules.tables.schema import Column

_FEATURE_SETS = ("alicante", "fantastic", "jesser", "pulses", "mckay")
"""The modules of this package that define ``FEATURES``."""
_BATCH_TUNES = 128  # more would only leave the processor's cache

_DEFINED: list[Feature] = [
    feature for name in _FEATURE_SETS for feature in import_module(f".{name}", __package__).FEATURES
]
FEATURES: tuple[Column, ...] = tuple(feature.column for feature in _DEFINED)
"""Every feature, in the order of a table's columns."""


def compute_features(tunes: Sequence[Tune]) -> dict[str, np.ndarray]:
    """Compute all features. Many tunes a call are far quicker than one, and give the same values.

    Parameters
    ----------
    tunes
        Clean melodies.

    Returns
    -------
    dict
        For each name in ``FEATURES``, an array with one value a tune. A nominal feature holds
        text. An undefined value is NaN, or None if nominal, and never infinite.

    Examples
    --------
    >>> from musicrules.model.tune import TUNE_NOTE
    >>> notes = [(0, 720, 60, 64, 0, 0), (720, 240, 62, 64, 0, 0), (960, 960, 67, 64, 0, 0)]
    >>> values = compute_features([Tune("three notes", 480, np.array(notes, TUNE_NOTE))])
    >>> int(values["M_Range"][0]), values["F_h.contour"][0]
    (7, 'ascending')
    """
    starts = range(0, len(tunes), _BATCH_TUNES)
    parts = [_compute(Batch(tunes[start : start + _BATCH_TUNES])) for start in starts]
    return {
        column.name: np.concatenate([part[column.name] for part in parts] or [np.empty(0)])
        for column in FEATURES
    }


def _compute(batch: Batch) -> dict[str, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):  # a zero divisor means "undefined"
        values = {feature.column.name: feature.compute(batch) for feature in _DEFINED}
    for column in values.values():
        if column.dtype == float:
            column[np.isinf(column)] = np.nan
    return values
