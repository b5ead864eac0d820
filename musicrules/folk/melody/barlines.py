"""Where the bar lines fall, and which time signatures are real."""

from typing import Any

import numpy as np

from musicrules.folk.melody.note_list import NoteList
from musicrules.kernels import late_kernel
from musicrules.theory.metre import bar_ticks, is_compound, units_per_beat

MetreRow = tuple[int, int, int, str]
"""Tick, beats, beat unit and grouping, as in ``METRE``."""

WEIGHTS: dict[str, float | tuple[float, ...]] = {
    # For each note with a trait: on the bar line, the half bar, a beat, a beat's main division.
    "any note": (3.1, 3.0, 0.4, -0.9),
    "long": (2.1, 0.2, 0.9, 0.4),
    "longer than the last": (-1.0, 1.5, 0.2, -0.7),
    "stable": (0.3, -0.4, 0.2, 0.0),
    "reached by step": (0.4, 0.7, 0.7, 1.6),
    "repeated": (1.4, 0.3, -1.3, -0.5),
    "comes back": (3.2, 2.2, 0.3, -0.2),
    "no pickup": -1.3,
    "share of the bar": -5.9,
    "over three notes": -1.9,
    "first downbeat is stable": 0.5,
    "first downbeat comes back": 0.9,
}
"""Log odds for a pickup, from a multinomial logit on the written bars of ABC books.

These are the weights of release 0.1.0, whose fit was not kept. ``benchmarks/fit_pickup_weights.py``
fits others that find just as many pickups, but not in the same tunes. Taking those would change
``A_syncop`` in users' tables for no gain.
"""
# Notation has neither of these two cues, so they are not fitted. Scale them with those above.
_ACCENT_WEIGHT = 25.0  # for the share of the loudest notes that fall on bar lines
_STATED_WEIGHT = 12.0  # for the pickup that the file shows

_BARS_HEARD, _NOTES_HEARD, _MOST_PICKUP_NOTES = 16, 2000, 12  # these bound the work on a tune
_LEAST_COUNT = 4  # of bars or accents that a rate is taken over, so that a few prove little
_PHRASE_BARS = (2, 4)  # how much later a passage may come back
# By semitones above the final: the final itself, and at half weight its thirds and its fifth.
_STABILITY = (1.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0)
_WEIGHT_ROW = np.hstack(list(WEIGHTS.values()))
_TRAITS = sum(isinstance(weight, tuple) for weight in WEIGHTS.values())
_ACCENT = len(_WEIGHT_ROW)  # the column after the weighted evidence


def without_short_bars(metres: list[MetreRow], quarter: int, end: int) -> list[MetreRow]:
    """Drop the signatures that notation programs write for a pickup or a bar split by a repeat.

    The first signature that is kept then starts before tick 0 if there was a pickup.
    """
    if len(metres) < 2 or not all(metre[1] for metre in metres):
        return metres
    sizes = [bar_ticks(*metre[1:3], quarter) for metre in metres]
    spans = np.diff([metre[0] for metre in metres], append=max(end, metres[-1][0])).tolist()
    kept, row, pickup = [metres[0]], 1, 0
    if spans[0] == sizes[0] < sizes[1] and spans[1] > sizes[1]:
        kept, row, pickup = [(metres[1][0] - sizes[1], *metres[1][1:])], 2, sizes[0]
    while row < len(metres):
        full = bar_ticks(*kept[-1][1:3], quarter)
        if sizes[row] < full and spans[row] == full and row + 1 < len(metres):
            row += 1  # a short signature that lasts just one full bar
        elif spans[row : row + 2] == sizes[row : row + 2] and sum(sizes[row : row + 2]) == full:
            row += 2 if sizes[row] < full else 1  # two halves of a bar
        elif sizes[row] + pickup == full and spans[row] <= sizes[row] and row == len(metres) - 1:
            row += 1  # a last bar that makes up the pickup
        else:
            kept.append(metres[row])
            row += 1
    return kept


def find_lead(line: NoteList, metre: MetreRow, stop: int, quarter: int) -> int:
    """Give the part of a bar that is missing before the first note.

    The notes before ``stop`` are heard in ``metre``. A file that shows its bar lines, by
    silence or a short bar at the start, is believed unless the music says far otherwise.
    """
    origin, beats, beat_unit, _ = metre
    bar, first = bar_ticks(beats, beat_unit, quarter), int(line.onsets[0])
    pickups, evidence, accents = pickup_evidence(line, beats, bar, stop)
    odds = evidence @ _WEIGHT_ROW + _ACCENT_WEIGHT * accents
    if abs(first - origin) >= quarter / 8:  # less than a 32nd is a late start, and no silence
        own = pickups == (origin - first) % bar
        if not own.any() or odds[own][0] + _STATED_WEIGHT >= odds.max():
            return (first - origin) % bar
    return int(-pickups[odds.argmax()] % bar)


