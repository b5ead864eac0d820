"""From the score as written to the score as played."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from musicrules.errors import MAX_NOTES, ReadError
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark, Score, ScoreNotes

_TIE_REACH = 16
"""How many later notes of its pitch are searched for the end of a tie; other voices add some."""
_HELD_MARKS, _GRACE, _ARPEGGIO = map(int, (Mark.FERMATA | Mark.ORNAMENT, Mark.GRACE, Mark.ARPEGGIO))


def unfold(score: Score, route: Sequence[int]) -> Score:
    """Lay the bars of ``route`` end to end, number the passes and then merge tied notes."""
    rows = np.asarray(route, np.int64)
    bars = score.bars[rows]
    starts = np.cumsum(bars["length_tick"]) - bars["length_tick"]
    shifts = starts - bars["start_tick"]
    bars["start_tick"] = starts
    notes = _along_route(score, score.notes, rows, shifts)
    notes["pass"] = pass_numbers(rows.tolist())[notes["bar"]]
    return replace(
        score,
        notes=merge_ties(notes),
        bars=bars,
        markings=_along_route(score, score.markings, rows, shifts),
        play_order=None,
        named_jumps={},
        route=tuple(rows.tolist()),
        written=score.written if score.route is not None else score,
    )


def pass_numbers(keys: Sequence[Hashable]) -> np.ndarray:
    """Count how often each bar or note has come round so far.

    >>> pass_numbers([0, 1, 0, 2]).tolist()
    [1, 1, 2, 1]
    """
    counters: dict[Hashable, count[int]] = defaultdict(lambda: count(1))
    return np.array([next(counters[key]) for key in keys], np.int32)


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


def merge_ties(notes: ScoreNotes) -> ScoreNotes:
    """Join each tied note to the note of its pitch and part that starts where it ends.

    A tie may also reach over a gap, as from a broken chord or a grace note, to the next note of
    its pitch, if that is marked as tied and stands in the same bar or the next.
    """
    start, stop = int(Mark.TIE_START), int(Mark.TIE_STOP)
    tied = np.flatnonzero(notes["marks"] & start)
    if not len(tied):
        return notes
    lines = notes["part"].astype(np.int64) * 256 + notes["pitch"]
    order = np.flatnonzero(np.isin(lines, lines[tied], kind="table"))
    order = order[np.lexsort((notes["onset_tick"][order], lines[order]))]
    fields = ("onset_tick", "duration_tick", "bar", "voice", "marks")
    onsets, durations, bars, voices, marks = (notes[name][order].tolist() for name in fields)
    places = np.flatnonzero(notes["marks"][order] & start)
    limits = np.minimum(
        places + _TIE_REACH, lines[order].searchsorted(lines[order[places]], "right")
    )
    heads: dict[int, int] = {}
    merged: dict[int, tuple[int, int]] = {}  # each head's duration and marks
    for row, limit in zip(places.tolist(), limits.tolist(), strict=True):
        end = onsets[row] + durations[row]
        later: list[int] = []
        for at in range(row + 1, limit):
            if later and onsets[at] > onsets[later[0]]:
                break
            if onsets[at] >= end and durations[at] and at not in heads:
                later.append(at)
        fitting = [
            at
            for at in later
            if onsets[at] == end > onsets[row] or (marks[at] & stop and bars[at] <= bars[row] + 1)
        ]
        if fitting:
            follower = max(fitting, key=lambda at: (marks[at] & stop, voices[at] == voices[row]))
            head = heads[follower] = heads.get(row, row)
            joined = merged.get(head, (0, marks[head]))[1] | marks[follower] & _HELD_MARKS
            if joined & _GRACE:  # a rolled chord, written out
                joined = joined & ~_GRACE | _ARPEGGIO
            merged[head] = onsets[follower] + durations[follower] - onsets[head], joined
    kept = np.ones(len(notes), np.bool_)
    kept[order[list(heads)]] = False
    notes, rows = notes[kept], np.cumsum(kept)[order[list(merged)]] - 1
    notes["duration_tick"][rows], notes["marks"][rows] = np.reshape([*merged.values()], (-1, 2)).T
    return notes
