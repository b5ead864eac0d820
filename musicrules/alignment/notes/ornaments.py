"""The strikes of trills, turns, mordents and tremolos.

A trill is matched where it starts, even on its upper note. A turn or a mordent is matched at the
first strike of the written pitch, and a tremolo at the one nearest to its written time. Their other
strikes become ornament links.
"""

import numpy as np

from musicrules.alignment.chords import ornament_reach
from musicrules.alignment.notes.matching import Matching
from musicrules.alignment.notes.strikes import Strikes
from musicrules.alignment.notes.timing import TimeMap
from musicrules.model.score import Mark

_EARLY_SEC = 0.15  # an ornament may start this long before its beat, or more if the time is unsure
_TOGETHER_SEC = 0.02  # a strike this close to its end belongs with the next chord


def gather_ornaments(strikes: Strikes, notes: np.ndarray, matching: Matching) -> np.ndarray:
    """Give each performed note the strike that it adorns, or -1, and move the matches to suit."""
    owner = np.full(len(notes), -1)
    adorned = np.flatnonzero(strikes.has(Mark.ORNAMENT) & (matching.note >= 0))
    if not len(adorned):
        return owner
    sec, pitch, note = notes["onset_sec"].copy(), notes["pitch"], matching.note
    free = np.ones(len(notes), np.bool_)
    free[note[note >= 0]] = False
    adorned = adorned[np.argsort(strikes.quarter[adorned], kind="stable")]
    reach, trills = ornament_reach(strikes.marks), strikes.has(Mark.TRILL)
    spans = list(zip(adorned, *_spans(strikes, adorned, sec, note), strict=True))
    # Both halves of a tremolo between two notes sound throughout, so they take what is left over.
    spans += [(at, 2 * start - end, 2 * end - start) for at, start, end in spans if not reach[at]]
    for strike, start, end in spans:
        rows = np.arange(*sec.searchsorted((start, end)))
        rows = rows[free[rows] & (abs(pitch[rows] - strikes.pitch[strike]) <= reach[strike])]
        rows = np.sort(np.append(rows, note[strike]))
        steps = pitch[rows] - strikes.pitch[strike]
        if reach[strike]:
            from_above = trills[strike] and steps[0] > 0
            note[strike] = rows[0] if from_above else rows[steps == 0][0]
            # Which of its strikes was matched first is no longer in question.
            matching.probability[strike] = matching.played[strike]
            matching.fit[strike] = max(matching.fit[strike], 0)
        free[rows] = False
        owner[rows[rows != note[strike]]] = strike
    return owner


def _spans(
    strikes: Strikes, adorned: np.ndarray, sec: np.ndarray, note: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the times between which each ornament may sound."""
    known = strikes.keeping_time(note)
    time_map = TimeMap(strikes.quarter[known], sec[note[known]])
    quarter, duration = strikes.quarter[adorned], strikes.duration_quarter[adorned]
    start = np.minimum(time_map.at(quarter), sec[note[adorned]])
    early = np.maximum(_EARLY_SEC, 2 * time_map.from_neighbours(quarter).spread_sec)
    return start - early, time_map.at(quarter + duration) - _TOGETHER_SEC
