"""Cadences and phrases, found by adding up the signs of a close.

A cadence arrives on a beat. Each sign scores points, and an arrival with enough of them is a
cadence unless a better one lies within a bar. A phrase ends at a cadence, a fermata or a sign that
ends a section; its last note is the one before the rest that follows, if one follows within a bar.

The points rank the signs: 2 or more for what defines a cadence, 1 or so for what usually comes with
it, a half for a hint. ``benchmarks/structure_quality.py`` shows what a change to them does.
"""

from typing import NamedTuple

import numpy as np

from musicrules.model.score import Mark, Sign
from musicrules.theory.groups import group_ends
from musicrules.theory.harmony import MINOR, Harmony
from musicrules.theory.line import Line, count_between, following, previous
from musicrules.theory.metre import BEAT, DOWNBEAT
from musicrules.theory.timeline import distinct, is_among, span_at

CADENCES = ("none", "half", "imperfect", "perfect")
NONE, HALF, IMPERFECT, PERFECT = range(4)
_AUTHENTIC_POINTS, _HALF_POINTS = 6.5, 5.0  # more than the defining signs alone can give
_TONIC, _SUPERTONIC, _DOMINANT, _LEADING_NOTE = 0, 2, 7, 11  # in semitones above the tonic
_PREDOMINANT_BASSES = (5, 6, 8, 9)  # the fourth and sixth degrees, lower or higher
_SIX_FOUR_NOTES = (0, 3, 4)  # the tonic and its third, which lean on the dominant's chord
_LEAST_REST_BEATS = 1 / 3  # a shorter gap is articulation
_HELD_BARS = 0.6  # just past the half bar, where a six-four has resolved
_THINNING_BARS, _THINNED_TO = 0.75, 0.6  # the time compared on either side; the share of onsets


class Phrases(NamedTuple):
    """One value for each melody note."""

    cadence: np.ndarray  # the kind that arrives on this note: an index of ``CADENCES``
    is_last: np.ndarray


def find_phrases(line: Line, harmony: Harmony) -> Phrases:
    """Find the melody's cadences and the last notes of its phrases."""
    signs = _Signs(line, harmony)
    authentic, half = signs.authentic() - _AUTHENTIC_POINTS, signs.half() - _HALF_POINTS
    margin = np.where(line.strength >= BEAT, np.maximum(authentic, half), -1)
    arrivals: list[int] = []
    for note in np.flatnonzero(margin >= 0).tolist():
        if not arrivals or line.onset[note] - line.onset[arrivals[-1]] > line.bar_length[note]:
            arrivals.append(note)
        elif margin[note] > margin[arrivals[-1]]:
            arrivals[-1] = note
    kind = np.select([authentic < 0, signs.melody == _TONIC], [HALF, PERFECT], IMPERFECT)
    cadence = np.zeros(len(line), int)
    cadence[arrivals] = kind[arrivals]
    is_last = line.has(Mark.FERMATA) | closes_part(line)
    closing = np.where(signs.rests_soon, signs.next_rest, np.arange(len(line)))
    is_last[closing[arrivals]] = True
    return Phrases(cadence, is_last)


def closes_part(line: Line) -> np.ndarray:
    """Mark the last note of the piece, and the last before each sign that ends a section."""
    signs = line.score.bars["signs"]
    closed = signs & int(Sign.CLOSING) > 0
    opened = following(signs & int(Sign.REPEAT_START) > 0)
    parts = np.cumsum(previous(closed | opened))[line.bar]
    return np.diff(parts, append=-1) != 0


