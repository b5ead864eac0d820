"""From an interpretation to key strikes for every note, and the pedal's moves."""

import numpy as np

from musicrules.expression.dimension import Touch
from musicrules.expression.dimensions.articulation import STACCATO_SHARE
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import Mark, Score
from musicrules.rendering.dynamics import BASIC_VELOCITY
from musicrules.rendering.interpretation import Interpretation, grid, plain_touch
from musicrules.rendering.ornaments import GRACE_SEC, anticipations, embellish, grace_groups
from musicrules.rendering.pedal import pedal_moves
from musicrules.rendering.tempi import basic_tempi
from musicrules.theory.timeline import span_at

_SHORTEST_SEC = 0.02  # a shorter note is a click; half of it parts two strikes of one key
_SAME_STRIKE_SEC = 0.025  # no key comes up and goes down again in less
_ASKED, _PLAYED = (0, 40, 127), (20, 40, 127)  # the softest velocities close up, and still sound
_FLOURISH = 5  # so many grace notes take their time, and the beat waits for them


def perform(interpretation: Interpretation, tempo: float | None = None) -> Alignment:
    """Play a score at so many quarter notes a minute at the start, or else at its own tempo."""
    touch, edges, marks = interpretation.touch, interpretation.edges, interpretation.marks
    score, notes = touch.score, touch.score.notes
    stretch = np.exp(interpretation.slowing) * touch.stretch[interpretation.step_leader]
    seconds = _clock(score, edges, stretch, tempo)
    if marks:
        dotted = score.has(Mark.STACCATO | Mark.STACCATISSIMO) & ~score.has(Mark.TENUTO)
        touch.held[dotted] = np.minimum(touch.held[dotted], STACCATO_SHARE)
        seconds = _wait_for_flourishes(notes, edges, seconds)
    start = np.interp(notes["onset_tick"], edges, seconds)
    end = np.interp(notes["onset_tick"] + notes["duration_tick"], edges, seconds)
    played = _sound(touch, start, end, interpretation.velocity, rolled=marks)
    spans, shares = interpretation.pedal[:, :2], interpretation.pedal[:, 2]
    pedals = pedal_moves(np.interp(spans, edges, seconds), shares, played, start)
    rows = np.arange(len(played))
    if marks:
        played, rows = embellish(score, interpretation.described.melody.harmony, played, end)
    played["velocity"] = np.interp(played["velocity"], _ASKED, _PLAYED).round()
    first = played["onset_sec"].min()
    for times in (played["onset_sec"], played["offset_sec"], pedals["time_sec"]):
        times[:] = (times - first).clip(0)  # a pedal mark may stand before the first note
    strikes, links = _strike_keys(played, rows, touch.melody)
    return Alignment(score, Performance(score.name, strikes, pedals, score.metadata), links)


def plain_sound(score: Score) -> np.ndarray:
    """Give each of a score's notes as a ``PERFORMED_NOTE``, evenly and at the written tempo."""
    edges, onsets = grid(score), score.notes["onset_tick"]
    ticks = [onsets, onsets + score.notes["duration_tick"]]
    start, end = np.interp(ticks, edges, _clock(score, edges, 1.0, None))
    # With no rules to follow, the first note can lead them all.
    return _sound(plain_touch(score, np.array([0])), start, end, BASIC_VELOCITY, rolled=False)


def _clock(
    score: Score, edges: np.ndarray, stretch: np.ndarray | float, tempo: float | None
) -> np.ndarray:
    """The seconds at each edge of the grid."""
    changes, tempi = basic_tempi(score)
    if tempo is not None:
        tempi = tempi * tempo / tempi[0]
    periods = 60 / tempi[span_at(changes, edges[:-1])] * stretch
    return np.append(0, np.cumsum(np.diff(edges) * periods)) / score.ticks_per_quarter


def _wait_for_flourishes(notes: np.ndarray, edges: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    onsets, waits = notes["onset_tick"], np.zeros(len(edges))
    for rows in grace_groups(notes):
        tick = onsets[rows[0]]
        if len(rows) >= _FLOURISH and tick > onsets[0]:
            before, here = np.searchsorted(edges, [onsets[np.searchsorted(onsets, tick) - 1], tick])
            lacking = (len(rows) + 1) * GRACE_SEC - (seconds[here] - seconds[before])
            waits[here] = max(waits[here], lacking)
    return np.asarray(seconds + np.cumsum(waits))


def _sound(
    touch: Touch, start: np.ndarray, end: np.ndarray, level: np.ndarray | float, *, rolled: bool
) -> np.ndarray:
    """Strike and release every note. ``level`` is the velocity to which the loudness is added."""
    notes = touch.score.notes
    early, grace_length = anticipations(touch.score, start, rolled=rolled)
    times, moment = np.unique(start, return_inverse=True)
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    # A chord must not spread into its neighbours, and an ornament keeps its own time.
    delay = touch.delay_sec.clip(-gaps[moment] / 2, gaps[moment + 1] / 2) * (early == 0)
    played = np.empty(len(notes), PERFORMED_NOTE)
    played["onset_sec"] = start - early + delay
    release = start + (end - start) * touch.held
    release = np.where(grace_length > 0, start - early + grace_length, release)
    played["offset_sec"] = np.maximum(release, played["onset_sec"] + _SHORTEST_SEC)
    played["pitch"], played["velocity"] = notes["pitch"], touch.loudness + level
    # A voice in unison with the melody has the melody's strike.
    lead = touch.melody[touch.leader]
    is_unison = (touch.score.unison_key == touch.score.unison_key[lead]) & (grace_length == 0)
    played["onset_sec"][is_unison] = played["onset_sec"][lead[is_unison]]
    return played


def _strike_keys(
    played: np.ndarray, rows: np.ndarray, melody: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Strike each key once at a time: unisons share a strike, and a key is up before the next.

    ``played`` has one strike for each of the score's notes, and then those of the ornaments.
    """
    count = rows.max() + 1
    rank = np.where(np.arange(len(played)) < count, 1, 2)
    rank[melody] = 0
    by_key = np.lexsort((played["onset_sec"], played["pitch"]))
    is_apart = np.diff(played["onset_sec"][by_key]) >= _SAME_STRIKE_SEC
    shared = np.cumsum(np.append(True, is_apart | (np.diff(played["pitch"][by_key]) != 0)))
    order = by_key[np.lexsort((-played["offset_sec"][by_key], rank[by_key], shared))]
    is_first = np.diff(shared, prepend=0) > 0
    kept = order[is_first | (rank[order] == 0)]
    kept = kept[np.lexsort((played["onset_sec"][kept], played["pitch"][kept]))]
    strikes = played[kept]
    again = np.flatnonzero(np.diff(strikes["pitch"]) == 0)
    gaps = np.diff(strikes["onset_sec"])[again]
    latest = strikes["onset_sec"][again + 1] - np.minimum(_SHORTEST_SEC / 2, gaps / 2)
    strikes["offset_sec"][again] = np.minimum(strikes["offset_sec"][again], latest)
    in_time = np.lexsort((strikes["pitch"], strikes["onset_sec"]))
    links = np.zeros(len(played), LINK)
    links["score_row"], links["performance_row"], links["confidence"] = rows, -1, 1
    links["performance_row"][kept[in_time]] = np.arange(len(kept))
    is_struck, is_written = links["performance_row"] >= 0, rank < 2
    links["kind"] = np.where(
        is_written, np.where(is_struck, Link.MATCH, Link.DELETION), Link.ORNAMENT
    )
    return strikes[in_time], links[is_struck | is_written]
