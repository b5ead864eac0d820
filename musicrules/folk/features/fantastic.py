"""The 37 single-melody features of Müllensiefen's FANTASTIC, taken over the whole tune.

Values equal those of FANTASTIC 1.0, except where that program departs from a feature's name or
from the standard formula; docs/features.md lists those. Deviations are those of a sample.
"""

from fractions import Fraction

import numpy as np

from musicrules.folk.features.batch import Batch, Values, nominal, numeric, words
from musicrules.folk.features.spans import Spans

COLUMNS = (
    numeric("F_p.range", "the range in semitones"),
    numeric("F_p.entropy", "the entropy of the pitches"),
    numeric("F_p.std", "the spread of the pitches"),
    numeric("F_i.abs.range", "the difference between the largest and the smallest interval"),
    numeric("F_i.abs.mean", "the mean interval size"),
    numeric("F_i.abs.std", "the spread of the interval sizes"),
    numeric("F_i.mode", "the commonest interval (in semitones upward)"),
    numeric("F_i.entropy", "the entropy of the intervals"),
    numeric("F_d.range", "the difference between the longest and the shortest note"),
    numeric("F_d.median", "the median note length (in 24ths of a quarter)"),
    numeric("F_d.mode", "the commonest note length (in 24ths of a quarter)"),
    numeric("F_d.entropy", "the entropy of the note lengths"),
    numeric("F_d.eq.trans", "the share of neighbouring notes of equal length"),
    numeric("F_d.half.trans", "the share of neighbouring notes with lengths 1:2 or 2:1"),
    numeric("F_d.dotted.trans", "the share of neighbouring notes with lengths 1:3 or 3:1"),
    numeric("F_len", "the number of notes"),
    numeric("F_glob.duration", "the time from the first onset to the last"),
    numeric("F_note.dens", "the number of onsets a second"),
    numeric("F_tonalness", "the fit to the best key"),
    numeric("F_tonal.clarity", "the lead of the best key over the second best"),
    numeric("F_tonal.spike", "the lead of the best key over all keys that fit"),
    nominal("F_mode", "the mode of the best-fitting key"),
    nominal("F_h.contour", "the overall contour (Huron's type)"),
    nominal("F_int.cont.glob.dir", "the overall direction (1 up, -1 down)"),
    numeric("F_int.cont.grad.mean", "the mean steepness of the contour"),
    numeric("F_int.cont.grad.std", "the variability of the contour's slope"),
    numeric("F_int.cont.dir.change", "the share of the contour's bends that reverse it"),
    nominal("F_int.contour.class", "the contour at four points (a steeply down to e steeply up)"),
    numeric("F_step.cont.glob.var", "the spread of the pitches weighted by length"),
    numeric("F_step.cont.glob.dir", "the correlation of pitch with time"),
    numeric("F_step.cont.loc.var", "the amount of pitch movement for the time taken"),
    numeric("F_mean.entropy", "the entropy of the short motifs"),
    numeric("F_mean.productivity", "the share of short motifs that occur only once"),
    numeric("F_mean.Simpsons.D", "the repetition of short motifs (Simpson's D)"),
    numeric("F_mean.Yules.K", "the repetition of short motifs (Yule's K)"),
    numeric("F_mean.Sichels.S", "the share of distinct short motifs that occur exactly twice"),
    numeric("F_mean.Honores.H", "the richness in short motifs (Honoré's H)"),
)

_UNITS_PER_QUARTER = 24
_SAMPLES_PER_SEC = 10  # of the interpolation contour
_HURON_TYPES = (
    *("descending", "desc-horiz", "concave"),
    *("horiz-desc", "horizontal", "horiz-asc"),
    *("convex", "asc-horiz", "ascending"),
)
_INTERVAL_GROUP = np.array([0, 1, 1, 2, 2, 3, 4, 5, 6, 6, 7, 7, 8, 9])  # by size, to 13 and over
_LENGTH_RATIO_EDGES = np.array([0.8118987, 1.4945858])
_TOKEN_KINDS = 19 * 3  # signed interval groups, times classes of length ratio
_LONGEST_MOTIF = 5


def compute(batch: Batch) -> Values:
    """Give the features of ``COLUMNS``."""
    length = batch.lengths(_UNITS_PER_QUARTER)
    return {
        **_pitches(batch),
        **_durations(batch, length),
        **_tonality(batch.key_correlations),
        "F_h.contour": _huron_type(batch.notes, batch.pitch),
        **_interpolation_contour(*_slopes(batch)),
        **_step_contour(batch, length),
        **_motifs(batch),
    }


