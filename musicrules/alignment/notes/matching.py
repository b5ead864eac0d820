"""Decide which performed note is which strike.

Each round predicts every strike's time from the matches around it, weighs the nearest performed
notes of its pitch against that, and keeps the most probable. The search's notes start it off.
"""

import numpy as np

from musicrules.alignment.notes.candidates import Candidates, Matching
from musicrules.alignment.notes.strikes import Strikes
from musicrules.alignment.notes.timing import (
    Timing,
    predict_times,
)
from musicrules.alignment.route.bars import Anchors
from musicrules.kernels import kernel
from musicrules.model.score import Mark

_ROUNDS = 4  # at most; it stops as soon as a round changes nothing
_LATE_QUARTERS = 4  # how far back an anchor's strike may be, as the search also anchors late notes
_USUAL_UNMATCHED = 0.05  # with this share missed, and this share extra, the odds are halved
_NEIGHBOURS = 12  # on each side of a note, over which those shares are taken
# A note this near to a missed one in time and in pitch is often that one, on the wrong key.
_SLIP_SEC, _SLIP_STEPS, _SLIP_DOUBT = 0.05, 2, 50
_SLIP_NOTES = 6  # looked at for each missed one


def match_strikes(strikes: Strikes, notes: np.ndarray, anchors: Anchors) -> Matching:
    """Match strikes with performed ``notes`` of the same pitch, keeping each pitch in order."""
    onset, pitch = notes["onset_sec"].copy(), notes["pitch"].astype(np.int64)
    note, displaced = _anchored(strikes, pitch, anchors)
    candidates = Candidates(strikes, notes)
    for turn in range(_ROUNDS):
        timed = np.where(displaced >= 0, displaced, note)
        timing = predict_times(strikes, np.where(strikes.keeping_time(timed), onset[timed], np.inf))
        doubts = (
            _doubts(strikes, note, timing, pitch, onset)
            if turn
            else (np.ones(len(note)), np.ones(len(pitch)))
        )
        matching = candidates.match(timing, *doubts)
        if (matching.note < 0).all() or np.array_equal(matching.note, note):
            break
        note = matching.note
    return matching


def unmatched_shares(
    strikes: Strikes, note: np.ndarray, ornamental: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the share missed around each strike, and the share extra around each performed note."""
    missed, extra = np.empty(len(note)), ~ornamental
    lacking = (note < 0) & ~strikes.has(Mark.HIDDEN | Mark.CUE)
    missed[strikes.in_time] = _share_around(lacking[strikes.in_time])
    extra[note[note >= 0]] = False
    return missed, _share_around(extra)


@kernel()
def _share_around(flags: np.ndarray) -> np.ndarray:
    shares = np.zeros(len(flags))
    for flagged in range(len(flags)):
        if flags[flagged]:
            for at in range(
                max(flagged - _NEIGHBOURS, 0), min(flagged + _NEIGHBOURS + 1, len(flags))
            ):
                if at != flagged:
                    shares[at] += 1 / (min(at, _NEIGHBOURS) + min(len(flags) - 1 - at, _NEIGHBOURS))
    return shares


def _doubts(
    strikes: Strikes, note: np.ndarray, timing: Timing, pitch: np.ndarray, onset: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the factors by which the last round's leftovers lower each strike's and note's odds.

    Where much is unmatched, a note of the right pitch is more often there by chance.
    """
    shares = unmatched_shares(strikes, note, np.zeros(len(pitch), np.bool_))
    of_strikes, of_notes = (np.sqrt(1 + share / _USUAL_UNMATCHED) for share in shares)
    missed, due = strikes.pitch[note < 0, None], timing.start_sec[note < 0, None]
    rows = np.minimum(onset.searchsorted(due - _SLIP_SEC) + np.arange(_SLIP_NOTES), len(pitch) - 1)
    beside = (pitch[rows] != missed) & (abs(pitch[rows] - missed) <= _SLIP_STEPS)
    of_notes[rows[beside & (abs(onset[rows] - due) < _SLIP_SEC)]] *= _SLIP_DOUBT
    return of_strikes, of_notes


def _anchored(
    strikes: Strikes, pitch: np.ndarray, anchors: Anchors
) -> tuple[np.ndarray, np.ndarray]:
    """Give each strike its anchor, and any that was played an octave away, which keeps its time.

    An anchor goes to the last strike of its pitch before it, if near; the nearest always does.
    """
    stride = 2 * (np.ptp(strikes.quarter) + 2)
    keys = strikes.pitch * stride + strikes.quarter
    rows, (note, displaced) = anchors.performance_row, np.full((2, len(keys)), -1)

    def behind(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nearest = np.maximum(keys.searchsorted(wanted + 1e-4) - 1, 0)
        return nearest, abs(keys[nearest] - wanted)

    wanted = pitch[rows] * stride + anchors.quarter
    nearest, distance = behind(wanted)
    distance[anchors.displaced] = np.inf
    close = distance <= max(distance.min(), min(_LATE_QUARTERS, stride / 2))
    note[nearest[close]] = rows[close]
    for octave in (-12, 12) if anchors.displaced.any() else ():
        nearest, distance = behind(wanted + octave * stride)
        close = anchors.displaced & (distance < 1e-4)
        displaced[nearest[close]] = rows[close]
    return note, displaced
