"""An alignment from a list of links that someone may have edited by hand.

The list only says which written note goes with which strike. The notes themselves come from the
score and the recording, and the route follows from when each bar's notes were played.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from musicrules.alignment.comparison import nearest_strikes
from musicrules.alignment.route.visits import Visit, route_of_visits
from musicrules.errors import MismatchError, ReadError, some, warn
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import Performance
from musicrules.model.score import Mark, Score
from musicrules.model.unfolding import unfold

_LEAST_SHARE_FOUND = 0.9  # as for a match file and its score
_ROUNDING = 0.005  # of seconds and quarters, in a spreadsheet that keeps what it shows


@dataclass(frozen=True)
class LinkList:
    """The rows of an alignment table, column by column. A missing number is NaN.

    ``turn`` is the pass, or 0 if unstated. ``offset_sec`` and ``onset_quarter`` only tell whether
    a row is still as it was written.
    """

    name: str
    row: np.ndarray
    kind: np.ndarray
    score_id: list[str]
    turn: np.ndarray
    pitch: np.ndarray
    onset_sec: np.ndarray
    offset_sec: np.ndarray
    onset_quarter: np.ndarray
    confidence: np.ndarray


def alignment_from(listed: LinkList, written: Score, performance: Performance) -> Alignment:
    """Link the notes as listed. A note that no match names is a deletion or an insertion.

    Raises
    ------
    MusicRulesError
        If the list is of another score or recording, or matches one note twice.
    """
    notes, turns = _written_notes(listed, written)
    strikes = nearest_strikes(listed.pitch, listed.onset_sec, performance)
    matching = listed.kind == Link.MATCH
    _check_found(listed, matching, notes >= 0, "note", written.name)
    _check_found(listed, matching, strikes >= 0, "key strike", performance.name)
    timed = matching & (notes >= 0) & (strikes >= 0)
    played, places = _played(written, notes, turns, np.where(timed, listed.onset_sec, np.nan))
    keys = list(zip(places.tolist(), written.notes["id"][notes].tolist(), strict=True))
    played = _with_struck_ties(played, written, set(compress(keys, timed)))
    row_of = {key: row for row, key in enumerate(played.notes[["bar", "id"]].tolist())}
    links = np.zeros(len(notes), LINK)
    links["kind"], links["performance_row"] = listed.kind, strikes
    links["score_row"] = [row_of.get(key, -1) for key in keys]
    links["confidence"] = _confidence(listed, links, played, performance)
    return Alignment(played, performance, _completed(listed, links, played, performance))


def _written_notes(listed: LinkList, written: Score) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's note in the score, or -1, and its pass. ``n3-2`` may be ``n3`` again."""
    row_of = {note_id: row for row, note_id in enumerate(written.notes["id"].tolist())}
    notes, turns = np.full(len(listed.row), -1), listed.turn.clip(1)
    for at, note_id in enumerate(listed.score_id):
        stem, _, suffix = note_id.rpartition("-")
        if note_id in row_of:
            notes[at] = row_of[note_id]
        elif stem in row_of and suffix.isdecimal() and len(suffix) < 6:
            notes[at], turns[at] = row_of[stem], listed.turn[at] or int(suffix)
    return notes, turns


def _check_found(
    listed: LinkList, matching: np.ndarray, found: np.ndarray, what: str, file: str
) -> None:
    count, total = np.count_nonzero(found & matching), np.count_nonzero(matching)
    if not count or count < min(_LEAST_SHARE_FOUND * total, total - 1):
        raise MismatchError(
            f"{listed.name} is not an alignment of {file}: "
            f"{count:,} of its {total:,} matches name a {what} there"
        )
    if count < total:
        rows = some([str(row) for row in listed.row[matching & ~found]])
        warn(f"{listed.name}: these rows name no {what} of {file}, and match nothing: {rows}")


