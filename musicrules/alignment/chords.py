"""A score as a sequence of chords, each a set of pitches in one machine word.

Pitch ``p`` is bit ``p % 63``: notes more than five octaves apart may share a bit, which the search
can afford and the final matching does not inherit.
"""

from typing import NamedTuple

import numpy as np

from musicrules.model.score import Mark, Score

PITCH_BITS = 63
ORNAMENT_REACH = 2
"""The semitones on either side of a note that its trill, turn or mordent may strike."""
OPTIONAL = Mark.GRACE | Mark.HIDDEN | Mark.CUE | Mark.ORNAMENT
"""Notes that are often not struck as written."""
_GRACE_QUARTERS = 1 / 8  # a grace note is taken for a 32nd, where there is room


class Chords(NamedTuple):
    """One entry a chord, in the order of the bars."""

    bar: np.ndarray  # its row in the score's bars
    quarter: np.ndarray  # its position, as ``positions`` gives it
    pitches: np.ndarray  # a set in one word, as are the next three
    required: np.ndarray  # the pitches whose absence counts against a route
    ornaments: np.ndarray  # the pitches of ornaments that are sounding
    tremolos: np.ndarray  # and of tremolos just before or after, which may be their other halves
    loose: np.ndarray  # grace notes and arpeggios, which keep no strict time
    notes_before: np.ndarray  # the pitches in all earlier chords; one more entry gives the total


def pitch_bits(pitch: np.ndarray) -> np.ndarray:
    return np.int64(1) << (pitch.astype(np.int64) % PITCH_BITS)


def run_starts(*keys: np.ndarray) -> np.ndarray:
    """Tell for each row whether any key differs from the row before."""
    starts = np.zeros(len(keys[0]), np.bool_)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def positions(score: Score) -> np.ndarray:
    """Give each note's onset in quarters, with grace notes in a row just before their main note."""
    quarter = score.onset_quarter
    graces = np.flatnonzero(score.has(Mark.GRACE))
    if not len(graces):
        return quarter
    keys = [score.notes[name][graces] for name in ("voice", "part", "onset_tick")]
    order = np.lexsort(keys)
    graces = graces[order]
    group = np.cumsum(run_starts(*(key[order] for key in keys))) - 1
    sizes = np.bincount(group)
    ahead = np.cumsum(sizes)[group] - np.arange(len(graces))
    earlier = np.searchsorted(quarter, quarter[graces]) - 1
    room = np.where(earlier >= 0, quarter[graces] - quarter[earlier], np.inf)
    quarter[graces] -= ahead * np.minimum(_GRACE_QUARTERS, room / (sizes[group] + 1))
    return quarter


def find_chords(score: Score) -> Chords:
    """Group the notes of a score, its ties merged, by bar and position."""
    quarter = positions(score)
    order = np.lexsort((quarter, score.notes["bar"]))
    bar, quarter = score.notes["bar"][order].astype(np.int64), quarter[order]
    first = np.flatnonzero(run_starts(bar, quarter))
    bits = pitch_bits(score.notes["pitch"])
    pitches = np.bitwise_or.reduceat(bits[order], first)
    reached = np.maximum.accumulate(quarter[first])
    return Chords(
        bar=bar[first],
        quarter=quarter[first],
        pitches=pitches,
        required=np.bitwise_or.reduceat((bits * ~score.has(OPTIONAL))[order], first),
        ornaments=_sounding(score, Mark.ORNAMENT, 0, reached),
        tremolos=_sounding(score, Mark.TREMOLO, 1, reached),
        loose=np.logical_or.reduceat(score.has(Mark.GRACE | Mark.ARPEGGIO)[order], first),
        notes_before=np.append(0, np.cumsum(np.bitwise_count(pitches), dtype=np.int64)),
    )


def ornament_reach(marks: np.ndarray) -> np.ndarray:
    """Give the semitones that each note's ornament spans on either side; 0 for a tremolo."""
    return ORNAMENT_REACH * (marks & int(Mark.TRILL | Mark.TURN | Mark.MORDENT) != 0)


def _sounding(score: Score, marks: Mark, margin: int, chord_quarter: np.ndarray) -> np.ndarray:
    """Give the pitches of such ornaments at each chord, widened by ``margin`` of their length."""
    sounding = np.zeros(len(chord_quarter), np.int64)
    rows = np.flatnonzero(score.has(marks))
    if not len(rows):
        return sounding
    onset, duration = score.onset_quarter[rows], score.duration_quarter[rows]
    lead = margin * duration
    first = np.searchsorted(chord_quarter, onset - lead - 1e-9)
    last = np.searchsorted(chord_quarter, onset + duration + lead - 1e-9)
    pitch, reach = score.notes["pitch"][rows], ornament_reach(score.notes["marks"][rows])
    steps = np.arange(-ORNAMENT_REACH, ORNAMENT_REACH + 1)
    near = pitch_bits(pitch[:, None] + steps) * (abs(steps) <= reach[:, None])
    for start, stop, bits in zip(first, last, np.bitwise_or.reduce(near, axis=1), strict=True):
        sounding[start:stop] |= bits
    return sounding
