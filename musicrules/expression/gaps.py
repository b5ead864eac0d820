"""Where the notes that were dropped from a table stood, told from those that are left.

A ``line`` has each row's ``work``, ``series``, ``note`` and ``time``, and the time at which the
table ``first`` has that note.
"""

import numpy as np
import pandas as pd

from musicrules.expression.registry import GAP_ATTRIBUTES

_SLACK = 0.02  # in quarters: tables round their times
_MOST_IN_A_GAP = 256
_NEARBY = 7  # places among which the shortest step stands in for a duration that is not given


def first_times(line: pd.DataFrame, passes: pd.Series) -> pd.Series:
    """Give the time at which each note first comes, even if the table has only its repeat.

    Such a note lies as far from its first time as the nearest note that is there both times.
    """
    line = line.assign(turn=pd.to_numeric(passes, errors="coerce").to_numpy(float, na_value=1))
    by_note = line.groupby(["work", "note"], dropna=False).ngroup()
    repeats = line[(line["turn"] > 1) & line["time"].notna()].sort_values(["time", "first"])
    repeats = repeats.assign(
        run=repeats.groupby(["series", "turn"], dropna=False).ngroup(),
        late=repeats["time"] - repeats["first"],
    )
    is_alone = (line["turn"].groupby(by_note).transform("min") > 1).loc[repeats.index]
    alone, anchors = repeats.loc[is_alone, ["time", "run"]], repeats[~is_alone]
    late = pd.merge_asof(alone, anchors, on="time", by="run", direction="nearest")["late"]
    moved = (line["time"] - late.set_axis(alone.index)).round(3)
    return moved.fillna(line["first"]).groupby(by_note).transform("min")


def dropped_before(line: pd.DataFrame, notes: pd.DataFrame) -> np.ndarray:
    """Count for each ``place`` of a line the dropped notes before it.

    The notes beside a gap tell the lengths of the first note in it and of the last two. Any others
    are taken to be like those.
    """
    times, places = line["time"].to_numpy(float), line["place"].to_numpy()
    by_place = np.lexsort((times, places))
    rows = by_place[np.diff(places[by_place], prepend=-1) > 0]
    given = notes.filter(GAP_ATTRIBUTES).iloc[rows].reindex(columns=GAP_ATTRIBUTES)

    def column(name: str, default: float | np.ndarray) -> np.ndarray:
        values = pd.to_numeric(given[name], errors="coerce").to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values) & (values > 0), values, default)

    steps = np.diff(line["first"].to_numpy(float)[rows], append=np.nan)
    steps = np.fmin(steps, _soonest_next(times, pd.factorize(line["series"])[0], places))
    shortest = pd.Series(steps).where(steps > 0).rolling(_NEARBY, 1, center=True).min()
    ends = column("end_quarter", times[rows] + shortest.to_numpy())
    length = column("duration_quarter", ends - times[rows])
    beat = length / column("duration_beats", length)
    span = length + beat * column("rest_after", 0)
    first = (span * column("next_span_ratio", column("next_duration_ratio", 1)))[:-1]
    last = span / column("span_ratio", 1 / column("prev_duration_ratio", 1))
    last, before_last = last[1:], (last / column("prev_span_ratio", 1))[1:]
    free = (steps - span)[:-1]
    lengths = np.cumsum([np.zeros(len(free)), first, last, before_last], axis=0)
    further = np.rint((free - lengths[-1]) / np.median([first, last, before_last], axis=0))
    counts = np.count_nonzero(free > lengths[:-1] + _SLACK, axis=0)
    counts = counts + np.nan_to_num(further).clip(0, _MOST_IN_A_GAP)
    return np.append(0, counts.cumsum()).astype(np.int64)


def _soonest_next(times: np.ndarray, series: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Give each place the least time to a performance's next row, so that a repeat is no gap."""
    order = np.lexsort((places, times, series))
    goes_on = np.diff(series[order]) == 0
    soonest = np.full(places.max(initial=-1) + 1, np.nan)
    np.fmin.at(soonest, places[order[:-1][goes_on]], np.diff(times[order])[goes_on])
    return soonest
