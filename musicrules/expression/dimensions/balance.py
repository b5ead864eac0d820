"""Balance: whether a note is louder or softer than the others that are written with it."""

import numpy as np

from musicrules.expression.dimension import (
    Curve,
    Dimension,
    ExpressiveClass,
    Shaping,
    Touch,
    outside,
)
from musicrules.expression.playing import Playing

_STEP = 8  # in velocity, as from mp to mf
_PLAIN = 14.0  # about two dynamic marks: an Alberti bass is p under a melody in mf
_RANGE = (-40.0, 40.0)  # as from pp to ff
_LIMIT = f"than the rest of its chord by over {_STEP} in MIDI velocity"


def _measure(playing: Playing) -> np.ndarray:
    return playing.strikes.against_chord(playing.strikes.trusted("velocity"))[playing.line.rows]


def _play(touch: Touch, balance: np.ndarray) -> None:
    touch.loudness -= balance[touch.leader]
    touch.loudness[touch.melody] += balance


DIMENSION = Dimension[Playing](
    name="voicing",
    meaning="the note's loudness within its chord",
    measurement="balance",
    measurement_meaning="the velocity less the mean of the other notes written at that moment",
    unit="MIDI velocity above the chord",
    neutral=0,
    classes=(
        ExpressiveClass("brought_out", 1, f"louder {_LIMIT}"),
        ExpressiveClass("subdued", -1, f"softer {_LIMIT}"),
        ExpressiveClass("blended", 0, "about as loud as the rest of its chord"),
    ),
    measure=_measure,
    classify=outside(-_STEP, _STEP, "subdued", "brought_out", "blended"),
    wording="velocity {:+.0f} against the rest of its chord".format,
    curve=Curve("balance", "balance", "MIDI velocity above the chord"),
    shaping=Shaping(
        column="balance",
        usual_amounts={"brought_out": _PLAIN + _STEP, "subdued": -_PLAIN},
        limits=_RANGE,
        plan=lambda balance: np.nan_to_num(balance, nan=_PLAIN).clip(*_RANGE),
        play=_play,
    ),
    is_usual=False,
)
