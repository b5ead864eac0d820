"""A performance with one rule's effect taken out of it, so that the two can be compared by ear."""

from dataclasses import replace

import numpy as np
import pandas as pd

from musicrules.expression.pedals import DOWN, Pedal, sound_offsets
from musicrules.model.alignment import Alignment, Link
from musicrules.model.performance import PEDAL, SUSTAIN
from musicrules.model.score import Mark
from musicrules.theory.timeline import span_at

_SHORTEST_SEC, _PEDAL_STEP_SEC = 0.02, 0.01
_PEDAL_CHANGE_STEPS = 8  # after a strike, for the dampers to stop the chord before
_DEEPEST = 127
_AUXILIARY = 2  # semitones from a trill's written note


def undone(aligned: Alignment, rows: pd.DataFrame, measure: str) -> Alignment | None:
    """Take changes out of a performance; None for a measurement whose changes cannot be.

    ``rows`` are a table's for a passage, in order. Their column ``change`` is on the scale on which
    amounts add up, ``score_row`` is -1 for a beat, bar or phrase, and ``is_shown`` marks the
    example's own row.
    """
    rows = rows.dropna(subset="onset_sec")
    if measure not in _UNDOERS or not rows["change"].any():
        return None
    played = aligned.performance
    copied = replace(played, notes=played.notes.copy(), pedals=played.pedals.copy())
    aligned = replace(aligned, performance=copied)
    pedals, notes = _UNDOERS[measure](aligned, rows, measure), copied.notes
    notes["offset_sec"] = np.maximum(notes["offset_sec"], notes["onset_sec"] + _SHORTEST_SEC)
    return (
        aligned if pedals is None else replace(aligned, performance=replace(copied, pedals=pedals))
    )


def _tempo(aligned: Alignment, rows: pd.DataFrame, measure: str) -> None:
    """Several voices cannot each bend the time, so the notes of one moment count together."""
    moments = rows.groupby("onset_quarter").agg({"onset_sec": "min", "change": "mean"})
    last = rows["end_quarter"].max() if "end_quarter" in rows else None
    end = aligned.performance.notes["offset_sec"].max() if last is None else _clock(aligned, last)
    slower = moments["change"].to_numpy(float) * (-1 if measure == "tempo_ratio" else 1)
    _stretch(aligned, np.append(moments["onset_sec"].to_numpy(float), end), slower)


def _stretch(aligned: Alignment, edges: np.ndarray, logarithms: np.ndarray) -> None:
    edges, played = np.maximum.accumulate(edges), aligned.performance
    shifts = np.append(0, (np.diff(edges) * np.expm1(logarithms)).cumsum())
    for times in (played.notes["onset_sec"], played.notes["offset_sec"], played.pedals["time_sec"]):
        times += np.interp(times, edges, shifts)


def _clock(aligned: Alignment, quarters: np.ndarray | float) -> np.ndarray:
    """Give the seconds at which places in the score are played."""
    matches = aligned.matches[aligned.matches["score_row"].argsort()]
    struck = aligned.performance.notes["onset_sec"][matches["performance_row"]]
    written, first = np.unique(aligned.score.onset_quarter[matches["score_row"]], return_index=True)
    return np.asarray(np.interp(quarters, written, np.minimum.reduceat(struck, first)))


def _phrase(aligned: Alignment, rows: pd.DataFrame, measure: str) -> None:
    """Divide the phrase as it was measured: from its first note to its last, in quarters."""
    score, row = aligned.score, rows[rows["is_shown"]].iloc[0]
    start, change = float(row["onset_quarter"]), float(row["change"])
    last = score.onset_quarter[score.onset_quarter < row["end_quarter"] - 1e-6].max(initial=start)
    edges = start + np.array([0, 0.25, 0.75, 1]) * (last - start)
    parts = change * np.array([-0.5, 0.5, -0.5])
    if measure == "loudness_arch":
        spans = {"onset_quarter": edges[:-1], "end_quarter": [*edges[1:-1], row["end_quarter"]]}
        return _loudness(aligned, pd.DataFrame(spans | {"change": parts}), measure)
    if measure == "closing_ritardando":
        bar = score.bars["length_tick"].max() / score.ticks_per_quarter
        edges, parts = np.array([max(edges[2], last - bar), last]), np.array([-change])
    return _stretch(aligned, _clock(aligned, edges), parts)


def _loudness(aligned: Alignment, rows: pd.DataFrame, _: str) -> None:
    notes = aligned.performance.notes
    notes["velocity"] = (notes["velocity"] - _by_strike(aligned, rows, "change")).clip(1, 127)


def _asynchrony(aligned: Alignment, rows: pd.DataFrame, _: str) -> None:
    aligned.performance.notes["onset_sec"] -= _by_strike(aligned, rows, "change")


def _length(aligned: Alignment, rows: pd.DataFrame, measure: str) -> np.ndarray | None:
    """For the length as it sounds, the keys first take over what the pedals do."""
    notes, is_sounding = aligned.performance.notes, measure == "sounding_ratio"
    if is_sounding:
        notes["offset_sec"] = sound_offsets(aligned.performance)
    held, share = notes["offset_sec"] - notes["onset_sec"], _by_strike(aligned, rows, measure)
    notes["offset_sec"] -= (
        held * _by_strike(aligned, rows, "change") / np.where(share > 0, share, np.inf)
    )
    return np.empty(0, PEDAL) if is_sounding else None


