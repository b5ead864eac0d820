"""The 37 single-melody features of Müllensiefen's FANTASTIC, taken over the whole tune.

Values equal those of FANTASTIC 1.0, except where that program departs from a feature's name or
from the standard formula; those are listed below. Deviations are those of a sample.

FANTASTIC
---------
u = max(1, rnd(24 d/q)) is a length in 24ths of a quarter, and r is the ratio of one note's u to the
next's, to two decimals. Ent is the entropy in bits of the distinct values.

F_p.range, F_p.std, F_p.entropy
    max - min, sd and Ent/log2(24) of p.
F_i.abs.range, F_i.abs.mean, F_i.abs.std
    max - min, mean and sd of a.
F_i.mode, F_i.entropy
    The commonest x (the largest on a tie); Ent(x)/log2(23).
F_d.range
    max(D) - min(D).
F_d.median, F_d.mode, F_d.entropy
    The median, the commonest value (the largest on a tie) and Ent/log2(24) of u.
F_d.eq.trans, F_d.half.trans, F_d.dotted.trans
    The shares of r that are 1; 0.5 or 2; 0.33 or 3.
F_len, F_glob.duration, F_note.dens
    n; the time from the first onset to the last; their quotient.
F_h.contour
    Huron's type, from the first pitch, the rounded mean of the inner ones, and the last:
    ``ascending``, ``descending``, ``convex``, ``concave``, ``horizontal``, ``asc-horiz``,
    ``desc-horiz``, ``horiz-asc`` or ``horiz-desc``.

Key. The sums of u by pitch class are correlated with the 24 Krumhansl-Kessler key profiles. All
four features are missing if the twelve sums are equal.

F_tonalness
    The largest correlation.
F_tonal.clarity, F_tonal.spike
    That, over the second largest; over the sum of the positive ones.
F_mode
    ``major`` or ``minor``, of the best key; major on a tie.

Interpolation contour. A note from the third to the third-last is a candidate if the melody turns on
it; or it repeats the note before, and the moves on either side of the pair go opposite ways; or the
next note repeats it, and those moves go the same way. With three or four notes, any inner turn is a
candidate. A lone candidate is dropped, and so is any whose two neighbours have equal pitch.
Straight lines join the first note, the candidates and the last note. The list V holds each line's
slope in semitones a second, rnd(10 times its seconds) times.

F_int.cont.glob.dir
    The sign of ΣV: ``-1``, ``0`` or ``1``.
F_int.cont.grad.mean, F_int.cont.grad.std
    The mean of the absolute values of V; sd(V).
F_int.cont.dir.change
    Of the places where V changes, the share where it goes straight to the opposite sign; 0 if it
    never changes.
F_int.contour.class
    A letter for V/4 at its start, thirds and end: ``c`` within ±0.45, ``b`` and ``d`` from there to
    ±1.45, ``a`` and ``e`` beyond.

Step contour. The list W holds each pitch u times.

F_step.cont.glob.var
    sd(W).
F_step.cont.glob.dir
    The correlation of W with 1, 2, 3, ...; 0 if W is constant.
F_step.cont.loc.var
    The mean absolute difference of neighbours in W.

Motifs. Each pair of successive notes is a token of three parts: the direction; the size, in the
groups 0, 1-2, 3-4, 5, 6, 7, 8-9, 10-11, 12 and more; and whether the second D over the first is
below 0.8118987, below 1.4945858, or neither. For each k from 1 to 5 there are N overlapping runs of
k tokens, Z distinct ones, and Y(m) that occur m times. Each feature is the mean over those k for
which its formula is defined.

F_mean.entropy
    The entropy of the runs over log2(N); 0 if N = 1.
F_mean.productivity, F_mean.Sichels.S
    Y(1)/N; Y(2)/Z.
F_mean.Simpsons.D
    Σ Y(m) m (m - 1) / (N (N - 1)).
F_mean.Yules.K
    10,000 (Σ Y(m) m² - N) / N².
F_mean.Honores.H
    100 ln N / (1 - Y(1)/Z).

What FANTASTIC computes instead
-------------------------------
F_i.mode, F_d.mode
    The commonest value's rank, not the value.
F_d.half.trans
    1:2, and everything from 3:2 to 5:2.
F_d.dotted.trans
    Ratios from 2.5 to 3.5, and never 1:3.
F_mean.Simpsons.D, F_mean.Yules.K
    A count's rank stands in for the count.
F_mean.Honores.H
    Misplaced brackets.
F_tonalness, F_tonal.clarity, F_tonal.spike, F_mode
    High notes weigh more.
F_step.cont.*
    About 64 samples a tune, so short notes vanish.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import Computation, nominal, numeric, shared
from musicrules.folk.features.spans import Spans
from musicrules.theory.line import by_sign, named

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


class _Tally:
    """The entropy and the mode of whole numbers. Of equally common values, the largest wins."""

    def __init__(self, spans: Spans, values: np.ndarray) -> None:
        kinds, kind, counts = spans.tally(values)
        commonest = counts == kinds.max(counts)[kinds.owner]
        self.entropy = kinds.entropy(counts)
        self.mode = kind[commonest][kinds.select(commonest).last]


_length = shared(lambda batch: batch.lengths(_UNITS_PER_QUARTER))
_samples = shared(lambda batch: batch.notes.sum(_length(batch)))
_lengths = shared(lambda batch: _Tally(batch.notes, _length(batch)))
_intervals = shared(lambda batch: _Tally(batch.intervals, batch.interval))
_key_fits = shared(lambda batch: np.sort(batch.key_correlations, axis=1))


def _median_length(batch: Batch) -> np.ndarray:
    ordered, both_ends = batch.notes.sort(_length(batch)), batch.notes.first + batch.notes.last
    return (ordered[both_ends // 2] + ordered[(both_ends + 1) // 2]) / 2


@shared
def _percent_of_next(batch: Batch) -> np.ndarray:
    length = _length(batch)
    return np.rint(100 * length[batch.interval_start] / length[batch.interval_start + 1])


def _share_of_ratios(*percents: int) -> Computation:
    return lambda batch: batch.intervals.mean(np.isin(_percent_of_next(batch), percents))


def _mode(batch: Batch) -> np.ndarray:
    mode = named(batch.key_correlations.argmax(axis=1) // 12, ("major", "minor"))
    mode[np.isnan(_key_fits(batch)[:, -1])] = None
    return mode


def _huron_type(batch: Batch) -> np.ndarray:
    notes, pitch = batch.notes, batch.pitch
    first, last = pitch[notes.first], pitch[notes.last]
    middle = np.rint((notes.sum(pitch) - first - last) / (notes.count - 2)).astype(int)
    return named(3 * np.sign(middle - first) + np.sign(last - middle) + 4, _HURON_TYPES)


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


def _stretches(batch: Batch) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Give the contour's straight stretches, their semitones a second and numbers of samples."""
    anchor = _is_anchor(batch.notes, batch.pitch)
    stretches, start = batch.notes.select(anchor).pairs()
    seconds = np.diff(batch.onset_sec[anchor])[start]
    slope = np.diff(batch.pitch[anchor])[start] / seconds
    samples = np.rint(_SAMPLES_PER_SEC * seconds)
    sampled = samples > 0
    return stretches.select(sampled), slope[sampled], samples[sampled]


