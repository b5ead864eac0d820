"""Thirty-nine interval and duration statistics after Jesser (1991).

The folk paper names the interval shares, the metre and the dotted notes; the other features and
all formulas are a reconstruction. Intervals are in semitones, without spelling.
"""

import numpy as np

from musicrules.folk.features.batch import Batch, Values, nominal, numeric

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
_HUGE = 13  # stands for every interval beyond the octave

# For each share of intervals: what it counts, and its lowest and highest signed interval.
_SHARES = {
    "J_prime": ("repeated notes", 0, 0),
    **{
        f"J_a{name}": (f"rising {plural}", size, size)
        for size, (name, plural) in enumerate(_INTERVALS.items(), 1)
    },
    "J_ahuge": ("rising leaps beyond an octave", _HUGE, _HUGE),
    **{
        f"J_d{name}": (f"falling {plural}", -size, -size)
        for size, (name, plural) in enumerate(_INTERVALS.items(), 1)
    },
    "J_astep": ("rising steps", 1, 2),
    "J_aleap": ("rising leaps", 3, _HUGE),
    "J_dstep": ("falling steps", -2, -1),
    "J_dleap": ("falling leaps", -_HUGE, -3),
}

COLUMNS = (
    *(numeric(name, f"the share of {plural}") for name, (plural, _, _) in _SHARES.items()),
    numeric("J_shortestlength", "the basic rhythmic unit (in quarter notes)"),
    numeric("J_doublelength", "the share of notes twice as long as the basic unit"),
    numeric("J_triplelength", "the share of notes three times as long as the basic unit"),
    numeric("J_quadruplelength", "the share of notes four times as long as the basic unit"),
    numeric("J_dotted", "the share of dotted notes"),
    numeric("J_triplets", "the share of triplet notes"),
    nominal("J_meter", "the time signature"),
    nominal("J_hasmeterchanges", "the flag for more than one time signature"),
    numeric("J_numpitchclasses", "the number of pitch classes used"),
)

_UNITS_PER_QUARTER = 48


def compute(batch: Batch) -> Values:
    """Give the features of ``COLUMNS``."""
    counts = batch.intervals.histogram(batch.interval.clip(-_HUGE, _HUGE) + _HUGE, 2 * _HUGE + 1)
    shares = {
        name: counts[:, low + _HUGE : high + _HUGE + 1].sum(axis=1) / batch.intervals.count
        for name, (_, low, high) in _SHARES.items()
    }
    metres = [f"{beats}/{unit}" for (beats, unit), *_ in batch.signatures]
    return {
        **shares,
        **_durations(batch),
        "J_meter": np.array(metres, dtype=object),
        "J_hasmeterchanges": batch.changes_metre,
        "J_numpitchclasses": np.count_nonzero(batch.pitch_class_counts, axis=1),
    }


def _durations(batch: Batch) -> Values:
    notes, length = batch.notes, batch.lengths(_UNITS_PER_QUARTER)
    is_plain = length % 3 == 0
    plain_unit = np.gcd.reduceat(length * is_plain, notes.first)
    unit = np.where(plain_unit > 0, plain_unit, np.gcd.reduceat(length, notes.first))
    note_unit = unit[notes.owner]
    odd_factor = length // (length & -length)
    return {
        "J_shortestlength": unit / _UNITS_PER_QUARTER,
        "J_doublelength": notes.mean(length == 2 * note_unit),
        "J_triplelength": notes.mean(length == 3 * note_unit),
        "J_quadruplelength": notes.mean(length == 4 * note_unit),
        "J_dotted": notes.mean((odd_factor == 3 * 3) | (odd_factor == 3 * 7)),  # one dot or two
        "J_triplets": notes.mean(~is_plain),
    }
