"""Which bars to show."""

from collections.abc import Iterable, Sequence

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.model.score import Score

Bars = tuple[int | str, int | str] | int | None
_MOST_BARS, _MOST_ONSETS = 4, 20
_MOST_PHRASE_BARS = 25
_MOST_OPENING_ONSETS = 48


def bar_range(numbers: Iterable[object], bars: Bars) -> range:
    """Find a first and a last printed bar number, or one bar, the first time that they come.

    Examples
    --------
    >>> bar_range(["1", "2", "2", "1", "2", "3"], (1, 2))
    range(0, 3)
    """
    names = [str(number) for number in numbers]
    given = [str(bar) for bar in (bars if isinstance(bars, tuple | list | range) else [bars])]
    try:
        start = names.index(given[0])
        stop = names.index(given[-1], start) + 1
    except (ValueError, IndexError):
        raise MusicRulesError(
            f"bars {bars} are not there; the numbers run from {names[0]} to {names[-1]}"
        ) from None
    while names[stop : stop + 1] == given[-1:]:
        stop += 1
    return range(start, stop)


def bars_around(score: Score, row: int) -> range:
    """A note's bar, the bars of its neighbours in time, and more while they fit on a line."""
    notes, edges = score.notes, np.append(0, np.cumsum(score.bars["length_tick"]))
    bar, onset = notes[["bar", "onset_tick"]][row].tolist()
    same = [notes[name] == notes[name][row] for name in ("bar", "part", "staff", "voice")]
    line = notes["onset_tick"][np.all(same, axis=0)]
    first = max(bar - int(onset == line.min()), 0)
    stop = min(bar + 1 + int(onset == line.max()), len(score.bars))
    onsets_before = np.searchsorted(np.unique(notes["onset_tick"]), edges)
    while stop - first < min(_MOST_BARS, len(score.bars)):
        backwards = stop == len(score.bars) or (
            first and onset - edges[first] < edges[stop] - onset
        )
        wider = (first - 1, stop) if backwards else (first, stop + 1)
        if onsets_before[wider[1]] - onsets_before[wider[0]] > _MOST_ONSETS:
            break
        first, stop = wider
    return range(first, stop)


def bars_with_context(score: Score, bars: range) -> range:
    """The bars of a phrase, up to a page of them; or one bar, with neighbours that fit."""
    if len(bars) > 1:
        return bars[:_MOST_PHRASE_BARS]
    wider = range(max(bars.start - 1, 0), min(bars.stop + 1, len(score.bars)))
    return _shortened(score, wider, bars, _MOST_ONSETS + 4)


def opening_bars(score: Score) -> range:
    """The first four bars from the first note on, and any upbeat; fewer if they are very long."""
    first = int(score.notes["bar"].min()) if len(score.notes) else 0
    upbeat = bool(score.bars["lead_tick"][first])
    stop = min(first + _MOST_BARS + upbeat, len(score.bars))
    return _shortened(score, range(first, stop), range(first, first + 1 + upbeat))


def _shortened(score: Score, bars: range, kept: range, most: int = _MOST_OPENING_ONSETS) -> range:
    """Drop bars from either end while they hold too many onsets, but none of ``kept``."""
    start, stop = bars.start, bars.stop
    places = score.notes["bar"][np.unique(score.notes["onset_tick"], return_index=True)[1]]
    while np.count_nonzero((places >= start) & (places < stop)) > most:
        if stop > kept.stop:
            stop -= 1
        elif start < kept.start:
            start += 1
        else:
            break
    return range(start, stop)


def bars_of_motif(score: Score, rows: Sequence[int]) -> range:
    """The bars that hold some notes, and those before them while there are under four."""
    first, last = score.notes["bar"][[rows[0], rows[-1]]].tolist()
    start = max(min(first, last + 1 - _MOST_BARS), int(score.notes["bar"].min()))
    stop = min(max(last + 1, start + _MOST_BARS), len(score.bars))
    return _shortened(score, range(start, stop), range(first, last + 1))