class _Signs:
    """The points of each melody note as the arrival of a cadence. Degrees are in semitones."""

    def __init__(self, line: Line, harmony: Harmony) -> None:
        self.line, self.harmony = line, harmony
        self.frame = span_at(harmony.start_tick, line.onset)
        self.before = (self.frame - 1).clip(0)
        self.key = harmony.key[self.frame]
        self.melody = self._degree(line.pitch)
        self.bass = self._degree(harmony.bass[self.frame])
        self.root = self._degree(harmony.chord[self.frame])
        self.by_step = np.isin(np.abs(line.step_in), (1, 2))
        self.rests = line.rest_after >= _LEAST_REST_BEATS * line.beat_length
        self.next_rest = group_ends(self.rests)[1]
        rest_onset = (line.onset + line.duration)[self.next_rest]
        self.rests_soon = rest_onset - line.onset < line.bar_length

    def authentic(self) -> np.ndarray:
        line, harmony = self.line, self.harmony
        last_bass = harmony.bass[self.before]
        beat_before = harmony.bass[self._frame_at(-line.beat_length)]
        bar_before = self._frame_at(-line.bar_length)
        earlier = harmony.bass[np.array([bar_before, (bar_before - 1).clip(0)])]
        echo = line.pitch[span_at(line.onset, line.onset - line.bar_length)] == line.pitch
        echo &= harmony.bass[bar_before] == harmony.bass[self.frame]
        trills = line.onset[line.has(Mark.ORNAMENT)]
        approach = self._degree(np.array([last_bass, np.minimum(last_bass, beat_before)]))
        trilled = count_between(trills, line.onset - line.bar_length, line.onset) > 0
        signs = {
            "the bass comes from the dominant": 2.5 * (approach == _DOMINANT).any(0),
            "the melody is on the tonic": 2.5 * (self.melody == _TONIC),
            "prepared a bar ago": 1.5 * np.isin(self._degree(earlier), _PREDOMINANT_BASSES).any(0),
            "a rest follows": 1.5 * self.rests,
            "reached by step": 1.0 * self.by_step,
            "reached from above": 1.0 * (line.step_in < 0),
            "the accompaniment thins out": 1.0 * self._thins_out(line.other_onsets),
            "a trill leads to it": 0.5 * trilled,
            "already on the tonic": -3.0 * (self._degree(harmony.chord[self.before]) == _TONIC),
            "it only echoes the last bar": -1.5 * echo,
        }
        arrives = (self.bass == _TONIC) & (self.root == _TONIC)
        return sum(signs.values()) * (arrives & is_among(line.onset, line.other_onsets))

    def half(self) -> np.ndarray:
        line, harmony = self.line, self.harmony
        leans = np.isin(self.melody, _SIX_FOUR_NOTES) & np.isin(line.step_out, (-1, -2))
        last_bass = self._degree(harmony.bass[self.before])
        earlier_bass = self._degree(harmony.bass[self._frame_at(-line.bar_length / 2 - 1)])
        later_root = self._degree(harmony.chord[self._frame_at(_HELD_BARS * line.bar_length)])
        signs = {
            "the melody leans and falls": 2.5 * leans,
            "the melody is next to the tonic": 2.0
            * np.isin(self.melody, (_SUPERTONIC, _LEADING_NOTE)),
            "on a downbeat": 1.0 * (line.strength == DOWNBEAT),
            "the bass prepares it": 1.0 * np.isin(last_bass, _PREDOMINANT_BASSES),
            "the dominant stays": 1.0 * (later_root == _DOMINANT),
            "a rest comes within a bar": 1.0 * self.rests_soon,
            "a rest follows at once": 0.5 * self.rests,
            "reached by step": 0.5 * self.by_step,
            "twice as long as the last note": 0.5 * (line.span >= 2 * previous(line.span)),
            "the music thins out": 0.5
            * self._thins_out(distinct(np.append(line.onset, line.other_onsets))),
            "the bass was already there": -1.0 * (earlier_bass == _DOMINANT),
            "a dissonant chord drives on": -1.5 * (harmony.chord[self.frame] // 12 > MINOR),
            "it opens after a rest": -1.5 * previous(self.rests),
        }
        arrives = (self.bass == _DOMINANT) & np.isin(self.root, (_TONIC, _DOMINANT))
        return sum(signs.values()) * arrives

    def _degree(self, pitches: np.ndarray) -> np.ndarray:
        return (pitches - self.key) % 12

    def _frame_at(self, offset: np.ndarray) -> np.ndarray:
        return span_at(self.harmony.start_tick, self.line.onset + offset)

    def _thins_out(self, onsets: np.ndarray) -> np.ndarray:
        here, reach = self.line.onset, _THINNING_BARS * self.line.bar_length
        before = count_between(onsets, here - reach, here)
        return count_between(onsets, here, here + reach) < _THINNED_TO * before
