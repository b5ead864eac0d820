"""Where the bar lines fall, and which time signatures are real."""

from functools import lru_cache

import numpy as np

from musicrules.folk.melody.note_list import NoteList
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

``benchmarks/fit_pickup_weights.py`` fits them anew. Its weights differ from these and
still find as many pickups.
"""
# Notation has neither of these two cues, so they are not fitted. Scale them with those above.
_ACCENT_WEIGHT = 25.0  # for the share of the loudest notes that fall on bar lines
_STATED_WEIGHT = 12.0  # for the pickup that the file shows

_BARS_HEARD, _MOST_PICKUP_NOTES = 16, 12  # these bound the work on a long or a dense tune
_LEAST_COUNT = 4  # of bars or accents that a rate is taken over, so that a few prove little
_PHRASE_BARS = np.array([[2], [4]])  # how much later a passage may come back
# By semitones above the final: the final itself, and at half weight its thirds and its fifth.
_STABILITY = np.array([1, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0, 0, 0, 0])
_WEIGHT_ROW = np.hstack(list(WEIGHTS.values()))
_STABLE, _COMES_BACK = map(list(WEIGHTS).index, ("stable", "comes back"))
_NO_PICKUP = 4 * (_COMES_BACK + 1)  # its place in the row, after the traits' four weights each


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
    first = int(line.onsets[0])
    count = max(int(line.onsets.searchsorted(min(stop, first + _BARS_HEARD * bar))), 1)
    times = line.onsets[:count] - first
    choices = min(int(times.searchsorted(bar)), _MOST_PICKUP_NOTES)
    pickups, traits = times[:choices], _traits(line, times, bar)
    phases = times * _places_in_bar(beats) % bar
    on_level = (phases[:, None] == phases[:, :choices, None]).astype(float)
    evidence = np.zeros((len(_WEIGHT_ROW), choices))
    totals = traits @ on_level.reshape(-1, count).T / max(int(times[-1]) / bar, _LEAST_COUNT)
    evidence[:_NO_PICKUP] = totals.reshape(-1, choices)
    no_pickup, share, over_three, stable, comes_back = evidence[_NO_PICKUP:]
    no_pickup[0], share[:], over_three[4:] = 1, pickups / bar, 1
    stable[:], comes_back[:] = traits[_STABLE, :choices], traits[_COMES_BACK, :choices]
    velocities = line.velocities[:count]
    loud = velocities == velocities[velocities.argmax()]
    loudest = int(np.count_nonzero(loud))
    accents = on_level[0] @ loud * ((loudest < count) / max(loudest, _LEAST_COUNT))
    return pickups, evidence.T, accents


@lru_cache
def _places_in_bar(beats: int) -> np.ndarray:
    """Count a bar's bar lines, half bars, beats and main divisions, as a column."""
    pulses = beats // units_per_beat(beats)
    divisions = beats if is_compound(beats) else 2 * beats
    return np.array([[1], [2 - pulses % 2], [pulses], [divisions]])


def _traits(line: NoteList, times: np.ndarray, bar: int) -> np.ndarray:
    """Give a row for each trait in ``WEIGHTS``, with a value for each note.

    A note *comes back* if it starts three pitches that recur a phrase later.
    """
    count = len(times)
    traits = np.zeros((_COMES_BACK + 1, count))
    any_note, long, longer, stable, by_step, repeated, comes_back = traits
    lengths, pitches = np.log2(line.steps[:count]), line.pitches[:count].astype(np.intp)
    moves = pitches[1:] - pitches[:-1]
    same = pitches[times.searchsorted(times + _PHRASE_BARS * bar, "right") - 1] == pitches
    any_note[:], long[:] = 1, lengths - lengths.sum() / count
    longer[1:] = np.sign(lengths[1:] - lengths[:-1])
    stable[:] = _STABILITY[(pitches - int(line.pitches[-1])) % 12]
    by_step[1:], repeated[:-1] = np.abs(moves) <= 2, moves == 0
    for recurs in ~same[:, :-3] & same[:, 1:-2] & same[:, 2:-1] & same[:, 3:]:
        comes_back[1:-2] += recurs
    return traits
