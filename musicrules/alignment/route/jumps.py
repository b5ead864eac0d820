"""The ways through a score, and what each costs the search.

Every repeat, ending and jump is a *fork* that may be taken any number of times, so the search
needs no list of possible routes. Any other move is a *leap*: leaving the score and landing again.
Costs are in the units of :mod:`musicrules.alignment.route.beam`.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musicrules.alignment.chords import Chords, run_starts
from musicrules.model.repeats import jump_targets, repeat_targets
from musicrules.model.score import Score, Sign

_OPENS = int(Sign.OPENING)
_CLOSES = int(Sign.CLOSING)
_BOTH_ENDINGS = 8.0
# At the edge of a section, at a bar line, within a bar.
_LEAVE = (6.0, 10.0, 14.0)
_LAND = (20.0, 26.0, 30.0)


class Forks(NamedTuple):
    """Moves from the end of one bar to the start of another, sorted by where they leave."""

    from_bar: np.ndarray
    to_bar: np.ndarray
    from_chord: np.ndarray
    to_chord: np.ndarray
    quarters: np.ndarray  # the written time between those chords


class Tolls(NamedTuple):
    """For each chord, the cost of each way to reach or leave it."""

    straight: np.ndarray  # coming from the chord written before
    begin: np.ndarray  # as the first chord of the recording
    land: np.ndarray
    leave: np.ndarray


def find_forks(score: Score, chords: Chords) -> Forks:
    """List the moves that the score's signs allow. An unfolded score has none left."""
    moves: set[tuple[int, int]] = set()
    if score.route is None:
        moves.update(repeat_targets(score).items(), jump_targets(score).items())
        moves.update(_ending_skips(score), pairwise(score.play_order or ()))
    pairs = np.array(sorted(move for move in moves if move[1] != move[0] + 1), np.int64)
    from_bar, to_bar = pairs.reshape(-1, 2).T
    from_chord = np.searchsorted(chords.bar, from_bar, side="right") - 1
    to_chord = np.searchsorted(chords.bar, to_bar)
    real = (from_chord >= 0) & (to_chord < len(chords.bar))
    from_bar, to_bar, from_chord, to_chord = (
        column[real] for column in (from_bar, to_bar, from_chord, to_chord)
    )
    start, length = score.bars["start_tick"], score.bars["length_tick"]
    shift = (start[from_bar] + length[from_bar] - start[to_bar]) / score.ticks_per_quarter
    quarters = chords.quarter[to_chord] + shift - chords.quarter[from_chord]
    return Forks(from_bar, to_bar, from_chord, to_chord, quarters.clip(0))


def _ending_skips(score: Score) -> list[tuple[int, int]]:
    """Lead from the bar before a first ending to each later one, written or only implied."""
    endings, signs = score.bars["endings"].tolist(), score.bars["signs"].tolist()
    skips, before = [], -1
    for row in range(1, len(endings)):
        if endings[row] and not endings[row - 1]:
            before = row - 1
        elif endings[row - 1] and (
            signs[row - 1] & Sign.REPEAT_END or endings[row] not in (0, endings[row - 1])
        ):
            skips.append((before, row))
    return skips


def find_tolls(score: Score, chords: Chords) -> Tolls:
    """Price the moves so that, of routes that explain the notes alike, the notated one wins."""
    signs, bar = score.bars["signs"], chords.bar
    opens = (signs & _OPENS != 0) | np.append(True, signs[:-1] & _CLOSES != 0)
    starts_bar, starts_section = run_starts(bar), run_starts(np.cumsum(opens)[bar])
    land = np.select([starts_section, starts_bar], _LAND[:2], _LAND[2])
    leave = np.roll(np.select([starts_section, starts_bar], _LEAVE[:2], _LEAVE[2]), -1)
    order = score.play_order or (0, len(signs) - 1)
    final_bars = np.append(np.flatnonzero(signs & int(Sign.FINE)), order[-1])
    leave[np.searchsorted(bar, final_bars, side="right") - 1] = 0
    top = np.searchsorted(bar, order[0])
    after_top = np.arange(len(bar)) - top
    begin = np.where(after_top >= 0, np.minimum(land / 2, 2.0 * after_top), land / 2)
    straight = np.zeros(len(bar) + 1)
    if score.route is None:
        turns_back = (score.bars["endings"] != 0) & (signs & int(Sign.REPEAT_END) != 0)
        straight[np.searchsorted(bar, np.flatnonzero(turns_back), side="right")] = _BOTH_ENDINGS
    return Tolls(straight[:-1], begin, land, leave)