@shared
class _Slopes:
    """The interpolation contour, which joins the turning points by straight lines."""

    def __init__(self, batch: Batch) -> None:
        stretches, slope, samples = _stretches(batch)
        size = stretches.sum(samples)
        pairs, earlier = stretches.pairs()
        this, following = slope[earlier], slope[earlier + 1]
        self.direction = by_sign(_net_rise(stretches, slope, samples), ("-1", "0", "1"))
        self.steepness = stretches.sum(np.abs(slope) * samples) / size
        self.spread = stretches.deviation(slope, sample=True, copies=samples)
        self.reversals = pairs.sum(this * following < 0) / pairs.sum(this != following).clip(1)
        self.letters = _contour_class(size, slope, samples)
        for values in vars(self).values():
            values[size == 0] = None  # over before the first sample


def _net_rise(stretches: Spans, slope: np.ndarray, samples: np.ndarray) -> np.ndarray:
    total = stretches.sum(slope * samples)
    for tune in np.flatnonzero(np.abs(total) < 1e-6):  # the terms cancel, so add them exactly
        span = slice(stretches.first[tune], stretches.last[tune] + 1)
        terms = zip(slope[span], samples[span], strict=True)
        total[tune] = sum(Fraction(value) * int(copies) for value, copies in terms)
    return total


