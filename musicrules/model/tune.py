"""A tune: one clean melody in notated time."""

from dataclasses import dataclass, field

import numpy as np

from musicrules.model.sequence import KEY, METRE, TEMPO

VELOCITY = 80
"""Every note's velocity in a quantised tune."""

TUNE_NOTE = np.dtype(
    [
        ("onset_tick", np.int64),
        ("duration_tick", np.int64),
        ("pitch", np.int16),
        ("velocity", np.float64),
    ]
)


@dataclass(frozen=True, eq=False)
class Tune:
    """At least three ``notes`` (``TUNE_NOTE``) in time order, none overlapping, ties merged.

    ``lead_tick`` is the part of the first bar that is missing before tick 0: under the first metre,
    bar lines fall where ``tick + lead_tick`` is a whole number of bars. Each later metre starts a
    bar. Empty ``tempos`` mean 120 bpm. ``metadata`` may hold ``title``, ``origin`` and ``type``;
    ``repairs`` says what was done to get this melody from its file.
    """

    name: str
    ticks_per_quarter: int
    notes: np.ndarray
    metres: np.ndarray = field(default_factory=lambda: np.empty(0, METRE))
    keys: np.ndarray = field(default_factory=lambda: np.empty(0, KEY))
    tempos: np.ndarray = field(default_factory=lambda: np.empty(0, TEMPO))
    lead_tick: int = 0
    metadata: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
