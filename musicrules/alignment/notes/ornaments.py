"""The strikes of trills, turns, mordents and tremolos.

A trill is matched where it starts, even on its upper note. A turn or a mordent is matched at the
first strike of the written pitch, and a tremolo at the one nearest to its written time. Their other
strikes become ornament links.
"""

import numpy as np

from musicrules.alignment.chords import ORNAMENT_REACH, ornament_reach
from musicrules.alignment.notes.candidates import Matching
from musicrules.alignment.notes.strikes import Strikes
from musicrules.alignment.notes.timing import WITH_ALL
from musicrules.model.score import Mark

_EARLY_SEC = 0.15  # an ornament may start this long before its beat, or more if the time is unsure
_TOGETHER_SEC = 0.02  # a strike this close to its end belongs with the next chord
_APPROACH_STRIKES = 6  # before an ornament, among which the note that leads to it is sought


def gather_ornaments(strikes: Strikes, notes: np.ndarray, matching: Matching) -> np.ndarray:
    """Give each performed note the strike that it adorns, or -1, and move the matches to suit."""
    owner, note, timing = np.full(len(notes), -1), matching.note, matching.timing
    places = np.flatnonzero((strikes.has(Mark.ORNAMENT) & (note >= 0))[strikes.in_time])
    if not len(places):
        return owner
    adorned, sec = strikes.in_time[places], notes["onset_sec"].copy()
    free_pitch = notes["pitch"].astype(float)  # NaN once the note is taken
    free_pitch[note[note >= 0]] = np.nan
    reach, trills = ornament_reach(strikes.marks), strikes.has(Mark.TRILL)
    early = np.maximum(_EARLY_SEC, 2 * timing.spread_sec[adorned, WITH_ALL])
    starts = np.minimum(timing.start_sec[adorned], sec[note[adorned]]) - early
    ends = timing.end_sec[adorned] - _TOGETHER_SEC
    for place, first in zip(places.tolist(), sec.searchsorted(starts - _EARLY_SEC), strict=True):
        if reach[strikes.in_time[place]]:
            _free_from_approach(strikes, place, first, note, free_pitch)
    spans = list(zip(adorned, starts, ends, strict=True))
    # Both halves of a tremolo between two notes sound throughout, so they take what is left over.
    spans += [(at, 2 * start - end, 2 * end - start) for at, start, end in spans if not reach[at]]
    for strike, start, end in spans:
        rows = np.arange(*sec.searchsorted((start, end)))
        rows = rows[abs(free_pitch[rows] - strikes.pitch[strike]) <= reach[strike]]
        rows = np.sort(np.append(rows, note[strike]))
        if reach[strike]:
            steps = notes["pitch"][rows] - strikes.pitch[strike]
            from_above = trills[strike] and steps[0] > 0
            note[strike] = rows[0] if from_above else rows[steps == 0][0]
            # Which of its strikes was matched first is no longer in question.
            matching.probability[strike] = matching.played[strike]
            matching.density[strike] = max(matching.density[strike], 1)
        free_pitch[rows] = np.nan
        owner[rows[rows != note[strike]]] = strike
    return owner


def _free_from_approach(
    strikes: Strikes, place: int, first: int, note: np.ndarray, free_pitch: np.ndarray
) -> None:
    """Give the note that leads to an ornament the first strike of its pitch, from ``first`` on.

    It may have taken one from within the ornament, which was nearer to its written time.
    """
    ornament = strikes.in_time[place]
    for strike in strikes.in_time[max(place - _APPROACH_STRIKES, 0) : place][::-1]:
        pitch, is_before = (
            strikes.pitch[strike],
            strikes.quarter[strike] < strikes.quarter[ornament],
        )
        if is_before and abs(pitch - strikes.pitch[ornament]) <= ORNAMENT_REACH:
            earlier = first + np.flatnonzero(free_pitch[first : max(note[strike], 0)] == pitch)
            if len(earlier) and strikes.steady[strike]:
                free_pitch[[earlier[0], note[strike]]], note[strike] = (np.nan, pitch), earlier[0]
            return
