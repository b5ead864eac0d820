"""Melodies as they are aligned: without their key, their note values and their repeats.

Each trait of a note is a whole number, scaled so that the difference between two notes is what it
costs to align them. The traits are those that told Dutch tune families apart for van Kranenburg,
Volk and Wiering (2013, "A comparison between global and local features for computational
classification of folk song melodies"), and the note's length.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musicrules.folk.similarity.fingerprint import (
    BLOCK_TUNES,
    DOWNBEAT,
    FREE,
    NOTE,
    Fingerprint,
    joined_notes,
)
from musicrules.kernels import kernel

MATCH = 64
"""What two equal notes score."""
SEMITONE = 45
PITCH, ACCENT, LENGTH, STATED_PLACE, FOUND_PLACE = range(5)
LONGEST = 500
"""The notes of a line. More would score beyond 16 bits."""
PROFILE_KEYS = 64

_ACCENT_STEP, _TWICE_AS_LONG, _STATED_PHRASE, _FOUND_PHRASE = 6, 16, 84, 38
_MOST_DOUBLINGS = 1.5
_LEAST_REPEAT, _REPEAT_AGREEMENT = 12, 0.85  # notes, and a share that allows for a second ending
_CADENCE_REACH, _CADENCE_LENGTH = 3, 1.2  # notes on either side, and times the usual note


class Lines(NamedTuple):
    """Many tunes' notes, end to end."""

    traits: np.ndarray  # a row a note
    start: np.ndarray
    size: np.ndarray
    phrased: np.ndarray  # whether the tune states its phrases
    profile: np.ndarray  # a row a tune: the root of each key's share, around its mean pitch
    shape: np.ndarray  # a hash that tunes share if their intervals and proportions are the same


def lines_of(prints: Sequence[Fingerprint]) -> Lines:
    count = len(prints)
    room = sum(min(len(own.notes), LONGEST) for own in prints)
    traits, profile = np.empty((room, 5), np.int16), np.zeros((count, PROFILE_KEYS), np.float32)
    start, size, shape = np.zeros((3, count), np.int64)
    phrased, filled = np.zeros(count, bool), 0
    for first in range(0, count, BLOCK_TUNES):
        own = slice(first, first + BLOCK_TUNES)
        notes, sizes = joined_notes(prints[own])
        ends = sizes.cumsum()
        phrased[own] = notes["ends_phrase"][ends - 1]
        columns = np.array([notes[name] for name in NOTE.names or ()], np.int64)
        _describe_all(columns, ends, traits[filled:], profile[own], size[own], shape[own])
        filled += size[own].sum()
    start[1:] = size[:-1].cumsum()
    return Lines(traits[:filled], start, size, phrased, profile, shape)


@kernel()
def _describe_all(
    columns: np.ndarray,
    ends: np.ndarray,
    traits: np.ndarray,
    profile: np.ndarray,
    size: np.ndarray,
    shape: np.ndarray,
) -> None:
    filled = 0
    for tune in range(len(ends)):
        notes = columns[:, ends[tune - 1] if tune else 0 : ends[tune]].copy()
        size[tune], shape[tune] = _describe(notes[0], notes[1:], traits[filled:], profile[tune])
        filled += size[tune]


@kernel()
def _describe(
    spans: np.ndarray, notes: np.ndarray, traits: np.ndarray, profile: np.ndarray
) -> tuple[int, int]:
    """Fill in one tune's traits and profile, and give its size and shape."""
    pitches, cents, accents, ends = notes[0], notes[1], notes[2], notes[3]
    size = min(_drop_repeats(spans, notes), LONGEST)
    total, logs = 0, 0.0
    for note in range(size):
        spans[note] = max(spans[note], 1)
        total += pitches[note]
        logs += np.log2(spans[note] / spans[0])
    centre, usual = (2 * total + size) // (2 * size), spans[0] * 2 ** (logs / size)
    shape, weight = 0, 0.0
    for note in range(size):
        height = pitches[note] - centre
        length = min(max(np.log2(spans[note] / usual), -_MOST_DOUBLINGS), _MOST_DOUBLINGS)
        accent = accents[note]
        if accent == FREE:  # long notes stand in for the strong ones
            accent = DOWNBEAT if length > 0.5 else DOWNBEAT // 4
        traits[note, PITCH] = SEMITONE * height + round(SEMITONE * cents[note] / 100)
        traits[note, ACCENT] = _ACCENT_STEP * accent
        traits[note, LENGTH] = round(_TWICE_AS_LONG * length)
        profile[min(max(height + PROFILE_KEYS // 2, 0), PROFILE_KEYS - 1)] += 2 ** (length / 2)
        weight += 2 ** (length / 2)
        proportion = 840 * spans[note] // spans[0] if note < size - 1 else 0
        shape = ((shape * 8191 + traits[note, PITCH]) * 131071 + proportion) & (2**62 - 1)
    for key in range(PROFILE_KEYS):
        profile[key] = np.sqrt(profile[key] / weight)
    _place(spans, ends, size, _STATED_PHRASE, traits[:, STATED_PLACE])
    for note in range(size):
        ends[note] = note >= _CADENCE_REACH and spans[note] > _CADENCE_LENGTH * usual
        for other in range(max(note - _CADENCE_REACH, 0), min(note + _CADENCE_REACH + 1, size)):
            if other == size - 1 or spans[other] >= spans[note] + (other != note + 1):
                ends[note] = 0
    _place(spans, ends, size, _FOUND_PHRASE, traits[:, FOUND_PLACE])
    return size, shape


@kernel()
def _place(spans: np.ndarray, ends: np.ndarray, size: int, scale: int, places: np.ndarray) -> None:
    """Run from 0 on each phrase's first note to ``scale`` on its last."""
    first, whole = 0, 0
    for last in range(size):
        if ends[last] or last == size - 1:
            since = 0
            for note in range(first, last + 1):
                places[note] = scale * since // max(whole, 1)
                since += spans[note]
            first, whole = last + 1, 0
        else:
            whole += spans[last]


@kernel()
def _drop_repeats(spans: np.ndarray, notes: np.ndarray) -> int:
    """Keep only the last time of each stretch that comes twice in a row, the longest first."""
    size = len(spans)
    sounds = (spans * 128 + notes[0]).astype(np.int32)
    lag = size // 2
    while lag >= _LEAST_REPEAT:
        first = _repeat_start(sounds[: size - lag], sounds[lag:size], lag)
        if first < 0:
            lag -= 1
            continue
        size -= lag
        for note in range(first, size):
            sounds[note], spans[note] = sounds[note + lag], spans[note + lag]
            for row in range(len(notes)):
                notes[row, note] = notes[row, note + lag]
        lag = size // 2
    return size


@kernel(inline="always")
def _repeat_start(now: np.ndarray, later: np.ndarray, lag: int) -> int:
    """Find the ``lag`` notes that agree best with those after them, or give -1."""
    overall = 0
    for note in range(len(now)):  # vectorised, and rules out most lags
        overall += now[note] == later[note]
    if overall < _REPEAT_AGREEMENT * lag:
        return -1
    agreeing, most, first = 0, 0, 0
    for note in range(len(now)):
        agreeing += now[note] == later[note]
        if note >= lag:
            agreeing -= now[note - lag] == now[note]
        if note >= lag - 1 and agreeing > most:
            most, first = agreeing, note - lag + 1
    return first if most >= _REPEAT_AGREEMENT * lag else -1
