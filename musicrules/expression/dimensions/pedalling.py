"""Pedalling: how deep the sustain pedal is when a note is struck."""

import numpy as np

from musicrules.expression.dimension import Dimension, ExpressiveClass, Shaping, Touch
from musicrules.expression.pedals import DOWN, HALF_DOWN, Pedal
from musicrules.expression.playing import Playing

_DEEPEST = 127


def _measure(playing: Playing) -> np.ndarray:
    return Pedal(playing.alignment.performance).depth_at(playing.onset_sec)


def _classify(playing: Playing, depth: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "pedalled": depth >= DOWN,
        "unpedalled": depth < HALF_DOWN,
        "half_pedalled": ~np.isnan(depth),
    }


def _play(touch: Touch, depth: np.ndarray) -> None:
    touch.pedal += depth / _DEEPEST


DIMENSION = Dimension(
    name="pedalling",
    meaning="the use of the sustain pedal",
    measurement="pedal",
    measurement_meaning="the sustain pedal's depth at the strike (0 to 127)",
    unit="pedal depth, 0 to 127",
    neutral=(HALF_DOWN + DOWN) / 2,
    classes=(
        ExpressiveClass("pedalled", 1, "struck with the sustain pedal at least half way down"),
        ExpressiveClass("unpedalled", -1, "struck with the pedal less than a quarter down"),
        ExpressiveClass("half_pedalled", 0, "struck with the pedal a quarter to half way down"),
    ),
    measure=_measure,
    classify=_classify,
    wording=lambda depth: (
        f"the pedal is {depth / _DEEPEST:.0%} down" if depth else "the pedal is up"
    ),
    shaping=Shaping(
        column="pedal",
        usual_amounts={"pedalled": _DEEPEST, "unpedalled": 0},
        limits=(0, _DEEPEST),
        plan=lambda depth: np.nan_to_num(depth).clip(0, _DEEPEST),
        play=_play,
    ),
    is_usual=False,
)
