"""Fold played-out trills, rolls and grace notes back into the note that they decorate.

Times are in ticks at ``QUARTER``. A note is *quick* if the next starts within about a 32nd.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.folk.melody.line import EIGHTH, SIXTEENTH, THIRTY_SECOND, Line, Repairs

_QUICK = THIRTY_SECOND + 8
_TOO_QUICK_TO_WRITE = THIRTY_SECOND - 10
_SLACK = 12
_MOST_GRACES = 4


class _Fold(NamedTuple):
    """The rows ``first`` to ``last`` become one note with the pitch of row ``main``."""

    first: int
    last: int
    main: int


class _Notes(NamedTuple):
    onsets: list[float]
    steps: list[float]  # to the next onset
    pitches: list[int]
    runs: list[tuple[int, int]]  # each run's first quick note, and the note after its last
    usual_step: float
    played: bool


def fold_ornaments(line: Line, repairs: Repairs, *, played: bool, tenth_sec: float = 0) -> Line:
    """Fold what looks like an ornament.

    Where the file was not ``played`` but lies exactly on the grid, quick notes are most likely
    written, and only what cannot be mistaken is folded. In a fast tune a trill's notes may be
    sixteenths, if those last no more than ``tenth_sec``, the ticks in a tenth of a second.
    """
    trill_step = min(max(tenth_sec, _QUICK), SIXTEENTH + 8)
    for repair, finder, quick in (
        ("folded trills", _trills, trill_step),
        ("folded rolls", _rolls, _QUICK),
        ("dropped grace notes", _graces, _QUICK),
    ):
        if folds := list(finder(_describe(line, quick, played))):
            repairs.add(repair, len(folds))
            line = _apply(line, folds)
    return line


def _describe(line: Line, quick: float, played: bool) -> _Notes:
    steps = line.steps
    edges = np.flatnonzero(np.diff(steps[:-1] <= quick, prepend=False, append=False)).tolist()
    slow = np.sort(steps[steps > _QUICK])
    usual = float(slow[len(slow) // 2]) if len(slow) > len(steps) / 4 else THIRTY_SECOND
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    return _Notes(line.onsets.tolist(), steps.tolist(), line.pitches.tolist(), runs, usual, played)


def _apply(line: Line, folds: list[_Fold]) -> Line:
    kept = np.ones(len(line.onsets), bool)
    releases, pitches = line.releases.copy(), line.pitches.copy()
    for first, last, main in folds:
        kept[first + 1 : last + 1] = False
        pitches[first] = line.pitches[main]
        if line.onsets[first + 1] - line.releases[first] < THIRTY_SECOND or main != first:
            releases[first] = line.releases[last]
    return line._replace(releases=releases, pitches=pitches).take(kept)


def _trills(notes: _Notes) -> Iterator[_Fold]:
    """A trill alternates with the note above, and may come to rest on its own note."""
    pitches, steps = notes.pitches, notes.steps
    for first, stop in notes.runs:
        while first + 3 <= stop:
            last, pace = first + 1, 1.3 * steps[first]
            while last < stop and pitches[last + 1] == pitches[last - 1] and steps[last] < pace:
                last += 1
            main = first + (pitches[first + 1] < pitches[first])
            is_new = _off(notes.onsets[last] - notes.onsets[first], EIGHTH) <= _SLACK
            if steps[last] >= pace and (pitches[last] != pitches[main] or is_new):
                last -= 1
            least = (4 if steps[first] <= _QUICK else 6) if notes.played else 8
            if last - first + 1 >= least and 0 < abs(pitches[first + 1] - pitches[first]) <= 3:
                yield _Fold(first, last, main)
                first = last + 1
            else:
                first = max(first + 1, last - 1)


def _rolls(notes: _Notes) -> Iterator[_Fold]:
    """A roll is a note, the one above, the note, the one below and the note again."""
    pitches, steps = notes.pitches, notes.steps
    free = 0
    for first in range(len(pitches) - 4):
        pitch = pitches[first]
        if pitches[first + 2] != pitch or pitches[first + 4] != pitch or first < free:
            continue
        if not (0 < pitches[first + 1] - pitch <= 4 and 0 < pitch - pitches[first + 3] <= 4):
            continue
        opening, cut, between, tap, closing = steps[first : first + 5]
        thirds = (opening, cut + between, tap + closing)
        in_thirds = max(thirds) - min(thirds) <= 2 * _SLACK and between > 1.5 * cut
        off_grid = notes.played and _off(cut, THIRTY_SECOND) > 2
        flicked = max(cut, tap) <= _QUICK and (in_thirds or off_grid)
        even = max(steps[first : first + 5]) - min(steps[first : first + 5]) <= 2
        in_fifths = notes.played and even and cut < 0.7 * notes.usual_step and _off(cut, 20) > 2
        if flicked or in_fifths:
            yield _Fold(first, first + 4, first)
            free = first + 5


def _graces(notes: _Notes) -> Iterator[_Fold]:
    """Grace notes take their time from the start of their note, or the end of the one before."""
    onsets, steps = notes.onsets, notes.steps
    free = 0
    for first, main in notes.runs:
        count, longest = main - first, max(steps[first:main])
        unmistakable = count == 1 and longest < 40
        if count > _MOST_GRACES or not (notes.played or unmistakable):
            continue
        on_time = min(_off(onsets[first], SIXTEENTH), _off(onsets[first], 160)) <= _SLACK
        main_on_time = _off(onsets[main], SIXTEENTH) <= _SLACK
        if on_time and not main_on_time and (count == 1 or _far_quicker(longest, notes)):
            is_broken = first > 0 and abs(steps[first - 1] - 2 * longest) <= 2 and count == 1
            if not is_broken or _off(onsets[first], SIXTEENTH) <= _SLACK:
                yield _Fold(first, main, main)
        elif on_time and count == 2 and _far_quicker(longest, notes) and _is_cut(steps[main]):
            yield _Fold(first, main, main)
        elif first > free and longest <= _TOO_QUICK_TO_WRITE and steps[first - 1] > 2.2 * longest:
            yield _Fold(first - 1, main - 1, first - 1)
        else:
            continue
        free = main + 1


def _is_cut(step: float) -> bool:
    """Tell a note that has lost a sixteenth."""
    return _off(step + SIXTEENTH, EIGHTH) <= _SLACK


def _far_quicker(step: float, notes: _Notes) -> bool:
    return step <= 0.4 * notes.usual_step


def _off(tick: float, grid: float) -> float:
    return abs((tick + grid / 2) % grid - grid / 2)
