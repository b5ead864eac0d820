"""Beats and metrical strength.

The beat is the time signature's unit, or three of them in 6/8, 9/8, 12/8 and the like. In an
additive metre each group is a beat, so 2+2+2+3/8 has three short beats and a long one. Music
without a time signature is counted in quarter notes, which tables do not show as beats.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from musicrules.errors import MAX_NOTES, MusicRulesError
from musicrules.model.score import Bars, Score
from musicrules.theory.timeline import span_at

DOWNBEAT, HALF_BAR, BEAT, DIVISION, SUBDIVISION = 4, 3, 2, 1, 0
COMMON_TIME = (4, 4)
"""The time signature that MIDI, and so a tune, has until it states one."""


class Places(NamedTuple):
    """Where some moments lie in the metre."""

    beat: np.ndarray  # beats since the bar's downbeat, from 0
    strength: np.ndarray
    beat_length: np.ndarray  # in ticks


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
    """The length of each bar's beat; the mean length where its beats differ."""
    bars = score.bars
    return 4.0 * score.ticks_per_quarter / _beat_units(bars) * _mean_units_per_beat(bars)


def beats_per_bar(score: Score) -> np.ndarray:
    """The number of beats in each bar, were it complete."""
    bars = score.bars
    unstated = np.ceil(bars["length_tick"] / score.ticks_per_quarter).clip(1)
    return np.where(
        bars["beats"] > 0, np.rint(bars["beats"] / _mean_units_per_beat(bars)), unstated
    )


def time_signatures(bars: Bars) -> np.ndarray:
    """Spell each bar's time signature, as ``3/4`` or ``2+2+3/8``; ``free`` if it has none."""
    metres = bars[["beats", "beat_unit", "grouping"]].tolist()
    spelt = [f"{groups or beats}/{unit}" if beats else "free" for beats, unit, groups in metres]
    return np.array(spelt, object)


def places(score: Score, ticks: np.ndarray) -> Places:
    """Find the beat, the metrical strength and the length of the beat at each tick."""
    bars = score.bars
    bar = span_at(bars["start_tick"], ticks)
    count, length = beats_per_bar(score)[bar], beat_ticks(score)[bar]
    beat = (ticks - bars["start_tick"][bar] + bars["lead_tick"][bar]) / length
    beat = beat.round(9) % count  # a cadenza's overlong bar goes on counting
    halfway = (count % 2 == 0) & (count > 2) & (beat * 2 == count)
    divisions = np.where(is_compound(bars["beats"]), 3, 2)[bar]
    for rows, groups in _additive_bars(bars):
        own, mean = rows[bar], groups.mean()
        units = (beat[own] * mean).round(6) % groups.sum()
        starts = np.cumsum(groups) - groups
        group = span_at(starts, units)
        beat[own] = (group + (units - starts[group]) / groups[group]).round(9)
        length[own] *= groups[group] / mean
        divisions[own] = groups[group].clip(2)
    on_beat = np.where(beat == 0, DOWNBEAT, np.where(halfway, HALF_BAR, BEAT))
    off_beat = np.where((beat * divisions).round(6) % 1 == 0, DIVISION, SUBDIVISION)
    return Places(beat, np.where(beat % 1 == 0, on_beat, off_beat), length)


def beat_starts(score: Score) -> np.ndarray:
    """The tick of every beat, also of those on which no note starts."""
    bars = score.bars
    unit = 4.0 * score.ticks_per_quarter / _beat_units(bars)
    first = np.ceil(bars["lead_tick"] / unit)
    counts = (np.ceil((bars["lead_tick"] + bars["length_tick"]) / unit) - first).astype(np.int64)
    if counts.sum() > MAX_NOTES:
        raise MusicRulesError(f"{score.name}: too long: the limit is {MAX_NOTES:,} beats")
    bar = np.repeat(np.arange(len(bars)), counts)
    number = np.arange(len(bar)) + (first - np.cumsum(counts) + counts)[bar]
    ticks = (bars["start_tick"] - bars["lead_tick"])[bar] + number * unit[bar]
    return ticks[places(score, ticks).strength >= BEAT]


def _beat_units(bars: Bars) -> np.ndarray:
    return np.where(bars["beats"] > 0, np.maximum(bars["beat_unit"], 1), 4)


def _additive_bars(bars: Bars) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each grouping, which bars have it, and the units in each of its beats."""
    for grouping in filter(None, set(bars["grouping"].tolist())):
        yield bars["grouping"] == grouping, np.array(grouping.split("+"), np.int64)


def _mean_units_per_beat(bars: Bars) -> np.ndarray:
    units = units_per_beat(bars["beats"]).astype(float)
    for rows, groups in _additive_bars(bars):
        units[rows] = groups.mean()
    return units
