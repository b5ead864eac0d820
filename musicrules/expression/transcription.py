"""MIDI that a program has transcribed from audio: how it shows, and what it cannot tell.

A transcriber hears strings, and does not see keys. Under the pedal its notes go on until the pedal
is lifted, the key is struck again or the sound has died away. That leaves notes that outlast their
written length in ways that no fingers could bring about, whatever else the file holds.
"""

from typing import NamedTuple

import numpy as np

from musicrules.expression.pedals import Pedal, next_strikes
from musicrules.model.alignment import Alignment
from musicrules.model.performance import Performance
from musicrules.theory.line import expand_ranges

LEAST_TIMING_SEC = 0.02
"""The least lengthening or shortening that gets a label. It is a difference of two differences of
onsets, so its standard error is 2.4 times an onset's: 20 ms if onsets are good to 8 ms."""

_OVERHELD_SEC, _LONG_OVERHELD_SEC = 0.1, 0.3
_KEY_RETURN_SEC = 0.015  # a key needs longer to come up and go down again
_WITH_PEDAL_SEC = 0.06  # how well the end of a sound can be placed
_HAND_SEMITONES, _FINGERS = 17, 12  # generous: an eleventh, and a thumb on two keys
_LEAST_NOTES = 8


class Signs(NamedTuple):
    """The share of the notes that shows each sign; 0 where only a few do."""

    unreleased: float  # lasts until its key is struck again
    overheld_unreleased: float  # does so beyond its written length
    long_overheld: float  # outlasts its written length by far
    beyond_hands: float  # is overheld with more keys down than two hands hold
    with_pedal: float  # of those that end under the pedal: ends with it, or at its next strike


# Each is well above the highest share in recordings of keys (benchmarks/transcriptions.py).
TELLING = Signs(0.08, 0.01, 0.25, 0.02, 0.7)


def sounds_transcribed(alignment: Alignment) -> bool:
    """Tell whether a performance's notes end with their sound, and not with their keys."""
    return any(np.greater_equal(transcription_signs(alignment), TELLING))


def transcription_signs(alignment: Alignment) -> Signs:
    notes, matches = alignment.performance.notes, alignment.matches
    if not len(matches):
        return Signs(0, 0, 0, 0, 0)
    written, struck = alignment.score.notes, notes["onset_sec"][matches["performance_row"]]
    ticks, lengths = (
        written[name][matches["score_row"]] for name in ("onset_tick", "duration_tick")
    )
    ends, due = notes["offset_sec"], np.full(len(notes), np.inf)
    due[matches["performance_row"]] = _written_ends(ticks, lengths, struck)
    overheld = ends > due + _OVERHELD_SEC
    unreleased = next_strikes(notes) - ends < _KEY_RETURN_SEC
    lifted = Pedal(alignment.performance).press_at(ends)[1]
    pedalled = lifted > ends - 2 * _WITH_PEDAL_SEC
    explained = pedalled & (unreleased | (lifted < ends + _WITH_PEDAL_SEC))
    # A pianist who lifts hand and pedal together holds no note beyond its length.
    is_telling = np.count_nonzero(explained & overheld) >= max(_LEAST_NOTES, explained.sum() / 5)

    def share(marked: np.ndarray) -> float:
        return float(marked.sum() / len(notes)) if marked.sum() >= _LEAST_NOTES else 0.0

    return Signs(
        share(unreleased) * _is_by_hand(ticks, struck),
        share(unreleased & overheld),
        share(ends > due + _LONG_OVERHELD_SEC),
        share(_beyond_hands(notes, due[overheld] + _OVERHELD_SEC)),
        float(explained.sum() / pedalled.sum()) if is_telling else 0.0,
    )


def key_releases(performance: Performance, offset_sec: np.ndarray) -> np.ndarray:
    """Keep those ends of notes that are surely the key's, and not the pedal's; NaN for the rest.

    In a transcription that states no pedal, none is. Nor is an end at the key's next strike.
    """
    if not performance.transcribed:
        return offset_sec
    pedal = Pedal(performance)
    is_dry = pedal.press_at(offset_sec)[1] < offset_sec - 2 * _WITH_PEDAL_SEC
    ends = performance.notes["offset_sec"]
    unreleased = ends[next_strikes(performance.notes) - ends < _KEY_RETURN_SEC]
    return np.where(is_dry & pedal.recorded & ~np.isin(offset_sec, unreleased), offset_sec, np.nan)


def _is_by_hand(ticks: np.ndarray, seconds: np.ndarray) -> bool:
    """A sequencer also leaves no gap between notes, but strikes a chord's notes all at once."""
    order = np.argsort(ticks, kind="stable")
    spread = np.diff(seconds[order])[np.diff(ticks[order]) == 0]
    return bool(4 * np.count_nonzero(abs(spread) > 0.002) > len(spread))


def _written_ends(ticks: np.ndarray, lengths: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Give the time at which each matched note is due to end, by the notes around it."""
    onsets, chord = np.unique(ticks, return_inverse=True)
    struck = np.zeros(len(onsets))
    np.maximum.at(struck, chord, seconds)
    ends = np.interp(ticks + lengths, onsets, struck, right=np.inf)
    return np.maximum(ends, seconds)


def _beyond_hands(notes: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Mark, in time order, the moments at which two hands could not hold all the keys down."""
    moments, let_go = np.sort(moments), np.minimum(notes["offset_sec"], next_strikes(notes))
    note, moment = expand_ranges(*np.searchsorted(moments, [notes["onset_sec"], let_go]))
    keys = notes["pitch"][note].astype(np.int64)
    lowest, highest = np.full(len(moments), 127), np.full(len(moments), 0)
    np.minimum.at(lowest, moment, keys)
    np.maximum.at(highest, moment, keys)
    between = (keys > lowest[moment] + _HAND_SEMITONES) & (keys < highest[moment] - _HAND_SEMITONES)
    is_too_wide = np.bincount(moment, between, len(moments)) > 0
    return is_too_wide | (np.bincount(moment, minlength=len(moments)) > _FINGERS)
