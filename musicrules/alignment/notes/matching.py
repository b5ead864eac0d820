"""Decide which performed note is which strike.

Each round predicts every strike's time from the matches around it, weighs the nearest performed
notes of its pitch against that, and keeps the most probable. The search's notes start it off.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.alignment.notes.probabilities import pair_probabilities
from musicrules.alignment.notes.strikes import Strikes
from musicrules.alignment.notes.timing import Due, TimeMap
from musicrules.alignment.route.bars import Anchors
from musicrules.model.score import Mark

_ROUNDS = 4  # at most; it stops as soon as a round changes nothing
_LATE_QUARTERS = 4  # how far back an anchor's strike may be, as the search also anchors late notes
_BAND = 6  # candidates for each strike: three on either side of its time
_LEAST_PROBABILITY = 0.4  # under a half, so that one of two equally good candidates is matched
# How much each prediction of a strike's time counts: the closer its source, the more. Those from
# one side alone are there for the notes beside a pause.
_WITH_CHORD, _WITH_HAND, _WITH_ALL, _WITH_ONE_SIDE = 0.6, 0.35, 0.15, 0.02
_GRACE_SEC, _ARPEGGIO_SEC = 0.06, 0.05  # the further spread of notes that keep no strict time
_STUDENT_PEAK = 3 / 8  # Student's t density at 0, with 4 degrees: its wide tails forgive rubato
# Log odds of a match against a missed and an extra note, for a density of one a second. They are
# less for hidden and cue notes, which are often not played.
_ODDS, _UNSEEN_ODDS = 9.0, 7.5
_USUAL_UNMATCHED = 0.05  # with this share missed, and this share extra, the odds are halved
_NEIGHBOURS = 12  # on each side of a note, over which those shares are taken
_BRIEF_SEC = 0.05  # added to lengths before they are compared, since a grace note has none
_WORST_TOUCH = -3  # in logs: a twentieth of the expected length or force is as bad as it gets


class Matching(NamedTuple):
    """What became of each strike."""

    note: np.ndarray  # its performed note, or -1
    probability: np.ndarray  # of its likeliest candidate
    fit: np.ndarray  # the log density of that candidate's onset
    played: np.ndarray  # the probability of any candidate
    taken: np.ndarray  # for each performed note, the probability of any strike


def match_strikes(strikes: Strikes, notes: np.ndarray, anchors: Anchors) -> Matching:
    """Match strikes with performed ``notes`` of the same pitch, keeping each pitch in order."""
    note = _anchored(strikes, notes, anchors)
    by_pitch = np.argsort(notes["pitch"], kind="stable")
    for turn in range(_ROUNDS):
        known, sec = strikes.keeping_time(note), notes["onset_sec"][note]
        time_map = TimeMap(strikes.quarter[known], sec[known])
        first = _band_starts(strikes, notes[by_pitch], time_map)
        band = first[:, None] + np.arange(_BAND)
        candidates = by_pitch[band.clip(0, len(notes) - 1)]
        real = (band >= 0) & (band < len(notes))
        real &= notes["pitch"][candidates] == strikes.pitch[:, None]
        predictions = _predictions(strikes, known, sec, time_map)
        fit = _timing_fit(strikes, notes["onset_sec"][candidates], predictions)
        odds = fit + _touch_odds(strikes, notes, candidates, time_map)
        if turn:
            # Where much is unmatched, a note of the right pitch is more often there by chance.
            missed, extra = (
                np.log1p(share / _USUAL_UNMATCHED) / 2
                for share in unmatched_shares(strikes, note, np.zeros(len(notes), np.bool_))
            )
            odds -= missed[:, None] + extra[candidates]
        probability = pair_probabilities(first, np.where(real, odds, -np.inf))
        matching = _most_probable(candidates, probability, fit, len(notes))
        if (matching.note < 0).all() or np.array_equal(matching.note, note):
            break
        note = matching.note
    return matching


def unmatched_shares(
    strikes: Strikes, note: np.ndarray, ornamental: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the share missed around each strike, and the share extra around each performed note."""
    order = np.argsort(strikes.quarter, kind="stable")
    missed = np.empty(len(note))
    missed[order] = _share_around(((note < 0) & ~strikes.has(Mark.HIDDEN | Mark.CUE))[order])
    extra = ~ornamental
    extra[note[note >= 0]] = False
    return missed, _share_around(extra)


def _share_around(flags: np.ndarray) -> np.ndarray:
    totals, rows = np.append(0, np.cumsum(flags)), np.arange(len(flags))
    first, end = (rows - _NEIGHBOURS).clip(0), (rows + _NEIGHBOURS + 1).clip(max=len(flags))
    return (totals[end] - totals[first] - flags) / (end - first - 1).clip(1)


