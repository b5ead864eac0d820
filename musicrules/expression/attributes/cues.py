"""Counts of cues that point the same way.

A rule of four conditions cannot say "any three of these six", which is how accents and breaks
work. Each count adds up familiar cues, one point each; what the composer wrote out counts twice.

Counts of cues
--------------
Each cue is one point unless it says otherwise. A note's length includes any rest after it, and a
stress (sf or an accent) raises its dynamic by three levels, as from p to f.

emphasis
    How much a note stands out from the one before. It gains for being higher, and again if by more
    than a minor third; for a stronger place in the metre; for being on the downbeat or middle beat;
    for being longer; for being the first to be struck with other notes; and for a louder mark (2).
    It loses for the reverse of each, for ending a slur, and for being among the last three notes
    before a rest.
prominence
    The note's ``emphasis``. It gains for mf or louder, and for lying more than a minor third above
    the melody's median. It loses for mp or softer, and for lying as far below.
arrival
    The weight of the next note. That note gains for a stronger place in the metre; for being on a
    beat, and again on the downbeat; for being longer, and again if more than twice as long; for
    starting a slur; for being reached by more than a fourth; for a fuller chord; and for grace
    notes (2).
arrival_change
    The next note's weight less this note's.
separation
    How much the score parts a note from the next. It gains for a staccato mark (2), the same pitch
    (2), a rest, a leap of more than a minor seventh, grace notes on the next note, and a next note
    that is a chord in the same hand. It loses for a slur, for at least two falling steps ahead, and
    for a turning point at the top.
"""

import numpy as np

from musicrules.expression.attributes import form, shape, texture
from musicrules.expression.attributes.definition import numeric
from musicrules.expression.context import Context
from musicrules.model.score import Mark
from musicrules.theory.line import following, previous
from musicrules.theory.metre import BEAT, DOWNBEAT

_MINOR_THIRD, _FOURTH, _MINOR_SEVENTH = 3, 5, 10  # in semitones
_MEZZO = 4.5  # between the levels of mp and mf


@numeric("the note's emphasis over the previous one (higher, longer, stronger beat, louder mark)")
def emphasis(context: Context) -> np.ndarray:
    return (
        _side(context.step_in)
        + _side(context.step_in) * (np.abs(context.step_in) > _MINOR_THIRD)
        + _growth(context.strength)
        + (context.strength > BEAT)
        - previous(context.strength > BEAT)
        + _growth(context.span)
        + _growth(context.struck_with > 0)
        + 2 * _growth(context.dynamics.loudness)
        - _ends_slur(context)
        - (form.notes_to_rest(context) <= 2)
    )


@numeric("the note's prominence (its emphasis, plus a loud passage and a high register)")
def prominence(context: Context) -> np.ndarray:
    height = shape.register(context)
    return (
        emphasis(context)
        + _side(context.dynamics.loudness - _MEZZO)
        + _side(height) * (np.abs(height) > _MINOR_THIRD)
    )


@numeric("the weight of the next note (stronger beat, longer, new slur, leap, fuller chord)")
def arrival(context: Context) -> np.ndarray:
    return following(_weight(context))


@numeric("the weight of the next note less that of this one")
def arrival_change(context: Context) -> np.ndarray:
    return arrival(context) - _weight(context)


@numeric("the separation from the next note (staccato, repeat, leap, chords; less slur, descent)")
def separation(context: Context) -> np.ndarray:
    doubled = texture.doubling(context) > 0
    return (
        2.0 * context.has(Mark.STACCATO | Mark.STACCATISSIMO)
        + 2 * (context.step_out == 0)
        + (context.rest_after > 0)
        + (np.abs(context.step_out) > _MINOR_SEVENTH)
        + following(context.graces > 0)
        + following(doubled)
        - context.slurred
        - (shape.rise_ahead(context) < -1)
        - ((context.step_in > 0) & (context.step_out < 0))
    )


def _weight(context: Context) -> np.ndarray:
    return (
        1.0 * (_growth(context.strength) > 0)
        + (context.strength >= BEAT)
        + (context.strength == DOWNBEAT)
        + (_growth(context.span) > 0)
        + (context.span > 2 * previous(context.span))
        + (context.slurred & ~previous(context.slurred))
        + (np.abs(context.step_in) > _FOURTH)
        + (_growth(context.struck_with) > 0)
        + 2 * (context.graces > 0)
    )


def _ends_slur(context: Context) -> np.ndarray:
    return previous(context.slurred) & ~context.slurred


def _side(values: np.ndarray) -> np.ndarray:
    return np.sign(np.nan_to_num(values))


def _growth(values: np.ndarray) -> np.ndarray:
    """Give 1 where a note has more than the previous one, -1 where it has less, else 0."""
    return _side(values - previous(values.astype(float)))
