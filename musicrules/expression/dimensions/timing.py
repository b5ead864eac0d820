"""Timing: whether a note takes more or less time than the one before (Widmer, section 2.2)."""

from functools import partial

import numpy as np

from musicrules.expression.dimension import (
    Curve,
    Dimension,
    ExpressiveClass,
    Shaping,
    Touch,
    accumulate,
)
from musicrules.expression.playing import DECIMALS, Playing
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.transcription import LEAST_TIMING_SEC
from musicrules.theory.timeline import span_at

_USUAL_STRETCH = 1.15  # plainly heard, and still in time
_MAX_STRETCH = 2.0  # beyond half or twice the tempo, a listener hears other note values
MAX_RATIO = 8  # a change beyond this is a pause, a free passage or a wrong match, and no tempo


def _measure(playing: Playing) -> np.ndarray:
    ratio = playing.steady_period / playing.line.before(playing.steady_period)
    return np.where(np.maximum(ratio, 1 / ratio) > MAX_RATIO, np.nan, ratio)


def _classify(playing: Playing, ratio: np.ndarray) -> dict[str, np.ndarray]:
    limit = 1 + playing.settings.timing_threshold
    slower, faster = ratio > limit, ratio < round(1 / limit, DECIMALS)
    if playing.settings.running_tempo:
        melody = playing.melody
        running = _running_period(melody)[span_at(melody.line.onset, playing.line.onset)]
        against_running = (playing.steady_period / running).round(DECIMALS)
        slower, faster = slower & (against_running > 1), faster & (against_running < 1)
    if playing.alignment.performance.transcribed:
        played_sec = playing.steady_period * playing.line.span
        is_clear = abs(played_sec - played_sec / ratio).round(DECIMALS) >= LEAST_TIMING_SEC
        slower, faster = slower & is_clear, faster & is_clear
    return {"ritardando": slower, "accelerando": faster}


def _running_period(playing: Playing) -> np.ndarray:
    """Seconds a tick over the ``running_tempo`` notes before each note, within its section."""
    period, span, section = playing.steady_period, playing.line.span, playing.section
    seconds = np.append(0, np.nancumsum(period * span))
    ticks = np.append(0, np.cumsum(span * ~np.isnan(period)))
    here, count = np.arange(len(period)), int(playing.settings.running_tempo)
    start = np.maximum(here - count, np.searchsorted(section, section))
    written = ticks[here] - ticks[start]
    return (seconds[here] - seconds[start]) / np.where(written > 0, written, np.nan)


def _definition(side: str, settings: ExpressionSettings) -> str:
    share, notes = settings.timing_threshold, int(settings.running_tempo)
    margin = f"over {100 * share:.6g}% " if share else ""
    change = (
        f"lengthened, taking {margin}more time a beat"
        if side == "slower"
        else f"shortened, going {margin}faster"
    )
    running = f", and also {side} than the tempo of the {notes} notes before it" if notes else ""
    return f"{change} than the previous note{running}"


def _wording(ratio: float) -> str:
    side = "longer" if ratio > 1 else "shorter"
    return f"the beat is {abs(ratio - 1):.0%} {side} than just before"


def _play(touch: Touch, stretch: np.ndarray) -> None:
    touch.stretch *= stretch


DIMENSION = Dimension(
    name="timing",
    meaning="the change of tempo",
    measurement="tempo_ratio",
    measurement_meaning="the beat period over the previous note's",
    unit="ratio",
    neutral=1,
    ratio=True,
    cut=(1 / _MAX_STRETCH, _MAX_STRETCH),
    classes=(
        ExpressiveClass("ritardando", 1, partial(_definition, "slower")),
        ExpressiveClass("accelerando", -1, partial(_definition, "faster")),
    ),
    measure=_measure,
    classify=_classify,
    wording=_wording,
    curve=Curve("tempo", "beat_period_sec", "beats a minute", is_period=True),
    shaping=Shaping(
        column="stretch",
        usual_amounts={"ritardando": _USUAL_STRETCH, "accelerando": 1 / _USUAL_STRETCH},
        limits=(1 / _MAX_STRETCH, _MAX_STRETCH),
        is_change=True,
        # Ratios are averaged and summed as logarithms, and one long pause must not dominate.
        additive=lambda ratios: np.log(np.clip(ratios, 1 / _MAX_STRETCH, _MAX_STRETCH)),
        plan=lambda steps: np.exp(accumulate(steps, np.log(_MAX_STRETCH))),
        play=_play,
        as_curve=lambda stretch, tempo: tempo * np.median(stretch) / stretch,
    ),
)
