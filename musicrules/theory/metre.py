"""Beats and metrical strength.

The beat is the time signature's unit, or three of them in 6/8, 9/8, 12/8 and the like. Music
without a time signature is counted in quarter notes.
"""

from typing import Any, NamedTuple

import numpy as np

from musicrules.model.score import Bars, Score
from musicrules.theory.timeline import span_at

DOWNBEAT, HALF_BAR, BEAT, DIVISION, SUBDIVISION = 4, 3, 2, 1, 0
COMMON_TIME = (4, 4)
"""The time signature that MIDI, and so a tune, has until it states one."""


class Places(NamedTuple):
    """Where some moments lie in the metre."""

    beat: np.ndarray  # beats since the bar's downbeat, from 0
    strength: np.ndarray


def is_compound(beats: Any) -> Any:
    """Tell whether a time signature's numerator, or each of an array, is 6, 9, 12 and so on."""
    return (beats > 3) & (beats % 3 == 0)


def units_per_beat(beats: Any) -> Any:
    """How many of a time signature's units make a beat, given its numerator or an array of them."""
    return 1 + 2 * is_compound(beats)


def bar_ticks(beats: int, beat_unit: int, ticks_per_quarter: int) -> int:
    """The length of a full bar; at least one tick."""
    return max(4 * ticks_per_quarter * beats // beat_unit, 1)


def beat_ticks(score: Score) -> np.ndarray:
    """The length of each bar's beat."""
    bars = score.bars
    unit = np.where(bars["beats"] > 0, bars["beat_unit"].clip(1), 4)
    return 4.0 * score.ticks_per_quarter / unit * units_per_beat(bars["beats"])


def beats_per_bar(score: Score) -> np.ndarray:
    """The number of beats in each bar, were it complete."""
    bars = score.bars
    unstated = np.ceil(bars["length_tick"] / score.ticks_per_quarter).clip(1)
    beats = bars["beats"]
    return np.where(beats > 0, beats / units_per_beat(beats), unstated)


def time_signatures(bars: Bars) -> np.ndarray:
    """Spell each bar's time signature, as ``3/4``; ``free`` if it has none."""
    pairs = zip(bars["beats"].tolist(), bars["beat_unit"].tolist(), strict=True)
    return np.array([f"{beats}/{unit}" if beats else "free" for beats, unit in pairs], object)


def places(score: Score, ticks: np.ndarray) -> Places:
    """Find the beat and the metrical strength of each tick."""
    bars = score.bars
    bar = span_at(bars["start_tick"], ticks)
    count = beats_per_bar(score)[bar]
    beat = (ticks - bars["start_tick"][bar] + bars["lead_tick"][bar]) / beat_ticks(score)[bar]
    beat = beat.round(9) % count  # a cadenza's overlong bar goes on counting
    divisions = np.where(is_compound(bars["beats"]), 3, 2)[bar]
    levels = {
        DOWNBEAT: beat == 0,
        HALF_BAR: (count % 2 == 0) & (count > 2) & (beat * 2 == count),
        BEAT: beat % 1 == 0,
        DIVISION: (beat * divisions).round(6) % 1 == 0,
    }
    return Places(beat, np.select(list(levels.values()), list(levels), SUBDIVISION))
