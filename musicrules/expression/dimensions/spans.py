"""The dimensions of a beat or a bar: its tempo, its loudness and its pedalling."""

import numpy as np

from musicrules.expression.dimension import Curve, Dimension, ExpressiveClass, outside
from musicrules.expression.dimensions.timing import MAX_RATIO
from musicrules.expression.units.spans import PlayedSpans
from musicrules.theory.line import previous
from musicrules.wording.numbers import counted

TEMPO_STEP = 1.05  # about the least change of tempo that listeners notice
TEMPO_RANGE = (0.5, 2.0)  # beyond these, a listener hears other note values
LOUDNESS_STEP = 4  # in velocity; half the way from mp to mf
BY_TEMPO_STEP = f"over {TEMPO_STEP - 1:.0%}"
BY_LOUDNESS_STEP = f"by over {LOUDNESS_STEP} in MIDI velocity"


def tempo_words(ratio: float, other: str) -> str:
    if round(ratio, 2) == 1:
        return f"as fast as {other}"
    return f"{abs(ratio - 1):.0%} {'faster' if ratio > 1 else 'slower'} than {other}"


def _plausible(ratio: np.ndarray) -> np.ndarray:
    return np.where(np.maximum(ratio, 1 / ratio) > MAX_RATIO, np.nan, ratio)


def _tempo_change(played: PlayedSpans) -> np.ndarray:
    """Two beats under one held chord have the same tempo only because nothing tells them apart."""
    is_told = played.clock.anchors_within(previous(played.spans.start), played.spans.stop) > 0
    return _plausible(np.where(is_told, played.pace / previous(played.pace), np.nan))


def _loudness_change(played: PlayedSpans) -> np.ndarray:
    change = played.loudness - previous(played.loudness)
    return np.where(previous(played.section) == played.section, change, np.nan)


TEMPO_LEVEL = Dimension[PlayedSpans](
    name="tempo_level",
    meaning="the tempo against the section's",
    measurement="relative_tempo",
    measurement_meaning="the tempo over the section's median tempo",
    unit="ratio",
    neutral=1,
    ratio=True,
    cut=TEMPO_RANGE,
    classes=(
        ExpressiveClass("broadened", -1, f"{BY_TEMPO_STEP} slower than is usual in its section"),
        ExpressiveClass("hurried", 1, f"{BY_TEMPO_STEP} faster than is usual in its section"),
        ExpressiveClass("in_tempo", 0, "at about the usual tempo of its section"),
    ),
    measure=lambda played: _plausible(played.pace / played.section_pace),
    classify=outside(1 / TEMPO_STEP, TEMPO_STEP, "broadened", "hurried", "in_tempo"),
    wording=lambda ratio: tempo_words(ratio, "its section"),
    curve=Curve("tempo", "tempo_bpm", "beats a minute"),
)

TEMPO_TREND = Dimension[PlayedSpans](
    name="tempo_trend",
    meaning="the change of tempo",
    measurement="tempo_change",
    measurement_meaning="the tempo over that of the one before",
    unit="ratio",
    neutral=1,
    ratio=True,
    cut=TEMPO_RANGE,
    classes=(
        ExpressiveClass("slowing", -1, f"{BY_TEMPO_STEP} slower than the one before"),
        ExpressiveClass("quickening", 1, f"{BY_TEMPO_STEP} faster than the one before"),
    ),
    measure=_tempo_change,
    classify=outside(1 / TEMPO_STEP, TEMPO_STEP, "slowing", "quickening"),
    wording=lambda ratio: tempo_words(ratio, "the one before"),
)

LOUDNESS_LEVEL = Dimension[PlayedSpans](
    name="loudness_level",
    meaning="the loudness against the section's",
    measurement="relative_loudness",
    measurement_meaning="the mean velocity less the section's",
    unit="MIDI velocity",
    neutral=0,
    classes=(
        ExpressiveClass("played_loud", 1, f"louder than its section {BY_LOUDNESS_STEP}"),
        ExpressiveClass("played_soft", -1, f"softer than its section {BY_LOUDNESS_STEP}"),
        ExpressiveClass("played_medium", 0, "about as loud as its section"),
    ),
    measure=lambda played: played.loudness - played.section_loudness,
    classify=outside(-LOUDNESS_STEP, LOUDNESS_STEP, "played_soft", "played_loud", "played_medium"),
    wording="velocity {:+.0f} against its section".format,
    curve=Curve("dynamics", "loudness", "MIDI velocity"),
)

LOUDNESS_TREND = Dimension[PlayedSpans](
    name="loudness_trend",
    meaning="the change of loudness",
    measurement="loudness_change",
    measurement_meaning="the mean velocity less that of the one before",
    unit="MIDI velocity",
    neutral=0,
    classes=(
        ExpressiveClass("swelling", 1, f"louder than the one before {BY_LOUDNESS_STEP}"),
        ExpressiveClass("fading", -1, f"softer than the one before {BY_LOUDNESS_STEP}"),
    ),
    measure=_loudness_change,
    classify=outside(-LOUDNESS_STEP, LOUDNESS_STEP, "fading", "swelling"),
    wording="velocity {:+.0f} against the one before".format,
)

PEDAL_USE = Dimension[PlayedSpans](
    name="pedal_use",
    meaning="how much of it is pedalled",
    measurement="pedal_share",
    measurement_meaning="the share of the time that the sustain pedal is down",
    unit="share of the time under pedal",
    neutral=0.5,
    classes=(
        ExpressiveClass("mostly_pedalled", 1, "under the pedal for over two thirds of its time"),
        ExpressiveClass("mostly_dry", -1, "under the pedal for less than a third of its time"),
        ExpressiveClass("partly_pedalled", 0, "under the pedal for about half of its time"),
    ),
    measure=lambda played: played.pedal.share_down(played.onset_sec, played.end_sec),
    classify=outside(1 / 3, 2 / 3, "mostly_dry", "mostly_pedalled", "partly_pedalled"),
    wording="the pedal is down for {:.0%} of the time".format,
    curve=Curve("pedalling", "pedal_share", "share of the time under pedal"),
)

# In legato pedalling the foot rises with the new chord, a little before or after the beat. It goes
# down again well within the beat, so the presses are counted.
PEDAL_RENEWAL = Dimension[PlayedSpans](
    name="pedal_renewal",
    meaning="whether the pedal is taken anew",
    measurement="pedal_changes",
    measurement_meaning="the number of times that the sustain pedal goes down",
    unit="pedal changes",
    neutral=0.5,
    classes=(
        ExpressiveClass("new_pedal", 1, "given a new pedal, once or more"),
        ExpressiveClass("no_new_pedal", -1, "played with the pedal left up, kept down or lifted"),
    ),
    measure=lambda played: played.pedal.count_presses(played.onset_sec, played.end_sec),
    classify=outside(0.5, 0.5, "no_new_pedal", "new_pedal"),
    wording=lambda count: f"{count:.0f} {counted('pedal change', count)}",
)

SPAN_DIMENSIONS = (
    *(TEMPO_LEVEL, TEMPO_TREND),
    *(LOUDNESS_LEVEL, LOUDNESS_TREND),
    *(PEDAL_USE, PEDAL_RENEWAL),
)