def _anchored(strikes: Strikes, notes: np.ndarray, anchors: Anchors) -> np.ndarray:
    """Give each anchor to the last strike of its pitch before it, if near; the nearest always."""
    stride = 2 * (np.ptp(strikes.quarter) + 2)
    keys = strikes.pitch * stride + strikes.quarter
    wanted = notes["pitch"][anchors.performance_row] * stride + anchors.quarter
    nearest = (np.searchsorted(keys, wanted + 1e-4) - 1).clip(0)
    distance = abs(keys[nearest] - wanted)
    close = distance <= max(distance.min(), min(_LATE_QUARTERS, stride / 2))
    note = np.full(len(keys), -1)
    note[nearest[close]] = anchors.performance_row[close]
    return note


def _band_starts(strikes: Strikes, by_pitch: np.ndarray, time_map: TimeMap) -> np.ndarray:
    """Find where each strike's candidates start among the notes sorted by pitch and time."""
    sec = by_pitch["onset_sec"]
    stride = 2 * (np.ptp(sec) + 1)
    due = time_map.at(strikes.quarter).clip(sec.min(), sec.max())
    middle = np.searchsorted(by_pitch["pitch"] * stride + sec, strikes.pitch * stride + due)
    return np.maximum.accumulate(middle - _BAND // 2)


def _predictions(
    strikes: Strikes, known: np.ndarray, sec: np.ndarray, time_map: TimeMap
) -> Iterator[tuple[float, Due]]:
    """Expect a strike with its chord, in time with the chords around, or with its own hand."""
    own_entry = np.where(known, np.cumsum(known) - 1, -1)
    yield _WITH_CHORD, time_map.from_chord(strikes.quarter, own_entry)
    yield _WITH_ALL, time_map.from_neighbours(strikes.quarter)
    yield _WITH_ONE_SIDE, time_map.from_one_side(strikes.quarter, "left")
    yield _WITH_ONE_SIDE, time_map.from_one_side(strikes.quarter, "right")
    due = Due(np.full(len(sec), np.nan), np.ones(len(sec)))
    for hand in np.unique(strikes.hand[known]):
        own = strikes.hand == hand
        hand_map = TimeMap(strikes.quarter[own & known], sec[own & known])
        due.sec[own], due.spread_sec[own] = hand_map.from_neighbours(strikes.quarter[own])
    yield _WITH_HAND, due


def _timing_fit(
    strikes: Strikes, sec: np.ndarray, predictions: Iterator[tuple[float, Due]]
) -> np.ndarray:
    """Give the log density of each candidate's onset, under a mixture of Student's t curves."""
    freedom = _GRACE_SEC * strikes.has(Mark.GRACE) + _ARPEGGIO_SEC * strikes.has(Mark.ARPEGGIO)
    density, total = np.zeros(sec.shape), np.zeros(len(sec))
    for weight, due in predictions:
        weights, spread = weight * ~np.isnan(due.sec), due.spread_sec + freedom
        base = 1 + ((sec - np.nan_to_num(due.sec)[:, None]) / spread[:, None]) ** 2 / 4
        density += (_STUDENT_PEAK * weights / spread)[:, None] / (base**2 * np.sqrt(base))
        total += weights
    return np.log(density / total[:, None])


def _touch_odds(
    strikes: Strikes, notes: np.ndarray, candidates: np.ndarray, time_map: TimeMap
) -> np.ndarray:
    """Give the log odds before timing counts.

    A note is likelier a slip if it is shorter than written, or under half the median velocity.
    """
    written = time_map.at(strikes.quarter + strikes.duration_quarter) - time_map.at(strikes.quarter)
    held = (notes["offset_sec"] - notes["onset_sec"]).clip(0)
    short = np.log(held + _BRIEF_SEC)[candidates] - np.log(written.clip(0) + _BRIEF_SEC)[:, None]
    short[strikes.has(Mark.ORNAMENT)] = 0
    force = notes["velocity"] + 1
    faint = np.log(2 * force / np.median(force)).clip(_WORST_TOUCH, 0)
    prior = np.where(strikes.has(Mark.HIDDEN | Mark.CUE), _UNSEEN_ODDS, _ODDS)
    return prior[:, None] + short.clip(_WORST_TOUCH, 0) / 2 + faint[candidates]


def _most_probable(
    candidates: np.ndarray, probability: np.ndarray, fit: np.ndarray, note_count: int
) -> Matching:
    best = np.arange(len(candidates)), probability.argmax(axis=1)
    note, chance = candidates[best], probability[best]
    highest = np.zeros(note_count)
    np.maximum.at(highest, note, chance)
    winners = np.flatnonzero((chance == highest[note]) & (chance > _LEAST_PROBABILITY))
    winners = winners[np.unique(note[winners], return_index=True)[1]]
    kept = np.full(len(note), -1)
    kept[winners] = note[winners]
    taken = np.bincount(candidates.ravel(), probability.ravel(), note_count)
    return Matching(kept, chance, fit[best], probability.sum(axis=1), taken)
