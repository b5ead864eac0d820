"""The rhythm, pitch and melody features of McKay's jSymbolic; with ``pulses``, 62 for a tune.

Values equal those of jSymbolic 1.2.1, except where that program departs from its own description;
those are listed below. Deviations are those of a sample, and ties go to the lowest bin.

McKay, other features
---------------------
M_NoteDensity
    n over the seconds from the first onset to the last release.
M_AverageNoteDuration, M_VariabilityOfNoteDuration, M_MaximumNoteDuration, M_MinimumNoteDuration
    The mean, sd, max and min of D.
M_StaccatoIncidence
    The share of notes with D < 0.1.
M_AverageTimeBetweenAttacks, M_AverageTimeBetweenAttacksForEachVoice
    The mean of the seconds between onsets.
M_VariabilityOfTimeBetweenAttacks, M_AverageVariabilityOfTimeBetweenAttacksForEachVoice
    Their sd.
M_CompoundOrSimpleMeter, M_TripleMeter, M_QuintupleMeter
    ``1`` if the first signature's numerator is 6, 9, 12, ... and any stated groups are all threes;
    is 3; is 5.
M_ChangesOfMeter
    ``1`` if there are two different signatures.

Pitches and intervals. Pitches, pitch classes and interval sizes are counted by note, not by length.
Ties go to the lowest value. If only one value occurs, the second commonest is taken as 0. A value
is *common* if its share is at least 9%.

M_MostCommonPitch, M_MostCommonPitchClass, M_MostCommonMelodicInterval
    The commonest pitch over 128; pitch class (C is 0); a.
M_MostCommonPitchPrevalence, M_MostCommonPitchClassPrevalence, M_MostCommonMelodicIntervalPrevalence
    Its share.
M_RelativeStrengthOfTopPitches, M_RelativeStrengthOfTopPitchClasses,
M_RelativeStrengthOfMostCommonIntervals
    The second commonest value's count over the commonest's.
M_IntervalBetweenStrongestPitches, M_IntervalBetweenStrongestPitchClasses,
M_DistanceBetweenMostCommonMelodicIntervals
    The absolute difference of those two values.
M_NumberOfCommonPitches, M_NumberOfCommonMelodicIntervals
    The numbers of common pitches and sizes.
M_PitchVariety, M_PitchClassVariety
    The numbers of distinct pitches and pitch classes.
M_Range, M_PrimaryRegister
    max - min and mean of p.
M_ImportanceOfBassRegister, M_ImportanceOfMiddleRegister, M_ImportanceOfHighRegister
    The shares with p up to 54; from 55 to 72; from 73.
M_DominantSpread
    The longest run of common pitch classes on the circle of fifths.
M_StrongTonalCentres
    The common pitch classes that are commoner than both neighbours on it.
M_AverageMelodicInterval
    mean(a).
M_RepeatedNotes, M_ChromaticMotion, M_StepwiseMotion, M_MelodicThirds, M_MelodicTritones,
M_MelodicFifths, M_MelodicOctaves
    The shares with a = 0; 1; 1 or 2; 3 or 4; 6; 7; 12.
M_AmountOfArpeggiation
    The share with a = 0, 3, 4, 7, 10, 11, 12, 15 or 16.
M_DirectionOfMotion
    The share of moves (intervals other than 0) that rise.
M_DurationOfMelodicArcs
    The mean number of moves in an arc, which is a run of moves in one direction.
M_SizeOfMelodicArcs
    The mean span of the arcs in semitones, without the last.

What jSymbolic computes instead
-------------------------------
M_HarmonicityOfTwoStrongestRhythmicPulses, M_PrimaryRegister
    Cut to a whole number.
M_NoteDensity
    Over the file's whole seconds, silence included.
M_StrengthRatioOfTwoStrongestRhythmicPulses
    A pulse's rate stands in for its strength.
M_Polyrhythms
    Pulses related to the strongest, not unrelated.
M_DurationOfMelodicArcs
    Divided by the reversals, not the arcs.
M_AverageTimeBetweenAttacks*
    One tick less.
M_ChangesOfMeter
    A repeated signature counts too.
"""

from collections.abc import Callable

import numpy as np

from musicrules.folk.features.batch import PITCHES, Batch
from musicrules.folk.features.definition import Computation, nominal, numeric, shared
from musicrules.model.score import Metre
from musicrules.theory.metre import is_compound

_COMMON_PERCENT = 9
_STACCATO_SEC = 0.1
_G3, _C5 = 55, 72  # the ends of the middle register
_CIRCLE_OF_FIFTHS = 7 * np.arange(12) % 12


