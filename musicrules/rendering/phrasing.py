"""How rules for beats, bars and phrases bend the tempo and the loudness.

Both are curves with one value for each step of a grid of ticks: ``slowing``, the logarithm of the
beat period, and ``loudness``, in MIDI velocity.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.expression.dimensions.phrases import phrase_close, phrase_quarters
from musicrules.expression.units.spans import Spans
from musicrules.rendering.amounts import ROUNDS, Amounts, levels, steps
from musicrules.theory.groups import group_means
from musicrules.theory.timeline import span_at

_LIMITS = {"slowing": np.log(2), "loudness": 30.0}  # either way, as for the melody's own rules

Mean = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Averages a curve from some ticks up to others."""


class Level:
    """Each row is raised or lowered as a whole, against its section."""

    has_baseline = False

    def __init__(self, spans: Spans, section: np.ndarray, ticks: np.ndarray) -> None:
        self.spans, self.section, self.ticks = spans, section, ticks
        self.row = span_at(spans.start, ticks)

    def measure(self, mean: Mean) -> np.ndarray:
        level = mean(self.spans.start, self.spans.stop)
        return np.asarray(level - group_means(self.section, level)[self.section])

    def draw(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((values - np.median(values))[self.row])


class Change(Level):
    """Each row is raised or lowered against the one before."""

    def measure(self, mean: Mean) -> np.ndarray:
        return steps(mean(self.spans.start, self.spans.stop))

    def draw(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(levels(values)[self.row])


class Bow(Level):
    """A parabola over each phrase, whose ends lie above its middle half."""

    has_baseline = True

    def measure(self, mean: Mean) -> np.ndarray:
        ticks = phrase_quarters(self.spans)
        ticks[-1] += 1e-6  # the last note's strike is part of the close
        opening, middle, close = map(mean, ticks[:-1], ticks[1:])
        return np.asarray((opening + close) / 2 - middle)

    def draw(self, values: np.ndarray) -> np.ndarray:
        start, _, _, last = phrase_quarters(self.spans)
        # It averages 0 over the phrase, and is 1 higher in the outer quarters than between them.
        height = 2 * (2 * self.progress(start, last) - 1) ** 2 - 2 / 3
        return np.nan_to_num(values[self.row] * height)

    def progress(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return np.asarray(((self.ticks - start[self.row]) / (stop - start)[self.row]).clip(0, 1))


class Close(Bow):
    """A ramp over each phrase's close, which its last note keeps."""

    def measure(self, mean: Mean) -> np.ndarray:
        (start, _, _, last), close = phrase_quarters(self.spans), phrase_close(self.spans)
        return np.asarray(mean(close, last) - mean(start, close))

    def draw(self, values: np.ndarray) -> np.ndarray:
        progress = self.progress(phrase_close(self.spans), phrase_quarters(self.spans)[-1])
        return np.nan_to_num(2 * values[self.row] * progress)


class Gesture(NamedTuple):
    """How a measurement is played: on which curve, in which form, and which way up."""

    curve: str
    form: type[Level]
    sign: int


GESTURES = {
    "velocity": Gesture("loudness", Level, 1),
    "tempo_change": Gesture("slowing", Change, -1),
    "relative_tempo": Gesture("slowing", Level, -1),
    "tempo_bpm": Gesture("slowing", Level, -1),
    "closing_ritardando": Gesture("slowing", Close, 1),
    "tempo_arch": Gesture("slowing", Bow, 1),
    "loudness_change": Gesture("loudness", Change, 1),
    "relative_loudness": Gesture("loudness", Level, 1),
    "loudness": Gesture("loudness", Level, 1),
    "loudness_arch": Gesture("loudness", Bow, -1),
}


class Layer(NamedTuple):
    """The rules of one measurement, and the rows that they speak of."""

    gesture: Gesture
    amounts: Amounts
    spans: Spans
    section: np.ndarray


def phrase(
    curve: str, layers: Sequence[Layer], edges: np.ndarray, so_far: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Give what the layers add to their curve, each supplying what those before it have not.

    Parameters
    ----------
    edges
        The grid's ticks, one more than its steps.
    so_far, weight
        The curve without the layers, and how much each step counts in an average.
    """
    middles = (edges[:-1] + edges[1:]) / 2
    forms = [layer.gesture.form(layer.spans, layer.section, middles) for layer in layers]
    added = np.zeros((len(layers), len(so_far)))

    def summed(values: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Time passes all through a step, but its notes are struck at its start."""
        before = np.append(0, np.cumsum(values))
        if curve == "slowing":
            return np.asarray(np.interp(stop, edges, before) - np.interp(start, edges, before))
        first, last = np.searchsorted(edges[:-1], [start, stop])
        return np.asarray(before[last] - before[first])

    def mean(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        total = summed(weight * (so_far + added.sum(axis=0)), start, stop)
        size = summed(weight, start, stop)
        return np.asarray(total / np.where(size > 0, size, np.nan))

    for _ in range(ROUNDS):
        for place, (layer, form) in enumerate(zip(layers, forms, strict=True)):
            sign = layer.gesture.sign
            values = layer.amounts.top_up(
                sign * form.measure(mean), with_baseline=form.has_baseline
            )
            added[place] = form.draw(sign * values)
    return np.asarray(added.sum(axis=0).clip(-_LIMITS[curve], _LIMITS[curve]))
