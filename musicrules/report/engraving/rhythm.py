"""Note values, tuplets and beams for one voice in one bar.

Times are fractions of a quarter note from the bar's downbeat, which an upbeat bar lacks.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from math import ceil, floor, gcd, lcm
from typing import NamedTuple

from musicrules.theory.metre import is_compound

_DIVISIONS = (1, 2, 4, 3, 8, 6, 16, 12, 5, 7, 10, 14, 24, 9, 32, 20, 11, 13)
_FINEST_EXACT = 64
_SHORTEST = Fraction(1, 256)
_DOTS = {1: 0, 3: 1, 7: 2}
_UNEVEN_GROUPS = {5: (2,), 7: (2, 4), 8: (3, 6), 11: (2, 4, 7, 9)}


class Metre(NamedTuple):
    beats: int
    unit: int
    groups: tuple[int, ...] = ()  # of an additive metre

    @property
    def pulse(self) -> Fraction:
        return Fraction(4, self.unit)

    @property
    def compound(self) -> bool:
        """3/8 is counted in three, but beamed and given rests as one compound beat."""
        return not self.groups and (is_compound(self.beats) or (self.beats == 3 and self.unit >= 8))

    @property
    def beat(self) -> Fraction:
        return self.pulse * (3 if self.compound else 1)

    def levels(self) -> Iterator[Fraction]:
        """The spacings of ever weaker places in the bar."""
        bar = self.beats * self.pulse
        yield bar
        if (bar / self.beat) % 2 == 0:
            yield bar / 2
        yield self.beat
        yield from (self.pulse / 2**halvings for halvings in range(12))


class Tuplet(NamedTuple):
    """``count`` notes in the time of ``usual``."""

    start: Fraction
    end: Fraction
    count: int  # type: ignore[assignment]
    usual: int


class Value(NamedTuple):
    """One written note or rest. ``span`` is the place of the note or rest that it is part of."""

    span: int
    start: Fraction
    end: Fraction
    base: Fraction
    dots: int
    tuplet: Tuplet | None


@lru_cache(4096)
def snap(ticks: int, ticks_per_quarter: int) -> Fraction:
    """Give a time in quarters, undoing the rounding of a tuplet to whole ticks.

    Examples
    --------
    >>> snap(69, 480)
    Fraction(1, 7)
    """
    exact = Fraction(ticks, ticks_per_quarter)
    if exact.denominator in _DIVISIONS or exact.denominator == _FINEST_EXACT:
        return exact
    near = (Fraction(round(exact * steps), steps) for steps in _DIVISIONS)
    rough = Fraction(round(exact * _FINEST_EXACT), _FINEST_EXACT)
    return next((time for time in near if abs(time - exact) < 1 / 150), rough)


def note_values(edges: Sequence[Fraction], sounding: Sequence[bool], metre: Metre) -> list[Value]:
    """Write the notes and rests between ``edges``, tying where one value will not do."""
    tuplets = list(_tuplets(edges))
    cuts = {time for tuplet in tuplets for time in tuplet[:2]}
    values = []
    for span, (start, end) in enumerate(pairwise(edges)):
        for left, right in pairwise(sorted({start, end, *(t for t in cuts if start < t < end)})):
            tuplet = next((t for t in tuplets if t.start <= left < t.end), None)
            pieces = (
                _in_tuplet(left, right, tuplet)
                if tuplet
                else _in_metre(left, right, sounding[span], metre)
            )
            scale = Fraction(tuplet.count, tuplet.usual) if tuplet else 1
            values += [Value(span, a, b, *_written((b - a) * scale), tuplet) for a, b in pieces]
    return values


def _odd_part(number: int) -> int:
    return number // (number & -number)


def _tuplets(edges: Sequence[Fraction]) -> Iterator[Tuplet]:
    """Bracket each run of edges that no halving reaches, in the shortest cells that hold it."""
    plain = [at for at, time in enumerate(edges) if _odd_part(time.denominator) == 1]
    for first, last in pairwise(sorted({0, *plain, len(edges) - 1})):
        offsets = [time - edges[first] for time in edges[first + 1 : last + 1]]
        denominator = lcm(*(offset.denominator for offset in offsets))
        count = _odd_part(denominator)
        if count == 1:
            continue
        cell = Fraction(
            count * gcd(*(int(offset * denominator) for offset in offsets)), denominator
        )
        usual = _odd_part(cell.numerator)
        while usual * 2 < count:
            usual *= 2
        for number in sorted({offset // cell for offset in offsets if offset % cell}):
            start = edges[first] + number * cell
            yield Tuplet(start, min(start + cell, edges[last]), count, usual)


def _fits(length: Fraction) -> bool:
    return length <= _SHORTEST or (_odd_part(length.numerator) in _DOTS and length < 16)


def _written(length: Fraction) -> tuple[Fraction, int]:
    if length <= _SHORTEST:
        return _SHORTEST, 0
    odd = _odd_part(length.numerator)
    return length / odd * (odd + 1) / 2, _DOTS[odd]


def _in_tuplet(start: Fraction, end: Fraction, tuplet: Tuplet) -> list[tuple[Fraction, Fraction]]:
    scale, pieces = Fraction(tuplet.count, tuplet.usual), []
    while not _fits((end - start) * scale):
        longest = next(v for n in range(12) if (v := Fraction(8, 2**n)) < (end - start) * scale)
        pieces.append((start, start + longest / scale))
        start = pieces[-1][1]
    return [*pieces, (start, end)]


def _in_metre(
    start: Fraction, end: Fraction, sounding: bool, metre: Metre
) -> list[tuple[Fraction, Fraction]]:
    """Split at the strongest place within, until each piece is a value that shows the beat."""
    if _fits(end - start) and _shows_beat(start, end, sounding, metre):
        return [(start, end)]
    for level in metre.levels():
        first, last = (floor(start / level) + 1) * level, (ceil(end / level) - 1) * level
        if first < end:
            cut = first if start % level or not _fits(last - start) else last
            return _in_metre(start, cut, sounding, metre) + _in_metre(cut, end, sounding, metre)
    return [(start, end)]


def _shows_beat(start: Fraction, end: Fraction, sounding: bool, metre: Metre) -> bool:
    base, dots = _written(end - start)
    in_one_beat = start // metre.beat == ceil(end / metre.beat) - 1
    if metre.compound and start % metre.beat == 0 == end % metre.beat:
        return sounding or start % (end - start) == 0
    if metre.compound:
        return in_one_beat and (sounding or (not dots and start % metre.beat % base == 0))
    if sounding:
        return in_one_beat or start % (base / 2 if base <= 2 else metre.beat) == 0
    return not dots and start % base == 0 and not (metre.beats == 3 and base > metre.beat)


def beam_groups(values: Sequence[Value], sounding: Sequence[bool], metre: Metre) -> list[list[int]]:
    """Divide values into runs, of which those longer than one go under a beam.

    Beams follow the beat. Four plain eighths, or six in 3/4 or 6/4, share one.
    """
    flagged = [sounding[value.span] and value.base < 1 for value in values]
    wide = metre.beats * metre.pulse if metre[:2] in ((3, 4), (2, 4)) else Fraction(2)
    wide = metre.beat if metre.compound else wide
    eighths = [
        v.start // wide
        for v, flag in zip(values, flagged, strict=True)
        if flag and v.end - v.start == 0.5
    ]

    def group(at: int) -> object:
        value = values[at]
        if not flagged[at]:
            return at
        if value.tuplet:
            return value.tuplet
        if metre.compound and metre.unit > 4:
            return "beat", value.start // metre.beat
        if metre.unit > 4:
            place = value.start / metre.pulse
            usual = _UNEVEN_GROUPS.get(metre.beats, range(2, metre.beats - 1, 2))
            cuts = accumulate(metre.groups[:-1]) if metre.groups else usual
            return "group", sum(place >= cut for cut in cuts)
        if eighths.count(value.start // wide) == 2 * wide:
            return "eighths", value.start // wide
        return "quarter", value.start // 1

    return [list(run) for _, run in groupby(range(len(values)), group)]
