"""A performance: key strikes and pedal movements in seconds from the start of the recording."""

from dataclasses import dataclass, field

import numpy as np

SUSTAIN, SOSTENUTO, SOFT = 64, 66, 67

PERFORMED_NOTE = np.dtype(
    [
        ("onset_sec", np.float64),
        ("offset_sec", np.float64),  # key release; the pedal does not move it
        ("pitch", np.int16),
        ("velocity", np.float64),  # on MIDI's scale; fractions carry any higher resolution
    ]
)

PEDAL = np.dtype(
    [
        ("time_sec", np.float64),
        ("pedal", np.int16),  # SUSTAIN, SOSTENUTO or SOFT: MIDI's controller numbers
        ("depth", np.float64),  # 0 (up) to 127 (down)
    ]
)


@dataclass(frozen=True, eq=False)
class Performance:
    """``notes`` (``PERFORMED_NOTE``) by onset and then pitch; ``pedals`` (``PEDAL``) by time."""

    name: str
    notes: np.ndarray
    pedals: np.ndarray = field(default_factory=lambda: np.empty(0, PEDAL))
    metadata: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