def _played(
    written: Score, notes: np.ndarray, turns: np.ndarray, seconds: np.ndarray
) -> tuple[Score, np.ndarray]:
    """Unfold the score, and give each row's bar in it, or -1."""
    keys = list(zip(written.notes["bar"][notes].tolist(), turns.tolist(), strict=True))
    times: dict[tuple[int, int], list[float]] = defaultdict(list)
    for key, note, second in zip(keys, notes.tolist(), seconds.tolist(), strict=True):
        if note >= 0:
            times[key] += [] if np.isnan(second) else [second]
    visits = [
        Visit(bar, turn, sorted(own)[len(own) // 2] if own else np.nan, len(own))
        for (bar, turn), own in times.items()
    ]
    route = route_of_visits(written, visits)
    place_of = {visit[:2]: place for place, visit in enumerate(route)}
    places = np.array([place_of.get(key, -1) for key in keys])
    return unfold(written, [visit.bar for visit in route]), np.where(notes >= 0, places, -1)


def _with_struck_ties(played: Score, written: Score, matched: set[tuple[int, str]]) -> Score:
    """Bring back the notes, by bar and id, that are tied over and yet were struck again."""
    lacking = matched.difference(played.notes[["bar", "id"]].tolist())
    if not lacking:
        return played
    loose = written.notes.copy()
    loose["marks"] &= ~int(Mark.TIE_START)
    loose = unfold(replace(written, notes=loose), played.route or ()).notes
    notes = np.append(
        played.notes, loose[[key in lacking for key in loose[["bar", "id"]].tolist()]]
    )
    return replace(played, notes=notes[np.argsort(notes["onset_tick"], kind="stable")])


def _confidence(
    listed: LinkList, links: np.ndarray, played: Score, performance: Performance
) -> np.ndarray:
    """A match that was changed is certain: the confidence beside it was of another one."""
    bars = played.notes["bar"][links["score_row"]]
    moved = listed.onset_quarter - played.onset_quarter[links["score_row"]]
    known = np.flatnonzero((links["score_row"] >= 0) & ~np.isnan(moved))
    # A change of the route moves whole bars, whose matches stay what they were.
    known = known[np.lexsort((moved[known], bars[known]))]
    own, first, count = np.unique(bars[known], return_index=True, return_counts=True)
    usual = np.zeros(len(played.bars))
    usual[own] = np.where(count > 2, moved[known[first + count // 2]], 0)
    released = performance.notes["offset_sec"][links["performance_row"]]
    kept = (abs(moved - usual[bars]) <= _ROUNDING) & (
        abs(listed.offset_sec - released) <= _ROUNDING
    )
    return np.nan_to_num(np.where(kept | (listed.kind != Link.MATCH), listed.confidence, 1), nan=1)


def _completed(
    listed: LinkList, links: np.ndarray, played: Score, performance: Performance
) -> np.ndarray:
    """Give each written and each played note one link. A match wins over any other row."""
    written, struck = np.zeros(len(played.notes), LINK), np.zeros(len(performance.notes), LINK)
    written[:], struck[:] = (Link.DELETION, 0, -1, 1), (Link.INSERTION, -1, 0, 1)
    written["score_row"], struck["performance_row"] = range(len(written)), range(len(struck))
    kind, notes, strikes = links["kind"], links["score_row"], links["performance_row"]
    for side, rows, lone in ((written, notes, Link.DELETION), (struck, strikes, Link.INSERTION)):
        own = (kind == lone) & (rows >= 0)
        side["confidence"][rows[own]] = links["confidence"][own]
    linked = (notes >= 0) & (strikes >= 0)
    ornaments = linked & (kind == Link.ORNAMENT)
    struck[strikes[ornaments]] = links[ornaments]
    matches = np.flatnonzero(linked & (kind == Link.MATCH))
    matches = matches[np.unique(notes[matches] * len(struck) + strikes[matches], True)[1]]
    for rows, what in ((notes, "written note"), (strikes, "key strike")):
        values, counts = np.unique(rows[matches], return_counts=True)
        if (counts > 1).any():
            twice = np.sort(listed.row[matches][rows[matches] == values[counts > 1][0]])
            cause = f"one {what} is matched twice; keep one of the matches"
            raise ReadError(listed.name, cause, f"rows {twice[0]} and {twice[1]}")
    written[notes[matches]] = links[matches]
    return np.concatenate((written, np.delete(struck, strikes[matches])))