def _contour_class(size: np.ndarray, slope: np.ndarray, samples: np.ndarray) -> np.ndarray:
    wanted = (np.cumsum(size) - size)[:, None] + np.arange(4) * (size[:, None] - 1) // 3
    quarter_slope = np.append(slope, 0)[np.cumsum(samples).searchsorted(wanted, "right")] / 4
    steepness = np.digitize(np.abs(quarter_slope), (0.45, 1.45))
    return named(2 + np.sign(quarter_slope) * steepness, "abcde").sum(axis=1)


@shared
def _step_spread(batch: Batch) -> np.ndarray:
    """The step contour samples the pitch at every unit of every note; no list of them is made."""
    return batch.notes.deviation(batch.pitch, sample=True, copies=_length(batch))


def _step_direction(batch: Batch) -> np.ndarray:
    notes, length, size, spread = batch.notes, _length(batch), _samples(batch), _step_spread(batch)
    before = np.cumsum(length) - length
    time = before - before[notes.first][notes.owner] + (length - size[notes.owner]) / 2
    covariance = notes.sum(length * time * notes.centre(batch.pitch, length)) / (size - 1)
    return np.where(spread > 0, covariance / (spread * np.sqrt(size * (size + 1) / 12)), 0.0)


class _Motifs:
    """The distinct motifs of one length (``kinds``), and how often each occurs."""

    def __init__(self, kinds: Spans, counts: np.ndarray) -> None:
        self.kinds, self.counts = kinds, counts
        self.size, self.once = kinds.sum(counts), kinds.sum(counts == 1)
        self.repeats = kinds.sum(counts * (counts - 1))


@shared
def _motifs_by_length(batch: Batch) -> list[_Motifs]:
    intervals, start = batch.intervals, batch.interval_start
    group = np.sign(batch.interval) * _INTERVAL_GROUP.take(batch.interval_size, mode="clip")
    ratio = batch.duration_sec[start + 1] / batch.duration_sec[start]
    token = 3 * (group + _INTERVAL_GROUP[-1]) + _LENGTH_RATIO_EDGES.searchsorted(ratio, "right")
    motif, by_length = np.zeros_like(token), []
    for extra in range(_LONGEST_MOTIF):
        motif = motif * _TOKEN_KINDS + np.roll(token, -extra)
        fits = intervals.following >= extra
        kinds, _, counts = intervals.select(fits).tally(motif[fits])
        by_length.append(_Motifs(kinds, counts))
    return by_length


def _over_motifs(statistic: Callable[[_Motifs], np.ndarray]) -> Computation:
    """Average a statistic over the motif lengths for which it is defined."""

    def compute(batch: Batch) -> np.ndarray:
        terms = [statistic(motifs) for motifs in _motifs_by_length(batch)]
        total = sum(np.where(np.isfinite(term), term, 0) for term in terms)
        return total / np.isfinite(terms).sum(axis=0)

    return compute


def _motif_entropy(motifs: _Motifs) -> np.ndarray:
    bits = motifs.kinds.entropy(motifs.counts)
    return np.where(motifs.size > 0, bits / np.log2(motifs.size.clip(2)), np.nan)


def _honore(motifs: _Motifs) -> np.ndarray:
    return 100 * np.log(motifs.size) / (1 - motifs.once / motifs.kinds.count)


