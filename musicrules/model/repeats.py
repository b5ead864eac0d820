"""The route that a score's repeat signs, endings and jumps ask for.

A route is a sequence of rows of ``Score.bars``. After a da capo or dal segno, repeats are not
taken again and the last ending is played. At "Fine" the route goes on with whatever is written
after the jump (a second trio, a coda), so that no bar is left unplayed.
"""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from musicrules.errors import MAX_BARS, ReadError
from musicrules.model.score import Score, Sign

_START, _END, _FINE = int(Sign.REPEAT_START), int(Sign.REPEAT_END), int(Sign.FINE)
_BAR_LINES = int(Sign.REPEAT_END | Sign.DOUBLE_BAR)
_LEAVING = int(Sign.FINE | Sign.TO_CODA)
_GOING_BACK = int(Sign.GOING_BACK)


@dataclass(eq=False)
class _Repeat:
    """A repeated passage: where it starts, the bars that close it, and its endings."""

    start: int
    rounds: int
    closings: list[int]
    endings: list[range] = field(default_factory=list)
    replayed_turn: int = 0
    """The ending to play after a da capo."""


def movement_starts(score: Score) -> set[int]:
    """The first bars of the later movements.

    Unless the file states them, they follow a double bar where the bar numbers start again or both
    metre and tempo are new.
    """
    bars, markings = score.bars, score.markings
    if stated := set(np.flatnonzero(bars["signs"] & Sign.MOVEMENT).tolist()):
        return stated - {0}
    worded = set(markings["bar"][(markings["kind"] == "tempo") & (markings["text"] != "")].tolist())
    numbers, metres = bars["number"], bars[["beats", "beat_unit"]]
    return {
        row
        for row in (np.flatnonzero(bars["signs"][:-1] & _BAR_LINES) + 1).tolist()
        if (numbers[row] in ("0", "1") and numbers[row - 1] not in ("0", "1"))
        or (row in worded and metres[row] != metres[row - 1])
    }


def _ending_groups(endings: list[int]) -> dict[int, list[range]]:
    """The brackets that belong together, by the first bar of the first ending."""
    groups: dict[int, list[range]] = {}
    group: list[range] = []
    row = 0
    for bits, bars in groupby(endings):
        bracket = range(row, row + len(list(bars)))
        if bits & 1:
            group = groups[row] = [bracket]
        elif bits and group:
            group.append(bracket)
        else:
            group = []
        row = bracket.stop
    return groups


def _with_endings(
    start: int, group: list[range], signs: list[int], endings: list[int], *, has_jump: bool
) -> _Repeat:
    highest = max(endings[bracket[0]] for bracket in group).bit_length()
    rounds = highest + (len(group) == 1)
    # The last ending needs no test: whoever gets that far plays it.
    skippable = group[:-1] if endings[group[-1][0]] == 1 << (rounds - 1) else group
    closings = []
    for bracket in skippable:
        written = [row for row in bracket if signs[row] & _END]
        # Brackets without a repeat sign belong to the da capo, if there is one.
        closings += written[-1:] or ([] if has_jump or len(group) == 1 else [bracket[-1]])
    exits = [row for bracket in group for row in bracket if signs[row] & _LEAVING]
    replayed = endings[exits[-1]].bit_length() if exits else rounds
    return _Repeat(start, rounds, closings, skippable, replayed)


def _repeats(score: Score) -> list[_Repeat]:
    signs, endings, times = (score.bars[name].tolist() for name in ("signs", "endings", "times"))
    groups, movements = _ending_groups(endings), movement_starts(score)
    has_jump = any(sign & _GOING_BACK for sign in signs)
    repeats: list[_Repeat] = []
    open_starts: list[int] = []
    claimed: set[int] = set()
    fresh = 0
    for row, sign in enumerate(signs):
        if row in movements and not open_starts:
            fresh = max(fresh, row)
        if sign & _START:
            open_starts.append(row)
        if row in groups:
            start = open_starts.pop() if open_starts else fresh
            repeats.append(_with_endings(start, groups[row], signs, endings, has_jump=has_jump))
            claimed.update(repeats[-1].closings)
            fresh = groups[row][-1].stop
        if sign & _END and row not in claimed and (open_starts or fresh <= row):
            repeats.append(_Repeat(open_starts.pop() if open_starts else fresh, times[row], [row]))
            fresh = max(fresh, row + 1)
        if sign & _GOING_BACK and not open_starts:
            fresh = max(fresh, row + 1)
    return repeats


