"""When a strike is due, judged from the strikes around it and never from its own match."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from musicrules.alignment.notes.strikes import Strikes
from musicrules.kernels import kernel

# A strike is expected with its chord, between the positions around it or those of its own hand, or
# at the tempo on one side, as there may be a pause on the other.
WITH_CHORD, WITH_ALL, WITH_HAND, WITH_LEFT, WITH_RIGHT = PREDICTIONS = range(5)

_USUAL_SEC_PER_QUARTER = 0.5  # MIDI's default tempo, for when the matches give none
# Each prediction's spread is a least time, plus a share of the time that it is drawn across: that
# between the neighbours, that from the last position on one side, or the chord's own width.
_NEIGHBOUR_SEC, _NEIGHBOUR_SHARE = 0.015, 0.13
_ONE_SIDE_SHARE = 0.15
_CHORD_SEC, _CHORD_SHARE = 0.03, 0.26
_TEMPO_POSITIONS = 3  # over which the tempo on one side is taken
_MARGIN_QUARTERS = 4  # how far beyond either end a neighbour is made up, at the mean tempo
_EVERY_HAND = -1


class Timing(NamedTuple):
    """A row for each strike. The first two have a column for each of the ``PREDICTIONS``."""

    due_sec: np.ndarray  # NaN if unknown
    spread_sec: np.ndarray  # how far from that a note commonly falls
    start_sec: np.ndarray  # the time of its position, its own match included
    end_sec: np.ndarray


def predict_times(strikes: Strikes, sec: np.ndarray) -> Timing:
    """Go by the ``sec`` at which strikes were played: infinite if unknown, but not all of them."""
    shape = len(sec), len(PREDICTIONS)
    timing = Timing(np.full(shape, np.nan), np.ones(shape), np.empty(len(sec)), np.empty(len(sec)))
    written = strikes.quarter, strikes.duration_quarter, strikes.hand, strikes.chord_starts
    _predict(written, strikes.in_time.copy(), sec, timing, np.empty((3, len(sec) + 2)))
    return timing


@njit
def _sort_chord(chord: np.ndarray, sec: np.ndarray) -> None:
    for at in range(1, len(chord)):
        while at and sec[chord[at - 1]] > sec[chord[at]]:
            chord[at - 1], chord[at], at = chord[at], chord[at - 1], at - 1


@njit(inline="always")
def _median(times: np.ndarray, count: int) -> float:
    return (times[(count - 1) // 2] + times[count // 2]) / 2


@njit
def _from_chord(chord: np.ndarray, sec: np.ndarray, timing: Timing, times: np.ndarray) -> None:
    """Take the median of the other strikes at a position."""
    for strike in chord:
        count = 0
        for other in chord:
            if other != strike and sec[other] < np.inf:
                times[count], count = sec[other], count + 1
        if count:
            width = times[count - 1] - times[0]
            timing.due_sec[strike, WITH_CHORD] = _median(times, count)
            timing.spread_sec[strike, WITH_CHORD] = _CHORD_SEC + _CHORD_SHARE * width


@njit
def _map_time(
    written: tuple, rows: np.ndarray, sec: np.ndarray, hand: int, work: np.ndarray
) -> int:
    """List the positions at which a hand played, and their median times, as knots 1 to ``last``.

    Gives ``last``. The knots on either side are made up, and lie beyond every strike.
    """
    quarter, _, hands, starts = written
    knots, seconds, times, last = work[0], work[1], work[2], 0
    for chord in range(len(starts) - 1):
        count = 0
        for at in range(starts[chord], starts[chord + 1]):
            if sec[rows[at]] < np.inf and (hand == _EVERY_HAND or hand == hands[rows[at]]):
                times[count], count = sec[rows[at]], count + 1
        if count:
            last += 1
            knots[last], seconds[last] = quarter[rows[starts[chord]]], _median(times, count)
    if last:
        quarters, lapse = knots[last] - knots[1], seconds[last] - seconds[1]
        period = lapse / quarters if quarters > 0 and lapse > 0 else _USUAL_SEC_PER_QUARTER
        knots[0] = quarter[rows[0]] - _MARGIN_QUARTERS
        knots[last + 1] = quarter[rows[-1]] + _MARGIN_QUARTERS
        seconds[0] = seconds[1] + period * (knots[0] - knots[1])
        seconds[last + 1] = seconds[last] + period * (knots[last + 1] - knots[last])
    return last


@njit(inline="always")
def _on_line(work: np.ndarray, one: int, other: int, quarter: float) -> float:
    """Give the time of a position at the tempo between two knots."""
    period = (work[1, other] - work[1, one]) / (work[0, other] - work[0, one])
    return work[1, one] + period * (quarter - work[0, one])


@kernel()
def _predict(
    written: tuple, rows: np.ndarray, sec: np.ndarray, timing: Timing, work: np.ndarray
) -> None:
    quarter, duration, hands, starts = written
    knots, (due, spread, start_sec, end_sec) = work[0], timing
    for chord in range(len(starts) - 1):
        if starts[chord + 1] - starts[chord] > 1:
            _sort_chord(rows[starts[chord] : starts[chord + 1]], sec)
            _from_chord(rows[starts[chord] : starts[chord + 1]], sec, timing, work[2])
    for hand in range(_EVERY_HAND, hands.max() + 1):
        last, after = _map_time(written, rows, sec, hand, work), 1
        for strike in rows[: len(rows) if last else 0]:
            if hand != _EVERY_HAND and hand != hands[strike]:
                continue
            now, kind = quarter[strike], WITH_ALL if hand == _EVERY_HAND else WITH_HAND
            while knots[after] <= now:
                after += 1
            before = after - 1 - (knots[after - 1] == now)
            between = due[strike, kind] = _on_line(work, before, after, now)
            drawn = math.sqrt(abs((between - work[1, before]) * (work[1, after] - between)))
            spread[strike, kind] = _NEIGHBOUR_SEC + _NEIGHBOUR_SHARE * drawn
            if hand != _EVERY_HAND:
                continue
            for side, near, far in (
                (WITH_LEFT, before, max(before - _TEMPO_POSITIONS, 1)),
                (WITH_RIGHT, after, min(after + _TEMPO_POSITIONS, last)),
            ):
                if near != far and 0 < near <= last:
                    carried = due[strike, side] = _on_line(work, near, far, now)
                    lapse = abs(carried - work[1, near])
                    spread[strike, side] = _NEIGHBOUR_SEC + _ONE_SIDE_SHARE * lapse
            ends, end = after, now + duration[strike]
            while ends <= last and knots[ends] < end:
                ends += 1
            start_sec[strike] = _on_line(work, after - 1, after, now)
            end_sec[strike] = _on_line(work, ends - 1, ends, end)
