"""Asynchrony: whether a note comes before or after the others that are written with it."""

import numpy as np

from musicrules.expression.dimension import Dimension, ExpressiveClass, Shaping, Touch, outside
from musicrules.expression.playing import TOGETHER_SEC, Playing
from musicrules.model.score import Mark

_WIDEST_SEC = 1.0  # further from its chord, a note is a wrong match or part of a free passage
_SPREAD_SEC = 0.15  # a few widely rolled chords must not decide an amount
_USUAL_SEC = 0.045  # clearly apart, and still one chord
_LIMIT = f"{1000 * TOGETHER_SEC:.0f} ms"


def _measure(playing: Playing) -> np.ndarray:
    # The strike that is matched with a trill need not be its first.
    is_trilled = playing.alignment.score.has(Mark.ORNAMENT)
    onset_sec = np.where(is_trilled, np.nan, playing.strikes.trusted("onset_sec"))
    delay = playing.strikes.against_chord(onset_sec)[playing.line.rows]
    return np.where(np.abs(delay) > _WIDEST_SEC, np.nan, delay)


def _wording(delay: float) -> str:
    return f"{1000 * abs(delay):.0f} ms {'after' if delay > 0 else 'before'} the rest of its chord"


def _play(touch: Touch, asynchrony_sec: np.ndarray) -> None:
    """The accompaniment moves, so that the melody keeps the timing that its own rules give it."""
    touch.delay_sec -= asynchrony_sec[touch.leader]
    touch.delay_sec[touch.melody] += asynchrony_sec


DIMENSION = Dimension[Playing](
    name="asynchrony",
    meaning="the note's timing within its chord",
    measurement="asynchrony_sec",
    measurement_meaning="the onset less the mean onset of the other notes written at that moment",
    unit="seconds after the chord",
    neutral=0,
    classes=(
        ExpressiveClass("leading", -1, f"struck over {_LIMIT} before the rest of its chord"),
        ExpressiveClass("lagging", 1, f"struck over {_LIMIT} after the rest of its chord"),
        ExpressiveClass("synchronous", 0, f"struck within {_LIMIT} of the rest of its chord"),
    ),
    measure=_measure,
    classify=outside(-TOGETHER_SEC, TOGETHER_SEC, "leading", "lagging", "synchronous"),
    wording=_wording,
    cut=(-_SPREAD_SEC, _SPREAD_SEC),
    shaping=Shaping(
        column="asynchrony_sec",
        usual_amounts={"leading": -_USUAL_SEC, "lagging": _USUAL_SEC},
        limits=(-_SPREAD_SEC, _SPREAD_SEC),
        plan=lambda delay: np.nan_to_num(delay).clip(-_SPREAD_SEC, _SPREAD_SEC),
        play=_play,
    ),
    is_usual=False,
)
