"""Follow a recording through a score, note by note."""

from typing import Any, NamedTuple

import numpy as np

from musicrules.alignment.chords import PITCH_BITS, Chords, pitch_bits
from musicrules.alignment.route.beam import LANDS, MISSED, REACH, cheapest_path
from musicrules.alignment.route.jumps import move_costs
from musicrules.alignment.route.records import PREVIEW, Chord, Note, table
from musicrules.model.score import Score

VARIED_NOTES = 400
"""The longest passage that can be played unlike the score and still stand for it."""
_GAP_NOTES = 16
"""Fewer notes in a row that follow no part of the score are extra notes, and no sign of a leap."""
# The written notes that each note of such a passage may stand for. After a cut the path resumes at
# two, so the upper limit is below that.
_LEAST_VARIED, _MOST_VARIED = 0.5, 1.6
_OWED_CHORDS = 8  # how far one hand may lag behind the other
_PASSED_CHORD = 0.4  # beside its missed notes, so that leaving out a grace note is not free
_LOOSE_TIMING = 0.4  # how much the timing of grace notes and arpeggios counts
_LEAST_SEC, _LEAST_QUARTERS = 0.1, 0.25  # of a preview, so that a single chord still gives a tempo


class Path(NamedTuple):
    """For each performed note, the chord that the player had reached and the move made."""

    chord: np.ndarray
    move: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        """The notes that were played while following the score."""
        return np.flatnonzero(self.move >= LANDS)

    @property
    def turns(self) -> np.ndarray:
        """The places in ``inside`` of the notes that land or take a jump."""
        return np.flatnonzero((self.move[self.inside] == LANDS) | (self.move[self.inside] >= 0))


def follow(score: Score, chords: Chords, jumps: Any, performed: np.ndarray) -> Path:
    """Follow the notes by the score's own signs, and leap only where that leaves a gap.

    If leaps were always open, a reprise that is played a little like the first statement would be
    taken for a leap back to it.
    """
    bits, by_pitch = np.nonzero(chords.pitches >> np.arange(PITCH_BITS)[:, None] & 1)
    notes, chord_table = _note_table(performed, bits), _chord_table(score, chords, jumps["source"])

    def search() -> Path:
        steps = cheapest_path(notes, chord_table, jumps, by_pitch.copy())
        return Path(steps["chord"], steps["move"])

    path = search()
    gaps = _gaps(chords, path)
    for first, length in gaps:
        notes["leap"][max(first - length, 0) : first + 2 * length] = 0
    return search() if gaps else path


def _gaps(chords: Chords, path: Path) -> list[tuple[int, int]]:
    """List the start and length of each stretch outside that no written passage accounts for."""
    inside = path.inside
    edges = np.concatenate(([-1], inside, [len(path.move)]))
    played = np.diff(edges) - 1
    written = np.diff(chords.notes_before[np.concatenate(([0], path.chord[inside], [-1]))])
    varied = (played * _LEAST_VARIED < written) & (written < played * _MOST_VARIED)
    gaps = (played >= _GAP_NOTES) & ~(varied & (played < VARIED_NOTES))
    return list(zip(edges[:-1][gaps] + 1, played[gaps], strict=True))


def _union(bits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Unite the sets in each of the slices ``starts:ends``, none of them empty."""
    return np.bitwise_or.reduceat(np.append(bits, 0), np.column_stack((starts, ends)).ravel())[::2]


def _note_table(performed: np.ndarray, listed_bits: np.ndarray) -> Any:
    onset, pitch = performed["onset_sec"], performed["pitch"]
    rows, bits = np.arange(len(onset)), pitch_bits(pitch)
    ends = np.minimum(rows + PREVIEW, len(rows))
    starts = np.searchsorted(listed_bits, np.arange(PITCH_BITS + 1))
    return table(
        Note,
        sec=onset,
        bit=bits,
        preview=_union(bits, rows, ends),
        preview_sec=(onset[ends - 1] - onset).clip(_LEAST_SEC),
        first_chord=starts[pitch % PITCH_BITS],
        end_chord=starts[pitch % PITCH_BITS + 1],
        leap=np.inf,
    )


def _chord_table(score: Score, chords: Chords, sources: np.ndarray) -> Any:
    rows, before = np.arange(len(chords.bar)), chords.notes_before
    ends = np.searchsorted(before, before[:-1] + PREVIEW).clip(max=len(rows))
    return table(
        Chord,
        notes_before=before[:-1],
        pitches=chords.pitches,
        required=chords.required,
        ornaments=chords.ornaments,
        recent=_union(chords.pitches, (rows - _OWED_CHORDS).clip(0), rows + 1),
        gap_quarter=np.diff(chords.quarter, prepend=chords.quarter[0]).clip(0),
        strictness=np.where(chords.loose, _LOOSE_TIMING, 1.0),
        passing=_PASSED_CHORD + MISSED * np.bitwise_count(chords.required),
        preview=_union(chords.pitches, rows, ends),
        preview_quarter=(chords.quarter[ends - 1] - chords.quarter).clip(_LEAST_QUARTERS),
        first_jump=np.searchsorted(sources, rows),
        end_jump=np.searchsorted(sources, rows + REACH),
        **move_costs(score, chords),
    )
