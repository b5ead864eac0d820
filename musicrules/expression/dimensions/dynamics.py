"""Dynamics: whether a note is louder or softer than the one before (Widmer, section 2.2)."""

from dataclasses import replace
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
from musicrules.expression.playing import Playing
from musicrules.expression.settings import ExpressionSettings
from musicrules.theory.groups import group_means

_USUAL_STEP = 8.0  # in velocity, as from mp to mf
_MAX_LOUDNESS = 30.0  # either side of the basic level, as from mf to fff


def _classify(playing: Playing, change: np.ndarray) -> dict[str, np.ndarray]:
    velocity, step = playing.velocity, playing.settings.velocity_threshold
    mean = group_means(playing.line.strand, velocity)[playing.line.strand]
    return {
        "crescendo": (change > step) & (velocity > mean),
        "diminuendo": (change < -step) & (velocity < mean),
    }


def _classes(whole: str) -> tuple[ExpressiveClass, ...]:
    return (
        ExpressiveClass("crescendo", 1, partial(_definition, "louder", whole)),
        ExpressiveClass("diminuendo", -1, partial(_definition, "softer", whole)),
    )


def _definition(side: str, whole: str, settings: ExpressionSettings) -> str:
    step = settings.velocity_threshold
    margin = f" by over {step:g} in MIDI velocity" if step else ""
    return f"{side} than the previous note{margin}, and also {side} than {whole} on average"


def _play(touch: Touch, loudness: np.ndarray) -> None:
    touch.loudness += loudness[touch.leader]


DIMENSION = Dimension(
    name="dynamics",
    meaning="the change of loudness",
    measurement="velocity_change",
    measurement_meaning="the velocity less the previous note's",
    unit="MIDI velocity",
    neutral=0,
    classes=_classes("the piece's melody"),
    measure=lambda playing: playing.velocity - playing.line.before(playing.velocity),
    classify=_classify,
    wording="velocity {:+.0f} against the note before".format,
    curve=Curve("dynamics", "velocity", "MIDI velocity"),
    shaping=Shaping(
        column="loudness",
        usual_amounts={"crescendo": _USUAL_STEP, "diminuendo": -_USUAL_STEP},
        limits=(-_MAX_LOUDNESS, _MAX_LOUDNESS),
        is_change=True,
        plan=lambda steps: accumulate(steps, _MAX_LOUDNESS),
        play=_play,
        as_curve=lambda loudness, velocity: velocity - np.median(loudness) + loudness,
    ),
)

IN_VOICES = replace(DIMENSION, classes=_classes("its voice"))
