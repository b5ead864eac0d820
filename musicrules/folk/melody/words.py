"""The syllables and phrases that a file states for the notes of its melody."""

import numpy as np

from musicrules.model.sequence import MidiSequence

_REACH_QUARTER = 1 / 4  # a typist puts a syllable up to this far from its note
_LEAST_SUNG = 0.5  # if fewer of the syllables fall on its notes, they are another part's


def syllables(sequence: MidiSequence, rows: np.ndarray) -> tuple[str, ...]:
    """Give each of these notes its syllable or ""; nothing at all if they have no words."""
    if not len(sequence.lyrics):
        return ()
    lyrics, onsets = _own(sequence, sequence.lyrics, rows), sequence.notes["onset_tick"][rows]
    nearest = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, lyrics["tick"])
    misses = np.abs(onsets[nearest] - lyrics["tick"])
    sung = np.flatnonzero(misses <= _REACH_QUARTER * sequence.ticks_per_quarter)
    if len(sung) <= _LEAST_SUNG * len(lyrics):
        return ()
    texts = np.full(len(rows), "", object)
    sung = sung[np.argsort(misses[sung], kind="stable")]
    notes, closest = np.unique(nearest[sung], return_index=True)
    texts[notes] = lyrics["text"][sung[closest]]
    return tuple(texts)


def phrases(sequence: MidiSequence, rows: np.ndarray) -> np.ndarray | int:
    """Give the number of each of these notes' phrase; 0 outside any."""
    if not len(sequence.phrases):
        return 0
    marks = _own(sequence, sequence.phrases, rows)
    latest = marks["tick"].searchsorted(sequence.notes["onset_tick"][rows], "right")
    return np.append(0, marks["number"])[latest]


def _own(sequence: MidiSequence, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Keep what stands in these notes' track or else in one without notes."""
    tracks = sequence.notes["track"]
    own = table["track"] == tracks[rows[0]]
    return table[own if own.any() else ~np.isin(table["track"], tracks)]
