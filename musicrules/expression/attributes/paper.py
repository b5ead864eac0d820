"""The 29 attributes of Widmer's paper: 10 numeric and 19 discrete.

The paper names two, ``abstract_duration_context`` and ``metr_strength``. The others are a
reconstruction from its section 2.2: scale degree, duration and metrical position, the intervals to
and durations of the neighbours, "and some abstractions thereof".
"""

import numpy as np

from musicrules.expression.attribute_set import AttributeSet
from musicrules.expression.context import Context
from musicrules.theory.keys import IN_SCALE
from musicrules.theory.line import by_sign, first_of, following, named, pairs, previous
from musicrules.theory.metre import BEAT, DOWNBEAT, places, time_signatures

ATTRIBUTES = AttributeSet()
numeric, nominal = ATTRIBUTES.numeric, ATTRIBUTES.nominal

DIRECTIONS = ("down", "same", "up")
LENGTHS = ("shorter", "equal", "longer")
_STRENGTHS = ("weaker", "equal", "stronger")
DEGREES = (
    *("tonic", "raised-1st", "2nd", "minor-3rd", "major-3rd", "4th"),
    *("raised-4th", "5th", "minor-6th", "major-6th", "minor-7th", "leading-note"),
)


@numeric("the note's length in quarter notes")
def duration_quarter(line: Context) -> np.ndarray:
    return line.duration / line.score.ticks_per_quarter


@numeric("the note's length in beats")
def duration_beats(line: Context) -> np.ndarray:
    return line.duration / line.beat_length


@numeric("the previous note's length relative to this one")
def prev_duration_ratio(line: Context) -> np.ndarray:
    return previous(line.duration) / line.duration


@numeric("the next note's length relative to this one")
def next_duration_ratio(line: Context) -> np.ndarray:
    return following(line.duration) / line.duration


@numeric("the rest before the note in beats")
def rest_before(line: Context) -> np.ndarray:
    return previous(line.rest_after) / line.beat_length


@numeric("the rest after the note in beats")
def rest_after(line: Context) -> np.ndarray:
    return line.rest_after / line.beat_length


@numeric("the note's beat in the bar")
def beat_in_bar(line: Context) -> np.ndarray:
    return line.beat + 1


@numeric("the note's metrical strength (0 or 1 off the beat, 4 on the downbeat)")
def metr_strength(line: Context) -> np.ndarray:
    return line.strength


@numeric("the interval from the previous note in semitones")
def int_prev(line: Context) -> np.ndarray:
    return np.abs(line.step_in)


@numeric("the interval to the next note in semitones")
def int_next(line: Context) -> np.ndarray:
    return np.abs(line.step_out)


@nominal("the section's tempo")
def global_tempo(line: Context) -> np.ndarray:
    return line.global_tempo


@nominal("the time signature")
def time_signature(line: Context) -> np.ndarray:
    return time_signatures(line.score.bars)[line.bar]


@nominal("the mode of the home key")
def mode(line: Context) -> np.ndarray:
    return named(line.home_key // 12, ("major", "minor"))


@nominal("the note's degree in the home key")
def scale_degree(line: Context) -> np.ndarray:
    return named((line.pitch - line.home_key) % 12, DEGREES)


@nominal("the note's standing in the home key")
def scale_membership(line: Context) -> np.ndarray:
    return named(IN_SCALE[line.home_key, line.notes["pitch"] % 12], ("chromatic", "diatonic"))


@nominal("the direction from the previous note")
def dir_prev(line: Context) -> np.ndarray:
    return by_sign(line.step_in, DIRECTIONS)


@nominal("the direction to the next note")
def dir_next(line: Context) -> np.ndarray:
    return by_sign(line.step_out, DIRECTIONS)


@nominal("the melody's direction into and out of the note")
def contour(line: Context) -> np.ndarray:
    return pairs(line.step_in, line.step_out, DIRECTIONS)


@nominal("the motion from the previous note")
def abstract_int_prev(line: Context) -> np.ndarray:
    return _interval_class(line.step_in)


@nominal("the motion to the next note")
def abstract_int_next(line: Context) -> np.ndarray:
    return _interval_class(line.step_out)


@nominal("the note's length against the beat")
def abstract_duration(line: Context) -> np.ndarray:
    return by_sign(line.duration - line.beat_length, LENGTHS)


@nominal("the previous note's length against this one")
def abstract_prev_duration(line: Context) -> np.ndarray:
    return by_sign(previous(line.duration) - line.duration, LENGTHS)


@nominal("the next note's length against this one")
def abstract_next_duration(line: Context) -> np.ndarray:
    return by_sign(following(line.duration) - line.duration, LENGTHS)


@nominal("the length of the previous and the next note against this one")
def abstract_duration_context(line: Context) -> np.ndarray:
    duration = line.duration
    return pairs(previous(duration) - duration, following(duration) - duration, LENGTHS)


@nominal("the note's value")
def note_value(line: Context) -> np.ndarray:
    quarters = duration_quarter(line)
    cases = {
        "plain": np.log2(quarters) % 1 == 0,
        "dotted": (np.log2(quarters / 3) % 1 == 0) | (np.log2(quarters / 7) % 1 == 0),
        "tied": quarters * 64 % 1 == 0,
    }
    return first_of(cases, "tuplet")


@nominal("the note's place in the bar")
def metr_position(line: Context) -> np.ndarray:
    cases = {"downbeat": line.strength == DOWNBEAT, "on-beat": line.strength >= BEAT}
    return first_of(cases, "off-beat")


@nominal("the previous note's place in the metre")
def abstract_prev_strength(line: Context) -> np.ndarray:
    return by_sign(previous(line.strength) - line.strength, _STRENGTHS)


@nominal("the next note's place in the metre")
def abstract_next_strength(line: Context) -> np.ndarray:
    return by_sign(following(line.strength) - line.strength, _STRENGTHS)


@nominal("the note's rhythm")
def syncopation(line: Context) -> np.ndarray:
    to_next_beat = (1 - line.beat % 1) * line.beat_length
    stronger = places(line.score, line.onset + to_next_beat).strength > line.strength
    return named(stronger & (line.duration > to_next_beat + 1e-3), ("regular", "syncopated"))


def _interval_class(semitones: np.ndarray) -> np.ndarray:
    size = np.abs(semitones)
    return first_of({"unison": size == 0, "step": size <= 2, "skip": size <= 5, "leap": size > 5})
