"""Where the notes of tunes lie in their bars, and how a bar is grouped into beats.

Note values do not matter, so 3/8, 3/4 and 3/2 are one metre. So are 2/4, 2/2 and 4/4, as a
transcriber who doubles the values of a tune in 2/4 may write either: all are counted in two.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from musicrules.folk.features.spans import Spans
from musicrules.model.tune import Tune
from musicrules.theory.metre import COMMON_TIME, bar_ticks, is_compound

_MOST_GROUPED_UNITS = 15  # a longer bar is a rhythmic cycle, whose groups the notes do not tell


class Barring:
    """The bars of some tunes. A tune's *main metre* is the one that most of its notes are in.

    Attributes
    ----------
    groups
        For each tune, the units in each beat of its main metre, such as (2, 2, 3); () if free.
    beats, bar_tick, is_free
        For each tune, the main metre's number of beats and length, and whether there is none.
    changes
        For each tune, whether some notes are in another metre.
    bar, place_tick, in_main
        For each note: a number that the notes of one bar share, the time since its downbeat, and
        whether it is in the main metre.
    """

    def __init__(
        self, tunes: Sequence[Tune], notes: Spans, onset_tick: np.ndarray, span_tick: np.ndarray
    ) -> None:
        kinds: dict[tuple, int] = {}
        rows = []
        for tune, first in zip(tunes, notes.first.tolist(), strict=True):
            onsets = tune.notes["onset_tick"]
            for at, (tick, *metre) in enumerate(tune.metres.tolist() or [(0, *COMMON_TIME, "")]):
                length = bar_ticks(metre[0], metre[1], tune.ticks_per_quarter) if metre[0] else 1
                kind = kinds.setdefault((_count(metre[0]), metre[2], length), len(kinds))
                start = (
                    (first + onsets.searchsorted(tick), tick) if at else (first, -tune.lead_tick)
                )
                rows.append((*start, length, kind))
        first_note, origin, lengths, kind_of_row = np.array(rows, np.int64).T
        row = np.repeat(np.arange(len(rows)), np.diff(first_note, append=len(onset_tick)))
        number, self.place_tick = np.divmod(onset_tick - origin[row], lengths[row])
        self.bar = np.cumsum((np.diff(number, prepend=0) != 0) | (np.diff(row, prepend=-1) != 0))
        main = kind_of_row[row][notes.commonest(kind_of_row[row])]
        self.in_main = kind_of_row[row] == main[notes.owner]
        self.changes = notes.sum(~self.in_main) > 0
        listed = list(kinds)
        metres = [listed[kind] for kind in main.tolist()]
        self.bar_tick = np.array([length for _, _, length in metres])
        self.groups = [
            _stated_groups(units, grouping)
            or self._heard_groups(
                slice(notes.first[tune], notes.last[tune] + 1), span_tick, tune, units
            )
            for tune, (units, grouping, _) in enumerate(metres)
        ]
        self.beats = np.array([len(groups) for groups in self.groups])
        self.is_free = self.beats == 0

    def _heard_groups(self, own: slice, span: np.ndarray, tune: int, units: int) -> tuple[int, ...]:
        """Group a bar of 5, 7, 9 or so in the twos and threes that notes most often start on."""
        if not units:
            return ()
        unit, rest = np.divmod(self.place_tick[own] * units, self.bar_tick[tune])
        is_long = span[own] * units > self.bar_tick[tune]  # and then counts twice
        counted = self.in_main[own] & (rest == 0)
        heard = np.bincount(unit[counted], 1 + is_long[counted], units)
        groupings, starts = _groupings(units)
        return groupings[int(np.argmax((starts @ heard).round(6)))]


def _count(units: int) -> int:
    """Count a bar of 4, 8 or 16 units in two."""
    return 2 if units > 2 and units.bit_count() == 1 else units


@cache
def _stated_groups(units: int, grouping: str) -> tuple[int, ...]:
    """Give the beats that a time signature states; none if it is free or leaves them open."""
    if grouping:
        return tuple(int(group) for group in grouping.split("+"))
    if units <= 3 or units > _MOST_GROUPED_UNITS:
        return (3,) * (units // 3) if is_compound(units) else (1,) * units
    return (3,) * (units // 3) if units % 6 == 0 else ()


@cache
def _groupings(units: int) -> tuple[list[tuple[int, ...]], np.ndarray]:
    """List the ways to fill a bar with twos and threes, and weigh the units that start a beat.

    Those with fewer beats come first, so that nine even notes are in three threes.
    """
    ways = [
        groups
        for beats in range(2, units // 2 + 1)
        for groups in product((2, 3), repeat=beats)
        if sum(groups) == units
    ]
    starts = np.zeros((len(ways), units))
    for row, groups in zip(starts, ways, strict=True):
        row[np.cumsum(groups[:-1])] = 1 / (len(groups) - 1)
    return ways, starts
