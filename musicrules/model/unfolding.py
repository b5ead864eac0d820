"""From the score as written to the score as played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from musicrules.errors import MAX_NOTES, ReadError
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark, Score


def unfold(score: Score, route: Sequence[int]) -> Score:
    """Lay the bars of ``route`` end to end, number the passes and then merge tied notes."""
    rows = np.asarray(route, np.int64)
    bars = score.bars[rows]
    starts = np.cumsum(bars["length_tick"]) - bars["length_tick"]
    shifts = starts - bars["start_tick"]
    bars["start_tick"] = starts
    seen: Counter[int] = Counter()
    passes = np.empty(len(rows), np.int32)
    for position, row in enumerate(rows.tolist()):
        seen[row] += 1
        passes[position] = seen[row]
    notes = _along_route(score, score.notes, rows, shifts)
    notes["pass"] = passes[notes["bar"]]
    return replace(
        score,
        notes=merge_ties(notes),
        bars=bars,
        markings=_along_route(score, score.markings, rows, shifts),
        play_order=None,
        route=tuple(rows.tolist()),
    )


def as_played(score: Score, *, repeats: bool = True) -> Score:
    """Unfold along the notated route or, without ``repeats``, straight through every bar once."""
    if score.route is not None:
        return score
    return unfold(score, notated_route(score) if repeats else range(len(score.bars)))


def _along_route(
    score: Score, table: np.ndarray, rows: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    """Copy each bar's records to that bar's places in the route."""
    per_bar = np.bincount(table["bar"], minlength=len(score.bars))
    counts = per_bar[rows]
    if counts.sum() > MAX_NOTES:
        raise ReadError(score.name, f"its repeats play more than {MAX_NOTES:,} notes")
    position = np.repeat(np.arange(len(rows)), counts)
    within_bar = np.arange(len(position)) - (np.cumsum(counts) - counts)[position]
    first = (np.cumsum(per_bar) - per_bar)[rows]
    copies = table[np.argsort(table["bar"], kind="stable")[first[position] + within_bar]]
    copies["bar"] = position
    copies["onset_tick"] += shifts[position]
    return copies


def merge_ties(notes: np.ndarray) -> np.ndarray:
    """Join each tied note to the note of its pitch and part that starts where it ends."""
    start, stop = int(Mark.TIE_START), int(Mark.TIE_STOP)
    marks = notes["marks"].tolist()
    tied = np.flatnonzero(notes["marks"] & start).tolist()
    if not tied:
        return notes
    notes = notes.copy()
    onsets, durations = notes["onset_tick"].tolist(), notes["duration_tick"].tolist()
    pitches, parts, voices = (notes[name].tolist() for name in ("pitch", "part", "voice"))
    starting: dict[tuple[int, int, int], list[int]] = {}
    ends = notes["onset_tick"][tied] + notes["duration_tick"][tied]
    for row in np.flatnonzero(np.isin(notes["onset_tick"], ends)).tolist():
        if durations[row]:
            starting.setdefault((onsets[row], pitches[row], parts[row]), []).append(row)
    heads: dict[int, int] = {}
    for row in tied:
        waiting = starting.get((onsets[row] + durations[row], pitches[row], parts[row]))
        if not waiting or not durations[row]:
            continue
        follower = max(waiting[:8], key=lambda at: (marks[at] & stop, voices[at] == voices[row]))
        waiting.remove(follower)
        head = heads[follower] = heads.get(row, row)
        notes["duration_tick"][head] += durations[follower]
        notes["marks"][head] |= marks[follower] & int(Mark.FERMATA | Mark.ORNAMENT)
    return np.delete(notes, list(heads))
