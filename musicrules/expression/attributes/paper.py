"""The 29 attributes of Widmer's paper: 10 numeric and 19 discrete.

The paper names two, ``abstract_duration_context`` and ``metr_strength``. The others are a
reconstruction from its section 2.2: scale degree, duration and metrical position, the intervals to
and durations of the neighbours, "and some abstractions thereof".
"""

import numpy as np

from musicrules.expression.attributes.definition import metrical, nominal, numeric
from musicrules.expression.context import Context
from musicrules.theory.keys import IN_SCALE
from musicrules.theory.line import by_sign, first_of, following, named, paired, pairs, previous
from musicrules.theory.metre import BEAT, DOWNBEAT, places, time_signatures

DIRECTIONS = ("down", "same", "up")
LENGTHS = ("shorter", "equal", "longer")
_STRENGTHS = ("weaker", "equal", "stronger")
DEGREES = (
    *("tonic", "raised-1st", "2nd", "minor-3rd", "major-3rd", "4th"),
    *("raised-4th", "5th", "minor-6th", "major-6th", "minor-7th", "leading-note"),
)


@numeric("the note's length in quarter notes")
def duration_quarter(context: Context) -> np.ndarray:
    return context.duration / context.score.ticks_per_quarter


@numeric("the note's length in beats")
def duration_beats(context: Context) -> np.ndarray:
    return context.duration / context.beat_length


@numeric("the previous note's length relative to this one")
def prev_duration_ratio(context: Context) -> np.ndarray:
    return context.before(context.duration) / context.duration


@numeric("the next note's length relative to this one")
def next_duration_ratio(context: Context) -> np.ndarray:
    return context.after(context.duration) / context.duration


@numeric("the rest before the note in beats")
def rest_before(context: Context) -> np.ndarray:
    return previous(context.rest_after) / context.beat_length


@numeric("the rest after the note in beats")
def rest_after(context: Context) -> np.ndarray:
    return context.rest_after / context.beat_length


@numeric("the note's beat in the bar")
@metrical
def beat_in_bar(context: Context) -> np.ndarray:
    return context.beat + 1


@numeric("the note's metrical strength (0 or 1 off the beat, 4 on the downbeat)")
@metrical
def metr_strength(context: Context) -> np.ndarray:
    return context.strength


@numeric("the interval from the previous note in semitones")
def int_prev(context: Context) -> np.ndarray:
    return np.abs(context.step_in)


@numeric("the interval to the next note in semitones")
def int_next(context: Context) -> np.ndarray:
    return np.abs(context.step_out)


@nominal("the section's tempo", "slow fast")
def global_tempo(context: Context) -> np.ndarray:
    return context.global_tempo


@nominal("the time signature")
def time_signature(context: Context) -> np.ndarray:
    return time_signatures(context.score.bars)[context.bar]


@nominal("the mode of the home key", "major minor")
def mode(context: Context) -> np.ndarray:
    return named(context.home_key // 12, ("major", "minor"))


@nominal("the note's degree in the home key", DEGREES)
def scale_degree(context: Context) -> np.ndarray:
    return named((context.pitch - context.home_key) % 12, DEGREES)


@nominal("the note's standing in the home key", "chromatic diatonic")
def scale_membership(context: Context) -> np.ndarray:
    """A minor key has both sevenths, but only the minor sixth."""
    return named(IN_SCALE[context.home_key, context.notes["pitch"] % 12], ("chromatic", "diatonic"))


@nominal("the direction from the previous note", DIRECTIONS)
def dir_prev(context: Context) -> np.ndarray:
    return by_sign(context.step_in, DIRECTIONS)


@nominal("the direction to the next note", DIRECTIONS)
def dir_next(context: Context) -> np.ndarray:
    return by_sign(context.step_out, DIRECTIONS)


@nominal("the melody's direction into and out of the note", paired(DIRECTIONS))
def contour(context: Context) -> np.ndarray:
    return pairs(context.step_in, context.step_out, DIRECTIONS)


@nominal("the motion from the previous note", "unison step skip leap")
def abstract_int_prev(context: Context) -> np.ndarray:
    return _interval_class(context.step_in)


@nominal("the motion to the next note", "unison step skip leap")
def abstract_int_next(context: Context) -> np.ndarray:
    return _interval_class(context.step_out)


@nominal("the note's length against the beat", LENGTHS)
def abstract_duration(context: Context) -> np.ndarray:
    return by_sign(context.duration - context.beat_length, LENGTHS)


@nominal("the previous note's length against this one", LENGTHS)
def abstract_prev_duration(context: Context) -> np.ndarray:
    return by_sign(previous(context.duration) - context.duration, LENGTHS)


@nominal("the next note's length against this one", LENGTHS)
def abstract_next_duration(context: Context) -> np.ndarray:
    return by_sign(following(context.duration) - context.duration, LENGTHS)


@nominal("the length of the previous and the next note against this one", paired(LENGTHS))
def abstract_duration_context(context: Context) -> np.ndarray:
    duration = context.duration
    return pairs(context.before(duration) - duration, context.after(duration) - duration, LENGTHS)


@nominal("the note's value", "plain dotted tied tuplet")
def note_value(context: Context) -> np.ndarray:
    """Dotted with one dot or two; tied if no single plain or dotted note is that long."""
    quarters = duration_quarter(context)
    cases = {
        "plain": np.log2(quarters) % 1 == 0,
        "dotted": (np.log2(quarters / 3) % 1 == 0) | (np.log2(quarters / 7) % 1 == 0),
        "tied": quarters * 64 % 1 == 0,
    }
    return first_of(cases, "tuplet")


@nominal("the note's place in the bar", "downbeat on-beat off-beat")
@metrical
def metr_position(context: Context) -> np.ndarray:
    cases = {"downbeat": context.strength == DOWNBEAT, "on-beat": context.strength >= BEAT}
    return first_of(cases, "off-beat")


@nominal("the previous note's place in the metre", _STRENGTHS)
@metrical
def abstract_prev_strength(context: Context) -> np.ndarray:
    return by_sign(previous(context.strength) - context.strength, _STRENGTHS)


@nominal("the next note's place in the metre", _STRENGTHS)
@metrical
def abstract_next_strength(context: Context) -> np.ndarray:
    return by_sign(following(context.strength) - context.strength, _STRENGTHS)


@nominal("the note's rhythm", "regular syncopated")
@metrical
def syncopation(context: Context) -> np.ndarray:
    """Syncopated if it is held over the next beat, and that is stronger than its own place."""
    to_next_beat = (1 - context.beat % 1) * context.beat_length
    stronger = places(context.score, context.onset + to_next_beat).strength > context.strength
    return named(stronger & (context.duration > to_next_beat + 1e-3), ("regular", "syncopated"))


def _interval_class(semitones: np.ndarray) -> np.ndarray:
    """A step is a second, a skip a third or a perfect fourth, and a leap anything wider."""
    size = np.abs(semitones)
    return first_of({"unison": size == 0, "step": size <= 2, "skip": size <= 5, "leap": size > 5})
