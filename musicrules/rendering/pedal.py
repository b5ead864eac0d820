"""The sustain pedal: as marked, and in bars without a mark by the rules and the harmony.

The foot rises as a new chord is struck and goes down just after it, which joins the chords
without mixing them. It stays down for the share of the chord's time that the rules ask.
"""

import numpy as np

from musicrules.model.performance import PEDAL, SUSTAIN
from musicrules.model.score import Score
from musicrules.rendering.tempi import full_bars
from musicrules.theory.harmony import CHORD_TONES, Harmony
from musicrules.theory.metre import beat_starts
from musicrules.theory.timeline import span_at

PEDAL_MEASURES = ("pedal_share", "pedal_changes")
_SCATTER = (5**0.5 - 1) / 2  # its multiples spread equal claims evenly through a piece
_LONGEST_MARK_BARS = 4  # a longer mark has lost its release, or means "with pedal"
_BLURRING = 2  # notes outside the chord in one beat, as in a scale
_LIFT_SEC, _CHANGE_SEC = 0.01, 0.09  # after a strike, the foot is up and then down again
_LEAST_PRESS_SEC = 0.08
_FINGERS = 10


def pedal_spans(
    score: Score,
    harmony: Harmony,
    edges: np.ndarray,
    share: np.ndarray,
    renewed: np.ndarray,
    presses: float,
    *,
    marks: bool,
) -> np.ndarray:
    """Give the stretches that one press may span, in order: two ticks and a share of the time.

    Parameters
    ----------
    edges, share
        A grid of ticks, and for each of its steps the share of time that the rules would pedal.
    renewed, presses
        The ticks at which the rules take a new pedal, and how many they take in all.
    """
    written = _marked(score, int(edges[-1])) if marks else np.empty((0, 2), int)
    is_long = np.diff(written)[:, 0] > _LONGEST_MARK_BARS * full_bars(score, written[:, 0])
    share, bar_edges = share.copy(), np.append(score.bars["start_tick"], edges[-1])
    for (start, stop), is_free in zip(written.tolist(), is_long.tolist(), strict=True):
        if not is_free:
            start = bar_edges[span_at(bar_edges, np.array(start))]
            stop = bar_edges[np.searchsorted(bar_edges, stop)]
        share[slice(*np.searchsorted(edges, [start, stop]))] = is_free
    changes = np.concatenate([_clearings(score, harmony), renewed, written.ravel(), edges[-1:]])
    changes = np.unique(changes.clip(0, edges[-1]))
    so_far = np.interp(changes, edges, np.append(0, np.cumsum(share * np.diff(edges))))
    wanted = (np.diff(so_far) / np.diff(changes)).round(6)
    wanted = _gathered(wanted, np.diff(changes), presses - np.sum(~is_long))
    ruled = np.column_stack([changes[:-1], changes[1:], wanted])[wanted > 0]
    spans = np.concatenate([np.insert(written[~is_long], 2, 1, axis=1), ruled])
    return spans[np.argsort(spans[:, 0], kind="stable")]


def _gathered(shares: np.ndarray, lengths: np.ndarray, presses: float) -> np.ndarray:
    """Give all the pedalled time to so many stretches: those that ask for most of it.

    There are more of them if they could not hold it.
    """
    asked = shares * lengths
    if not asked.any():
        return shares
    order = np.lexsort((np.arange(len(asked)) * _SCATTER % 1, -asked))
    enough = np.searchsorted(np.cumsum(lengths[order]), asked.sum()) + 1
    kept, gathered = (
        order[: round(max(min(presses, int(np.count_nonzero(asked))), int(enough)))],
        np.zeros(len(asked)),
    )
    gathered[kept] = shares[kept] + (asked.sum() - asked[kept].sum()) / lengths[kept].sum()
    return gathered.clip(0, 1).round(6)


