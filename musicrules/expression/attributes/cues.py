"""Counts of cues that point the same way.

A rule of four conditions cannot say "any three of these six", which is how accents and breaks
work. Each count adds up familiar cues, one point each; what the composer wrote out counts twice.
"""

import numpy as np

from musicrules.expression.attribute_set import AttributeSet
from musicrules.expression.attributes import form, shape, texture
from musicrules.expression.context import Context
from musicrules.model.score import Mark
from musicrules.theory.line import following, previous
from musicrules.theory.metre import BEAT, DOWNBEAT

ATTRIBUTES = AttributeSet()
numeric = ATTRIBUTES.numeric

_THIRD, _FOURTH = 3, 5
_MEZZO = 4.5


@numeric("the note's emphasis over the previous one (higher, longer, stronger beat, louder mark)")
def emphasis(line: Context) -> np.ndarray:
    return (
        _side(line.step_in)
        + _side(line.step_in) * (np.abs(line.step_in) > _THIRD)
        + _growth(line.strength)
        + (line.strength > BEAT)
        - previous(line.strength > BEAT)
        + _growth(line.span)
        + _growth(line.struck_with > 0)
        + 2 * _growth(line.dynamics.loudness)
        - _ends_slur(line)
        - (form.notes_to_rest(line) <= 2)
    )


@numeric("the note's prominence (its emphasis, plus a loud passage and a high register)")
def prominence(line: Context) -> np.ndarray:
    height = shape.register(line)
    return (
        emphasis(line)
        + _side(line.dynamics.loudness - _MEZZO)
        + _side(height) * (np.abs(height) > _THIRD)
    )


@numeric("the weight of the next note (stronger beat, longer, new slur, leap, fuller chord)")
def arrival(line: Context) -> np.ndarray:
    return following(_weight(line))


@numeric("the weight of the next note less that of this one")
def arrival_change(line: Context) -> np.ndarray:
    return arrival(line) - _weight(line)


@numeric("the separation from the next note (staccato, repeat, leap, chords; less slur, descent)")
def separation(line: Context) -> np.ndarray:
    doubled = texture.doubling(line) > 0
    return (
        2.0 * line.has(Mark.STACCATO | Mark.STACCATISSIMO)
        + 2 * (line.step_out == 0)
        + (line.rest_after > 0)
        + (np.abs(line.step_out) > 2 * _FOURTH)
        + following(line.graces > 0)
        + following(doubled)
        - line.slurred
        - (shape.rise_ahead(line) < -1)
        - ((line.step_in > 0) & (line.step_out < 0))
    )


def _weight(line: Context) -> np.ndarray:
    return (
        1.0 * (_growth(line.strength) > 0)
        + (line.strength >= BEAT)
        + (line.strength == DOWNBEAT)
        + (_growth(line.span) > 0)
        + (line.span > 2 * previous(line.span))
        + (line.slurred & ~previous(line.slurred))
        + (np.abs(line.step_in) > _FOURTH)
        + (_growth(line.struck_with) > 0)
        + 2 * (line.graces > 0)
    )


def _ends_slur(line: Context) -> np.ndarray:
    return previous(line.slurred) & ~line.slurred


def _side(values: np.ndarray) -> np.ndarray:
    return np.sign(np.nan_to_num(values))


def _growth(values: np.ndarray) -> np.ndarray:
    """Give 1 where a note has more than the previous one, -1 where it has less, else 0."""
    return _side(values - previous(values.astype(float)))
