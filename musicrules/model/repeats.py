"""The route that a score's repeat signs, endings and jumps ask for.

A route is a sequence of rows of ``Score.bars``. After a da capo or dal segno, repeats are not
taken again, unless the score says so, and the last ending is played. At "Fine" the route goes on
with whatever is written after the jump (a second trio, a coda), so that no bar is left unplayed.
"""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from musicrules.errors import MAX_BARS, ReadError
from musicrules.model.score import Score, Sign

_START, _END, _FINE = int(Sign.REPEAT_START), int(Sign.REPEAT_END), int(Sign.FINE)
_BAR_LINES = int(Sign.REPEAT_END | Sign.DOUBLE_BAR)
_LEAVING = int(Sign.FINE | Sign.TO_CODA)
_GOING_BACK = int(Sign.GOING_BACK)
_INNER = re.compile(
    r"\W*(trio|alternativo|minore|maggiore|(m[ei]nuet|gavot|bourr|passepied)\w* (ii|2))\b", re.I
)
"""The headings of sections within a movement."""


@dataclass(eq=False)
class _Repeat:
    """A repeated passage: where it starts, the bars that close it, and its endings."""

    start: int
    rounds: int
    closings: list[int]
    endings: list[range] = field(default_factory=list)
    replayed_turn: int = 0
    """The ending to play after a da capo."""


def _after_double_bars(score: Score) -> list[int]:
    return (np.flatnonzero(score.bars["signs"][:-1] & _BAR_LINES) + 1).tolist()


def tempo_changes(score: Score) -> set[int]:
    """Where both metre and tempo word are new after a double bar: perhaps a new movement."""
    markings, metres = score.markings, score.bars[["beats", "beat_unit"]]
    worded = set(markings["bar"][(markings["kind"] == "tempo") & (markings["text"] != "")].tolist())
    rows = _after_double_bars(score)
    return {row for row in rows if row in worded and metres[row] != metres[row - 1]}


def _renumbered(score: Score) -> list[int]:
    first = ("0", "1")
    numbers, rows = score.bars["number"], _after_double_bars(score)
    return [row for row in rows if numbers[row] in first and numbers[row - 1] not in first]


