"""The contents of a MIDI file in its own ticks, before it is taken as a performance or a tune."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from musicrules.model.performance import PEDAL, PEDALS_FROM_LEFT, PERFORMED_NOTE, Performance

DRUM_CHANNEL = 9
DEFAULT_SEC_PER_QUARTER = 0.5
_IS_PEDAL = np.isin(np.arange(256), PEDALS_FROM_LEFT)  # by controller

SEQUENCE_NOTE = np.dtype(
    [
        ("onset_tick", np.int64),  # the note-on
        ("offset_tick", np.int64),  # the note-off; the pedal does not move it
        ("pitch", np.int16),  # the key nearest to the pitch that sounds, with any bend
        ("velocity", np.float64),  # on MIDI's scale; fractions carry any higher resolution
        ("channel", np.int16),  # from 0
        ("track", np.int32),  # from 0
        ("detune", np.float64),  # semitones from ``pitch`` to the exact pitch
    ]
)
# Each row of these holds from its ``tick`` on.
# MIDI's controller number, its value from 0 to 127, and the channel from 0.
CONTROL = np.dtype([(name, np.int64) for name in ("tick", "controller", "value", "channel")])
# The length of a quarter note: 0.5 is 120 bpm.
TEMPO = np.dtype([("tick", np.int64), ("sec_per_quarter", np.float64)])
# A time signature, as in ``score.Metre``: 0 beats are free metre, where each row is one bar.
METRE = np.dtype(
    [("tick", np.int64), ("beats", np.int32), ("beat_unit", np.int32), ("grouping", object)]
)
# A key signature, sharps positive and flats negative, and the mode's name; "" if none is stated.
KEY = np.dtype([("tick", np.int64), ("fifths", np.int8), ("mode", object)])
# A track's phrase, from 1; 0 between phrases.
PHRASE = np.dtype([("tick", np.int64), ("track", np.int32), ("number", np.int32)])
# A syllable, as "Hal-" if the word goes on.
LYRIC = np.dtype([("tick", np.int64), ("track", np.int32), ("text", object)])

SequenceNotes = Annotated[np.ndarray, SEQUENCE_NOTE]
Controls = Annotated[np.ndarray, CONTROL]
Tempos = Annotated[np.ndarray, TEMPO]
Metres = Annotated[np.ndarray, METRE]
Keys = Annotated[np.ndarray, KEY]
Lyrics = Annotated[np.ndarray, LYRIC]
Phrases = Annotated[np.ndarray, PHRASE]


@dataclass(frozen=True, eq=False)
class MidiSequence:
    """Notes (drums included) by onset and then pitch; the other tables by tick."""

    name: str
    ticks_per_quarter: int
    notes: SequenceNotes
    controls: Controls = field(default_factory=lambda: np.empty(0, CONTROL))
    tempos: Tempos = field(default_factory=lambda: np.empty(0, TEMPO))
    metres: Metres = field(default_factory=lambda: np.empty(0, METRE))
    keys: Keys = field(default_factory=lambda: np.empty(0, KEY))
    track_names: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    lyrics: Lyrics = field(default_factory=lambda: np.empty(0, LYRIC))
    phrases: Phrases = field(default_factory=lambda: np.empty(0, PHRASE))

    @property
    def pitched(self) -> SequenceNotes:
        """The notes without the drums, in the order that ``to_performance`` gives them."""
        return self.notes.compress(self.notes["channel"] != DRUM_CHANNEL)

    def seconds(self, ticks: np.ndarray) -> np.ndarray:
        return ticks_to_seconds(ticks, self.tempos, self.ticks_per_quarter)

    def to_performance(self) -> Performance:
        """Take the pitched notes and the pedals in seconds; ``repairs`` counts drum strokes."""
        pitched = self.pitched
        notes = np.empty(len(pitched), PERFORMED_NOTE)
        notes["onset_sec"] = self.seconds(pitched["onset_tick"])
        notes["offset_sec"] = self.seconds(pitched["offset_tick"])
        notes["pitch"], notes["velocity"] = pitched["pitch"], pitched["velocity"]
        moves = self.controls.compress(_IS_PEDAL[self.controls["controller"]])
        pedals = np.empty(len(moves), PEDAL)
        pedals["time_sec"] = self.seconds(moves["tick"])
        pedals["pedal"], pedals["depth"] = moves["controller"], np.minimum(moves["value"], 127)
        drums = len(self.notes) - len(pitched)
        repairs = (f"left out drum strokes on channel 10 ({drums})",) if drums else ()
        return Performance(self.name, notes, pedals, repairs=self.repairs + repairs)


def ticks_to_seconds(ticks: np.ndarray, tempos: Tempos, ticks_per_quarter: int) -> np.ndarray:
    """Convert through a ``TEMPO`` map; 120 bpm holds until its first entry."""
    if len(tempos) == 1 and tempos["tick"][0] == 0:  # as in most recordings
        return ticks * tempos["sec_per_quarter"][0] / ticks_per_quarter
    starts = np.concatenate(([0], tempos["tick"]))
    periods = np.concatenate(([DEFAULT_SEC_PER_QUARTER], tempos["sec_per_quarter"]))
    elapsed = np.concatenate(([0.0], ((starts[1:] - starts[:-1]) * periods[:-1]).cumsum()))
    span = starts[1:].searchsorted(ticks, side="right")
    return (elapsed[span] + (ticks - starts[span]) * periods[span]) / ticks_per_quarter
