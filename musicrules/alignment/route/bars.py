"""From the search's path over chords to a route of bars."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import Chords
from musicrules.alignment.route.beam import LANDS, LATE, OUTSIDE, STRIKES
from musicrules.alignment.route.following import VARIED_NOTES, Path
from musicrules.alignment.route.ways import Forks
from musicrules.model.score import Score, Sign
from musicrules.model.unfolding import pass_numbers, unfold

_SLIP_NOTES = 150
_STUMBLE_BARS = 2
"""Going back this far is a second try, which leaves the route as it is."""
_BRIDGED_NOTES = 32
"""A leap over this many written notes leaves their bars in the route, as notes not played."""


class Anchors(NamedTuple):
    """Performed notes that the search placed, and where it stood in the score as played."""

    performance_row: np.ndarray
    quarter: np.ndarray


@dataclass
class _Run:
    """Bars played straight through, from the performed note ``first_note`` on."""

    first_bar: int
    last_bar: int
    first_note: int


def play_along(score: Score, chords: Chords, forks: Forks, path: Path) -> tuple[Score, Anchors]:
    """Unfold the score along the path, which must enter it."""
    path = _without_slips(chords, forks, _without_false_starts(chords, forks, path))
    runs = _runs(chords, forks, path)
    _reach_ends(runs, score, chords, path)
    route = np.concatenate([np.arange(run.first_bar, run.last_bar + 1) for run in runs])
    played = unfold(score, route.tolist()) if score.route is None else _refold(score, route)

    rows = np.flatnonzero((path.move >= LATE) | (path.move == LANDS))
    first_bar, last_bar, first_note = np.array(
        [(run.first_bar, run.last_bar, run.first_note) for run in runs]
    ).T
    lengths = last_bar - first_bar + 1
    run = np.searchsorted(first_note, rows, side="right") - 1
    bar = chords.bar[path.chord[rows]]
    place = (np.cumsum(lengths) - lengths - first_bar)[run] + bar
    shift = played.bars["start_tick"][place] - score.bars["start_tick"][bar]
    return played, Anchors(rows, chords.quarter[path.chord[rows]] + shift / score.ticks_per_quarter)


def _without_false_starts(chords: Chords, forks: Forks, path: Path) -> Path:
    """Put outside each short opening that the player abandons to begin again.

    In a score without any repeat signs, going back may as well be a repeat, and stays one.
    """
    inside, move = path.inside, path.move.copy()
    turns = np.flatnonzero((move[inside] == LANDS) | (move[inside] >= 0))
    for start, again in pairwise(inside[turns] if len(forks.from_bar) else ()):
        first_bar, landing_bar = chords.bar[path.chord[[start, again]]]
        if move[again] != LANDS or landing_bar > first_bar or again - start > _SLIP_NOTES:
            break
        move[start:again] = OUTSIDE
    return Path(path.chord, move)


def _without_slips(chords: Chords, forks: Forks, path: Path) -> Path:
    """Put outside each short visit to another passage from which the player finds the way back.

    In the route it would count as a pass, and renumber that passage's real one.
    """
    inside, move = path.inside, path.move.copy()
    chord = path.chord[inside]
    for away, back in pairwise(np.flatnonzero(move[inside] == LANDS)[1:]):
        played = inside[back] - inside[away - 1]
        if played <= _SLIP_NOTES:
            from_before, from_visit = (
                _bridge(chords, forks, chord[at - 1], chord[back], inside[back] - inside[at - 1])
                for at in (away, back)
            )
            if from_before == STRIKES and from_visit == LANDS:
                move[inside[away:back]] = OUTSIDE
    return Path(path.chord, move)


def _runs(chords: Chords, forks: Forks, path: Path) -> list[_Run]:
    inside = path.inside
    chord, moves = path.chord[inside], path.move[inside]
    turns = np.flatnonzero((moves == LANDS) | (moves >= 0)).tolist()
    runs: list[_Run] = []
    for start, stop in zip(turns, [*turns[1:], len(inside)], strict=True):
        run = _Run(int(chords.bar[chord[start]]), int(chords.bar[chord[stop - 1]]), inside[start])
        move = moves[start]
        if runs and move == LANDS:
            unexplained = inside[start] - inside[start - 1] - 1
            move = _bridge(chords, forks, chord[start - 1], chord[start], unexplained)
        if move == STRIKES:
            runs[-1].first_bar = min(runs[-1].first_bar, run.first_bar)
            runs[-1].last_bar = max(runs[-1].last_bar, run.last_bar)
            continue
        if move >= 0:
            runs[-1].last_bar = max(runs[-1].last_bar, int(forks.from_bar[move]))
            run.first_bar = int(forks.to_bar[move])
        runs.append(run)
    return runs


def _bridge(chords: Chords, forks: Forks, left: int, landed: int, unexplained: int) -> int:
    """Name the ordinary move, if any, whose written notes could be those played during a leap."""
    before = chords.notes_before
    onward = chords.bar[landed] >= chords.bar[left] - _STUMBLE_BARS
    straight = before[landed] - before[left] if onward else np.inf
    by_fork = before[forks.from_chord] - before[left] + before[landed] - before[forks.to_chord]
    on_the_way = (forks.from_chord >= left) & (forks.to_chord <= landed)
    written = np.append(straight, np.where(on_the_way, by_fork, np.inf))
    best = int(abs(written - unexplained).argmin())
    return STRIKES + best if written[best] <= 2 * unexplained + _BRIDGED_NOTES else LANDS


def _reach_ends(runs: list[_Run], score: Score, chords: Chords, path: Path) -> None:
    """Take in the bars at either end that are silent, or that the unexplained notes could fill."""
    inside = path.inside
    first, last, before = runs[0], runs[-1], chords.notes_before
    if before[chords.bar.searchsorted(first.first_bar)] <= 4 * min(inside[0], VARIED_NOTES):
        first.first_bar = 0
    reached = before[chords.bar.searchsorted(last.last_bar, side="right")]
    stops = np.flatnonzero(score.bars["signs"][last.last_bar :] & int(Sign.REPEAT_END | Sign.FINE))
    end = last.last_bar + stops[0] if len(stops) else len(score.bars) - 1
    unexplained = min(len(path.move) - inside[-1] - 1, VARIED_NOTES)
    if before[chords.bar.searchsorted(end, side="right")] - reached <= 4 * unexplained:
        last.last_bar = int(end)


def _refold(score: Score, route: np.ndarray) -> Score:
    """Take another route through a score that is already unfolded."""
    if np.array_equal(route, np.arange(len(score.bars))):
        return score
    written = np.array(score.route)[route].tolist()
    played = unfold(score, route.tolist())
    played.notes["pass"] = pass_numbers(played.notes["id"].tolist())
    return replace(played, route=tuple(written))
