"""Sounding articulation: for how much of its length a note is heard, with the pedals."""

import numpy as np

from musicrules.expression.dimension import Curve, Dimension, ExpressiveClass
from musicrules.expression.dimensions.articulation import PLAIN_SHARE, of_its_length, share_until
from musicrules.expression.pedals import DOWN, HALF_DOWN, Pedal
from musicrules.expression.playing import DECIMALS, Playing

_RINGS_ON = 3.0  # times its length; a pedalled run would otherwise outweigh all other notes


def _measure(playing: Playing) -> np.ndarray:
    """Missing where the class depends on whether a half pedal still holds the note."""
    surely, perhaps = (
        share_until(playing, playing.sound_offset_sec(depth)).round(DECIMALS)
        for depth in (DOWN, HALF_DOWN)
    )
    least, most = _classify(playing, surely), _classify(playing, perhaps)
    is_clear = np.all([least[name] == most[name] for name in least], axis=0)
    return np.where(is_clear & Pedal(playing.alignment.performance).recorded, surely, np.nan)


def _classify(playing: Playing, share: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "cut_short": share < playing.settings.staccato_below,
        "ringing_on": share > playing.settings.legato_above,
        "full_length": ~np.isnan(share),
    }


def _heard(side: str, share: float) -> str:
    return f"heard, with the pedals, for {side} than {of_its_length(share)}"


DIMENSION = Dimension(
    name="sounding_articulation",
    meaning="the articulation as it sounds, with the pedals",
    measurement="sounding_ratio",
    measurement_meaning="the share of the note that sounds, with the pedals",
    unit="share of the note heard",
    neutral=PLAIN_SHARE,
    classes=(
        ExpressiveClass("cut_short", -1, lambda limits: _heard("less", limits.staccato_below)),
        ExpressiveClass("ringing_on", 1, lambda limits: _heard("more", limits.legato_above)),
        ExpressiveClass("full_length", 0, "neither cut short nor ringing on"),
    ),
    measure=_measure,
    classify=_classify,
    wording="heard for {:.0%} of its length".format,
    curve=Curve("sounding", "sounding_ratio", "share of the note heard"),
    cut=(None, _RINGS_ON),
    is_usual=False,
)
