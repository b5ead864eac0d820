"""How much a part is like a melody, from its own notes, name and words alone."""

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


def tunefulness(part: NoteList, name: str, sung: float, quarter: int, bars: int) -> float:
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
    low, high = np.quantile(part.pitches, (0.05, 0.95))
    # Each trait's weight, its value, and the value past which more says nothing more.
    traits = {
        "bars played": (8, len(bar_starts) / bars, 0.7),  # a singer waits through the interludes
        "further notes to a chord": (-1.2, len(part.onsets) / count - 1, 2.5),
        "held under the next": (-3, (2 * held > onsets[1:-1] + onsets[2:]).sum() / count, 1),
        "distinct pitches": (0.4, len(np.unique(tops)), 7),  # up to a whole scale
        "liveliness": (1, np.log2(count / len(bar_starts)), 2),  # up to four notes a bar
        "distinct rhythms of a bar": (0.6, np.log2(len(rhythms)), 3),
        "height": (0.15, tops.mean(), 72),  # a descant above this C gains nothing on the tune
        "above a voice": (-0.2, max(tops.mean() - _VOICE_TOP, 0), 12),
        "wider than a voice": (-0.15, max(high - low - _VOICE_SPAN, 0), 12),
        "moves by step": (3, ((steps > 0) & (steps <= 2)).sum() / count, 0.7),
        "leaps past a fifth": (-3, (steps > 7).sum() / count, 1),
        "has the words": (6, sung, 1),
        "named as melody": (4, bool(_MELODY_NAME.search(name)), 1),
        "named as backing": (-3, bool(_BACKING_NAME.search(name)), 1),
    }
    return sum(weight * min(value, most) for weight, value, most in traits.values())
