"""The compiled core of the search: Viterbi's algorithm with a beam.

A hypothesis stands on a chord and remembers its tempo, the pitches struck there, and those still
owed from the chords just passed. One more hypothesis stands outside the score and explains any note
at no cost, so a cost is roughly a negative log likelihood ratio against "some other music".
The beam has a fixed size, which makes time and memory linear in the length of the recording.
"""

from typing import Any

import numpy as np
from numba import njit

# What a performed note does. A move from 0 up is the index of the fork that it takes.
OUTSIDE, LANDS, EXTRA, LATE, STRIKES = -5, -4, -3, -2, -1

REACH = 10  # chords that one note can move ahead
PREVIEW = 12  # notes that must look alike before a landing is tried
MISSED = 1.8

_STRIKE = -2.5
_LATE = -2.0
_ORNAMENT = -0.7
_RESTRIKE = 1.0
_EXTRA = 2.0
_FORK = 1.0
_RESUME = 14.0
_OFF_TIME = 4.0  # the most that timing can cost, so that a pause costs no more than a wrong note
_CHORD_SEC = 0.2  # a note this far behind its chord pays half of that
_TEMPO_ERROR = 0.39  # as does a chord whose (taken - due) / (taken + due) is this
_SLACK_SEC = 0.05
_TEMPO_GAIN = 0.3

_BEAM_COST = 56
_BEAM_SIZE = 48
_BINS = 4  # to a unit of cost, when the beam is cut to size
_MOST_UNLIKE = 0.4  # the share of pitches that two previews may differ in
_LANDINGS = 256  # chords previewed for each note

_HYPOTHESIS = np.dtype(
    [(name, np.int64) for name in ("chord", "struck", "owed", "parent", "move", "next")]
    + [(name, np.int64) for name in ("left_written", "left_played")]  # of the one outside
    + [(name, np.float64) for name in ("cost", "since_sec", "last_sec", "sec_per_quarter")]
)
_STEP = np.dtype([(name, np.int32) for name in ("chord", "parent", "move")])
_Record = Any


def cheapest_path(
    notes: np.ndarray, chords: np.ndarray, forks: np.ndarray, holders: np.ndarray
) -> np.ndarray:
    """Give each note's ``chord`` and ``move``, from the tables that ``following`` prepares."""
    offers = np.zeros(len(chords) + 1, _HYPOTHESIS)  # the last stands outside the score
    offers["chord"], offers["cost"] = np.arange(len(offers)), np.inf
    beam = np.zeros(_BEAM_SIZE + 1, _HYPOTHESIS)
    bins = np.zeros(_BINS * _BEAM_COST + 1, np.int64)
    trace, path = np.empty(len(notes) * len(beam), _STEP), np.empty(len(notes), _STEP)
    _search(notes, chords, forks, holders, offers, beam, bins, trace, path)
    return path


