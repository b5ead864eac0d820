"""The form of an ABC tune: where its repeats start, how far its endings run, and its parts."""

from collections import Counter
from dataclasses import replace

from musicrules.errors import MAX_BARS, ReadError
from musicrules.formats.abc.voice import Bar
from musicrules.model.repeats import notated_route
from musicrules.model.score import Score, Sign

_START, _END, _DOUBLE = int(Sign.REPEAT_START), int(Sign.REPEAT_END), int(Sign.DOUBLE_BAR)
_CODA, _TO_CODA = int(Sign.CODA), int(Sign.TO_CODA)


def settle_form(bars: list[Bar], repairs: Counter[str]) -> None:
    """Write out on the bars what ABC leaves implied."""
    _extend_endings(bars)
    _add_missing_signs(bars, repairs)
    codas = [row for row, bar in enumerate(bars) if bar.signs & _CODA]
    if len(codas) == 2 and codas[0]:  # the same sign marks where to leave and where to land
        bars[codas[0]].signs &= ~_CODA
        bars[codas[0] - 1].signs |= _TO_CODA


def _extend_endings(bars: list[Bar]) -> None:
    """An ending runs to the next repeat sign or ending. The last is as long as the one before."""
    starts = [row for row, bar in enumerate(bars) if bar.ending]
    length = 1
    for start, following in zip(starts, [*starts[1:], len(bars)], strict=False):
        is_last = following == len(bars) or bars[following].ending & 1
        is_first = bars[start].ending & 1
        stop = min(start + length, following) if is_last and not is_first else following
        row = start + 1
        while row < stop and not bars[row - 1].signs & _END and not _opens_section(bars[row]):
            bars[row].ending = bars[start].ending
            row += 1
        length = row - start
        if not is_last and row == following:
            bars[row - 1].signs |= _END


def _opens_section(bar: Bar) -> bool:
    return bool(bar.signs & _START or bar.part)


def _add_missing_signs(bars: list[Bar], repairs: Counter[str]) -> None:
    """A repeat with no start goes back to the latest double bar, repeat or part."""
    start, is_open = 0, False
    for row, bar in enumerate(bars):
        before = bars[row - 1] if row else bar
        if row and not bar.ending and (before.signs & _END or before.ending or bar.part):
            start, is_open = row, False
        elif row and before.signs & _DOUBLE and not is_open and not bar.ending:
            start = row
        if bar.signs & _START:
            repairs["ignored repeats that start and never end"] += is_open
            start, is_open = row, True
        if bar.signs & _END:
            bars[start].signs |= _START
    if not (bars[-1].signs & _END or bars[-1].ending):
        repairs["ignored repeats that start and never end"] += is_open


def play_order(
    score: Score, bars: list[Bar], order: str, repairs: Counter[str]
) -> tuple[int, ...] | None:
    """Follow the header's order of parts, with the repeats within each."""
    starts = [row for row, bar in enumerate(bars) if bar.part or not row]
    routes: dict[str, list[int]] = {}
    for start, stop in zip(starts, [*starts[1:], len(bars)], strict=True):
        route = notated_route(replace(score, bars=score.bars[start:stop]))
        routes.setdefault(bars[start].part, []).extend(start + row for row in route)
    opening = routes.pop("", [])
    if order[0] not in routes and len(set(order)) > 1:
        routes[order[0]], opening = opening, []
    if not all(routes.get(part) for part in order):
        repairs["ignored an order of parts that are not all marked"] += 1
        return None
    repairs["left out parts that the order does not name"] += len(set(routes) - set(order))
    if sum(len(routes[part]) for part in order) > MAX_BARS:
        raise ReadError(score.name, f"its parts play more than {MAX_BARS:,} bars")
    return (*opening, *(row for part in order for row in routes[part]))
