"""A performance with one rule's effect taken out of it, so that the two can be compared by ear."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from musicrules.model.alignment import Alignment
from musicrules.theory.timeline import span_at

_PERIODS, _TEMPI = ("tempo_ratio",), ("relative_tempo", "tempo_change")
_VELOCITIES = ("velocity_change", "balance", "relative_loudness", "loudness_change")
_SHORTEST_SEC = 0.02


def undone(aligned: Alignment, rows: pd.DataFrame, measure: str) -> Alignment | None:
    """Take changes out of a performance; None for a measurement whose changes cannot be.

    ``rows`` are a table's for this performance, in order. Their column ``change`` is on the scale
    on which amounts add up, and ``score_row`` is -1 for a beat, bar or phrase.
    """
    rows = rows.dropna(subset="onset_sec")
    starts, change = rows["onset_sec"].to_numpy(float), rows["change"].to_numpy(float)
    notes, pedals = aligned.performance.notes.copy(), aligned.performance.pedals.copy()
    if not change.any():
        return None
    if measure in _PERIODS + _TEMPI:
        if not rows["onset_quarter"].is_unique:  # several voices cannot each bend the time
            return None
        ends = np.append(starts[1:], max(notes["offset_sec"].max(), starts[-1]))
        gained = (ends - starts).clip(0) * np.expm1(change if measure in _TEMPI else -change)
        edges, shifts = np.append(starts, ends[-1]), np.append(0, gained.cumsum())
        for times in (notes["onset_sec"], notes["offset_sec"], pedals["time_sec"]):
            times += np.interp(times, np.maximum.accumulate(edges), shifts)
    else:
        own = partial(_by_strike, aligned, rows)
        if measure in _VELOCITIES:
            notes["velocity"] = (notes["velocity"] - own("change")).clip(1, 127)
        elif measure == "asynchrony_sec":
            notes["onset_sec"] -= own("change")
        elif measure == "articulation_ratio" and measure in rows:
            held, share = notes["offset_sec"] - notes["onset_sec"], own(measure)
            notes["offset_sec"] -= held * own("change") / np.where(share > 0, share, np.inf)
        else:
            return None
        notes["offset_sec"] = np.maximum(notes["offset_sec"], notes["onset_sec"] + _SHORTEST_SEC)
    return replace(aligned, performance=replace(aligned.performance, notes=notes, pedals=pedals))


def _by_strike(aligned: Alignment, rows: pd.DataFrame, column: str) -> np.ndarray:
    """Give each strike the value of its note's row, or of the span that it lies in; else 0."""
    score, matches = aligned.score, aligned.matches
    values, written = rows[column].fillna(0).to_numpy(float), np.zeros(len(score.notes))
    if "end_quarter" in rows:
        quarters = score.notes["onset_tick"] / score.ticks_per_quarter + 1e-6
        at = span_at(rows["onset_quarter"].to_numpy(float), quarters)
        written = values[at] * (quarters < rows["end_quarter"].to_numpy(float)[at])
    else:
        places = rows["score_row"].to_numpy()
        written[places[places >= 0]] = values[places >= 0]
    struck = np.zeros(len(aligned.performance.notes))
    struck[matches["performance_row"]] = written[matches["score_row"]]
    return struck
