"""Where the bar lines fall, and which time signatures are real."""

import numpy as np

from musicrules.folk.melody.line import Line
from musicrules.theory.spelling import is_compound

Metre = tuple[int, int, int]
"""Tick, beats and beat unit."""

_BARS_HEARD = 16
_MOST_PICKUP_NOTES = 12
_PHRASE_BARS = np.array([[2], [4]])
_STABILITY = np.array([1, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0, 0, 0, 0])  # by semitones above the final
# Log-odds for a pickup, from a multinomial logit fitted to the written bars of ABC books.
# A column for each of a note's traits: being there, long, longer than the note before, stable,
# reached by step, repeated, and the start of a passage that comes back a phrase later.
_WEIGHTS = np.array([
    3.1, 2.1, -1.0, 0.3, 0.4, 1.4, 3.2,  # for notes on the bar line,
    3.0, 0.2, 1.5, -0.4, 0.7, 0.3, 2.2,  # on the half bar,
    0.4, 0.9, 0.2, 0.2, 0.7, -1.3, 0.3,  # on a beat,
    -0.9, 0.4, -0.7, 0.0, 1.6, -0.5, -0.2,  # and on a beat's main division
    -1.3, -5.9, -1.9,  # no pickup; its share of the bar; its having over three notes
    0.5, 0.9,  # the first downbeat is stable; it starts a passage that comes back
    25.0,  # not fitted: the share of the loudest notes that fall on bar lines
])  # fmt: skip
_STATED_WEIGHT = 12.0


def bar_ticks(metre: Metre, quarter: int) -> int:
    _, beats, beat_unit = metre
    return max(4 * quarter * beats // beat_unit, 1)


def without_short_bars(metres: list[Metre], quarter: int, end: int) -> list[Metre]:
    """Drop the signatures that notation programs write for a pickup or a bar split by a repeat.

    The first signature that is kept then starts before tick 0 if there was a pickup.
    """
    if len(metres) < 2:
        return metres
    sizes = [bar_ticks(metre, quarter) for metre in metres]
    spans = np.diff([tick for tick, _, _ in metres], append=max(end, metres[-1][0])).tolist()
    kept, row, pickup = [metres[0]], 1, 0
    if spans[0] == sizes[0] < sizes[1] and spans[1] > sizes[1]:
        kept, row, pickup = [(metres[1][0] - sizes[1], *metres[1][1:])], 2, sizes[0]
    while row < len(metres):
        full = bar_ticks(kept[-1], quarter)
        if sizes[row] < full and spans[row] == full and row + 1 < len(metres):
            row += 1
        elif spans[row : row + 2] == sizes[row : row + 2] and sum(sizes[row : row + 2]) == full:
            row += 2 if sizes[row] < full else 1
        elif sizes[row] + pickup == full and spans[row] <= sizes[row] and row == len(metres) - 1:
            row += 1
        else:
            kept.append(metres[row])
            row += 1
    return kept


def find_lead(line: Line, metre: Metre, stop: int, quarter: int) -> int:
    """Give the part of a bar that is missing before the first note.

    The notes before ``stop`` are heard in ``metre``. A file that shows its bar lines, by
    silence or a short bar at the start, is believed unless the music says far otherwise.
    """
    origin, beats, _ = metre
    bar = bar_ticks(metre, quarter)
    first = int(line.onsets[0])
    pickups, evidence = _evidence(line, beats, bar, min(stop, first + _BARS_HEARD * bar))
    odds = evidence @ _WEIGHTS
    if abs(first - origin) >= quarter / 8:
        own = pickups == (origin - first) % bar
        if not own.any() or odds[own][0] + _STATED_WEIGHT >= odds.max():
            return (first - origin) % bar
    return int(-pickups[odds.argmax()] % bar)


def _evidence(line: Line, beats: int, bar: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """List the possible lengths of the pickup, each with what speaks for it."""
    count = max(int(line.onsets.searchsorted(stop)), 1)
    times = line.onsets[:count] - line.onsets[0]
    pickups = times[: min(int(times.searchsorted(bar)), _MOST_PICKUP_NOTES)]
    traits = _traits(line, times, bar)
    compound = is_compound(beats)
    pulses = beats // 3 if compound else beats
    levels = np.array([[1], [2 - pulses % 2], [pulses], [beats if compound else 2 * beats]])
    on_level = (times - pickups[:, None, None]) * levels % bar == 0
    evidence = np.empty((len(pickups), len(_WEIGHTS)))
    evidence[:, :-6] = (on_level @ traits.T).reshape(len(pickups), -1) / max(times[-1] / bar, 4)
    evidence[:, -6] = pickups == 0
    evidence[:, -5] = pickups / bar
    evidence[:, -4] = np.arange(len(pickups)) > 3
    evidence[:, -3:-1] = traits[[3, 6], : len(pickups)].T
    loud = line.velocities[:count] == line.velocities[:count].max()
    evidence[:, -1] = 0 if loud.all() else on_level[:, 0] @ (loud / max(loud.sum(), 4))
    return pickups, evidence


def _traits(line: Line, times: np.ndarray, bar: int) -> np.ndarray:
    count = len(times)
    lengths, pitches = np.log2(line.steps[:count]), line.pitches[:count]
    traits = np.zeros((7, count))
    traits[0] = 1
    traits[1] = lengths - lengths.sum() / count
    traits[2, 1:] = np.sign(lengths[1:] - lengths[:-1])
    traits[3] = _STABILITY[(pitches - line.pitches[-1]) % 12]
    moves = pitches[1:] - pitches[:-1]
    traits[4, 1:] = np.abs(moves) <= 2
    traits[5, :-1] = moves == 0
    later = times.searchsorted(times + _PHRASE_BARS * bar, side="right") - 1
    returns = pitches[later] == pitches
    traits[6, 1:-2] = (returns[:, 1:-2] & returns[:, 2:-1] & returns[:, 3:] & ~returns[:, :-3]).sum(
        0
    )
    return traits
