"""Local keys and chords, each the best path through the score.

The score is cut into frames at every onset on a beat or on a beat's first division. A path gains
by how well its key or chord fits each frame, and pays for each change: for a chord, less on a
stronger beat. Chords are found first without a key, then the keys with their help, and then the
chords again. ``benchmarks/structure_quality.py`` shows what a change to the gains and costs does.
"""

from typing import NamedTuple

import numpy as np

from musicrules.model.score import Score, ScoreNotes
from musicrules.theory.keys import IN_SCALE, LOG_PROFILES, home_keys, rotations
from musicrules.theory.line import expand_ranges
from musicrules.theory.metre import DIVISION, beat_ticks, places
from musicrules.theory.timeline import distinct, span_at

QUALITIES = ("major", "minor", "diminished", "dominant-seventh", "diminished-seventh")
MAJOR, MINOR, DIMINISHED, DOMINANT_SEVENTH, DIMINISHED_SEVENTH = range(5)
_SHAPES = ((0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 7, 10), (0, 3, 6, 9))
CHORD_TONES = rotations(*(np.isin(np.arange(12), shape) for shape in _SHAPES))
"""For each chord, numbered 12 x quality + root, which pitch classes belong to it."""

# A chord's fit to a frame. The other gains and costs are on this scale.
_ALL_SOUND = 2  # if its notes are all that is heard
_SILENT_NOTE, _SILENT_ROOT = 0.3, 0.1  # lost for each that is not heard, and more for the root
_IN_BASS, _ROOT_IN_BASS = 0.3, 0.075  # gained if it has the bass, and more in root position
_DISSONANT = 0.05  # lost by a chord that is not major or minor, so that the plainer one wins a tie
_MAIN_CHORD, _LESSER_CHORD = 0.3, 0.15  # gained in a key by I and V, and by ii, IV and vii
_FOREIGN_NOTE = 0.05  # lost for each of its notes outside the key
_CHORD_CHANGE = np.array([0.8, 0.8, 0.5, 0.4, 0.1])  # by metrical strength: cheap on a downbeat

_CHORDS_FOR_KEY = 1.7  # how much the chords say about the key, against the notes themselves
_KEY_CHANGE = 8.0  # many frames' worth, so that one applied dominant is no modulation
_HOME_KEY_GAIN = 0.06  # each frame, so that the signature decides a doubtful passage
# A longer frame counts for more, but only a little and within limits: one long chord is no key.
_HALF_BEATS_COUNTED, _LENGTH_POWER = (0.5, 4), 0.25
_BASS_STEP = 2  # semitones; a bass that rises by more within a beat is breaking its chord
_FADED = 64  # frames after which a held note no longer counts, which also bounds the work


def _usual_chords() -> np.ndarray:
    """For each key, what a chord gains as one of its main chords and loses by foreign notes."""
    usual = np.zeros((2, 12, len(_SHAPES), 12))
    tonic = np.arange(12)
    for minor, triad, supertonic in ((0, MAJOR, MINOR), (1, MINOR, DIMINISHED)):
        main = [(triad, 0), (MAJOR, 7), (DOMINANT_SEVENTH, 7)]
        lesser = [(triad, 5), (supertonic, 2), (DIMINISHED_SEVENTH, 11)]
        for chords, gain in ((main, _MAIN_CHORD), (lesser, _LESSER_CHORD)):
            for quality, degree in chords:
                usual[minor, tonic, quality, (tonic + degree) % 12] = gain
    return usual.reshape(24, -1) - _FOREIGN_NOTE * (~IN_SCALE @ CHORD_TONES.T.astype(float))


_USUAL = _usual_chords()


class Harmony(NamedTuple):
    """The analysis of each frame."""

    start_tick: np.ndarray
    key: np.ndarray  # the tonic's pitch class, plus 12 if minor
    chord: np.ndarray  # a row of ``CHORD_TONES``
    bass: np.ndarray  # a MIDI pitch

    @property
    def degree(self) -> np.ndarray:
        """Semitones from the local tonic up to the chord's root."""
        return (self.chord - self.key) % 12