FEATURES = (
    numeric("F_p.range", "the range in semitones", lambda batch: batch.notes.range(batch.pitch)),
    numeric("F_p.entropy", "the entropy of the pitches",
            lambda batch: _Tally(batch.notes, batch.pitch).entropy / np.log2(24)),
    numeric("F_p.std", "the spread of the pitches",
            lambda batch: batch.notes.deviation(batch.pitch, sample=True)),
    numeric("F_i.abs.range", "the difference between the largest and the smallest interval",
            lambda batch: batch.intervals.range(batch.interval_size)),
    numeric("F_i.abs.mean", "the mean interval size",
            lambda batch: batch.intervals.mean(batch.interval_size)),
    numeric("F_i.abs.std", "the spread of the interval sizes",
            lambda batch: batch.intervals.deviation(batch.interval_size, sample=True)),
    numeric("F_i.mode", "the commonest interval (in semitones upward)",
            lambda batch: _intervals(batch).mode),
    numeric("F_i.entropy", "the entropy of the intervals",
            lambda batch: _intervals(batch).entropy / np.log2(23)),
    numeric("F_d.range", "the difference between the longest and the shortest note",
            lambda batch: batch.notes.range(batch.duration_sec)),
    numeric("F_d.median", "the median note length (in 24ths of a quarter)", _median_length),
    numeric("F_d.mode", "the commonest note length (in 24ths of a quarter)",
            lambda batch: _lengths(batch).mode),
    numeric("F_d.entropy", "the entropy of the note lengths",
            lambda batch: _lengths(batch).entropy / np.log2(24)),
    numeric("F_d.eq.trans", "the share of neighbouring notes of equal length",
            _share_of_ratios(100)),
    numeric("F_d.half.trans", "the share of neighbouring notes with lengths 1:2 or 2:1",
            _share_of_ratios(50, 200)),
    numeric("F_d.dotted.trans", "the share of neighbouring notes with lengths 1:3 or 3:1",
            _share_of_ratios(33, 300)),
    numeric("F_len", "the number of notes", lambda batch: batch.notes.count),
    numeric("F_glob.duration", "the time from the first onset to the last",
            lambda batch: batch.notes.range(batch.onset_sec)),
    numeric("F_note.dens", "the number of onsets a second",
            lambda batch: batch.notes.count / batch.notes.range(batch.onset_sec)),
    numeric("F_tonalness", "the fit to the best key", lambda batch: _key_fits(batch)[:, -1]),
    numeric("F_tonal.clarity", "the lead of the best key over the second best",
            lambda batch: _key_fits(batch)[:, -1] / _key_fits(batch)[:, -2]),
    numeric("F_tonal.spike", "the lead of the best key over all keys that fit",
            lambda batch: _key_fits(batch)[:, -1] / _key_fits(batch).clip(0).cumsum(axis=1)[:, -1]),
    nominal("F_mode", "the mode of the best-fitting key", _mode, "major", "minor"),
    nominal("F_h.contour", "the overall contour (Huron's type)", _huron_type),
    nominal("F_int.cont.glob.dir", "the overall direction (1 up, -1 down)",
            lambda batch: _Slopes(batch).direction),
    numeric("F_int.cont.grad.mean", "the mean steepness of the contour",
            lambda batch: _Slopes(batch).steepness),
    numeric("F_int.cont.grad.std", "the variability of the contour's slope",
            lambda batch: _Slopes(batch).spread),
    numeric("F_int.cont.dir.change", "the share of the contour's bends that reverse it",
            lambda batch: _Slopes(batch).reversals),
    nominal("F_int.contour.class", "the contour at four points (a steeply down to e steeply up)",
            lambda batch: _Slopes(batch).letters),
    numeric("F_step.cont.glob.var", "the spread of the pitches weighted by length", _step_spread),
    numeric("F_step.cont.glob.dir", "the correlation of pitch with time", _step_direction),
    numeric("F_step.cont.loc.var", "the amount of pitch movement for the time taken",
            lambda batch: batch.intervals.sum(batch.interval_size) / (_samples(batch) - 1)),
    numeric("F_mean.entropy", "the entropy of the short motifs", _over_motifs(_motif_entropy)),
    numeric("F_mean.productivity", "the share of short motifs that occur only once",
            _over_motifs(lambda motifs: motifs.once / motifs.size)),
    numeric("F_mean.Simpsons.D", "the repetition of short motifs (Simpson's D)",
            _over_motifs(lambda motifs: motifs.repeats / (motifs.size * (motifs.size - 1)))),
    numeric("F_mean.Yules.K", "the repetition of short motifs (Yule's K)",
            _over_motifs(lambda motifs: 10_000 * motifs.repeats / motifs.size**2)),
    numeric("F_mean.Sichels.S", "the share of distinct short motifs that occur exactly twice",
            _over_motifs(lambda motifs: motifs.kinds.mean(motifs.counts == 2))),
    numeric("F_mean.Honores.H", "the richness in short motifs (Honoré's H)", _over_motifs(_honore)),
)  # fmt: skip
