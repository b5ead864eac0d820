"""The 62 rhythm, pitch and melody features of McKay's jSymbolic that apply to a bare tune.

Values equal those of jSymbolic 1.2.1, except where that program departs from its own description;
docs/features.md lists those. Deviations are those of a sample, and ties go to the lowest bin.
"""

import numpy as np

from musicrules.folk.features import pulses
from musicrules.folk.features.batch import PITCHES, Batch, Values, flags, nominal, numeric
from musicrules.theory.metre import is_compound

COLUMNS = (
    *pulses.COLUMNS,
    numeric("M_NoteDensity", "the number of notes a second"),
    numeric("M_AverageNoteDuration", "the mean note length"),
    numeric("M_VariabilityOfNoteDuration", "the spread of the note lengths"),
    numeric("M_MaximumNoteDuration", "the length of the longest note"),
    numeric("M_MinimumNoteDuration", "the length of the shortest note"),
    numeric("M_StaccatoIncidence", "the share of notes shorter than a tenth of a second"),
    numeric("M_AverageTimeBetweenAttacks", "the mean time between onsets"),
    numeric("M_VariabilityOfTimeBetweenAttacks", "the spread of the times between onsets"),
    numeric("M_AverageTimeBetweenAttacksForEachVoice", "the voice's mean time between onsets"),
    numeric(
        "M_AverageVariabilityOfTimeBetweenAttacksForEachVoice",
        "the spread of the voice's times between onsets",
    ),
    nominal("M_CompoundOrSimpleMeter", "the flag for compound metre (6/8, 9/8, 12/8)"),
    nominal("M_TripleMeter", "the flag for simple triple metre (3/4, 3/8, 3/2)"),
    nominal("M_QuintupleMeter", "the flag for quintuple metre (5/4, 5/8)"),
    nominal("M_ChangesOfMeter", "the flag for a change of metre"),
    numeric("M_MostCommonPitch", "the height of the commonest pitch"),
    numeric("M_MostCommonPitchClass", "the commonest pitch class (counted up from C)"),
    numeric("M_MostCommonPitchPrevalence", "the share of the commonest pitch"),
    numeric("M_MostCommonPitchClassPrevalence", "the share of the commonest pitch class"),
    numeric("M_RelativeStrengthOfTopPitches", "the use of the second pitch against the commonest"),
    numeric(
        "M_RelativeStrengthOfTopPitchClasses",
        "the use of the second pitch class against the commonest",
    ),
    numeric("M_IntervalBetweenStrongestPitches", "the interval between the two commonest pitches"),
    numeric(
        "M_IntervalBetweenStrongestPitchClasses",
        "the interval between the two commonest pitch classes",
    ),
    numeric("M_NumberOfCommonPitches", "the number of common pitches"),
    numeric("M_PitchVariety", "the number of pitches used"),
    numeric("M_PitchClassVariety", "the number of pitch classes used"),
    numeric("M_Range", "the range in semitones"),
    numeric("M_PrimaryRegister", "the mean pitch"),
    numeric("M_ImportanceOfBassRegister", "the share of notes below G3"),
    numeric("M_ImportanceOfMiddleRegister", "the share of notes from G3 to C5"),
    numeric("M_ImportanceOfHighRegister", "the share of notes above C5"),
    numeric("M_DominantSpread", "the longest chain of common pitch classes a fifth apart"),
    numeric("M_StrongTonalCentres", "the number of strong tonal centres"),
    numeric("M_AverageMelodicInterval", "the mean interval size"),
    numeric("M_MostCommonMelodicInterval", "the commonest interval size"),
    numeric(
        "M_DistanceBetweenMostCommonMelodicIntervals",
        "the difference between the two commonest interval sizes",
    ),
    numeric("M_MostCommonMelodicIntervalPrevalence", "the share of the commonest interval size"),
    numeric(
        "M_RelativeStrengthOfMostCommonIntervals",
        "the use of the second interval size against the commonest",
    ),
    numeric("M_NumberOfCommonMelodicIntervals", "the number of common interval sizes"),
    numeric("M_AmountOfArpeggiation", "the share of intervals that belong to broken chords"),
    numeric("M_RepeatedNotes", "the share of repeated notes"),
    numeric("M_ChromaticMotion", "the share of semitone steps"),
    numeric("M_StepwiseMotion", "the share of steps"),
    numeric("M_MelodicThirds", "the share of thirds"),
    numeric("M_MelodicFifths", "the share of fifths"),
    numeric("M_MelodicTritones", "the share of tritones"),
    numeric("M_MelodicOctaves", "the share of octaves"),
    numeric("M_DirectionOfMotion", "the share of moves that go upward"),
    numeric("M_DurationOfMelodicArcs", "the number of notes between turning points"),
    numeric("M_SizeOfMelodicArcs", "the interval between turning points"),
)

_INTERVAL_SHARES = {
    "M_AmountOfArpeggiation": [0, 3, 4, 7, 10, 11, 12, 15, 16],
    "M_RepeatedNotes": [0],
    "M_ChromaticMotion": [1],
    "M_StepwiseMotion": [1, 2],
    "M_MelodicThirds": [3, 4],
    "M_MelodicFifths": [7],
    "M_MelodicTritones": [6],
    "M_MelodicOctaves": [12],
}
_COMMON_PERCENT = 9
_STACCATO_SEC = 0.1
_MIDDLE_REGISTER = (55, 72)


def compute(batch: Batch) -> Values:
    """Give the features of ``COLUMNS``."""
    return {
        **pulses.compute(batch),
        **_rhythm(batch),
        **_pitches(batch),
        **_pitch_classes(batch.pitch_class_counts),
        **_intervals(batch),
        **_arcs(batch),
    }