def pickup_evidence(line: NoteList, beats: int, bar: int, stop: int) -> tuple[np.ndarray, ...]:
    """List the possible lengths of the pickup, in ticks, and what speaks for each.

    That is a row of evidence in the order of ``WEIGHTS``, and the share of accents on bar lines.
    """
    first, final = int(line.onsets[0]), int(line.pitches[-1])
    heard = int(line.onsets.searchsorted(min(stop, first + _BARS_HEARD * bar)))
    count = min(max(heard, 1), _NOTES_HEARD)
    times = line.onsets[:count] - first
    pickups = times[: min(int(times.searchsorted(bar)), _MOST_PICKUP_NOTES)]
    lengths, heights = np.log2(line.steps[:count]), line.pitches[:count].astype(np.int64) - final
    lengths, velocities = lengths - lengths.sum() / count, line.velocities[:count]
    loud = (velocities == velocities[velocities.argmax()]).view(np.int8)
    pulses, divisions = beats // units_per_beat(beats), beats if is_compound(beats) else 2 * beats
    notes, table = (times.data, lengths.data, heights.data), np.zeros((len(pickups), _ACCENT + 1))
    _weigh(*notes, loud.data, bar, (1, 2 - pulses % 2, pulses, divisions), table.ravel().data)
    loudest = int(np.count_nonzero(loud))
    accents = table[:, _ACCENT] * ((loudest < count) / max(loudest, _LEAST_COUNT))
    return pickups, table[:, :_ACCENT], accents


def _returns(times: Any, heights: Any, bar: int) -> list[int]:
    """Count for each note how often it *comes back*: it starts three pitches that recur later."""
    returns = [0] * len(times)
    for bars in _PHRASE_BARS:
        later = recurring = 0
        for note in range(len(times)):
            while later + 1 < len(times) and times[later + 1] <= times[note] + bars * bar:
                later += 1
            recurring = recurring + 1 if heights[later] == heights[note] else 0
            if recurring == 3 and note >= 3:
                returns[note - 2] += 1
    return returns


def _by_place(
    times: Any, lengths: Any, heights: Any, loud: Any, returns: list[int], bar: int
) -> tuple[list[int], list[float]]:
    """Give the places in the bar that notes start on, and for each the sums of their traits.

    The traits are those of ``WEIGHTS``, and then whether a note is among the loudest.
    """
    places, sums = [0], [0.0] * (len(times) * (_TRAITS + 1))
    for note in range(len(times)):
        place, at = times[note] % bar, 0
        while at < len(places) and places[at] != place:
            at += 1
        if at == len(places):
            places.append(place)
        row, last = at * (_TRAITS + 1), max(note - 1, 0)
        sums[row] += 1
        sums[row + 1] += lengths[note]
        sums[row + 2] += (lengths[note] > lengths[last]) - (lengths[note] < lengths[last])
        sums[row + 3] += _STABILITY[heights[note] % 12]
        sums[row + 4] += note > 0 and abs(heights[note] - heights[last]) <= 2
        sums[row + 5] += note + 1 < len(times) and heights[note + 1] == heights[note]
        sums[row + 6] += returns[note]
        sums[row + _TRAITS] += loud[note]
    return places, sums


@late_kernel(_returns, _by_place)
def _weigh(
    times: Any, lengths: Any, heights: Any, loud: Any, bar: int, levels: tuple[int, ...], table: Any
) -> None:
    """Fill a row of ``table`` for each pickup. ``levels`` counts each level's places in a bar."""
    returns, bars = _returns(times, heights, bar), max(times[-1] / bar, _LEAST_COUNT)
    places, sums = _by_place(times, lengths, heights, loud, returns, bar)
    for downbeat in range(len(table) // (_ACCENT + 1)):
        row = downbeat * (_ACCENT + 1)
        for at, place in enumerate(places):
            if place == times[downbeat]:
                table[row + _ACCENT] = sums[at * (_TRAITS + 1) + _TRAITS]
            for level, count in enumerate(levels):
                if (place - times[downbeat]) * count % bar == 0:
                    for trait in range(_TRAITS):
                        own = sums[at * (_TRAITS + 1) + trait]
                        table[row + trait * len(levels) + level] += own / bars
        row += _TRAITS * len(levels)
        table[row], table[row + 1] = downbeat == 0, times[downbeat] / bar
        table[row + 2], table[row + 3] = downbeat > 3, _STABILITY[heights[downbeat] % 12]
        table[row + 4] = returns[downbeat]
