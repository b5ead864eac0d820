"""Thirty-nine interval and duration statistics after Jesser (1991).

The folk paper names the interval shares, the metre and the dotted notes; the other features and
all formulas are a reconstruction. Intervals are in semitones, without spelling.

Jesser
------
Intervals are semitones, without spelling. e = max(1, rnd(48 d/q)) is a length in 48ths of a
quarter. The basic unit g is the greatest common divisor of the e that are multiples of 3, or of all
if none is.

J_prime
    The share of intervals with x = 0.
J_aminsecond to J_ahuge
    The shares with x = 1, 2, ..., 12, and above 12.
J_dminsecond to J_doctave
    The shares with x = -1, -2, ..., -12.
J_astep, J_aleap, J_dstep, J_dleap
    The shares that rise by 1 or 2; rise by more; fall by 1 or 2; fall by more.
J_shortestlength
    g/48.
J_doublelength, J_triplelength, J_quadruplelength
    The shares of notes with e = 2g, 3g and 4g.
J_dotted
    The share with one or two dots: e/3 is 3 or 7 times a power of two. Tied notes that add up to
    that count.
J_triplets
    The share whose e is no multiple of 3.
J_meter
    The first time signature, unreduced and summed (2+2+3/8 is ``7/8``); ``4/4`` for a MIDI file
    without one. It is missing in free metre, as are ``J_hasmeterchanges`` and the four ``M_`` flags
    of metre.
J_hasmeterchanges
    ``1`` if there are two different signatures.
J_numpitchclasses
    The number of pitch classes.
"""

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import Feature, nominal, numeric, shared

_INTERVALS = {
    "minsecond": "minor seconds",
    "majsecond": "major seconds",
    "minthird": "minor thirds",
    "majthird": "major thirds",
    "fourth": "fourths",
    "augfourth": "tritones",
    "fifth": "fifths",
    "minsixth": "minor sixths",
    "majsixth": "major sixths",
    "minseventh": "minor sevenths",
    "majseventh": "major sevenths",
    "octave": "octaves",
}
_SIZES = tuple(enumerate(_INTERVALS.items(), 1))
INTERVAL_SHARES = [f"J_{way}{name}" for way in "ad" for name in _INTERVALS]
"""The columns for each interval, ascending and descending."""
_HUGE = 13  # stands for every interval beyond the octave
_UNITS_PER_QUARTER = 48  # so a length that is no triplet is a multiple of 3


@shared
def _interval_counts(batch: Batch) -> np.ndarray:
    return batch.intervals.histogram(batch.interval.clip(-_HUGE, _HUGE) + _HUGE, 2 * _HUGE + 1)


def _share(name: str, plural: str, low: int, high: int) -> Feature:
    """Define the share of the intervals from ``low`` to ``high`` semitones upward."""

    def compute(batch: Batch) -> np.ndarray:
        counts = _interval_counts(batch)[:, low + _HUGE : high + _HUGE + 1]
        return counts.sum(axis=1) / batch.intervals.count

    return numeric(name, f"the share of {plural}", compute)


@shared
class _Lengths:
    """The basic unit is the longest that measures every note, triplets aside."""

    def __init__(self, batch: Batch) -> None:
        self.notes, self.length = notes, length = batch.notes, batch.lengths(_UNITS_PER_QUARTER)
        self.is_plain = length % 3 == 0
        plain_unit = np.gcd.reduceat(length * self.is_plain, notes.first)
        self.unit = np.where(plain_unit > 0, plain_unit, np.gcd.reduceat(length, notes.first))
        odd_factor = length // (length & -length)
        self.is_dotted = (odd_factor == 3 * 3) | (odd_factor == 3 * 7)  # one dot or two

    def share_of(self, units: int) -> np.ndarray:
        return self.notes.mean(self.length == units * self.unit[self.notes.owner])


FEATURES = (
    _share("J_prime", "repeated notes", 0, 0),
    *(_share(f"J_a{name}", f"rising {plural}", size, size) for size, (name, plural) in _SIZES),
    _share("J_ahuge", "rising leaps beyond an octave", _HUGE, _HUGE),
    *(_share(f"J_d{name}", f"falling {plural}", -size, -size) for size, (name, plural) in _SIZES),
    _share("J_astep", "rising steps", 1, 2),
    _share("J_aleap", "rising leaps", 3, _HUGE),
    _share("J_dstep", "falling steps", -2, -1),
    _share("J_dleap", "falling leaps", -_HUGE, -3),
    numeric("J_shortestlength", "the basic rhythmic unit (in quarter notes)",
            lambda batch: _Lengths(batch).unit / _UNITS_PER_QUARTER),
    numeric("J_doublelength", "the share of notes twice as long as the basic unit",
            lambda batch: _Lengths(batch).share_of(2)),
    numeric("J_triplelength", "the share of notes three times as long as the basic unit",
            lambda batch: _Lengths(batch).share_of(3)),
    numeric("J_quadruplelength", "the share of notes four times as long as the basic unit",
            lambda batch: _Lengths(batch).share_of(4)),
    numeric("J_dotted", "the share of dotted notes",
            lambda batch: batch.notes.mean(_Lengths(batch).is_dotted)),
    numeric("J_triplets", "the share of triplet notes",
            lambda batch: batch.notes.mean(~_Lengths(batch).is_plain)),
    nominal("J_meter", "the time signature",
            lambda batch: batch.of_metre(lambda metre: f"{metre.beats}/{metre.unit}")),
    nominal("J_hasmeterchanges", "the flag for more than one time signature",
            lambda batch: batch.changes_metre),
    numeric("J_numpitchclasses", "the number of pitch classes used",
            lambda batch: np.count_nonzero(batch.pitch_class_counts, axis=1)),
)  # fmt: skip