def movement_starts(score: Score) -> set[int]:
    """The first bars of the later movements.

    Unless the file states them, they follow a double bar where the bar numbers start again. A trio
    or a coda may be numbered afresh too, and is known by its heading, or by a jump whose "Fine"
    stands before it.
    """
    signs = score.bars["signs"]
    if stated := set(np.flatnonzero(signs & Sign.MOVEMENT).tolist()):
        return stated - {0}
    if not (renumbered := _renumbered(score)):
        return set()
    headed = {row for text, row in score.markings[["text", "bar"]].tolist() if _INNER.match(text)}
    changes, marked = tempo_changes(score), np.flatnonzero(signs & (_LEAVING | _GOING_BACK))

    def is_awaited(row: int) -> bool:
        at = int(np.searchsorted(marked, row))
        around = signs[marked[max(at - 1, 0) : at + 1]] & (_LEAVING | _GOING_BACK)
        return len(around) == 2 and not around[0] & _GOING_BACK and not around[1] & _LEAVING

    return {
        row
        for row in renumbered
        if row not in headed
        and not signs[row] & Sign.CODA
        and (row in changes or not is_awaited(row))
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
    sections = tempo_changes(score).union(_renumbered(score))
    has_jump = any(sign & _GOING_BACK for sign in signs)
    repeats: list[_Repeat] = []
    open_starts: list[int] = []
    claimed: set[int] = set()
    fresh = 0
    for row, sign in enumerate(signs):
        if row in movements:
            open_starts.clear()
        if (row in movements or row in sections) and not open_starts:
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
    signs, changes = score.bars["signs"].tolist(), tempo_changes(score)
    edges = [0, *sorted(movement_starts(score)), len(signs)]
    targets: dict[int, int] = {}
    for first, stop in pairwise(edges):
        targets |= _jumps_within(range(first, stop), signs, changes)
    return targets | {row: to for row, to in score.named_jumps.items() if row in targets}


def _jumps_within(movement: range, signs: list[int], changes: set[int]) -> dict[int, int]:
    targets: dict[int, int] = {}
    segno = coda = after_jump = None
    section = top = movement.start
    for row in movement:
        sign = signs[row]
        section = row if row in changes else section
        # Where movements are numbered through, "da capo" means the one in which "Fine" stands.
        top = section if sign & _LEAVING else top
        # A second segno that stands by the jump only points back to the first.
        if sign & Sign.SEGNO and (segno is None or not sign & Sign.DAL_SEGNO):
            segno = row
        if sign & _GOING_BACK:
            targets[row] = segno if segno is not None and sign & Sign.DAL_SEGNO else top
    for row in reversed(movement):
        if signs[row] & Sign.TO_CODA and (coda or after_jump):
            targets.setdefault(row, coda or after_jump or 0)
        if signs[row] & Sign.CODA and not signs[row] & Sign.TO_CODA:
            coda = row
        if signs[row] & _GOING_BACK and after_jump is None and row + 1 < movement.stop:
            after_jump = row + 1
    return targets


def notated_route(score: Score) -> list[int]:
    """Play every repeat and jump as the score asks."""
    if score.play_order is not None:
        return list(score.play_order)
    signs, endings = score.bars["signs"].tolist(), score.bars["endings"].tolist()
    if not any(sign & (_END | _GOING_BACK) for sign in signs) and not any(endings):
        return list(range(len(signs)))
    repeats, jumps = _repeats(score), jump_targets(score)
    closing = {row: repeat for repeat in repeats for row in repeat.closings}
    bracketed = {row: repeat for repeat in repeats for bracket in repeat.endings for row in bracket}
    finishing = {repeat.endings[-1][-1]: repeat for repeat in repeats if repeat.endings}
    waiting = sorted((row for row, target in jumps.items() if target <= row), reverse=True)
    turns = dict.fromkeys(repeats, 1)
    retaken: set[_Repeat] = set()
    route: list[int] = []
    row, jumped_from = 0, -1
    for _ in range(4 * MAX_BARS):
        if row >= len(signs) or len(route) > MAX_BARS:
            break
        replay, played = row <= jumped_from, True
        if repeat := bracketed.get(row):
            replay = repeat.endings[0][0] <= jumped_from
            turn = repeat.replayed_turn if replay and repeat not in retaken else turns[repeat]
            played = endings[row] >> turn - 1 & 1
        if played:
            route.append(row)
            if (repeat := closing.get(row)) and (not replay or repeat in retaken):
                turns[repeat] += 1
                if turns[repeat] <= repeat.rounds:
                    row = repeat.start
                    continue
                turns[repeat] = 1 if not repeat.endings else repeat.rounds
            while waiting and waiting[-1] < row:
                waiting.pop()
            if waiting and waiting[-1] == row:
                row, jumped_from = jumps[row], waiting.pop()
                retaken = _retaken(closing, signs, range(row, jumped_from + 1))
                turns.update(dict.fromkeys(retaken, 1))
                continue
            onward = replay and _exit(row, signs[row], jumps, jumped_from, waiting)
            if onward and not any(
                r.start <= row < r.closings[-1] and turns[r] < r.rounds for r in retaken
            ):
                row = onward
                continue
        if row in finishing:
            turns[finishing[row]] = 1
        row += 1
    if row < len(signs):
        raise ReadError(score.name, f"its repeats play more than {MAX_BARS:,} bars")
    return route


def _retaken(closing: dict[int, _Repeat], signs: list[int], replayed: range) -> set[_Repeat]:
    """The repeats that are taken once more in the bars that a jump plays again."""
    rows = [row for row in replayed if row in closing]
    return {closing[row] for row in rows if (signs[row] | signs[replayed[-1]]) & Sign.WITH_REPEATS}


def _exit(row: int, sign: int, jumps: dict[int, int], jumped_from: int, waiting: list[int]) -> int:
    """Where a replayed passage leaves off after this bar; 0 if it carries on."""
    coda = jumps.get(row, 0)
    if coda > row and not (waiting and waiting[-1] < coda):
        return coda
    return max(jumped_from, row) + 1 if sign & _FINE else 0
