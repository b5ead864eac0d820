"""Follow a recording through a score, note by note."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from musicrules.alignment.chords import PITCH_BITS, Chords, pitch_bits
from musicrules.alignment.route.beam import (
    AT_TOP,
    MISSED,
    NARROW,
    OUTSIDE,
    REACH,
    WIDE,
    cheapest_path,
)
from musicrules.alignment.route.jumps import move_costs
from musicrules.alignment.route.paths import VARIED_NOTES, Detour, Path, find_detours, find_gaps
from musicrules.alignment.route.records import PREVIEW, Chord, Note, table
from musicrules.model.score import Score

_PROVEN_SHARE, _UNPROVEN_SHARE = 0.5, 0.75  # of a detour's notes that the straight way must place
_OWED_CHORDS = 8  # how far one hand may lag behind the other
_PASSED_CHORD = 0.4  # beside its missed notes, so that leaving out a grace note is not free
_LOOSE_TIMING = 0.4  # how much the timing of grace notes and arpeggios counts
_LEAST_SEC, _LEAST_QUARTERS = 0.1, 0.25  # of a preview, so that a single chord still gives a tempo


class Follower:
    """Searches recordings in one score, allowing more only where less leaves a gap."""

    def __init__(self, score: Score, chords: Chords, jumps: Any) -> None:
        bits, by_pitch = np.nonzero(chords.pitches >> np.arange(PITCH_BITS)[:, None] & 1)
        self._chords, self._jumps, self._by_pitch = chords, jumps, by_pitch.copy()
        self._pitch_starts = np.searchsorted(bits, np.arange(PITCH_BITS + 1))
        self._chord_table = _chord_table(score, chords, jumps["source"])

    def follow(self, performed: np.ndarray, *, lenient: bool = False) -> Path:
        """Follow the notes by the score's own signs, and leap only where that leaves a gap.

        If leaps were always open, a reprise that is played a little like the first statement would
        be taken for a leap back to it. A ``lenient`` search allows for a faulty score: it takes
        notes in the next octave, and closes detours.
        """
        notes, pitch = _note_table(performed, self._pitch_starts), performed["pitch"]
        if lenient:
            notes["octaves"] = pitch_bits(pitch - 12) | pitch_bits(pitch + 12)
        path = self._search(notes, width=WIDE if lenient else NARROW)
        if not path.strays:
            return path
        gaps = find_gaps(self._chords, path)
        for first, length in gaps:
            notes["leap"][max(first - length, 0) : first + 2 * length] = 0
        if not gaps:
            return path
        path = self._search(notes)
        return self._straightened(notes, path) if lenient else path

    def _straightened(self, notes: Any, path: Path) -> Path:
        """Close the detours. Where the score has a fault, a like passage fits the notes better."""
        detours = find_detours(self._chords, self._jumps, path, notes["sec"])
        if not detours:
            return path
        straight = self._search(notes, detours)
        needless = [detour for detour in detours if _can_do_without(detour, path, straight)]
        if needless != detours:
            straight = self._search(notes, needless)
        return straight if 2 * len(straight.inside) > len(path.inside) else path

    def _search(
        self, notes: Any, closed: Sequence[Detour] = (), width: tuple[int, int] = WIDE
    ) -> Path:
        notes, chords = notes.copy() if closed else notes, self._chord_table
        for detour in closed:
            notes["leap"][detour.around] = np.inf
            if not detour.played.start:
                chords = chords.copy()
                chords["begin"][chords["begin"] >= AT_TOP] = np.inf
        steps = cheapest_path(notes, chords, self._jumps, self._by_pitch, width)
        return Path(steps["chord"], steps["move"])


def _can_do_without(detour: Detour, path: Path, straight: Path) -> bool:
    """Tell whether a detour is short, or most of its notes have a place on the straight way."""
    visiting = path.move[detour.played] != OUTSIDE
    elsewhere = (straight.move != OUTSIDE) & (straight.chord != path.chord)
    share = elsewhere[detour.played].sum() / max(visiting.sum(), 1)
    if detour.proven:
        return visiting.sum() <= VARIED_NOTES or share >= _PROVEN_SHARE
    return share >= _UNPROVEN_SHARE


def _union(bits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Unite the sets in each of the slices ``starts:ends``, none of them empty."""
    return np.bitwise_or.reduceat(np.append(bits, 0), np.column_stack((starts, ends)).ravel())[::2]


def _note_table(performed: np.ndarray, starts: np.ndarray) -> Any:
    onset, pitch = performed["onset_sec"], performed["pitch"]
    rows, bits = np.arange(len(onset)), pitch_bits(pitch)
    ends = np.minimum(rows + PREVIEW, len(rows))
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
        tremolos=chords.tremolos,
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
