"""Bars for music that has only time signatures, as MIDI files and tunes have."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from musicrules.errors import MAX_BARS
from musicrules.model.score import BAR, Bars, Metre, Score, blank_notes
from musicrules.model.tune import Tune
from musicrules.theory.metre import COMMON_TIME, bar_ticks
from musicrules.theory.spelling import respelled
from musicrules.theory.timeline import span_at

_MOST_TUNE_BARS = 2000  # far more than any tune has, and few enough to engrave


def bars_until(end: int, metres: Sequence[tuple], quarter: int) -> Iterator[tuple[int, int, Metre]]:
    """Give the start, length and metre of each bar that begins before ``end``.

    Each of the ``metres`` (rows of ``METRE``) starts a bar, and may cut the last one short. In
    free metre a bar lasts until the next of them.

    Examples
    --------
    >>> [bar[:2] for bar in bars_until(12, [(0, 3, 4, ""), (4, 6, 8, ""), (7, 0, 0, "")], 1)]
    [(0, 3), (3, 1), (4, 3), (7, 5)]
    """
    heard = [(row[0], Metre(*row[1:])) for row in metres if row[0] < end]
    for (tick, metre), change in zip_longest(heard, [tick for tick, _ in heard[1:]]):
        stop = end if change is None else change
        full = bar_ticks(metre.beats, metre.unit, quarter) if metre.beats else max(stop - tick, 1)
        for start in range(tick, stop, full):
            yield start, full if change is None else min(full, change - start), metre


def tune_bars(tune: Tune, most: int = MAX_BARS) -> Bars:
    """Give a tune's bars as written or, for MIDI, as its time signatures lay them out."""
    if len(tune.bars):
        return tune.bars[:most]
    end = int((tune.notes["onset_tick"] + tune.notes["duration_tick"])[-1])
    (_, *opening), *later = tune.metres.tolist() or [(0, *COMMON_TIME, "")]
    laid = bars_until(end, [(-tune.lead_tick, *opening), *later], tune.ticks_per_quarter)
    keys, rows = tune.keys.tolist(), []
    for number, (downbeat, full, metre) in enumerate(islice(laid, most)):
        start, lead = max(downbeat, 0), max(-downbeat, 0)
        _, *key = max(
            (key for key in keys if key[0] <= start), default=(0, 0, "" if keys else None)
        )
        printed = str(number + (not tune.lead_tick))
        rows.append((printed, start, full - lead, lead, *metre[:2], *key, 0, 0, 0, metre.grouping))
    return np.array(rows, BAR)


def tune_score(tune: Tune) -> Score:
    """Write a tune down as it is played, and spell it by its key."""
    bars = tune_bars(tune, _MOST_TUNE_BARS).copy()
    bars["signs"] = bars["endings"] = 0
    heard = tune.notes[tune.notes["onset_tick"] < bars["length_tick"].sum()]
    notes = blank_notes(len(heard))
    notes["part"] = notes["staff"] = notes["voice"] = 1
    for name in ("onset_tick", "duration_tick", "pitch", "detune"):
        notes[name] = heard[name]
    notes["id"] = [f"n{number + 1}" for number in range(len(notes))]
    notes["bar"] = span_at(bars["start_tick"], notes["onset_tick"])
    notes["syllable"] = tune.syllables[: len(notes)] or ""
    route, quarter = tuple(range(len(bars))), tune.ticks_per_quarter
    return respelled(Score(tune.name, quarter, notes, bars, route=route, metadata=tune.metadata))