class _Ranking:
    """The two fullest bins of histograms; the second is bin 0 if only one bin is used."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts, self.top = counts, counts.argmax(axis=1)
        others = counts * (np.arange(counts.shape[1]) != self.top[:, None])
        second = others.argmax(axis=1)
        total = counts.sum(axis=1)
        self.prevalence = counts.max(axis=1) / total
        self.relative_strength = counts[np.arange(len(counts)), second] / counts.max(axis=1)
        self.distance = np.abs(self.top - second)
        self.is_common = 100 * counts >= _COMMON_PERCENT * total[:, None]


_pitches = shared(lambda batch: _Ranking(batch.notes.histogram(batch.pitch, PITCHES)))
_classes = shared(lambda batch: _Ranking(batch.pitch_class_counts))
_sizes = shared(lambda batch: _Ranking(batch.intervals.histogram(batch.interval_size, PITCHES)))


def _note_density(batch: Batch) -> np.ndarray:
    notes = batch.notes
    return notes.count / (notes.range(batch.onset_sec) + batch.duration_sec[notes.last])


def _mean_between(batch: Batch) -> np.ndarray:
    return batch.notes.range(batch.onset_sec) / batch.intervals.count


@shared
def _spread_between(batch: Batch) -> np.ndarray:
    return batch.intervals.deviation(batch.change(batch.onset_sec), sample=True)


def _metre_flag(holds: Callable[[Metre], bool]) -> Computation:
    return lambda batch: batch.of_metre(lambda metre: "1" if holds(metre) else "0")


def _is_compound(metre: Metre) -> bool:
    return set(metre.grouping.split("+")) == {"3"} if metre.grouping else is_compound(metre.beats)


def _dominant_spread(batch: Batch) -> np.ndarray:
    from_each_start = (_CIRCLE_OF_FIFTHS[:, None] + _CIRCLE_OF_FIFTHS) % 12
    is_common = _classes(batch).is_common[:, from_each_start]
    return is_common.argmin(axis=2).max(axis=1)  # 12 cannot all be common


def _tonal_centres(batch: Batch) -> np.ndarray:
    counts = batch.pitch_class_counts
    a_fifth_away = np.maximum(np.roll(counts, 7, axis=1), np.roll(counts, -7, axis=1))
    return (_classes(batch).is_common & (counts > a_fifth_away)).sum(axis=1)


def _share_of(*sizes: int) -> Computation:
    return lambda batch: _sizes(batch).counts[:, sizes].sum(axis=1) / batch.intervals.count


@shared
class _Arcs:
    """An arc is a run of moves in one direction; repeated notes are passed over."""

    def __init__(self, batch: Batch) -> None:
        is_move = batch.interval != 0
        moves, move = batch.intervals.select(is_move), batch.interval[is_move]
        is_reversal = (move * np.roll(move, 1) < 0) & (moves.position > 0)
        reversals, so_far = moves.sum(is_reversal), np.cumsum(is_reversal)
        in_finished_arc = so_far < so_far[moves.last[moves.owner]]
        self.rising = moves.mean(move > 0)
        self.moves = np.where(moves.count, moves.count / (reversals + 1), np.nan)
        self.semitones = moves.sum(np.abs(move) * in_finished_arc) / reversals


FEATURES = (
    numeric("M_NoteDensity", "the number of notes a second", _note_density),
    numeric("M_AverageNoteDuration", "the mean note length",
            lambda batch: batch.notes.mean(batch.duration_sec)),
    numeric("M_VariabilityOfNoteDuration", "the spread of the note lengths",
            lambda batch: batch.notes.deviation(batch.duration_sec, sample=True)),
    numeric("M_MaximumNoteDuration", "the length of the longest note",
            lambda batch: batch.notes.max(batch.duration_sec)),
    numeric("M_MinimumNoteDuration", "the length of the shortest note",
            lambda batch: batch.notes.min(batch.duration_sec)),
    numeric("M_StaccatoIncidence", "the share of notes shorter than a tenth of a second",
            lambda batch: batch.notes.mean(batch.duration_sec < _STACCATO_SEC)),
    numeric("M_AverageTimeBetweenAttacks", "the mean time between onsets", _mean_between),
    numeric("M_VariabilityOfTimeBetweenAttacks", "the spread of the times between onsets",
            _spread_between),
    numeric("M_AverageTimeBetweenAttacksForEachVoice", "the voice's mean time between onsets",
            _mean_between),
    numeric("M_AverageVariabilityOfTimeBetweenAttacksForEachVoice",
            "the spread of the voice's times between onsets", _spread_between),
    nominal("M_CompoundOrSimpleMeter", "the flag for compound metre (6/8, 9/8, 12/8)",
            _metre_flag(_is_compound)),
    nominal("M_TripleMeter", "the flag for simple triple metre (3/4, 3/8, 3/2)",
            _metre_flag(lambda metre: metre.beats == 3)),
    nominal("M_QuintupleMeter", "the flag for quintuple metre (5/4, 5/8)",
            _metre_flag(lambda metre: metre.beats == 5)),
    nominal("M_ChangesOfMeter", "the flag for a change of metre",
            lambda batch: batch.changes_metre),
    numeric("M_MostCommonPitch", "the height of the commonest pitch",
            lambda batch: _pitches(batch).top / PITCHES),
    numeric("M_MostCommonPitchClass", "the commonest pitch class (counted up from C)",
            lambda batch: _classes(batch).top),
    numeric("M_MostCommonPitchPrevalence", "the share of the commonest pitch",
            lambda batch: _pitches(batch).prevalence),
    numeric("M_MostCommonPitchClassPrevalence", "the share of the commonest pitch class",
            lambda batch: _classes(batch).prevalence),
    numeric("M_RelativeStrengthOfTopPitches", "the use of the second pitch against the commonest",
            lambda batch: _pitches(batch).relative_strength),
    numeric("M_RelativeStrengthOfTopPitchClasses",
            "the use of the second pitch class against the commonest",
            lambda batch: _classes(batch).relative_strength),
    numeric("M_IntervalBetweenStrongestPitches", "the interval between the two commonest pitches",
            lambda batch: _pitches(batch).distance),
    numeric("M_IntervalBetweenStrongestPitchClasses",
            "the interval between the two commonest pitch classes",
            lambda batch: _classes(batch).distance),
    numeric("M_NumberOfCommonPitches", "the number of common pitches",
            lambda batch: _pitches(batch).is_common.sum(axis=1)),
    numeric("M_PitchVariety", "the number of pitches used",
            lambda batch: np.count_nonzero(_pitches(batch).counts, axis=1)),
    numeric("M_PitchClassVariety", "the number of pitch classes used",
            lambda batch: np.count_nonzero(batch.pitch_class_counts, axis=1)),
    numeric("M_Range", "the range in semitones", lambda batch: batch.notes.range(batch.pitch)),
    numeric("M_PrimaryRegister", "the mean pitch", lambda batch: batch.notes.mean(batch.pitch)),
    numeric("M_ImportanceOfBassRegister", "the share of notes below G3",
            lambda batch: batch.notes.mean(batch.pitch < _G3)),
    numeric("M_ImportanceOfMiddleRegister", "the share of notes from G3 to C5",
            lambda batch: batch.notes.mean((batch.pitch >= _G3) & (batch.pitch <= _C5))),
    numeric("M_ImportanceOfHighRegister", "the share of notes above C5",
            lambda batch: batch.notes.mean(batch.pitch > _C5)),
    numeric("M_DominantSpread", "the longest chain of common pitch classes a fifth apart",
            _dominant_spread),
    numeric("M_StrongTonalCentres", "the number of strong tonal centres", _tonal_centres),
    numeric("M_AverageMelodicInterval", "the mean interval size",
            lambda batch: batch.intervals.mean(batch.interval_size)),
    numeric("M_MostCommonMelodicInterval", "the commonest interval size",
            lambda batch: _sizes(batch).top),
    numeric("M_DistanceBetweenMostCommonMelodicIntervals",
            "the difference between the two commonest interval sizes",
            lambda batch: _sizes(batch).distance),
    numeric("M_MostCommonMelodicIntervalPrevalence", "the share of the commonest interval size",
            lambda batch: _sizes(batch).prevalence),
    numeric("M_RelativeStrengthOfMostCommonIntervals",
            "the use of the second interval size against the commonest",
            lambda batch: _sizes(batch).relative_strength),
    numeric("M_NumberOfCommonMelodicIntervals", "the number of common interval sizes",
            lambda batch: _sizes(batch).is_common.sum(axis=1)),
    numeric("M_AmountOfArpeggiation", "the share of intervals that belong to broken chords",
            _share_of(0, 3, 4, 7, 10, 11, 12, 15, 16)),
    numeric("M_RepeatedNotes", "the share of repeated notes", _share_of(0)),
    numeric("M_ChromaticMotion", "the share of semitone steps", _share_of(1)),
    numeric("M_StepwiseMotion", "the share of steps", _share_of(1, 2)),
    numeric("M_MelodicThirds", "the share of thirds", _share_of(3, 4)),
    numeric("M_MelodicFifths", "the share of fifths", _share_of(7)),
    numeric("M_MelodicTritones", "the share of tritones", _share_of(6)),
    numeric("M_MelodicOctaves", "the share of octaves", _share_of(12)),
    numeric("M_DirectionOfMotion", "the share of moves that go upward",
            lambda batch: _Arcs(batch).rising),
    numeric("M_DurationOfMelodicArcs", "the number of notes between turning points",
            lambda batch: _Arcs(batch).moves),
    numeric("M_SizeOfMelodicArcs", "the interval between turning points",
            lambda batch: _Arcs(batch).semitones),
)  # fmt: skip
