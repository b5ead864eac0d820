"""Follow a recording through a score, note by note."""

from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import PITCH_BITS, Chords, pitch_bits
from musicrules.alignment.route.beam import LANDS, MISSED, PREVIEW, REACH, cheapest_path
from musicrules.alignment.route.ways import Forks, Tolls

VARIED_NOTES = 400
"""The longest passage that can be played unlike the score and still stand for it."""
_GAP_NOTES = 16
"""Fewer notes in a row that follow no part of the score are extra notes, and no sign of a leap."""
_OWED_CHORDS = 8
_PASSED_CHORD = 0.4
_LOOSE_TIMING = 0.4


class Path(NamedTuple):
    """For each performed note, the chord that the player had reached and the move made."""

    chord: np.ndarray
    move: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        """The notes that were played while following the score."""
        return np.flatnonzero(self.move >= LANDS)


def follow(chords: Chords, forks: Forks, tolls: Tolls, performed: np.ndarray) -> Path:
    """Follow the notes by the score's own signs, and leap only where that leaves a gap.

    If leaps were always open, a reprise that is played a little like the first statement would be
    taken for a leap back to it.
    """
    holder_keys, holders = np.nonzero(chords.pitches >> np.arange(PITCH_BITS)[:, None] & 1)
    notes = _note_table(performed, holder_keys)
    tables = (
        _chord_table(chords, forks, tolls),
        _table(source=forks.from_chord, target=forks.to_chord, quarters=forks.quarters),
        holders.copy(),
    )

    def search() -> Path:
        steps = cheapest_path(notes, *tables)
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
    # After a cut the path resumes at twice the notes played, so the upper limit is below that.
    varied = (played / 2 < written) & (written < played * 1.6) & (played < VARIED_NOTES)
    return [(edges[at] + 1, played[at]) for at in np.flatnonzero((played >= _GAP_NOTES) & ~varied)]


def _table(**columns: np.ndarray) -> np.ndarray:
    layout = np.dtype([(name, column.dtype) for name, column in columns.items()], align=True)
    table = np.empty(len(next(iter(columns.values()))), layout)
    for name, column in columns.items():
        table[name] = column
    return table


def _union(bits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Unite the sets in each of the slices ``starts:ends``, none of them empty."""
    return np.bitwise_or.reduceat(np.append(bits, 0), np.column_stack((starts, ends)).ravel())[::2]


def _note_table(performed: np.ndarray, holder_keys: np.ndarray) -> np.ndarray:
    onset, pitch = performed["onset_sec"], performed["pitch"]
    rows, bits = np.arange(len(onset)), pitch_bits(pitch)
    ends = np.minimum(rows + PREVIEW, len(rows))
    first_holder = np.searchsorted(holder_keys, np.arange(PITCH_BITS + 1))
    return _table(
        sec=onset,
        bit=bits,
        preview=_union(bits, rows, ends),
        preview_sec=(onset[ends - 1] - onset).clip(0.1),
        first_holder=first_holder[pitch % PITCH_BITS],
        holder_count=np.diff(first_holder)[pitch % PITCH_BITS],
        leap=np.full(len(rows), np.inf),  # the further cost of landing out of turn
    )


def _chord_table(chords: Chords, forks: Forks, tolls: Tolls) -> np.ndarray:
    rows, before = np.arange(len(chords.bar)), chords.notes_before
    ends = np.searchsorted(before, before[:-1] + PREVIEW).clip(max=len(rows))
    return _table(
        notes_before=before[:-1],
        pitches=chords.pitches,
        required=chords.required,
        ornaments=chords.ornaments,
        recent=_union(chords.pitches, (rows - _OWED_CHORDS).clip(0), rows + 1),
        gap_quarter=np.diff(chords.quarter, prepend=chords.quarter[0]).clip(0),
        strictness=np.where(chords.loose, _LOOSE_TIMING, 1.0),
        passing=_PASSED_CHORD + MISSED * np.bitwise_count(chords.required),
        preview=_union(chords.pitches, rows, ends),
        preview_quarter=(chords.quarter[ends - 1] - chords.quarter).clip(0.25),
        first_fork=np.searchsorted(forks.from_chord, rows),
        last_fork=np.searchsorted(forks.from_chord, rows + REACH),
        **tolls._asdict(),
    )