def _entropy_and_mode(spans: Spans, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of equally common values, the largest is the mode."""
    kinds, kind, counts = spans.tally(values)
    commonest = counts == kinds.max(counts)[kinds.owner]
    return kinds.entropy(counts), kind[commonest][kinds.select(commonest).last]


def _pitches(batch: Batch) -> Values:
    notes, intervals = batch.notes, batch.intervals
    pitch_entropy, _ = _entropy_and_mode(notes, batch.pitch)
    interval_entropy, interval_mode = _entropy_and_mode(intervals, batch.interval)
    return {
        "F_p.range": notes.range(batch.pitch),
        "F_p.entropy": pitch_entropy / np.log2(24),
        "F_p.std": notes.deviation(batch.pitch, sample=True),
        "F_i.abs.range": intervals.range(batch.interval_size),
        "F_i.abs.mean": intervals.mean(batch.interval_size),
        "F_i.abs.std": intervals.deviation(batch.interval_size, sample=True),
        "F_i.mode": interval_mode,
        "F_i.entropy": interval_entropy / np.log2(23),
    }


def _durations(batch: Batch, length: np.ndarray) -> Values:
    notes, intervals = batch.notes, batch.intervals
    entropy, mode = _entropy_and_mode(notes, length)
    ordered, both_ends = notes.sort(length), notes.first + notes.last
    percent = np.rint(100 * length[batch.interval_start] / length[batch.interval_start + 1])
    span_sec = notes.range(batch.onset_sec)
    return {
        "F_d.range": notes.range(batch.duration_sec),
        "F_d.median": (ordered[both_ends // 2] + ordered[(both_ends + 1) // 2]) / 2,
        "F_d.mode": mode,
        "F_d.entropy": entropy / np.log2(24),
        "F_d.eq.trans": intervals.mean(percent == 100),
        "F_d.half.trans": intervals.mean((percent == 50) | (percent == 200)),
        "F_d.dotted.trans": intervals.mean((percent == 33) | (percent == 300)),
        "F_len": notes.count,
        "F_glob.duration": span_sec,
        "F_note.dens": notes.count / span_sec,
    }


def _tonality(correlations: np.ndarray) -> Values:
    ordered = np.sort(correlations, axis=1)
    best, mode = ordered[:, -1], words(("major", "minor"), correlations.argmax(axis=1) // 12)
    mode[np.isnan(best)] = None
    return {
        "F_tonalness": best,
        "F_tonal.clarity": best / ordered[:, -2],
        "F_tonal.spike": best / ordered.clip(0).cumsum(axis=1)[:, -1],
        "F_mode": mode,
    }


def _huron_type(notes: Spans, pitch: np.ndarray) -> np.ndarray:
    first, last = pitch[notes.first], pitch[notes.last]
    middle = np.rint((notes.sum(pitch) - first - last) / (notes.count - 2)).astype(int)
    return words(_HURON_TYPES, 3 * np.sign(middle - first) + np.sign(last - middle) + 4)


def _is_anchor(notes: Spans, pitch: np.ndarray) -> np.ndarray:
    """Mark the notes that the interpolation contour passes through: the ends and the turns."""
    motion = np.diff(np.pad(pitch, 2))
    before, into, out, after = motion[:-3], motion[1:-2], motion[2:-1], motion[3:]
    margin = np.minimum(notes.position, notes.following)
    is_turn = into * out < 0
    is_held_turn = ((into == 0) & (before * out < 0)) | ((out == 0) & (into * after > 0))
    is_candidate = np.where(
        notes.count[notes.owner] >= 5,
        (margin >= 2) & (is_turn | is_held_turn),
        (margin >= 1) & is_turn,
    )
    has_several = notes.sum(is_candidate)[notes.owner] >= 2
    return (margin == 0) | (is_candidate & has_several & (into + out != 0))


def _slopes(batch: Batch) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Give the contour's straight stretches, their semitones a second and numbers of samples."""
    anchor = _is_anchor(batch.notes, batch.pitch)
    stretches, start = batch.notes.select(anchor).pairs()
    seconds = np.diff(batch.onset_sec[anchor])[start]
    slope = np.diff(batch.pitch[anchor])[start] / seconds
    samples = np.rint(_SAMPLES_PER_SEC * seconds)
    sampled = samples > 0
    return stretches.select(sampled), slope[sampled], samples[sampled]


def _interpolation_contour(stretches: Spans, slope: np.ndarray, samples: np.ndarray) -> Values:
    size = stretches.sum(samples)
    pairs, earlier = stretches.pairs()
    this, following = slope[earlier], slope[earlier + 1]
    bends = np.maximum(pairs.sum(this != following), 1)
    values = {
        "F_int.cont.glob.dir": words(("-1", "0", "1"), _direction(stretches, slope, samples) + 1),
        "F_int.cont.grad.mean": stretches.sum(np.abs(slope) * samples) / size,
        "F_int.cont.grad.std": stretches.deviation(slope, sample=True, copies=samples),
        "F_int.cont.dir.change": pairs.sum(this * following < 0) / bends,
        "F_int.contour.class": _contour_class(size, slope, samples),
    }
    for column in values.values():
        column[size == 0] = None  # over before the first sample
    return values


def _direction(stretches: Spans, slope: np.ndarray, samples: np.ndarray) -> np.ndarray:
    total = stretches.sum(slope * samples)
    for tune in np.flatnonzero(np.abs(total) < 1e-6):  # the terms cancel, so add them exactly
        span = slice(stretches.first[tune], stretches.last[tune] + 1)
        terms = zip(slope[span], samples[span], strict=True)
        total[tune] = sum(Fraction(value) * int(copies) for value, copies in terms)
    return np.sign(total).astype(int)


def _contour_class(size: np.ndarray, slope: np.ndarray, samples: np.ndarray) -> np.ndarray:
    wanted = (np.cumsum(size) - size)[:, None] + np.arange(4) * (size[:, None] - 1) // 3
    quarter_slope = np.append(slope, 0)[np.cumsum(samples).searchsorted(wanted, "right")] / 4
    steepness = np.digitize(np.abs(quarter_slope), (0.45, 1.45))
    letters = words(tuple("abcde"), 2 + np.sign(quarter_slope).astype(int) * steepness)
    return letters.sum(axis=1)


def _step_contour(batch: Batch, length: np.ndarray) -> Values:
    """Describe the pitch as sampled at every unit of every note, without listing the samples."""
    notes = batch.notes
    size = notes.sum(length)
    before = np.cumsum(length) - length
    time = before - before[notes.first][notes.owner] + (length - size[notes.owner]) / 2
    spread = notes.deviation(batch.pitch, sample=True, copies=length)
    covariance = notes.sum(length * time * notes.centre(batch.pitch, length)) / (size - 1)
    correlation = covariance / (spread * np.sqrt(size * (size + 1) / 12))
    return {
        "F_step.cont.glob.var": spread,
        "F_step.cont.glob.dir": np.where(spread > 0, correlation, 0.0),
        "F_step.cont.loc.var": batch.intervals.sum(batch.interval_size) / (size - 1),
    }


def _motifs(batch: Batch) -> Values:
    """Average each statistic over the motif lengths for which it is defined."""
    intervals, start = batch.intervals, batch.interval_start
    group = np.sign(batch.interval) * _INTERVAL_GROUP.take(batch.interval_size, mode="clip")
    ratio = batch.duration_sec[start + 1] / batch.duration_sec[start]
    token = 3 * (group + _INTERVAL_GROUP[-1]) + _LENGTH_RATIO_EDGES.searchsorted(ratio, "right")
    motif, by_length = np.zeros_like(token), []
    for extra in range(_LONGEST_MOTIF):
        motif = motif * _TOKEN_KINDS + np.roll(token, -extra)
        fits = intervals.following >= extra
        kinds, _, counts = intervals.select(fits).tally(motif[fits])
        by_length.append(_vocabulary(kinds, counts))
    means = {}
    for name in by_length[0]:
        terms = [statistics[name] for statistics in by_length]
        total = sum(np.where(np.isfinite(term), term, 0) for term in terms)
        means[name] = total / np.isfinite(terms).sum(axis=0)
    return means


def _vocabulary(kinds: Spans, counts: np.ndarray) -> Values:
    size, once, repeats = (
        kinds.sum(counts),
        kinds.sum(counts == 1),
        kinds.sum(counts * (counts - 1)),
    )
    return {
        "F_mean.entropy": np.where(size > 0, kinds.entropy(counts) / np.log2(size.clip(2)), np.nan),
        "F_mean.productivity": once / size,
        "F_mean.Simpsons.D": repeats / (size * (size - 1)),
        "F_mean.Yules.K": 10_000 * repeats / size**2,
        "F_mean.Sichels.S": kinds.mean(counts == 2),
        "F_mean.Honores.H": 100 * np.log(size) / (1 - once / kinds.count),
    }
