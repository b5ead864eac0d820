"""A tune as users get it: in quarter notes and semitones, under a musician's names."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from musicrules.model.tune import Tune
from musicrules.theory.bars import tune_bars
from musicrules.theory.metre import time_signatures
from musicrules.theory.timeline import span_at

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class FolkTune:
    """One clean melody, from :func:`musicrules.read_tunes` or given to a feature of your own.

    ``len(tune)`` counts its notes. Each array has one value a note, and is yours to change.

    Attributes
    ----------
    file, label, title, header
        Its name in tables, its label, its title, and the fields of its header as a dict. A feature
        is not told the label.
    pitches, intervals
        MIDI numbers, and the semitones from each note to the next, of which there is one fewer.
    exact_pitches
        The pitches with their microtones.
    final, degrees
        The last pitch, and each note's semitones above it in any octave, from 0 to 11.
    onsets, durations
        In quarter notes.
    bars, offsets
        Each note's bar as played, from 1 or from 0 for an upbeat; and its quarters into that bar.
    metre
        The first time signature, such as ``6/8``, or ``free``.
    phrases, syllables
        Each note's stated phrase from 1, or 0; and its syllable, or "".
    notes
        The arrays as a DataFrame, one row a note.
    """

    file: str
    label: str | None
    _tune: Tune = field(repr=False)

    def __len__(self) -> int:
        return len(self._tune.notes)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<FolkTune {self.file}{title}: {len(self)} notes, {self.metre}>"

    @property
    def title(self) -> str | None:
        return self._tune.metadata.get("title") or None

    @property
    def header(self) -> dict[str, str]:
        return dict(self._tune.metadata)

    @property
    def pitches(self) -> np.ndarray:
        return self._tune.notes["pitch"].astype(np.int64)

    @property
    def exact_pitches(self) -> np.ndarray:
        return self._tune.exact_pitch

    @property
    def intervals(self) -> np.ndarray:
        return np.diff(self.pitches)

    @property
    def final(self) -> int:
        return int(self._tune.notes["pitch"][-1])

    @property
    def degrees(self) -> np.ndarray:
        return (self.pitches - self.final) % 12

    @property
    def onsets(self) -> np.ndarray:
        return self._tune.notes["onset_tick"] / self._tune.ticks_per_quarter

    @property
    def durations(self) -> np.ndarray:
        return self._tune.notes["duration_tick"] / self._tune.ticks_per_quarter

    @property
    def bars(self) -> np.ndarray:
        bars = tune_bars(self._tune)
        first = int(bars["lead_tick"][0] == 0)
        return first + span_at(bars["start_tick"], self._tune.notes["onset_tick"])

    @property
    def offsets(self) -> np.ndarray:
        bars, onsets = tune_bars(self._tune), self._tune.notes["onset_tick"]
        downbeats = (bars["start_tick"] - bars["lead_tick"])[span_at(bars["start_tick"], onsets)]
        return (onsets - downbeats) / self._tune.ticks_per_quarter

    @property
    def metre(self) -> str:
        return str(time_signatures(tune_bars(self._tune, 1))[0])

    @property
    def phrases(self) -> np.ndarray:
        return self._tune.notes["phrase"].astype(np.int64)

    @property
    def syllables(self) -> list[str]:
        return list(self._tune.syllables) or [""] * len(self)

    @property
    def notes(self) -> "pd.DataFrame":
        import pandas as pd  # workers load this module, and seldom need pandas

        from musicrules.tables.frames import TEXT

        columns = {
            "onset_quarter": self.onsets,
            "duration_quarter": self.durations,
            "pitch": self.pitches,
            "exact_pitch": self.exact_pitches,
            "degree": self.degrees,
            "bar": self.bars,
            "offset_quarter": self.offsets,
            "phrase": self.phrases,
            "syllable": pd.array(self.syllables, TEXT),
        }
        return pd.DataFrame(columns)
