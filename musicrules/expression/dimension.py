"""What an expressive dimension is: one thing that a pianist varies, such as timing.

The modules in :mod:`musicrules.expression.dimensions` are the instances. Tables, learning,
reports, plots and rendering know of a dimension only what its :class:`Dimension` states.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from musicrules.expression.settings import ExpressionSettings
from musicrules.model.score import Score
from musicrules.tables.scales import Scale
from musicrules.tables.schema import Column

Facts = TypeVar("Facts")
"""What a unit's dimensions measure: a `Playing` for notes, `PlayedSpans` for beats and the like."""


class ExpressiveClass(NamedTuple):
    """One value of a dimension's label column."""

    name: str
    side: Literal[-1, 0, 1]  # below, around or above the dimension's neutral value
    definition: str | Callable[[ExpressionSettings], str]  # in words; a function if limits vary

    def defined(self, settings: ExpressionSettings) -> str:
        """Say which notes the class has under these settings."""
        return self.definition if isinstance(self.definition, str) else self.definition(settings)


class Curve(NamedTuple):
    """What is plotted of a dimension, note by note."""

    name: str  # as users ask for it
    column: str
    axis: str
    is_period: bool = False  # the column holds seconds, which are drawn as a rate a minute


@dataclass
class Touch:
    """How a score is about to be played. Each rendered dimension changes its part of it."""

    score: Score
    melody: np.ndarray  # rows of ``score.notes``
    leader: np.ndarray  # for each note, the place in ``melody`` of the note that it follows
    stretch: np.ndarray  # for each melody note, its beat period over the basic one
    loudness: np.ndarray  # for each note, its velocity above the basic level
    held: np.ndarray  # for each note, the share of its length that the key is down
    delay_sec: np.ndarray  # for each note, how long after its written moment it is struck
    pedal: np.ndarray  # for each melody note, how far the sustain pedal is down, from 0 to 1


@dataclass(frozen=True, kw_only=True)
class Shaping:
    """How a dimension's rules are rendered.

    Attributes
    ----------
    column
        The column of the plan that holds the result.
    usual_amounts
        Each class's measurement, for a rule without training notes, such as one typed by hand.
    limits
        The least and the greatest value of ``column`` that rules with amounts may give.
    is_change
        Whether the measurement is the step in ``column`` from the note before, and not its value.
    additive
        Puts measurements on a scale on which they can be averaged.
    plan
        From each melody note's amount on that scale (NaN without a rule) to ``column``.
    play
        Changes the touch by the values of ``column``.
    as_curve
        Draws the values of ``column`` on the dimension's curve, given the pianist's median there.
    """

    column: str
    usual_amounts: Mapping[str, float]
    limits: tuple[float, float]
    is_change: bool = False
    additive: Callable[[np.ndarray], np.ndarray] = np.asarray
    plan: Callable[[np.ndarray], np.ndarray]
    play: Callable[[Touch, np.ndarray], None]
    as_curve: Callable[[np.ndarray, float], np.ndarray] = lambda planned, _: planned


@dataclass(frozen=True, kw_only=True)
class Dimension(Generic[Facts]):
    """A measurement of each note, beat, bar or phrase, and the classes that follow from it.

    Attributes
    ----------
    name, meaning
        The label column, and a noun phrase for what it says.
    measurement, measurement_meaning, unit
        The measured column, a noun phrase for it, and its unit.
    neutral
        The measurement of a note to which the pianist does nothing.
    classes
        A note takes the first that holds. Rules are learned by default for those with a side.
    measure
        Gives each row's measurement, NaN where there is none to trust.
    classify
        From the measurements, marks the notes of each class, by its name.
    wording
        Says one note's measurement, to follow its class in a caption.
    curve
        What to plot, if not the measurement in its unit.
    ratio, cut
        For rules with amounts: whether they multiply, and the values at which it is cut.
    shaping
        How it is rendered, if at all.
    is_usual
        Whether its classes are learned when none are named.
    """

    name: str
    meaning: str
    measurement: str
    measurement_meaning: str
    unit: str
    neutral: float
    classes: tuple[ExpressiveClass, ...]
    measure: Callable[[Facts], np.ndarray]
    classify: Callable[[Facts, np.ndarray], dict[str, np.ndarray]]
    wording: Callable[[float], str]
    curve: Curve | None = None
    ratio: bool = False
    cut: tuple[float | None, float | None] = (None, None)
    shaping: Shaping | None = None
    is_usual: bool = True

    @property
    def scale(self) -> Scale:
        return Scale(self.ratio, *self.cut, self.neutral)

    @property
    def columns(self) -> tuple[Column, Column]:
        """The measurement's column and the label's."""
        measured = Column(
            self.measurement, "numeric", "measurement", self.measurement_meaning, scale=self.scale
        )
        return measured, Column(self.name, "nominal", "label", self.meaning)

    @property
    def sides(self) -> dict[str, int]:
        return {name: side for name, side, _ in self.classes}

    @property
    def plotted(self) -> Curve:
        return self.curve or Curve(self.name, self.measurement, self.unit)


def outside(
    low: float, high: float, below: str, above: str, between: str | None = None
) -> Callable[[object, np.ndarray], dict[str, np.ndarray]]:
    """Classify by two fixed limits, with or without a class for what lies between them."""

    def classify(_: object, measured: np.ndarray) -> dict[str, np.ndarray]:
        marked = {below: measured < low, above: measured > high}
        return marked | ({between: ~np.isnan(measured)} if between else {})

    return classify


def accumulate(steps: np.ndarray, limit: float) -> np.ndarray:
    """Add up note-to-note changes; a note without one goes halfway back to the basic level.

    Examples
    --------
    >>> accumulate(np.array([8, 8, np.nan, np.nan]), limit=12).tolist()
    [8.0, 12.0, 6.0, 3.0]
    """
    levels, level = np.zeros(len(steps)), 0.0
    for row, step in enumerate(steps.tolist()):
        level = level / 2 if math.isnan(step) else max(-limit, min(limit, level + step))
        levels[row] = level
    return levels
