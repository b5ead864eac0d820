"""How much a part is like a melody, by its notes, name and words, and never by its place."""

import re

import numpy as np

from musicrules.folk.melody.note_list import NoteList

_MELODY_NAME = re.compile(r"\b(melod\w*|tune|lead|vocals?|soprano?)\b", re.IGNORECASE)
_BACKING_NAME = re.compile(r"\b(chords?|accomp\w*|bass|drone|harmony|descant)\b", re.IGNORECASE)
_CHORD_SPREAD_QUARTER = 1 / 12  # less than a 32nd, so that quick notes stay apart
_VOICE_SPAN, _VOICE_TOP = 19, 79  # the semitones that a singer mostly keeps within, and high G


def chord_starts(line: NoteList, quarter: int) -> np.ndarray:
    """Rows that start a chord or a lone note. A chord's notes may be struck a little apart."""
    apart = np.diff(line.onsets)
    overlap = np.minimum(line.releases[:-1], line.releases[1:]) - line.onsets[1:]
    together = (apart <= quarter * _CHORD_SPREAD_QUARTER) & (overlap > apart)
    return np.flatnonzero(np.concatenate(([True], ~together)))


def shares_on_top(parts: list[NoteList]) -> list[float]:
    """Give the share of each part's onsets at which no higher note is sounding."""
    onsets, releases, pitches = (np.concatenate([part[at] for part in parts]) for at in range(3))
    moments = np.unique(onsets)
    starts, stops = moments.searchsorted(onsets), moments.searchsorted(releases)
    highest = np.zeros(len(moments), np.int64)
    for pitch in np.unique(pitches).tolist():
        own, size = pitches == pitch, len(moments) + 1
        changes = np.bincount(starts[own], minlength=size) - np.bincount(stops[own], minlength=size)
        highest[changes.cumsum()[:-1] > 0] = pitch
    return [
        np.count_nonzero(part.pitches == highest[moments.searchsorted(part.onsets)])
        / len(np.unique(part.onsets))
        for part in parts
    ]


def tunefulness(
    part: NoteList, name: str, sung: float, on_top: float, quarter: int, bars: int
) -> float:
    """Melodies are mostly present, single, varied and lively, lie within a voice, and move by step.

    ``sung`` is the share of the part's notes that have a syllable, and ``bars`` counts the spans
    of four quarters in which any part plays.
    """
    starts = chord_starts(part, quarter)
    onsets, tops = part.onsets[starts], np.maximum.reduceat(part.pitches, starts)
    steps, count = np.abs(np.diff(tops)), len(starts)
    bar, place = np.divmod(np.rint(onsets * 4 / quarter).astype(np.int64), 16)
    bar_starts = np.flatnonzero(np.diff(bar, prepend=-1))
    rhythms = np.unique(np.bitwise_or.reduceat(1 << place, bar_starts))
    # A slurred note overlaps the next, but only a held one lasts through most of it.
    held = np.maximum.accumulate(np.maximum.reduceat(part.releases, starts))[:-2]
    stretches = 1 + np.count_nonzero(np.diff(bar) > 2)
    low, high = np.quantile(part.pitches, (0.05, 0.95))
    # Each trait's weight, its value, and the value past which more says nothing more.
    traits = {
        "bars played": (1.5, len(bar_starts) / bars, 1),
        "more than fills": (7.5, len(bar_starts) / bars, 0.65),  # a singer rests in interludes
        "unbroken stretches": (1, np.log2(len(bar_starts) / stretches), 3),  # up to eight bars
        "further notes to a chord": (-1.2, len(part.onsets) / count - 1, 2.5),
        "held under the next": (-3, (2 * held > onsets[1:-1] + onsets[2:]).sum() / count, 1),
        "distinct pitches": (0.4, len(np.unique(tops)), 7),  # up to a whole scale
        "liveliness": (1, np.log2(count / len(bar_starts)), 2),  # up to four notes a bar
        "distinct rhythms of a bar": (1.2, np.log2(len(rhythms)), 2.5),
        "above the bass": (0.2, tops.mean(), 58),
        "height": (0.04, tops.mean(), 72),  # a descant above this C gains nothing on the tune
        "on top": (2, on_top, 0.7),
        "above a voice": (-0.2, max(tops.mean() - _VOICE_TOP, 0), 12),
        "wider than a voice": (-0.15, max(high - low - _VOICE_SPAN, 0), 12),
        "moves by step": (3, ((steps > 0) & (steps <= 2)).sum() / count, 0.7),
        "leaps past a fifth": (-3, (steps > 7).sum() / count, 1),
        "has the words": (6, sung, 1),
        "named as melody": (4, bool(_MELODY_NAME.search(name)), 1),
        "named as backing": (-3, bool(_BACKING_NAME.search(name)), 1),
    }
    return sum(weight * min(value, most) for weight, value, most in traits.values())
