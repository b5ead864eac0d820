"""Fold played-out trills, rolls and grace notes back into the note that they decorate.

Times are in ticks at ``QUARTER``. A note is *quick* if the next starts within about a 32nd.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.folk.melody.note_list import NoteList, Repairs
from musicrules.folk.melody.ticks import EIGHTH, FINEST, SIXTEENTH, THIRTY_SECOND, TRIPLET

# The ticks by which two times may differ and count as equal: a player's, and a program's.
_SLACK, _ROUNDING = 12, 2
_QUICK, _SLOWEST_TRILL = THIRTY_SECOND + 8, SIXTEENTH + 8  # each with room for uneven playing
_TOO_QUICK_TO_WRITE = THIRTY_SECOND - 10  # clearly less than a 32nd, which tunes do write
_FAR_QUICKER = 0.4  # of the usual note; half of it would be an ordinary written value

# The notes that make a trill. The likelier they are to be written out, the more it takes.
_QUICK_TRILL, _SLOW_TRILL, _WRITTEN_TRILL = 4, 6, 8
_TRILL_END = 1.3  # a note this many times as long as the trill's first has come to rest
_WIDEST_TRILL, _WIDEST_ROLL = 3, 4  # semitones to a neighbour; gapped scales have thirds

_ROLL_REST = 1.5  # in a flicked roll the note itself lasts this many times its upper neighbour
_EVEN_ROLL = 0.7  # of the usual note; five equal notes that are any slower are a written figure

_MOST_GRACES = 4  # a longer run is a written passage
_SURE_GRACE = TRIPLET // 4  # a lone note that is shorter is a grace, even on the grid
_GRACE_HOST = 2.2  # how much longer the note before a grace is; just twice is a broken pair


class _Fold(NamedTuple):
    """The rows ``first`` to ``last`` become one note with the pitch of row ``main``."""

    first: int
    last: int
    main: int


class _Notes(NamedTuple):
    """A melody as plain lists, which are quicker than arrays to walk through."""

    onsets: list[float]
    steps: list[float]  # to the next onset
    pitches: list[int]
    runs: list[tuple[int, int]]  # each run's first quick note, and the note after its last
    usual_step: float  # the median of the notes that are not quick, if over a quarter of them are
    played: bool  # the file does not lie exactly on the grid


def fold_ornaments(line: NoteList, repairs: Repairs, tenth_sec: float | None = None) -> NoteList:
    """Fold what looks like an ornament.

    For a played file ``tenth_sec`` gives the ticks in a tenth of a second; a trill's notes may be
    sixteenths if they last no longer. Without it the file lies exactly on the grid, where quick
    notes are most likely written, and only what cannot be mistaken is folded.
    """
    played, trill_step = tenth_sec is not None, min(max(tenth_sec or 0, _QUICK), _SLOWEST_TRILL)
    for repair, finder, quick in (
        ("folded trills", _trills, trill_step),
        ("folded rolls", _rolls, _QUICK),
        ("dropped grace notes", _graces, _QUICK),
    ):
        if folds := list(finder(_describe(line, quick, played))):
            repairs.add(repair, len(folds))
            line = _apply(line, folds)
    return line


def _describe(line: NoteList, quick: float, played: bool) -> _Notes:
    steps = line.steps
    edges = np.flatnonzero(np.diff(steps[:-1] <= quick, prepend=False, append=False)).tolist()
    slow = np.sort(steps[steps > _QUICK])
    usual = float(slow[len(slow) // 2]) if len(slow) > len(steps) / 4 else THIRTY_SECOND
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    return _Notes(line.onsets.tolist(), steps.tolist(), line.pitches.tolist(), runs, usual, played)


def _apply(line: NoteList, folds: list[_Fold]) -> NoteList:
    kept = np.ones(len(line.onsets), bool)
    releases, pitches, rows = line.releases.copy(), line.pitches.copy(), line.rows.copy()
    for first, last, main in folds:
        kept[first + 1 : last + 1] = False
        pitches[first], rows[first] = line.pitches[main], line.rows[main]
        if line.onsets[first + 1] - line.releases[first] < THIRTY_SECOND or main != first:
            releases[first] = line.releases[last]
    return line._replace(releases=releases, pitches=pitches, rows=rows).take(kept)


def _trills(notes: _Notes) -> Iterator[_Fold]:
    """A trill alternates with the note above, and may come to rest on its own note."""
    pitches, steps = notes.pitches, notes.steps
    for first, stop in notes.runs:
        while first + 3 <= stop:
            last, pace = first + 1, _TRILL_END * steps[first]
            while last < stop and pitches[last + 1] == pitches[last - 1] and steps[last] < pace:
                last += 1
            main = first + (pitches[first + 1] < pitches[first])
            is_new = _off(notes.onsets[last] - notes.onsets[first], EIGHTH) <= _SLACK
            if steps[last] >= pace and (pitches[last] != pitches[main] or is_new):
                last -= 1
            least = _QUICK_TRILL if steps[first] <= _QUICK else _SLOW_TRILL
            enough = last - first + 1 >= (least if notes.played else _WRITTEN_TRILL)
            if enough and 0 < abs(pitches[first + 1] - pitches[first]) <= _WIDEST_TRILL:
                yield _Fold(first, last, main)
                first = last + 1
            else:
                first = max(first + 1, last - 1)


def _rolls(notes: _Notes) -> Iterator[_Fold]:
    """A roll is a note, the one above, the note, the one below and the note again.

    It is played in thirds with the neighbours (the *cut* and the *tap*) flicked, or in fifths.
    """
    pitches, steps = notes.pitches, notes.steps
    free = 0
    for first in range(len(pitches) - 4):
        if not pitches[first] == pitches[first + 2] == pitches[first + 4] or first < free:
            continue
        above, pitch, below = pitches[first + 1 : first + 4]
        if not pitch - _WIDEST_ROLL <= below < pitch < above <= pitch + _WIDEST_ROLL:
            continue
        opening, cut, between, tap, closing = five = steps[first : first + 5]
        thirds = (opening, cut + between, tap + closing)
        in_thirds = max(thirds) - min(thirds) <= 2 * _SLACK and between > _ROLL_REST * cut
        off_grid = notes.played and _off(cut, THIRTY_SECOND) > _ROUNDING
        flicked = max(cut, tap) <= _QUICK and (in_thirds or off_grid)
        in_fifths = max(five) - min(five) <= _ROUNDING < _off(cut, FINEST)
        if flicked or (notes.played and in_fifths and cut < _EVEN_ROLL * notes.usual_step):
            yield _Fold(first, first + 4, first)
            free = first + 5


def _graces(notes: _Notes) -> Iterator[_Fold]:
    """Grace notes take their time from the start of their note, or the end of the one before."""
    onsets, steps = notes.onsets, notes.steps
    free = 0
    for first, main in notes.runs:
        count, longest = main - first, max(steps[first:main])
        unmistakable = count == 1 and longest < _SURE_GRACE
        if count > _MOST_GRACES or not (notes.played or unmistakable):
            continue
        on_time = min(_off(onsets[first], SIXTEENTH), _off(onsets[first], TRIPLET)) <= _SLACK
        far_quicker = longest <= _FAR_QUICKER * notes.usual_step
        after_host = first > free and steps[first - 1] > _GRACE_HOST * longest
        main_on_time = _off(onsets[main], SIXTEENTH) <= _SLACK
        if on_time and not main_on_time and (count == 1 or far_quicker):
            is_broken = first > 0 and abs(steps[first - 1] - 2 * longest) <= _ROUNDING
            if count > 1 or not is_broken or _off(onsets[first], SIXTEENTH) <= _SLACK:
                yield _Fold(first, main, main)
        elif on_time and count == 2 and far_quicker and _is_cut(steps[main]):
            yield _Fold(first, main, main)
        elif after_host and longest <= _TOO_QUICK_TO_WRITE:
            yield _Fold(first - 1, main - 1, first - 1)
        else:
            continue
        free = main + 1


def _is_cut(step: float) -> bool:
    """Tell a note that has lost a sixteenth."""
    return _off(step + SIXTEENTH, EIGHTH) <= _SLACK


def _off(tick: float, grid: float) -> float:
    """The distance to the nearest multiple of ``grid``."""
    return abs((tick + grid / 2) % grid - grid / 2)
