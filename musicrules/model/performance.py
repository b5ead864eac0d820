"""A performance: key strikes and pedal movements in seconds from the start of the recording."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

SUSTAIN, SOSTENUTO, SOFT = 64, 66, 67
PEDALS_FROM_LEFT = (SOFT, SOSTENUTO, SUSTAIN)

PERFORMED_NOTE = np.dtype(
    [
        ("onset_sec", np.float64),  # the strike
        ("offset_sec", np.float64),  # key release; the pedal does not move it
        ("pitch", np.int16),  # MIDI pitch
        ("velocity", np.float64),  # on MIDI's scale; fractions carry any higher resolution
    ]
)

PEDAL = np.dtype(
    [
        ("time_sec", np.float64),  # from when the depth holds
        ("pedal", np.int16),  # SUSTAIN, SOSTENUTO or SOFT: MIDI's controller numbers
        ("depth", np.float64),  # 0 (up) to 127 (down)
    ]
)

PerformedNotes = Annotated[np.ndarray, PERFORMED_NOTE]
Pedals = Annotated[np.ndarray, PEDAL]


@dataclass(frozen=True, eq=False)
class Performance:
    """``notes`` by onset and then pitch; ``pedals`` by time.

    In one that is ``transcribed`` from audio, a note ends with its sound and not with its key.
    """

    name: str
    notes: PerformedNotes
    pedals: Pedals = field(default_factory=lambda: np.empty(0, PEDAL))
    metadata: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    transcribed: bool = False