class _Ranking:
    """The two fullest bins of histograms; the second is bin 0 if only one bin is used."""

    def __init__(self, counts: np.ndarray) -> None:
        self.top = counts.argmax(axis=1)
        others = counts * (np.arange(counts.shape[1]) != self.top[:, None])
        second = others.argmax(axis=1)
        total = counts.sum(axis=1)
        self.prevalence = counts.max(axis=1) / total
        self.relative_strength = counts[np.arange(len(counts)), second] / counts.max(axis=1)
        self.distance = np.abs(self.top - second)
        self.is_common = 100 * counts >= _COMMON_PERCENT * total[:, None]


def _rhythm(batch: Batch) -> Values:
    notes, duration = batch.notes, batch.duration_sec
    between = batch.change(batch.onset_sec)
    mean_between = notes.range(batch.onset_sec) / batch.intervals.count
    spread_between = batch.intervals.deviation(between, sample=True)
    beats = np.array([beats for (beats, _), *_ in batch.signatures])
    return {
        "M_NoteDensity": notes.count / (notes.range(batch.onset_sec) + duration[notes.last]),
        "M_AverageNoteDuration": notes.mean(duration),
        "M_VariabilityOfNoteDuration": notes.deviation(duration, sample=True),
        "M_MaximumNoteDuration": notes.max(duration),
        "M_MinimumNoteDuration": notes.min(duration),
        "M_StaccatoIncidence": notes.mean(duration < _STACCATO_SEC),
        "M_AverageTimeBetweenAttacks": mean_between,
        "M_VariabilityOfTimeBetweenAttacks": spread_between,
        "M_AverageTimeBetweenAttacksForEachVoice": mean_between,
        "M_AverageVariabilityOfTimeBetweenAttacksForEachVoice": spread_between,
        "M_CompoundOrSimpleMeter": flags(is_compound(beats)),
        "M_TripleMeter": flags(beats == 3),
        "M_QuintupleMeter": flags(beats == 5),
        "M_ChangesOfMeter": batch.changes_metre,
    }


def _pitches(batch: Batch) -> Values:
    notes, pitch = batch.notes, batch.pitch
    counts = notes.histogram(pitch, PITCHES)
    ranking = _Ranking(counts)
    low, high = _MIDDLE_REGISTER
    return {
        "M_MostCommonPitch": ranking.top / PITCHES,
        "M_MostCommonPitchPrevalence": ranking.prevalence,
        "M_RelativeStrengthOfTopPitches": ranking.relative_strength,
        "M_IntervalBetweenStrongestPitches": ranking.distance,
        "M_NumberOfCommonPitches": ranking.is_common.sum(axis=1),
        "M_PitchVariety": np.count_nonzero(counts, axis=1),
        "M_Range": notes.range(pitch),
        "M_PrimaryRegister": notes.mean(pitch),
        "M_ImportanceOfBassRegister": notes.mean(pitch < low),
        "M_ImportanceOfMiddleRegister": notes.mean((pitch >= low) & (pitch <= high)),
        "M_ImportanceOfHighRegister": notes.mean(pitch > high),
    }


def _pitch_classes(counts: np.ndarray) -> Values:
    ranking = _Ranking(counts)
    circle = 7 * np.arange(12) % 12
    by_fifths, is_common = counts[:, circle], ranking.is_common[:, circle]
    neighbours = np.maximum(np.roll(by_fifths, 1, axis=1), np.roll(by_fifths, -1, axis=1))
    from_each_start = is_common[:, (np.arange(12)[:, None] + np.arange(12)) % 12]
    return {
        "M_MostCommonPitchClass": ranking.top,
        "M_MostCommonPitchClassPrevalence": ranking.prevalence,
        "M_RelativeStrengthOfTopPitchClasses": ranking.relative_strength,
        "M_IntervalBetweenStrongestPitchClasses": ranking.distance,
        "M_PitchClassVariety": np.count_nonzero(counts, axis=1),
        "M_DominantSpread": from_each_start.argmin(axis=2).max(axis=1),  # 12 cannot all be common
        "M_StrongTonalCentres": (is_common & (by_fifths > neighbours)).sum(axis=1),
    }


def _intervals(batch: Batch) -> Values:
    intervals = batch.intervals
    counts = intervals.histogram(batch.interval_size, PITCHES)
    ranking = _Ranking(counts)
    return {
        "M_AverageMelodicInterval": intervals.mean(batch.interval_size),
        "M_MostCommonMelodicInterval": ranking.top,
        "M_DistanceBetweenMostCommonMelodicIntervals": ranking.distance,
        "M_MostCommonMelodicIntervalPrevalence": ranking.prevalence,
        "M_RelativeStrengthOfMostCommonIntervals": ranking.relative_strength,
        "M_NumberOfCommonMelodicIntervals": ranking.is_common.sum(axis=1),
        **{
            name: counts[:, sizes].sum(axis=1) / intervals.count
            for name, sizes in _INTERVAL_SHARES.items()
        },
    }


def _arcs(batch: Batch) -> Values:
    """An arc is a run of moves in one direction; repeated notes are passed over."""
    moves, move = batch.intervals.select(batch.interval != 0), batch.interval[batch.interval != 0]
    is_reversal = (move * np.roll(move, 1) < 0) & (moves.position > 0)
    reversals, so_far = moves.sum(is_reversal), np.cumsum(is_reversal)
    in_finished_arc = so_far < so_far[moves.last[moves.owner]]
    return {
        "M_DirectionOfMotion": moves.mean(move > 0),
        "M_DurationOfMelodicArcs": np.where(moves.count, moves.count / (reversals + 1), np.nan),
        "M_SizeOfMelodicArcs": moves.sum(np.abs(move) * in_finished_arc) / reversals,
    }
