"""The dimensions of a phrase: its arches of tempo and of loudness, and its closing ritardando.

They are measured from the phrase's first melody note to its last, so a breath or a fermata after it
does not count.
"""

import numpy as np

from musicrules.expression.dimension import Dimension, ExpressiveClass, outside
from musicrules.expression.dimensions.spans import (
    BY_LOUDNESS_STEP,
    BY_TEMPO_STEP,
    LOUDNESS_LEVEL,
    LOUDNESS_STEP,
    PEDAL_USE,
    TEMPO_LEVEL,
    TEMPO_RANGE,
    TEMPO_STEP,
    tempo_words,
)
from musicrules.expression.units.spans import PlayedSpans, Spans

_LEAST_BEATS = 4  # anything shorter is a motif, and has no room for an arch
_MOST_BARS = 24  # anything longer is several phrases whose ends were not found


def phrase_quarters(spans: Spans) -> np.ndarray:
    """Give the ticks of the start, a quarter, three quarters and the last note; NaN if unfit."""
    start, last = spans.start, spans.melody.onset[spans.closing_note]
    is_fit = spans.beats_between(start, last) >= _LEAST_BEATS
    is_fit &= spans.bars_between(start, last) <= _MOST_BARS
    return np.where(is_fit, start + np.outer([0, 0.25, 0.75, 1], last - start), np.nan)


def phrase_close(spans: Spans) -> np.ndarray:
    """Give the tick at which the last quarter begins, or the last bar if that is shorter."""
    _, _, last_quarter, last = phrase_quarters(spans)
    return np.maximum(last_quarter, last - spans.melody.bar_length[spans.closing_note])


def _quarters(played: PlayedSpans) -> np.ndarray:
    ticks = phrase_quarters(played.spans)
    is_told = played.clock.anchors_within(ticks[0], ticks[-1]) >= _LEAST_BEATS - 1
    return np.where(is_told, ticks, np.nan)


def _tempo_arch(played: PlayedSpans) -> np.ndarray:
    ticks = _quarters(played)
    opening, middle, close = map(played.clock.taken, ticks[:-1], ticks[1:])
    return (opening + close) / middle


def _loudness_arch(played: PlayedSpans) -> np.ndarray:
    ticks = _quarters(played)
    ticks[-1] += 1  # the last note is part of the close
    opening, middle, close = map(played.loudness_between, ticks[:-1], ticks[1:])
    return middle - (opening + close) / 2


def _closing_ritardando(played: PlayedSpans) -> np.ndarray:
    start, _, _, last = _quarters(played)
    close = phrase_close(played.spans)
    return played.pace_between(start, close) / played.pace_between(close, last)


PHRASE_DIMENSIONS = (
    Dimension[PlayedSpans](
        name="tempo_shape",
        meaning="the shape of the phrase's tempo",
        measurement="tempo_arch",
        measurement_meaning="the tempo of the phrase's middle half over that of its two ends",
        unit="middle over ends",
        neutral=1,
        ratio=True,
        cut=TEMPO_RANGE,
        classes=(
            ExpressiveClass("tempo_arched", 1, f"{BY_TEMPO_STEP} faster in the middle"),
            ExpressiveClass("tempo_dipped", -1, f"{BY_TEMPO_STEP} slower in the middle"),
            ExpressiveClass("tempo_flat", 0, "about as fast in the middle as at its ends"),
        ),
        measure=_tempo_arch,
        classify=outside(1 / TEMPO_STEP, TEMPO_STEP, "tempo_dipped", "tempo_arched", "tempo_flat"),
        wording=lambda ratio: f"the middle is {tempo_words(ratio, 'the ends')}",
    ),
    Dimension[PlayedSpans](
        name="loudness_shape",
        meaning="the shape of the phrase's loudness",
        measurement="loudness_arch",
        measurement_meaning="the mean velocity of the phrase's middle half less that of its ends",
        unit="MIDI velocity, middle less ends",
        neutral=0,
        classes=(
            ExpressiveClass("loudness_arched", 1, f"louder in the middle {BY_LOUDNESS_STEP}"),
            ExpressiveClass("loudness_dipped", -1, f"softer in the middle {BY_LOUDNESS_STEP}"),
            ExpressiveClass("loudness_flat", 0, "about as loud in the middle as at its ends"),
        ),
        measure=_loudness_arch,
        classify=outside(
            -LOUDNESS_STEP, LOUDNESS_STEP, "loudness_dipped", "loudness_arched", "loudness_flat"
        ),
        wording="velocity {:+.0f} in the middle against the ends".format,
    ),
    Dimension[PlayedSpans](
        name="closing_tempo",
        meaning="the tempo at the phrase's close",
        measurement="closing_ritardando",
        measurement_meaning="the beat period in the phrase's last bar over that before it",
        unit="closing beat period, relative",
        neutral=1,
        ratio=True,
        cut=TEMPO_RANGE,
        classes=(
            ExpressiveClass("slowed_close", 1, f"{BY_TEMPO_STEP} slower at its close"),
            ExpressiveClass("hurried_close", -1, f"{BY_TEMPO_STEP} faster at its close"),
            ExpressiveClass("strict_close", 0, "closed in tempo"),
        ),
        measure=_closing_ritardando,
        classify=outside(
            1 / TEMPO_STEP, TEMPO_STEP, "hurried_close", "slowed_close", "strict_close"
        ),
        wording=lambda ratio: f"the close is {tempo_words(1 / ratio, 'the rest')}",
    ),
    *(TEMPO_LEVEL, LOUDNESS_LEVEL, PEDAL_USE),
)
