"""The route of an alignment that lists its notes, and not its bars."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musicrules.model.score import Mark, Score, Sign

_LEAP_NOTES = 6  # fewer notes out of order are wrong matches, or a late hand
_LEAVING = int(Sign.REPEAT_END | Sign.GOING_BACK | Sign.TO_CODA | Sign.FINE)
_ENTERING = int(Sign.REPEAT_START | Sign.SEGNO | Sign.CODA)


class Visit(NamedTuple):
    """One time through a bar of the written score: when, and with how many matched notes."""

    bar: int
    turn: int = 0
    seconds: float = np.nan
    notes: int = 0


def route_of_visits(score: Score, visits: Sequence[Visit]) -> list[Visit]:
    """Put the visits in the order played, with the bars between them in which nothing was matched.

    Such a bar is on the route if it has no note to strike, or is listed and lies on the way.
    """
    unplayed = defaultdict(list)
    for visit in sorted(visits, reverse=True):
        if not visit.notes:
            unplayed[visit.bar].append(visit)
    struck = set(score.notes["bar"][~score.has(Mark.TIE_STOP)].tolist())
    signs, endings = score.bars["signs"], score.bars["endings"]
    route: list[Visit] = []

    def is_open(bar: int) -> bool:
        return 0 <= bar < len(signs) and (bool(unplayed[bar]) or bar not in struck)

    def stretch(start: int, step: int, limit: int) -> list[int]:
        """The open bars from ``start`` on, if they lead to a sign or an end of the score."""
        bars: list[int] = []
        while is_open(bar := start + step * len(bars)):
            bars.append(bar)
            if signs[bar] & limit or bar + step in (-1, len(signs)):
                return bars
        return []

    def add(bars: Sequence[int]) -> None:
        route.extend(unplayed[bar].pop() if unplayed[bar] else Visit(bar) for bar in bars)

    for visit in _in_order([visit for visit in visits if visit.notes]):
        last = route[-1].bar if route else -1
        between = range(last + 1, visit.bar)
        if visit.bar > last and all(map(is_open, between)):
            is_later_ending = endings[visit.bar] and endings[visit.bar] != endings[last]
            add(
                [b for b in between if not is_later_ending or endings[b] in (0, endings[visit.bar])]
            )
        else:
            if route and not signs[last] & _LEAVING:
                add(stretch(last + 1, 1, _LEAVING))
            if not signs[visit.bar] & _ENTERING:
                add(stretch(visit.bar - 1, -1, _ENTERING)[::-1])
        route.append(visit)
    if not signs[route[-1].bar] & _LEAVING:
        add(stretch(route[-1].bar + 1, 1, _LEAVING))
    return route


def _in_order(visits: list[Visit]) -> list[Visit]:
    """Go on to the next bar that was played, unless a passage elsewhere was played before it."""
    table = np.array(sorted(visits, key=lambda visit: (visit.bar, visit.seconds)))
    bars, seconds, notes = table[:, 0], table[:, 2], table[:, 3]
    waiting, order = np.ones(len(table), bool), []
    bar, now = -1, -np.inf
    while waiting.any():
        later = waiting & (seconds >= now)
        ahead = np.flatnonzero(waiting & (bars > bar))[:1]
        if len(ahead) and bars[ahead[0]] > bar + 1:  # after a gap only the time can tell
            ahead = np.flatnonzero(later & (bars > bar))[:1]
        if len(ahead) and notes[later & (seconds < seconds[ahead[0]])].sum() < _LEAP_NOTES:
            chosen = ahead[0]
        else:
            chosen = np.argmin(np.where(later if later.any() else waiting, seconds, np.inf))
        waiting[chosen], bar, now = False, bars[chosen], seconds[chosen]
        order.append(Visit(int(bar), int(table[chosen, 1]), now, int(notes[chosen])))
    return order