def repeat_targets(score: Score) -> dict[int, int]:
    """Map each bar that closes a repeat to the bar where that repeat starts.

    Repeats nest. Without a start sign a repeat goes back to where the previous one finished, or to
    the top.
    """
    return {row: repeat.start for repeat in _repeats(score) for row in repeat.closings}


def jump_targets(score: Score) -> dict[int, int]:
    """Map each bar that ends in da capo, dal segno or "to coda" to the bar that it leads to."""
    signs = score.bars["signs"].tolist()
    targets: dict[int, int] = {}
    movements = movement_starts(score)
    segno = coda = None
    movement = top = 0
    for row, sign in enumerate(signs):
        movement = row if row in movements else movement
        # In a file of several movements, "da capo" means the one in which "Fine" stands.
        top = movement if sign & _LEAVING else top
        # A second segno that stands by the jump only points back to the first.
        if sign & Sign.SEGNO and (segno is None or not sign & Sign.DAL_SEGNO):
            segno = row
        if sign & _GOING_BACK:
            targets[row] = segno if segno is not None and sign & Sign.DAL_SEGNO else top
    after_jump = None
    for row in reversed(range(len(signs))):
        if signs[row] & Sign.TO_CODA and (coda or after_jump):
            targets.setdefault(row, coda or after_jump or 0)
        if signs[row] & Sign.CODA and not signs[row] & Sign.TO_CODA:
            coda = row
        if signs[row] & _GOING_BACK and after_jump is None and row + 1 < len(signs):
            after_jump = row + 1
    return targets


def notated_route(score: Score) -> list[int]:
    """Play every repeat and jump as the score asks."""
    if score.play_order is not None:
        return list(score.play_order)
    signs, endings = score.bars["signs"].tolist(), score.bars["endings"].tolist()
    repeats, jumps = _repeats(score), jump_targets(score)
    closing = {row: repeat for repeat in repeats for row in repeat.closings}
    bracketed = {row: repeat for repeat in repeats for bracket in repeat.endings for row in bracket}
    finishing = {repeat.endings[-1][-1]: repeat for repeat in repeats if repeat.endings}
    waiting = sorted((row for row, target in jumps.items() if target <= row), reverse=True)
    turns = dict.fromkeys(repeats, 1)
    route: list[int] = []
    row, jumped_from = 0, -1
    for _ in range(4 * MAX_BARS):
        if row >= len(signs) or len(route) > MAX_BARS:
            break
        replay, played = row <= jumped_from, True
        if repeat := bracketed.get(row):
            replay = repeat.endings[0][0] <= jumped_from
            played = endings[row] >> (repeat.replayed_turn if replay else turns[repeat]) - 1 & 1
        if played:
            route.append(row)
            if not replay and (repeat := closing.get(row)):
                turns[repeat] += 1
                if turns[repeat] <= repeat.rounds:
                    row = repeat.start
                    continue
                turns[repeat] = 1 if not repeat.endings else repeat.rounds
            while waiting and waiting[-1] < row:
                waiting.pop()
            if waiting and waiting[-1] == row:
                row, jumped_from = jumps[row], waiting.pop()
                continue
            if replay and (onward := _exit(row, signs[row], jumps, jumped_from, waiting)):
                row = onward
                continue
        if row in finishing:
            turns[finishing[row]] = 1
        row += 1
    if row < len(signs):
        raise ReadError(score.name, f"its repeats play more than {MAX_BARS:,} bars")
    return route


def _exit(row: int, sign: int, jumps: dict[int, int], jumped_from: int, waiting: list[int]) -> int:
    """Where a replayed passage leaves off after this bar; 0 if it carries on."""
    coda = jumps.get(row, 0)
    if coda > row and not (waiting and waiting[-1] < coda):
        return coda
    return max(jumped_from, row) + 1 if sign & _FINE else 0