def _pedal(aligned: Alignment, rows: pd.DataFrame, measure: str) -> np.ndarray:
    """A depth or a change of pedal is all or nothing, so there the shown row gets the opposite."""
    starts, played = rows["onset_sec"].to_numpy(float), aligned.performance
    if "end_quarter" in rows:
        ends = _clock(aligned, rows["end_quarter"].to_numpy(float))
    else:
        onsets = np.append(np.unique(starts), starts.max() + 1)
        ends = onsets[np.searchsorted(onsets, starts + _SHORTEST_SEC).clip(max=len(onsets) - 1)]
    margin = 2 * _PEDAL_CHANGE_STEPS * _PEDAL_STEP_SEC
    seconds = np.arange(starts.min() - margin, max(*ends, *starts) + margin, _PEDAL_STEP_SEC)
    depths = np.nan_to_num(Pedal(played).depth_at(seconds))
    steps = np.searchsorted(seconds, [starts, ends]).T
    for (first, stop), change, is_shown in zip(
        steps, rows["change"], rows["is_shown"], strict=True
    ):
        if measure == "pedal_share":
            _shift_share(depths[first:stop], -change)
        elif is_shown and measure == "pedal":
            depths[first + _PEDAL_CHANGE_STEPS * (change < 0) : stop] = _DEEPEST * (change < 0)
        elif is_shown and change > 0:  # the foot stays where it was
            depths[first:stop] = depths[first - _PEDAL_CHANGE_STEPS]
        elif is_shown:
            depths[first:stop] = _DEEPEST * (np.arange(stop - first) >= _PEDAL_CHANGE_STEPS)
    moves = np.array(
        [(at, SUSTAIN, depth) for at, depth in zip(seconds, depths, strict=True)], PEDAL
    )
    old = played.pedals
    inside = (old["time_sec"] >= seconds[0]) & (old["time_sec"] <= seconds[-1])
    pedals = np.append(old[~inside | (old["pedal"] != SUSTAIN)], moves)
    return np.asarray(pedals[pedals["time_sec"].argsort(kind="stable")])


def _shift_share(depths: np.ndarray, share: float) -> None:
    """Lift the pedal earlier or, past the moment of a change, keep it down for longer."""
    count = round(abs(share) * len(depths))
    if share < 0:
        depths[np.flatnonzero(depths >= DOWN)[::-1][:count]] = 0
    else:
        up = np.flatnonzero(depths < DOWN)
        depths[np.roll(up, -np.count_nonzero(up < _PEDAL_CHANGE_STEPS))[:count]] = _DEEPEST


def _ornaments(aligned: Alignment, rows: pd.DataFrame, measure: str) -> None:
    """An ornament ends when it did. A slower trill so loses strikes, which become silent."""
    notes = aligned.performance.notes
    changed = rows[(rows["change"] != 0) & (rows["score_row"] >= 0)].dropna(subset=measure)
    for note, change, value in changed[["score_row", "change", measure]].itertuples(index=False):
        if not len(own := _ornament_strikes(aligned, note)):
            continue
        start, end = notes["onset_sec"][own].min(), notes["offset_sec"][own].max()
        if measure == "trill_rate":
            fixed, factor = start, value / max(value - change, 1)
        else:
            fixed, factor = end, max(1 - change / max(end - start, _SHORTEST_SEC), 0.25)
        for name in ("onset_sec", "offset_sec"):
            notes[name][own] = fixed + (notes[name][own] - fixed) * factor
        notes["velocity"][own] *= notes["onset_sec"][own] < end


def _ornament_strikes(aligned: Alignment, note: int) -> np.ndarray:
    """The strikes of a note, its grace notes and its trill, which files often list as extra."""
    score, links, played = aligned.score, aligned.links, aligned.performance.notes
    places = score.notes[["onset_tick", "part", "staff", "voice"]]
    group = np.flatnonzero(places == places[note])
    own = links["performance_row"][np.isin(links["score_row"], group)]
    own = own[own >= 0]
    if not len(own) or not score.has(Mark.ORNAMENT)[group].any():
        return own
    extra = links["performance_row"][links["kind"] == Link.INSERTION]
    end = _clock(aligned, (score.onset_quarter + score.duration_quarter)[group].max())
    is_near = np.abs(played["pitch"][extra] - score.notes["pitch"][note]) <= _AUXILIARY
    struck = played["onset_sec"][extra]
    return np.append(
        own, extra[is_near & (struck >= played["onset_sec"][own].min()) & (struck < end)]
    )


def _by_strike(aligned: Alignment, rows: pd.DataFrame, column: str) -> np.ndarray:
    """Give each strike the value of its note's row, or of the span that it lies in; else 0."""
    score, matches = aligned.score, aligned.matches
    values, written = rows[column].fillna(0).to_numpy(float), np.zeros(len(score.notes))
    if "end_quarter" in rows:
        quarters, starts = score.onset_quarter + 1e-6, rows["onset_quarter"].to_numpy(float)
        at = span_at(starts, quarters)
        ends = rows["end_quarter"].to_numpy(float)
        written = values[at] * ((quarters >= starts[at]) & (quarters < ends[at]))
    else:
        places = rows["score_row"].to_numpy()
        written[places[places >= 0]] = values[places >= 0]
    struck = np.zeros(len(aligned.performance.notes))
    struck[matches["performance_row"]] = written[matches["score_row"]]
    return struck


_UNDOERS = {
    measure: undo
    for undo, measures in {
        _tempo: "tempo_ratio relative_tempo tempo_change",
        _phrase: "tempo_arch loudness_arch closing_ritardando",
        _loudness: "velocity velocity_change balance loudness relative_loudness loudness_change",
        _asynchrony: "asynchrony_sec",
        _length: "articulation_ratio sounding_ratio",
        _pedal: "pedal pedal_share pedal_changes",
        _ornaments: "ornament_lead_sec trill_rate",
    }.items()
    for measure in measures.split()
}
"""Each changes the notes and pedals in place, or gives new pedals."""
