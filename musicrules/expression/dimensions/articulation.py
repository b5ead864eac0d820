"""Articulation: for how much of its length a note's key is held (Widmer, section 2.2)."""

import numpy as np

from musicrules.expression.dimension import Dimension, ExpressiveClass, Shaping, Touch
from musicrules.expression.playing import Playing
from musicrules.expression.transcription import key_releases
from musicrules.model.score import Mark

PLAIN_SHARE = 0.9  # midway between the paper's limits for staccato and legato
STACCATO_SHARE = 0.5  # a dot is customarily said to halve a note
_LEGATO_SHARE = 1.1  # the key is still down when the next is struck
_HELD_ON = 1.5  # a key held for longer than this serves the harmony, and is no more legato
_SHARE_RANGE = (0.05, 2.0)  # a note must sound, and must not blur more than the next


def _measure(playing: Playing) -> np.ndarray:
    return share_until(playing, key_releases(playing.alignment.performance, playing.offset_sec))


def share_until(playing: Playing, end_sec: np.ndarray) -> np.ndarray:
    """Give the time from each strike to its end, as a share of the note's length."""
    line = playing.line
    share = (end_sec - playing.onset_sec) / (line.duration * playing.period)
    # Only one strike of a trill is matched, and a pause in the rest says nothing of the tempo.
    unknown = line.has(Mark.ORNAMENT) | playing.fermata_in_rest
    # The hand must leave a note of a running figure, so its key says nothing of the melody's line.
    in_figure = line.duration > line.notes["duration_tick"]
    return np.where(unknown | in_figure, np.nan, share)


def _classify(playing: Playing, share: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "staccato": share < playing.settings.staccato_below,
        "legato": share > playing.settings.legato_above,
        "portato": ~np.isnan(share),
    }


def of_its_length(share: float) -> str:
    return ("" if share == 1 else f"{100 * share:.6g}% of ") + "its written length"


def _held(side: str, share: float) -> str:
    return f"held for {side} than {of_its_length(share)}"


def _play(touch: Touch, share: np.ndarray) -> None:
    """Chord notes that start and end with a melody note are released with it."""
    times = touch.score.notes[["onset_tick", "duration_tick"]]
    along = times == times[touch.melody][touch.leader]
    touch.held[along] = share[touch.leader[along]]


DIMENSION = Dimension(
    name="articulation",
    meaning="the articulation",
    measurement="articulation_ratio",
    measurement_meaning="the share of the note that is held",
    unit="share of the note held",
    neutral=PLAIN_SHARE,
    cut=(None, _HELD_ON),
    classes=(
        ExpressiveClass("staccato", -1, lambda limits: _held("less", limits.staccato_below)),
        ExpressiveClass("legato", 1, lambda limits: _held("more", limits.legato_above)),
        ExpressiveClass("portato", 0, "neither staccato nor legato"),
    ),
    measure=_measure,
    classify=_classify,
    wording="held for {:.0%} of its length".format,
    shaping=Shaping(
        column="articulation_ratio",
        usual_amounts={"staccato": STACCATO_SHARE, "legato": _LEGATO_SHARE},
        limits=_SHARE_RANGE,
        plan=lambda share: np.nan_to_num(share, nan=PLAIN_SHARE).clip(*_SHARE_RANGE),
        play=_play,
    ),
)
