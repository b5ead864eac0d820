"""The 150 global features of Taminau et al. (2009) and the musical ones: columns and values."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import Feature
from musicrules.folk.features.dependence import DEPENDS_ON
from musicrules.folk.musical import phrase_features, pitch_features, rhythm_features
from musicrules.folk.musical.outline import Outline
from musicrules.model.tune import Tune
from musicrules.tables.schema import Column

_FEATURE_SETS = ("alicante", "fantastic", "jesser", "pulses", "mckay")
"""The modules of this package that define ``FEATURES``."""
_BATCH_TUNES = 256  # more would only leave the processor's cache

_DEFINED: list[Feature] = [
    feature for name in _FEATURE_SETS for feature in import_module(f".{name}", __package__).FEATURES
]
FEATURES: tuple[Column, ...] = tuple(
    replace(column, depends_on=DEPENDS_ON.get(column.name, ())) for column, _ in _DEFINED
)
"""The paper's features, in the order of a table's columns."""
_MUSICAL = [*pitch_features.FEATURES, *rhythm_features.FEATURES, *phrase_features.FEATURES]
MUSICAL_FEATURES: tuple[Column, ...] = tuple(feature.column for feature in _MUSICAL)
"""The features that key, note values, tempo and writing out twice leave unchanged."""


def compute_features(tunes: Sequence[Tune]) -> dict[str, np.ndarray]:
    """Compute the paper's features. Many tunes a call are far quicker, and give the same values.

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
    parts = [_compute(_DEFINED, Batch(tunes[start : start + _BATCH_TUNES])) for start in starts]
    names = [column.name for column in FEATURES]
    return {name: np.concatenate([part[name] for part in parts] or [np.empty(0)]) for name in names}


def outline_features(outline: Outline) -> dict[str, np.ndarray]:
    """Compute ``MUSICAL_FEATURES``, with values as in :func:`compute_features`."""
    return _compute(_MUSICAL, outline)


def _compute(features: list[Feature], batch: object) -> dict[str, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):  # a zero divisor means "undefined"
        values = {feature.column.name: feature.compute(batch) for feature in features}
    for column in values.values():
        if column.dtype == float:
            column[np.isinf(column)] = np.nan
    return values
