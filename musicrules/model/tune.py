"""A tune: one clean melody in notated time."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from musicrules.model.score import BAR, Bars
from musicrules.model.sequence import KEY, METRE, TEMPO, Keys, Metres, Tempos

VELOCITY = 80
"""Every note's velocity in a quantised tune."""

TUNE_NOTE = np.dtype(
    [
        ("onset_tick", np.int64),  # from tick 0, which ``lead_tick`` places in the bar
        ("duration_tick", np.int64),  # above 0
        ("pitch", np.int16),  # the MIDI key nearest to the sounding pitch
        ("velocity", np.float64),  # ``VELOCITY``, unless the tune is taken as played
        ("detune", np.float64),  # semitones from ``pitch`` to the exact pitch
        ("phrase", np.int32),  # the stated phrase, from 1 as played; 0 outside any
    ]
)

TuneNotes = Annotated[np.ndarray, TUNE_NOTE]


@dataclass(frozen=True, eq=False)
class Tune:
    """At least three ``notes`` in time order, none overlapping, ties merged.

    ``lead_tick`` is the part of the first bar that is missing before tick 0: under the first metre,
    bar lines fall where ``tick + lead_tick`` is a whole number of bars. Each later metre starts a
    bar. Empty ``metres`` mean MIDI's 4/4, and empty ``tempos`` 120 bpm. ``metadata`` may hold
    ``title``, ``origin`` and ``type``; ``repairs`` says what was done to get this melody.

    ``syllables`` has one text a note, "" where none starts, and is empty if the tune has no words.
    ``bars`` are a score's own in the order played, from the first note to the last, and ``route``
    gives each one's row as written. MIDI has neither; see ``theory.bars.tune_bars``.
    """

    name: str
    ticks_per_quarter: int
    notes: TuneNotes
    metres: Metres = field(default_factory=lambda: np.empty(0, METRE))
    keys: Keys = field(default_factory=lambda: np.empty(0, KEY))
    tempos: Tempos = field(default_factory=lambda: np.empty(0, TEMPO))
    lead_tick: int = 0
    metadata: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    syllables: tuple[str, ...] = ()
    bars: Bars = field(default_factory=lambda: np.empty(0, BAR))
    route: tuple[int, ...] = ()

    @property
    def exact_pitch(self) -> np.ndarray:
        return self.notes["pitch"] + self.notes["detune"]
