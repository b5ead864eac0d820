"""The ways through a score, and what each costs the search.

Every repeat, ending, da capo and the like is a *jump* that may be taken any number of times, so
the search needs no list of possible routes. Any other move is a *leap*: leaving the score and
landing again. Costs are in the units of :mod:`musicrules.alignment.route.beam`.
"""

from itertools import pairwise

import numpy as np

from musicrules.alignment.chords import Chords, run_starts
from musicrules.alignment.route.records import Jump, table
from musicrules.model.repeats import jump_targets, repeat_targets
from musicrules.model.score import Score, Sign

_BOTH_ENDINGS = 8.0  # for playing on from a first ending into the second; about three right notes
# At the edge of a section, at a bar line, and within a bar: the plainer the place, the likelier. A
# whole leap takes 11 to 18 right notes to pay for, so that a short likeness does not lure the path.
_LEAVE, _LAND = (6.0, 10.0, 14.0), (20.0, 26.0, 30.0)
_SKIPPED_OPENING = 2.0  # for each chord before the first one played, up to half of a landing


def find_jumps(score: Score, chords: Chords) -> np.ndarray:
    """List the moves that the score's signs allow, as ``Jump`` records in the order of the bars.

    An unfolded score has none left.
    """
    moves: set[tuple[int, int]] = set()
    if score.route is None:
        moves.update(repeat_targets(score).items(), jump_targets(score).items())
        moves.update(_ending_skips(score), pairwise(score.play_order or ()))
    pairs = np.array(sorted(move for move in moves if move[1] != move[0] + 1), np.int64)
    from_bar, to_bar = pairs.reshape(-1, 2).T
    source = np.searchsorted(chords.bar, from_bar, side="right") - 1
    target = np.searchsorted(chords.bar, to_bar)
    jumps = table(Jump, from_bar=from_bar, to_bar=to_bar, source=source, target=target)
    start, length = score.bars["start_tick"], score.bars["length_tick"]
    shift = (start[from_bar] + length[from_bar] - start[to_bar]) / score.ticks_per_quarter
    arrival = chords.quarter.take(target, mode="clip") + shift
    jumps["quarters"] = (arrival - chords.quarter[source]).clip(0)
    return jumps[(source >= 0) & (target < len(chords.bar))]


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


def written_between(chords: Chords, jumps: np.ndarray, left: int, landed: int) -> np.ndarray:
    """Count the notes from one chord to another: straight on (or back), and then by each jump."""
    before, source, target = chords.notes_before, jumps["source"], jumps["target"]
    straight = before[landed] - before[left]
    by_jump = straight + before[source] - before[target]
    return np.append(straight, np.where((source >= left) & (target <= landed), by_jump, np.inf))


def move_costs(score: Score, chords: Chords) -> dict[str, np.ndarray]:
    """Price the moves so that, of routes that explain the notes alike, the notated one wins.

    The costs go by their names in :class:`musicrules.alignment.route.records.Chord`.
    """
    signs, bar = score.bars["signs"], chords.bar
    opens = (signs & int(Sign.OPENING) != 0) | np.append(True, signs[:-1] & int(Sign.CLOSING) != 0)
    starts_bar, starts_section = run_starts(bar), run_starts(np.cumsum(opens)[bar])
    land = np.select([starts_section, starts_bar], _LAND[:2], _LAND[2])
    leave = np.roll(np.select([starts_section, starts_bar], _LEAVE[:2], _LEAVE[2]), -1)
    order = score.play_order or (0, len(signs) - 1)
    final_bars = np.append(np.flatnonzero(signs & int(Sign.FINE)), order[-1])
    leave[np.searchsorted(bar, final_bars, side="right") - 1] = 0
    top = np.searchsorted(bar, order[0])
    after_top = np.arange(len(bar)) - top
    begin = np.where(after_top >= 0, np.minimum(land / 2, _SKIPPED_OPENING * after_top), land / 2)
    straight = np.zeros(len(bar) + 1)
    if score.route is None:
        turns_back = (score.bars["endings"] != 0) & (signs & int(Sign.REPEAT_END) != 0)
        straight[np.searchsorted(bar, np.flatnonzero(turns_back), side="right")] = _BOTH_ENDINGS
    return {"straight": straight[:-1], "begin": begin, "land": land, "leave": leave}
