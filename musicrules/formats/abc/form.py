"""The form of an ABC tune: where its repeats start, how far its endings run, and its parts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np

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
    score: Score, written: list[Bar], order: str, repairs: Counter[str]
) -> tuple[int, ...] | None:
    """Follow the header's order of parts, with the repeats and endings within each.

    ``written`` are the bars before ``settle_form``.
    """
    starts = [row for row, bar in enumerate(written) if bar.part or not row]
    parts: dict[str, list[range]] = {}
    for start, stop in zip(starts, [*starts[1:], len(written)], strict=True):
        parts.setdefault(written[start].part, []).append(range(start, stop))
    if order[0] not in parts and len(set(order)) > 1:
        parts[order[0]] = parts.pop("", [])
    if not all(parts.get(part) for part in order):
        repairs["ignored an order of parts that are not all marked"] += 1
        return None
    playings = {
        part: [cycle(_playings(score, written, span, order.count(part))) for span in spans]
        for part, spans in parts.items()
    }
    route = [row for playing in playings.get("", ()) for row in next(playing)]
    for part in order:
        route += [row for playing in playings[part] for row in next(playing)]
        if len(route) > MAX_BARS:
            raise ReadError(score.name, f"its parts play more than {MAX_BARS:,} bars")
    unplayed = np.count_nonzero(~np.isin(score.notes["bar"], route))
    repairs["left out notes that the order of parts never reaches"] += int(unplayed)
    return tuple(route)


def _playings(score: Score, written: list[Bar], span: range, count: int) -> Iterator[list[int]]:
    """Give a part's route each time that it comes, of ``count`` times (ABC 2.1, section 4.10).

    Its endings count on from one playing to the next, and a playing stops at the first ending
    without a repeat sign. If each of three or more playings has its own ending, every one stops.
    """
    bars, endings = score.bars[span.start : span.stop], _written_endings(written, span)
    turns = max(int(np.bitwise_or.reduce(endings)).bit_length(), 2)
    repeating = np.array([bool(written[row].signs & _END) for row in span]) & (endings > 0)
    has_own_repeat = any(written[row].signs & _START for row in span)
    goes_back = int(np.bitwise_or.reduce(endings[repeating]))
    goes_back *= not (count == turns > 2 and not has_own_repeat)
    lasts = [turn for turn in range(1, turns) if not goes_back >> turn - 1 & 1]
    if count < 2 or not lasts or not endings.any():
        yield [span[row] for row in notated_route(replace(score, bars=bars))]
        return
    for before, last in pairwise([0, *lasts, turns]):
        own = endings >> before & (1 << last - before) - 1
        rows = np.flatnonzero((endings == 0) | (own > 0))
        playing = bars[rows]
        playing["endings"] = own[rows] * (last - before > 1)
        playing["signs"][own[rows] >> last - before - 1 == 1] &= ~_END
        route = notated_route(replace(score, bars=playing)) if len(rows) else []
        yield [span[rows[row]] for row in route]


def _written_endings(written: list[Bar], span: range) -> np.ndarray:
    """Give each bar its ending, which lasts until a double bar, a repeat sign or the next."""
    endings, ending = [], 0
    for row in span:
        ending = written[row].ending or (0 if written[row].signs & _START else ending)
        endings.append(ending)
        ending *= not written[row].signs & (_END | _DOUBLE)
    return np.array(endings)
