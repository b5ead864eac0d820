"""The melody's shape and rhythm beyond the note's two neighbours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musicrules.expression.attributes.definition import metrical, needs, nominal, numeric
from musicrules.expression.attributes.paper import LENGTHS, abstract_duration_context
from musicrules.expression.context import Context
from musicrules.model.score import Detail, Mark
from musicrules.theory.groups import capped, notes_after, notes_before, place_in_group
from musicrules.theory.line import first_of, following, paired, previous
from musicrules.theory.sections import nominal_pace
from musicrules.theory.timeline import span_at

_GRACE_SEC = 0.06  # about the length of a short grace note on the piano
_FLOURISH = 4
_NEARBY = 8  # notes on each side


@numeric("the step from the previous note in semitones (downwards negative)")
def pitch_change(context: Context) -> np.ndarray:
    return context.step_in


@numeric("the step to the next note in semitones (downwards negative)")
def next_pitch_change(context: Context) -> np.ndarray:
    return context.step_out


@numeric("the step into the previous note in semitones (downwards negative)")
def prev_pitch_change(context: Context) -> np.ndarray:
    return previous(context.step_in)


@numeric("the note's height above the melody's median in semitones")
def register(context: Context) -> np.ndarray:
    once = context.notes["pass"] == context.notes["pass"].min()  # whichever repeats are taken
    return context.pitch - np.floor(np.median(context.pitch[once]))


@numeric("the note's height above the notes around it in semitones")
def local_height(context: Context) -> np.ndarray:
    """Above the mean of itself and eight notes on each side, in whole semitones."""
    return (context.pitch - _around(context.pitch).mean(axis=1)).round()


@nominal("the note's place in the melodic outline", "peak trough between")
def melodic_peak(context: Context) -> np.ndarray:
    """A peak is reached from below and has no higher note within eight; a trough the reverse."""
    around = _around(context.pitch)
    cases = {
        "peak": (context.pitch == around.max(axis=1)) & (context.step_in > 0),
        "trough": (context.pitch == around.min(axis=1)) & (context.step_in < 0),
    }
    return first_of(cases, "between")


@numeric("the number of steps that the melody has risen (fallen, if negative)")
def rise_count(context: Context) -> np.ndarray:
    """At most 8. Rests do not interrupt the count."""
    direction = np.sign(np.nan_to_num(context.step_in))
    return direction * capped(notes_before(direction != following(direction)) + 1)


@numeric("the number of steps that the melody will go on rising (falling, if negative)")
def rise_ahead(context: Context) -> np.ndarray:
    """At most 8, and only as far as the next rest."""
    direction = np.sign(np.nan_to_num(context.step_out)) * (context.rest_after == 0)
    return direction * capped(notes_after(direction != following(direction)) + 1)


@numeric("the note's height above the four notes before it in semitones")
def recent_height(context: Context) -> np.ndarray:
    """Above their mean, in whole semitones. The first note stands in for any that are lacking."""
    before = sliding_window_view(np.pad(context.pitch, (4, 0), "edge"), 4)[:-1]
    return (context.pitch - before.mean(axis=1)).round()


@numeric("the time to the next note relative to the time from the previous one")
def span_ratio(context: Context) -> np.ndarray:
    """The last note has no next one, and counts with its own length."""
    return context.span / previous(context.span)


@numeric("the next note's time span (rests included) relative to this one's")
def next_span_ratio(context: Context) -> np.ndarray:
    return following(span_ratio(context))


@numeric("the previous note's time span relative to the one before it")
def prev_span_ratio(context: Context) -> np.ndarray:
    return previous(span_ratio(context))


@nominal("the length of the previous note's neighbours against it", paired(LENGTHS))
def prev_duration_context(context: Context) -> np.ndarray:
    return previous(abstract_duration_context(context))


@nominal("the note's place in a run of equal notes", "first inside last alone")
def run_position(context: Context) -> np.ndarray:
    """The notes of a run are equally long, with no rest between them."""
    return place_in_group(_ends_run(context))


@numeric("the number of equal notes just before this one (at most 8)")
def run_elapsed(context: Context) -> np.ndarray:
    return notes_before(_ends_run(context))


@numeric("the number of equal notes just after this one (at most 8)")
def run_remaining(context: Context) -> np.ndarray:
    return notes_after(_ends_run(context))


@numeric("the note's length relative to the notes around it")
def relative_duration(context: Context) -> np.ndarray:
    """Against the median of itself and eight notes on each side."""
    return context.duration / np.sort(_around(context.duration))[:, _NEARBY]


@numeric("the note's written speed in notes a second")
def notes_per_second(context: Context) -> np.ndarray:
    """By the customary pace of the tempo word, else the metronome mark; a whole number."""
    section = span_at(context.sections.start_tick, context.onset)
    pace = nominal_pace(context.score, context.sections)[section]
    pulse = np.sqrt(context.beat_length * context.score.ticks_per_quarter)
    return (pace / 60 * pulse / context.duration).round()


@numeric("the time that grace notes add to the note (take, if negative), against the previous note")
@needs(Detail.MARKS)
def grace_shift(context: Context) -> np.ndarray:
    """In steps of 7%, ten to a doubling, if grace notes start where their main note is written.

    They then delay it. So the note before seems long, the main note short, and the next long again.
    A flourish of four or more, and the notes that close a trill, come before the beat instead.
    """
    speed = notes_per_second(context).clip(0.5)
    delays = (context.graces > 0) & (context.graces < _FLOURISH)
    delays &= ~previous(context.has(Mark.ORNAMENT))
    delay = np.minimum(_GRACE_SEC * delays, 0.5 / speed)
    gained = (np.nan_to_num(following(delay)) - delay) * speed * context.duration / context.span
    stretch = np.log2((1 + gained).clip(0.5, 2))
    return (10 * np.nan_to_num(stretch - previous(stretch))).clip(-10, 10).round().astype(np.int64)


@numeric("the previous note's written speed in notes a second")
def prev_notes_per_second(context: Context) -> np.ndarray:
    return previous(notes_per_second(context))


@numeric("the next note's written speed in notes a second")
def next_notes_per_second(context: Context) -> np.ndarray:
    return following(notes_per_second(context))


@numeric("the gain in metrical strength from the previous note")
@metrical
def strength_gain(context: Context) -> np.ndarray:
    return context.strength - previous(context.strength)


@numeric("the gain in metrical strength to the next note")
def next_strength_gain(context: Context) -> np.ndarray:
    return following(strength_gain(context))


@numeric("the next note's metrical strength")
@metrical
def next_metr_strength(context: Context) -> np.ndarray:
    return following(context.strength)


@numeric("the previous note's metrical strength")
@metrical
def prev_metr_strength(context: Context) -> np.ndarray:
    return previous(context.strength)


@numeric("the share of the beat that has passed")
@metrical
def beat_phase(context: Context) -> np.ndarray:
    return context.beat % 1


def _ends_run(context: Context) -> np.ndarray:
    return (following(context.duration) != context.duration) | (context.rest_after > 0)


def _around(values: np.ndarray) -> np.ndarray:
    """Give each note's value amid its neighbours', with the melody mirrored at its ends."""
    return sliding_window_view(np.pad(values, _NEARBY, "reflect"), 2 * _NEARBY + 1)