@njit
def _size(bits: int) -> int:
    """Count the pitches in a set."""
    bits -= (bits >> 1) & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333)
    return (((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56) & 0x7F


@njit
def _wins(offer: _Record, outside: _Record, cost: float) -> bool:
    """Keep the cheapest offer for a chord. The offers made form a list that starts outside."""
    if cost >= offer.cost:
        return False
    if offer.cost == np.inf:
        offer.next, outside.next = outside.next, offer.chord
    offer.cost = cost
    return True


@njit
def _stay(old: _Record, note: _Record, chord: _Record, new: _Record, outside: _Record) -> None:
    """Explain a note without moving on: one of this chord, a late one, or an extra one."""
    cost, move = _EXTRA, EXTRA
    if note.bit & chord.pitches & ~old.struck:
        lag, rolled = (note.sec - old.last_sec) ** 2, (old.last_sec - old.since_sec) ** 2
        off_time = chord.strictness * _OFF_TIME * lag / (lag + _CHORD_SEC**2 + rolled)
        cost, move = _STRIKE + off_time, STRIKES
    elif note.bit & old.owed:
        cost, move = _LATE, LATE
    elif note.bit & chord.ornaments:
        cost = _ORNAMENT
    elif note.bit & chord.pitches:
        cost = _RESTRIKE
    if _wins(new, outside, old.cost + cost):
        new.struck, new.owed = old.struck | note.bit, old.owed & ~note.bit
        new.parent, new.move = old.parent, move
        new.since_sec, new.sec_per_quarter = old.since_sec, old.sec_per_quarter
        new.last_sec = note.sec if move == STRIKES else old.last_sec


@njit
def _advance(
    old: _Record, note: _Record, chords: Any, forks: Any, offers: Any, limit: float
) -> None:
    """Explain a note as the first of a later chord, straight ahead or past one fork."""
    here, outside = chords[old.chord], offers[len(chords)]
    leaving = old.cost + _STRIKE + MISSED * _size(here.required & ~old.struck)
    for fork in range(here.first_fork - 1, here.last_fork):
        straight = fork < here.first_fork
        move, arrived = (STRIKES, True) if straight else (fork, False)
        at, cost, quarters = old.chord, leaving, 0.0
        owed = old.owed | here.pitches & ~old.struck
        for _ in range(REACH):
            if not arrived and at == forks[fork].source:
                at, arrived = forks[fork].target, True
                cost, quarters = cost + _FORK, quarters + forks[fork].quarters
            elif at + 1 < len(chords):
                at += 1
                cost, quarters = cost + chords[at].straight, quarters + chords[at].gap_quarter
            else:
                break
            if cost > limit:
                break
            chord, new = chords[at], offers[at]
            if arrived and note.bit & chord.pitches:
                took, due = note.sec - old.since_sec, quarters * old.sec_per_quarter
                lag = (took - due) / (took + due + 2 * _SLACK_SEC)
                weight = min(here.strictness, chord.strictness)
                off_time = weight * _OFF_TIME * lag**2 / (lag**2 + _TEMPO_ERROR**2)
                if _wins(new, outside, cost + off_time):
                    new.struck, new.owed = note.bit, owed & chord.recent & ~chord.pitches
                    new.parent, new.move = old.parent, move
                    new.since_sec = new.last_sec = note.sec
                    change = weight * _TEMPO_GAIN * max(-0.4, min(lag, 0.4))
                    new.sec_per_quarter = old.sec_per_quarter * (1 + change)
            cost, owed = cost + chord.passing, owed | chord.pitches


@njit
def _holder_from(note: _Record, written: int, chords: Any, holders: Any) -> int:
    """Bisect for the first chord of a note's pitch that has so many notes written before it."""
    low, high = note.first_holder, note.first_holder + note.holder_count
    while low < high:
        middle = (low + high) // 2
        if chords[holders[middle]].notes_before < written:
            low = middle + 1
        else:
            high = middle
    return low


@njit
def _land(
    away: _Record, note: _Record, turn: int, chords: Any, holders: Any, offers: Any, limit: float
) -> None:
    """Come in from outside at chords whose next notes look like those about to be played.

    Of many chords that hold its pitch a note tries the first few, and a stretch of the others in
    turn.
    """
    first, count = note.first_holder, note.holder_count
    reach = 2 * (turn - away.left_played) + PREVIEW
    if note.leap and limit < _STRIKE:  # too late to begin anew, so it can only resume
        first = _holder_from(note, away.left_written - PREVIEW, chords, holders)
        count = _holder_from(note, away.left_written + reach + 1, chords, holders) - first
    for tried in range(min(count, _LANDINGS)):
        rotates = count > _LANDINGS and tried > REACH
        at = holders[first + ((turn * _LANDINGS + tried) % count if rotates else tried)]
        chord, new = chords[at], offers[at]
        passed = chord.notes_before - away.left_written
        resumes = -PREVIEW < passed <= reach
        returning = away.cost + (_RESUME if resumes else chord.land + note.leap)
        cost = min(chord.begin, returning) + _STRIKE
        if cost > limit:
            continue
        unlike = _size(chord.preview ^ note.preview) / _size(chord.preview | note.preview)
        at_top = chord.begin < 2 * _EXTRA
        if (unlike < _MOST_UNLIKE or at_top) and _wins(new, offers[len(chords)], cost):
            new.struck, new.owed, new.move = note.bit, 0, LANDS
            new.since_sec = new.last_sec = note.sec
            new.parent = away.parent if returning < chord.begin else -1
            new.sec_per_quarter = note.preview_sec / chord.preview_quarter


@njit
def _prune(offers: Any, beam: Any, bins: Any, trace: Any, traced: int) -> int:
    """Move the outside and then the cheapest offers to the beam, and return their number."""
    outside = len(offers) - 1
    best, at = np.inf, outside
    while at >= 0:
        best, at = min(best, offers[at].cost), offers[at].next
    for level in range(len(bins)):
        bins[level] = 0
    at = offers[outside].next
    while at >= 0:
        bins[int(_BINS * min(offers[at].cost - best, _BEAM_COST))] += 1
        at = offers[at].next
    room = _BEAM_SIZE
    for level in range(len(bins)):
        bins[level] = min(bins[level], room) if level < _BINS * _BEAM_COST else 0
        room -= bins[level]
    size, at = 0, outside
    while at >= 0:
        offer = offers[at]
        level = int(_BINS * min(offer.cost - best, _BEAM_COST))
        if at == outside or bins[level]:
            bins[level] -= at != outside
            step = trace[traced + size]
            step.chord, step.parent, step.move = at, offer.parent, offer.move
            offer.parent = traced + size
            beam[size] = offer
            size += 1
        offer.cost, at = np.inf, offer.next
    return size


@njit(cache=True)
def _search(
    notes: Any,
    chords: Any,
    forks: Any,
    holders: Any,
    offers: Any,
    beam: Any,
    bins: Any,
    trace: Any,
    path: Any,
) -> None:
    away, outside = beam[0], offers[len(chords)]
    away.parent = -1
    size, traced = np.int64(1), np.int64(0)
    for turn in range(len(notes) + 1):
        best = away.cost
        for row in range(1, size):
            old = beam[row]
            best = min(best, old.cost)
            if old.cost + chords[old.chord].leave < away.cost:
                away.cost, away.parent = old.cost + chords[old.chord].leave, old.parent
                away.left_written, away.left_played = chords[old.chord].notes_before, turn
        if turn == len(notes):
            break
        note, limit = notes[turn], best + _BEAM_COST + _STRIKE
        outside.cost, outside.parent, outside.move = away.cost, away.parent, OUTSIDE
        outside.left_written, outside.left_played = away.left_written, away.left_played
        outside.next = -1
        for row in range(1, size):
            old = beam[row]
            _stay(old, note, chords[old.chord], offers[old.chord], outside)
            _advance(old, note, chords, forks, offers, limit)
        _land(away, note, turn, chords, holders, offers, limit)
        size = _prune(offers, beam, bins, trace, traced)
        traced += size
    at = away.parent
    for turn in range(len(notes) - 1, -1, -1):
        if at >= 0:
            path[turn] = trace[at]
            at = trace[at].parent
        else:
            path[turn].chord, path[turn].move = len(chords), OUTSIDE
