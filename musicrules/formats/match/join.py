"""Put a match file's alignment on the full score, with its slurs, dynamics, voices and sections."""

from dataclasses import replace
from functools import lru_cache
from itertools import count, repeat

import numpy as np

from musicrules.errors import MismatchError
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.content import KEPT_SCORES, ByContent
from musicrules.model.score import Mark, Score
from musicrules.model.unfolding import unfold
from musicrules.theory.timeline import span_at

_LEAST_SHARE_FOUND = 0.9  # leaves room for an edition that was corrected after the matching
_NEW_VISIT_BARS = 0.75  # a bar that starts this much later is played again, not merely overfull


def join_score(alignment: Alignment, written: Score) -> Alignment:
    """Unfold ``written`` along the match file's route and move the links onto its notes, by id.

    Notes that only the match file has are added to the score. Notes that only the score has
    become deletions.

    Raises
    ------
    MismatchError
        If under 90% of the match file's notes are in the score with the same id and pitch.
    """
    played, moved, deletions = _joined(ByContent(alignment.score), written)
    links = alignment.links.copy()
    links["score_row"] = np.append(moved, -1)[links["score_row"]]
    return Alignment(played, alignment.performance, np.concatenate((links, deletions)))


@lru_cache(KEPT_SCORES)
def _joined(music: ByContent, written: Score) -> tuple[Score, np.ndarray, np.ndarray]:
    """Give the score as played, each listed note's row in it, and the links of its other notes."""
    listed = music.score
    rows = _written_rows(listed, written)
    known = rows >= 0
    agreeing = np.count_nonzero(written.notes["pitch"][rows[known]] == listed.notes["pitch"][known])
    if agreeing < _LEAST_SHARE_FOUND * len(rows):
        raise MismatchError(
            f"{written.name} is not the score of {listed.name}: "
            f"{agreeing} of {len(rows)} notes have the same id and pitch"
        )
    ticks = np.rint(listed.onset_quarter * written.ticks_per_quarter).astype(np.int64)
    route, places = _route(written, rows, ticks)
    played = unfold(written, route)
    moved = _played_rows(played, places, written.notes["id"][rows])
    if not (moved >= 0).any():
        raise MismatchError(f"{written.name} is not the score of {listed.name}")
    played, moved = _add_missing(played, listed, ticks, moved)
    unlisted = np.delete(np.arange(len(played.notes)), moved)
    deletions = np.array([(Link.DELETION, row, -1, 1.0) for row in unlisted.tolist()], LINK)
    return played, moved, deletions


def _played_rows(played: Score, places: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Find notes by their bar's place in the route and their id; -1 for one that is asked again."""
    keys = zip(played.notes["bar"].tolist(), played.notes["id"].tolist(), strict=True)
    row_of = dict(zip(keys, count()))
    wanted = zip(places.tolist(), ids.tolist(), strict=True)
    return np.array(list(map(row_of.pop, wanted, repeat(-1))))


def _written_rows(listed: Score, written: Score) -> np.ndarray:
    """Each listed note's row in the written score, or -1. The score's own ``n3-2`` comes first."""
    row_of = dict(zip(written.notes["id"].tolist(), count()))
    ids = listed.notes["id"].tolist()
    plain = map(row_of.get, ids, repeat(-1))
    return np.array(
        list(map(row_of.get, map("{}-{}".format, ids, listed.notes["pass"].tolist()), plain))
    )


def _route(written: Score, rows: np.ndarray, ticks: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The bars in the order listed, and each listed note's place in that route (-1 if unknown)."""
    known, lengths = np.flatnonzero(rows >= 0), written.bars["length_tick"].tolist()
    bars, onsets = (written.notes[name][rows[known]] for name in ("bar", "onset_tick"))
    starts = ticks[known] - onsets + written.bars["start_tick"][bars]
    opens = (np.diff(bars, prepend=-1) != 0) | (np.diff(starts, prepend=0) != 0)
    struck = written.notes["bar"][~written.has(Mark.TIE_STOP)]
    silent = set(range(len(lengths))).difference(struck.tolist())
    route: list[int] = []
    visits = []
    latest: dict[int, tuple[int, int]] = {}  # bar -> its last visit's place and start
    for bar, start in zip(bars[opens].tolist(), starts[opens].tolist(), strict=True):
        # Notes of an overfull bar can be listed after those of the next one.
        if bar not in latest or start - latest[bar][1] >= max(lengths[bar] * _NEW_VISIT_BARS, 1):
            if route:
                gap = start - latest[route[-1]][1] - lengths[route[-1]]
                route += _silent_bars(route[-1], bar, gap, lengths, silent)
            elif silent.issuperset(range(bar)):
                route += range(bar)
            latest[bar] = (len(route), start)
            route.append(bar)
        visits.append(latest[bar][0])
    while route[-1] + 1 in silent:
        route.append(route[-1] + 1)
    places = np.full(len(rows), -1)
    places[known] = np.array(visits)[np.cumsum(opens) - 1]
    return route, places


def _silent_bars(last: int, upto: int, gap: int, lengths: list[int], silent: set[int]) -> list[int]:
    """The bars of rests or held notes that fill a gap between two listed bars."""
    after: list[int] = []
    before: list[int] = []
    for found, bar, step in ((after, last + 1, 1), (before, upto - 1, -1)):
        while bar in silent and gap > lengths[bar] / 2:
            found.append(bar)
            gap -= lengths[bar]
            bar += step
    return after + before[::-1]


def _add_missing(
    played: Score, listed: Score, ticks: np.ndarray, moved: np.ndarray
) -> tuple[Score, np.ndarray]:
    """Add the listed notes that the score lacks, each placed by the latest known note."""
    missing, found = np.flatnonzero(moved < 0), np.flatnonzero(moved >= 0)
    if not len(missing):
        return played, moved
    extra = listed.notes[missing]
    neighbours = found[span_at(ticks[found], ticks[missing])]
    shifts = played.notes["onset_tick"][moved[neighbours]] - ticks[neighbours]
    extra["onset_tick"] = (ticks[missing] + shifts).clip(0)
    extra["duration_tick"] = np.ceil(listed.duration_quarter[missing] * played.ticks_per_quarter)
    extra["bar"] = span_at(played.bars["start_tick"], extra["onset_tick"])
    notes = np.concatenate((played.notes, extra))
    order = np.argsort(notes["onset_tick"], kind="stable")
    moved[missing] = len(played.notes) + np.arange(len(missing))
    repair = f"added notes that only the match file has ({len(missing)})"
    joined = replace(played, notes=notes[order], repairs=(*played.repairs, repair))
    return joined, np.argsort(order)[moved]