def analyse_harmony(score: Score) -> Harmony:
    """Find the local key and the chord at every moment of a score as played."""
    notes = score.notes[score.notes["duration_tick"] > 0]
    onsets = distinct(notes["onset_tick"])
    strength = places(score, onsets).strength
    strength[0] = max(strength[0], DIVISION + 1)
    starts, strength = onsets[strength >= DIVISION], strength[strength >= DIVISION]
    heard, bass = _frames(notes, starts)
    # A broken chord's bass lasts through its beat.
    on_beat = bass[strength > DIVISION][np.cumsum(strength > DIVISION) - 1]
    bass = np.where(bass > on_beat + _BASS_STEP, on_beat, bass)
    bar = span_at(score.bars["start_tick"], starts)
    half_beats = 2 * np.diff(starts, append=starts[-1] + 1) / beat_ticks(score)[bar]
    weight = half_beats.clip(*_HALF_BEATS_COUNTED)[:, None] ** _LENGTH_POWER
    chord_fits = _chord_fits(heard, bass)
    chord = _best_path(chord_fits * weight, _CHORD_CHANGE[strength])
    key_fits = (heard @ LOG_PROFILES.T + _CHORDS_FOR_KEY * _USUAL.T[chord]) * weight
    key_fits[np.arange(len(bar)), home_keys(score)[bar]] += _HOME_KEY_GAIN
    key = _best_path(key_fits, np.full(len(bar), _KEY_CHANGE))
    chord = _best_path((chord_fits + _USUAL[key]) * weight, _CHORD_CHANGE[strength])
    return Harmony(starts, key, _resolve_six_fours(chord, bass), bass)


def _frames(notes: ScoreNotes, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's share of every pitch class, and the lowest pitch at its start."""
    onset, end = notes["onset_tick"], notes["onset_tick"] + notes["duration_tick"]
    first = span_at(starts, onset)
    note, frame = expand_ranges(first, np.searchsorted(starts, end).clip(max=first + _FADED))
    stops = np.append(starts[1:], end.max())
    ticks = np.minimum(end[note], stops[frame]) - np.maximum(onset[note], starts[frame])
    pitch = notes["pitch"][note]
    at_start = onset[note] <= starts[frame]
    bass = np.full(len(starts), np.iinfo(np.int16).max, np.int16)
    np.minimum.at(bass, frame[at_start], pitch[at_start])
    heard = np.bincount(frame * 12 + pitch % 12, ticks, len(starts) * 12).reshape(-1, 12)
    return heard / heard.sum(axis=1, keepdims=True), bass


def _chord_fits(heard: np.ndarray, bass: np.ndarray) -> np.ndarray:
    """Reward a chord for the sound and the bass that it explains; charge for its silent notes."""
    tones = CHORD_TONES.T.astype(float)
    quality, root = np.divmod(np.arange(len(CHORD_TONES)), 12)
    is_root = np.arange(12)[:, None] == root
    in_bass = _IN_BASS * tones + _ROOT_IN_BASS * is_root - _DISSONANT * (quality > MINOR)
    silent = (heard == 0) @ (_SILENT_NOTE * tones + _SILENT_ROOT * is_root)
    return _ALL_SOUND * heard @ tones - silent + in_bass[bass % 12]


def _best_path(fits: np.ndarray, change_costs: np.ndarray) -> np.ndarray:
    """Choose a column in each row, for the highest total fit less the cost of each change."""
    totals = fits.round(9)  # equal fits must tie, whatever the order of their sums
    rows, floors, floor = list(totals), [0.0], np.zeros(())  # NumPy is slow to take a plain float
    for before, here, cost in zip(rows, rows[1:], change_costs[1:].tolist(), strict=False):
        floors.append(before.item(before.argmax()) - cost)
        floor[()] = floors[-1]
        here += np.maximum(before, floor)
    path = totals.argmax(axis=1).tolist()
    for row in range(len(fits) - 1, 0, -1):
        if totals.item(row - 1, path[row]) >= floors[row]:
            path[row - 1] = path[row]
    return np.array(path)


def _resolve_six_fours(chord: np.ndarray, bass: np.ndarray) -> np.ndarray:
    """Hear a triad over its fifth as the chord on that fifth, if that chord comes next."""
    run = np.cumsum(np.diff(chord, prepend=-1) != 0)
    after = np.searchsorted(run, run + 1).clip(max=len(run) - 1)
    fifth = (chord + 7) % 12
    suspended = (chord // 12 <= MINOR) & (chord[after] % 12 == fifth) & (bass[after] % 12 == fifth)
    first = np.searchsorted(run, run)
    other_basses = np.cumsum(np.append(0, bass % 12 != fifth))
    to_the_end = other_basses[after] == other_basses[:-1]
    return np.where(suspended & ((bass[first] % 12 == fifth) | to_the_end), fifth, chord)