def _marked(score: Score, end: int) -> np.ndarray:
    """A mark without a release lasts to the end of its bar, and none lasts beyond the next."""
    marks = score.markings[score.markings["kind"] == "pedal"]
    marks = marks[marks["onset_tick"] < end]
    bars = score.bars[marks["bar"]]
    stop = marks["onset_tick"] + marks["duration_tick"]
    stop = np.where(marks["duration_tick"] > 0, stop, bars["start_tick"] + bars["length_tick"])
    start, first = np.unique(marks["onset_tick"], return_index=True)
    return np.column_stack([start, np.minimum(stop[first], np.append(start, end)[1:])])


def _clearings(score: Score, harmony: Harmony) -> np.ndarray:
    """Where the sound must be cleared: a new chord, a new bar, a silence, and beats with scales."""
    notes, beats = score.notes[score.notes["duration_tick"] > 0], np.union1d(beat_starts(score), 0)
    onset = notes["onset_tick"]
    is_foreign = ~CHORD_TONES[
        harmony.chord[span_at(harmony.start_tick, onset)], notes["pitch"] % 12
    ]
    blurred = np.bincount(span_at(beats, onset), is_foreign, len(beats)) >= _BLURRING
    sounds_until = np.maximum.accumulate(onset + notes["duration_tick"])
    is_silent = sounds_until[:-1] < onset[1:]
    bar_starts = score.bars["start_tick"]
    return np.concatenate(
        [
            harmony.start_tick[np.diff(harmony.chord, prepend=-1) != 0],
            bar_starts[np.isin(bar_starts, onset)],
            beats[blurred | np.roll(blurred, 1)],
            sounds_until[:-1][is_silent],
            onset[1:][is_silent],
        ]
    )


def pedal_moves(
    spans_sec: np.ndarray, shares: np.ndarray, strikes: np.ndarray, written_sec: np.ndarray
) -> np.ndarray:
    """Turn presses into ``PEDAL`` records.

    Parameters
    ----------
    spans_sec, shares
        The times of the written moments between which the pedal may hold, and for how much of it.
    strikes, written_sec
        The score's notes as ``PERFORMED_NOTE``, and the time of each one's written moment.
    """
    first, stop = np.searchsorted(written_sec, spans_sec.T - 1e-9)
    down, up = spans_sec[:, 0] + _CHANGE_SEC, spans_sec[:, 1] + _LIFT_SEC
    # Wait for a legato finger to leave the old chord, but catch the new one before it is let go.
    for press in np.flatnonzero(stop > first).tolist():
        begin, end = first[press], stop[press]
        old = strikes["offset_sec"][max(begin - _FINGERS, 0) : begin]
        left = old[old < down[press] + _CHANGE_SEC].max(initial=0) + _LIFT_SEC
        is_opening = written_sec[begin:end] == written_sec[begin]
        let_go = strikes["offset_sec"][begin:end][is_opening].max() - _LIFT_SEC
        down[press] = max(
            min(max(down[press], left), let_go), spans_sec[press, 0] + _CHANGE_SEC / 2
        )
    up = np.minimum(up, np.append(spans_sec[1:, 0], np.inf) + _LIFT_SEC)
    room = np.where(stop > first, up - down, 0)
    held = _held(np.where(shares < 1, shares * np.diff(spans_sec)[:, 0], room), room)
    up, is_kept = down + held, held > 0
    moves = np.zeros(2 * is_kept.sum(), PEDAL)
    moves["pedal"], moves["time_sec"] = SUSTAIN, np.column_stack([down, up])[is_kept].ravel()
    moves["depth"][::2] = 127
    return moves


def _held(wanted: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Give each press its seconds. What is too brief for a foot goes to the next."""
    held, owed = np.zeros(len(wanted)), 0.0
    for press, (asked, most) in enumerate(zip(wanted.tolist(), room.tolist(), strict=True)):
        owed += asked
        if min(owed, most) >= _LEAST_PRESS_SEC:
            held[press] = min(owed, most)
        owed = min(owed - held[press], _LEAST_PRESS_SEC)
    return held
