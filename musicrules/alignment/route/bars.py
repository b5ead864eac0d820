"""From the search's path over chords to a route of bars."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import Chords, pitch_bits
from musicrules.alignment.route.beam import LANDS, LATE, OUTSIDE, STRIKES
from musicrules.alignment.route.jumps import written_between
from musicrules.alignment.route.paths import VARIED_NOTES, Path
from musicrules.model.score import Score, Sign

_SLIP_NOTES = 150
"""The longest false start or slip. Anything longer counts as a pass of its own."""
_STUMBLE_BARS = 2
"""Going back this far is a second try, which leaves the route as it is."""
_BRIDGED_NOTES = 32
"""A leap over this many written notes leaves their bars in the route, as notes not played."""
_WRITTEN_PER_PLAYED = 4
"""At either end, the written notes that each unexplained note may stand for."""


class Anchors(NamedTuple):
    """Performed notes that the search placed, and where it stood in the score as played."""

    performance_row: np.ndarray
    quarter: np.ndarray
    displaced: np.ndarray  # played an octave from the written note


@dataclass
class _Run:
    """Bars played straight through, from the performed note ``first_note`` on."""

    first_bar: int
    last_bar: int
    first_note: int


def route_of_path(
    score: Score, chords: Chords, jumps: np.ndarray, path: Path, pitch: np.ndarray
) -> tuple[tuple[int, ...], Anchors]:
    """List the bars along a path, which must enter the score. ``pitch`` is each note's."""
    path = _without_slips(chords, jumps, _without_false_starts(chords, jumps, path))
    runs = _runs(chords, jumps, path)
    _reach_ends(runs, score, chords, path)
    route = np.concatenate([np.arange(run.first_bar, run.last_bar + 1) for run in runs])

    rows = np.flatnonzero((path.move >= LATE) | (path.move == LANDS))
    foreign = chords.pitches[path.chord[rows]] & pitch_bits(pitch[rows]) == 0
    first_bar, last_bar, first_note = np.array([[*vars(run).values()] for run in runs]).T
    lengths = last_bar - first_bar + 1
    run = np.searchsorted(first_note, rows, side="right") - 1
    bar = chords.bar[path.chord[rows]]
    place = (np.cumsum(lengths) - lengths - first_bar)[run] + bar
    ticks = score.bars["length_tick"][route]
    shift = (np.cumsum(ticks) - ticks)[place] - score.bars["start_tick"][bar]
    quarter = chords.quarter[path.chord[rows]] + shift / score.ticks_per_quarter
    return tuple(route.tolist()), Anchors(rows, quarter, foreign & (path.move[rows] != LATE))


def _without_false_starts(chords: Chords, jumps: np.ndarray, path: Path) -> Path:
    """Put outside each short opening that the player abandons to begin again.

    In a score without any repeat signs, going back may as well be a repeat, and stays one.
    """
    inside, move = path.inside, path.move.copy()
    for start, again in pairwise(inside[path.turns] if len(jumps) else ()):
        first_bar, landing_bar = chords.bar[path.chord[[start, again]]]
        if move[again] != LANDS or landing_bar > first_bar or again - start > _SLIP_NOTES:
            break
        move[start:again] = OUTSIDE
    return Path(path.chord, move)


def _without_slips(chords: Chords, jumps: np.ndarray, path: Path) -> Path:
    """Put outside each short visit to another passage from which the player finds the way back.

    In the route it would count as a pass, and renumber that passage's real one.
    """
    inside, move = path.inside, path.move.copy()
    chord = path.chord[inside]
    for strays, back in pairwise(np.flatnonzero(move[inside] == LANDS)[1:]):
        played = inside[back] - inside[strays - 1]
        if played <= _SLIP_NOTES:
            from_before, from_visit = (
                _bridge(chords, jumps, chord[at - 1], chord[back], inside[back] - inside[at - 1])
                for at in (strays, back)
            )
            if from_before == STRIKES and from_visit == LANDS:
                move[inside[strays:back]] = OUTSIDE
    return Path(path.chord, move)


def _runs(chords: Chords, jumps: np.ndarray, path: Path) -> list[_Run]:
    inside = path.inside
    chord, moves = path.chord[inside], path.move[inside]
    runs: list[_Run] = []
    for start, stop in pairwise([*path.turns, len(inside)]):
        run = _Run(int(chords.bar[chord[start]]), int(chords.bar[chord[stop - 1]]), inside[start])
        move = moves[start]
        if runs and move == LANDS:
            unexplained = inside[start] - inside[start - 1] - 1
            move = _bridge(chords, jumps, chord[start - 1], chord[start], unexplained)
        if move == STRIKES:
            runs[-1].first_bar = min(runs[-1].first_bar, run.first_bar)
            runs[-1].last_bar = max(runs[-1].last_bar, run.last_bar)
            continue
        if move >= 0:
            runs[-1].last_bar = max(runs[-1].last_bar, int(jumps["from_bar"][move]))
            run.first_bar = int(jumps["to_bar"][move])
        runs.append(run)
    return runs


def _bridge(chords: Chords, jumps: np.ndarray, left: int, landed: int, unexplained: int) -> int:
    """Name the ordinary move, if any, whose written notes could be those played during a leap.

    As when the search resumes, each note played may stand for two. With no such move it is LANDS.
    """
    written = written_between(chords, jumps, left, landed)
    if chords.bar[landed] < chords.bar[left] - _STUMBLE_BARS:
        written[0] = np.inf
    best = int(abs(written - unexplained).argmin())
    return STRIKES + best if written[best] <= 2 * unexplained + _BRIDGED_NOTES else LANDS


def _reach_ends(runs: list[_Run], score: Score, chords: Chords, path: Path) -> None:
    """Take in the bars at either end that are silent, or that the unexplained notes could fill."""
    inside = path.inside
    first, last = runs[0], runs[-1]
    before_bar = chords.notes_before[chords.bar.searchsorted(np.arange(len(score.bars) + 1))]
    if before_bar[first.first_bar] <= _WRITTEN_PER_PLAYED * min(inside[0], VARIED_NOTES):
        first.first_bar = 0
    stops = np.flatnonzero(score.bars["signs"][last.last_bar :] & int(Sign.REPEAT_END | Sign.FINE))
    end = last.last_bar + stops[0] if len(stops) else len(score.bars) - 1
    unexplained = min(len(path.move) - inside[-1] - 1, VARIED_NOTES)
    if before_bar[end + 1] - before_bar[last.last_bar + 1] <= _WRITTEN_PER_PLAYED * unexplained:
        last.last_bar = int(end)
