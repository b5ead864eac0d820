"""Bars for music that has only time signatures, as MIDI files and tunes have."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from musicrules.model.score import BAR, Score, blank_notes
from musicrules.model.tune import Tune
from musicrules.theory.metre import COMMON_TIME, bar_ticks
from musicrules.theory.spelling import respelled
from musicrules.theory.timeline import span_at

_MOST_TUNE_BARS = 2000  # far more than any tune has, and few enough to engrave


def bars_until(
    end: int, metres: Sequence[tuple[int, int, int]], quarter: int
) -> Iterator[tuple[int, int, int, int]]:
    """Give the start, length, beats and beat unit of each bar that begins before ``end``.

    Each of the ``metres`` (tick, beats, beat unit) starts a bar, and may cut the last one short.

    Examples
    --------
    >>> list(bars_until(6, [(0, 3, 4), (4, 6, 8)], 1))
    [(0, 3, 3, 4), (3, 1, 3, 4), (4, 3, 6, 8)]
    """
    heard = [metre for metre in metres if metre[0] < end]
    for (tick, beats, unit), change in zip_longest(heard, [tick for tick, *_ in heard[1:]]):
        full = bar_ticks(beats, unit, quarter)
        for start in range(tick, end if change is None else change, full):
            yield start, full if change is None else min(full, change - start), beats, unit


def tune_score(tune: Tune) -> Score:
    """Write a tune down: spelt by its key, in bars that count from 0 if it has an upbeat."""
    end = int((tune.notes["onset_tick"] + tune.notes["duration_tick"])[-1])
    (_, beats, unit), *later = tune.metres.tolist() or [(0, *COMMON_TIME)]
    laid = bars_until(end, [(-tune.lead_tick, beats, unit), *later], tune.ticks_per_quarter)
    keys, rows = tune.keys.tolist(), []
    for number, (downbeat, full, *metre) in enumerate(islice(laid, _MOST_TUNE_BARS)):
        start, lead = max(downbeat, 0), max(-downbeat, 0)
        _, fifths, minor = max((key for key in keys if key[0] <= start), default=(0, 0, False))
        printed = str(number + (not tune.lead_tick))
        mode = "minor" if minor else "" if keys else None
        rows.append((printed, start, full - lead, lead, *metre, fifths, mode, 0, 0, 0, ""))
    bars = np.array(rows, BAR)
    heard = tune.notes[tune.notes["onset_tick"] < bars["length_tick"].sum()]
    notes = blank_notes(len(heard))
    notes["part"] = notes["staff"] = notes["voice"] = 1
    for name in ("onset_tick", "duration_tick", "pitch"):
        notes[name] = heard[name]
    notes["id"] = [f"n{number + 1}" for number in range(len(notes))]
    notes["bar"] = span_at(bars["start_tick"], notes["onset_tick"])
    route, quarter = tuple(range(len(bars))), tune.ticks_per_quarter
    return respelled(Score(tune.name, quarter, notes, bars, route=route, metadata=tune.metadata))
