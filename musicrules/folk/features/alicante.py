"""Twelve descriptors after Ponce de León and Iñesta (2004).

The choice of the twelve and their formulas are a reconstruction. Deviations are those of the
population.

Alicante
--------
A_numnotes
    n.
A_pitchavg
    mean(p) - min(p).
A_pitchrange, A_intrange
    max - min, of p and of a.
A_pitchdev, A_intdev
    sdp of p and of a.
A_intnorm
    D'Agostino's D. With m = n - 1 and a sorted: Σ (j - (m + 1)/2) a(j) / (m² sdp(a)). Near 0.282
    for a normal sample; 0 if all a are equal.
A_syncop
    The notes that start off the beat and still sound after the next beat, on a grid of 48 points a
    quarter. The beat is the signature's unit, tripled in 6/8, 9/8, 12/8 and so on; in an additive
    metre such as 2+2+2+3/8 each group is a beat. An upbeat is allowed for. Bars in free metre do
    not count, and the value is missing if all are free.
A_silsignum
    The rests between notes that are longer than a sixteenth.
A_ioidev, A_durdev
    sdp of the times between onsets and of the lengths, in quarters.
A_nondiadev
    sdp of the codes of the notes outside the key. The pitch classes 1, 3, 6, 8, 10 above a major
    tonic, or 1, 4, 6, 9, 11 above a minor one, have codes 0 to 4. The key is the first signature's,
    a church mode counting as its signature's major key, or else the best-fitting one.
"""

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import numeric
from musicrules.theory.metre import COMMON_TIME, units_per_beat

_GRID = 48  # syncopation is judged on this many points a quarter
_IN_KEY = -1
_CHROMATIC_DEGREE = np.full((2, 12), _IN_KEY)  # major and minor, by semitones above the tonic
_CHROMATIC_DEGREE[0, [1, 3, 6, 8, 10]] = _CHROMATIC_DEGREE[1, [1, 4, 6, 9, 11]] = range(5)


def _mean_height(batch: Batch) -> np.ndarray:
    return batch.notes.mean(batch.pitch - batch.notes.min(batch.pitch)[batch.notes.owner])


def _long_rests(batch: Batch) -> np.ndarray:
    rest = batch.change(batch.onset_tick) - batch.duration_tick[batch.interval_start]
    return batch.intervals.select(4 * rest > batch.ticks_per_quarter[batch.interval_start]).count


def _spread_between_onsets(batch: Batch) -> np.ndarray:
    quarters = batch.change(batch.onset_tick) / batch.ticks_per_quarter[batch.interval_start]
    return batch.intervals.deviation(quarters, sample=False)


def _spread_of_lengths(batch: Batch) -> np.ndarray:
    return batch.notes.deviation(batch.duration_tick / batch.ticks_per_quarter, sample=False)


def _dagostino(batch: Batch) -> np.ndarray:
    intervals = batch.intervals
    rank_from_middle = (intervals.position - intervals.following) / 2
    ordered_sum = intervals.sum(rank_from_middle * intervals.sort(batch.interval_size))
    spread = intervals.deviation(batch.interval_size, sample=False)
    return np.where(spread > 0, ordered_sum / (intervals.count**2 * spread), 0.0)


def _syncopations(batch: Batch) -> np.ndarray:
    """Count the notes that start off the beat and still sound after the next one."""
    metres: list[tuple] = []
    first_notes: list[int] = []  # of each metre
    for tune, first in zip(batch.tunes, batch.notes.first.tolist(), strict=True):
        (_, *opening), *later = tune.metres.tolist() or [(0, *COMMON_TIME, "")]
        changes = (first + tune.notes["onset_tick"].searchsorted(metre[0]) for metre in later)
        first_notes += [first, *changes]
        metres += [(-tune.lead_tick, *opening), *later]
    row = np.arange(len(metres)).repeat(np.diff(first_notes, append=len(batch.pitch)))
    bar_tick, beats, beat_unit = np.array([metre[:3] for metre in metres]).T
    unit = 4 * _GRID / beat_unit.clip(1)
    beat = unit * units_per_beat(beats)
    bar_tick, beats, unit, beat = bar_tick[row], beats[row], unit[row], beat[row]
    start, end = (
        np.rint((tick - bar_tick) * float(_GRID) / batch.ticks_per_quarter)
        for tick in (batch.onset_tick, batch.onset_tick + batch.duration_tick)
    )
    last_beat = np.floor(start / beat) * beat
    for grouping in {metre[3] for metre in metres} - {""}:  # each group is a beat
        own = np.array([metre[3] == grouping for metre in metres])[row]
        groups = np.array(grouping.split("+"), int)
        bars, place = np.divmod(start[own] / unit[own], beats[own])
        group = groups.cumsum().searchsorted(place, "right")
        last_beat[own] = (bars * beats[own] + (groups.cumsum() - groups)[group]) * unit[own]
        beat[own] = groups[group] * unit[own]
    counts = batch.notes.select((beats > 0) & (start > last_beat) & (end > last_beat + beat)).count
    has_metre = np.array([bool(own) for own in batch.signatures])
    return counts if has_metre.all() else np.where(has_metre, counts, np.nan)


def _chromatic_spread(batch: Batch) -> np.ndarray:
    minor, tonic = np.divmod(batch.key_correlations.argmax(axis=1), 12)
    for index, tune in enumerate(batch.tunes):
        if len(tune.keys):
            _, fifths, mode = tune.keys[0].item()
            is_minor = mode == "minor"  # the other modes count as their signature's major
            minor[index], tonic[index] = is_minor, 7 * fifths + 9 * is_minor
    owner = batch.notes.owner
    degree = _CHROMATIC_DEGREE[minor[owner], (batch.pitch - tonic[owner]) % 12]
    outside = degree != _IN_KEY
    return batch.notes.select(outside).deviation(degree[outside], sample=False)


FEATURES = (
    numeric("A_numnotes", "the number of notes", lambda batch: batch.notes.count),
    numeric("A_pitchavg", "the mean height above the lowest note", _mean_height),
    numeric("A_pitchrange", "the range in semitones", lambda batch: batch.notes.range(batch.pitch)),
    numeric("A_pitchdev", "the spread of the pitches",
            lambda batch: batch.notes.deviation(batch.pitch, sample=False)),
    numeric("A_intrange", "the difference between the largest and the smallest interval",
            lambda batch: batch.intervals.range(batch.interval_size)),
    numeric("A_intdev", "the spread of the interval sizes",
            lambda batch: batch.intervals.deviation(batch.interval_size, sample=False)),
    numeric("A_intnorm", "the normality statistic (D'Agostino's D) of the interval sizes",
            _dagostino),
    numeric("A_syncop", "the number of syncopated notes", _syncopations),
    numeric("A_silsignum", "the number of rests longer than a sixteenth", _long_rests),
    numeric("A_ioidev", "the spread of the times between onsets (in quarter notes)",
            _spread_between_onsets),
    numeric("A_durdev", "the spread of the note lengths (in quarter notes)", _spread_of_lengths),
    numeric("A_nondiadev", "the spread of the notes outside the key over the chromatic degrees",
            _chromatic_spread),
)  # fmt: skip
