"""From a plan for the melody to key strikes for every note. The accompaniment follows."""

import numpy as np
import pandas as pd

from musicrules.expression.dimension import Touch
from musicrules.expression.dimensions import SHAPINGS
from musicrules.expression.dimensions.articulation import PLAIN_SHARE, STACCATO_SHARE
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import Mark, Score
from musicrules.theory.sections import DEFAULT_PACE, pace_per_quarter, written_sections
from musicrules.theory.timeline import span_at

BASIC_VELOCITY = 70.0  # just under mf, which leaves room for the rules both ways
TEMPO_RANGE = (5.0, 1000.0)  # quarters a minute; anything outside is a slip
_LEVELS = {"ppp": 36, "pp": 46, "p": 56, "mp": 64, "mf": 72, "f": 82, "ff": 92, "fff": 102}
_ACCOMPANIMENT_DROP = 14.0  # about two dynamic marks: an Alberti bass is p under a melody in mf
_ACCENT = 8.0  # one dynamic mark louder
_FERMATA_STRETCH = 1.6  # a half note is held for a little over three beats
_GRACE_SEC = 0.06  # a crushed note, which is as quick at any tempo
_SHORTEST_SEC = 0.02  # a shorter note is a click; half of it parts two strikes of one key


def perform(
    score: Score, plan: pd.DataFrame, *, tempo: float | None = None, marks: bool = True
) -> Alignment:
    """Play an unfolded score.

    Parameters
    ----------
    plan
        From :func:`musicrules.rendering.plan.plan_expression`, indexed by the melody's rows.
    tempo
        Quarter notes a minute at the start; later tempi keep their proportion to it.
    marks
        Whether to follow written dynamics, accents, staccato dots and fermatas too.
    """
    touch = _plain_touch(score, plan.index.to_numpy())
    for shaping in SHAPINGS.values():
        shaping.play(touch, plan[shaping.column].to_numpy(float))
    touch.loudness -= _ACCOMPANIMENT_DROP
    touch.loudness[touch.melody] += _ACCOMPANIMENT_DROP
    level: np.ndarray | float = BASIC_VELOCITY
    if marks:
        touch.stretch[score.has(Mark.FERMATA)[touch.melody]] *= _FERMATA_STRETCH
        dotted = score.has(Mark.STACCATO | Mark.STACCATISSIMO) & ~score.has(Mark.TENUTO)
        touch.held[dotted] = np.minimum(touch.held[dotted], STACCATO_SHARE)
        level = _written_levels(score) + _ACCENT * score.has(Mark.ACCENT)
    return _strike_keys(score, _sound(touch, level, tempo), touch.melody)


def plain_sound(score: Score) -> np.ndarray:
    """Give each of a score's notes as a ``PERFORMED_NOTE``, evenly and at the written tempo."""
    # With no rules to follow, the first note can lead them all.
    return _sound(_plain_touch(score, np.array([0])), BASIC_VELOCITY, None)


def _plain_touch(score: Score, melody: np.ndarray) -> Touch:
    onsets = score.notes["onset_tick"]
    leader, held = span_at(onsets[melody], onsets), np.full(len(onsets), PLAIN_SHARE)
    return Touch(score, melody, leader, np.ones(len(melody)), np.zeros(len(onsets)), held)


def _sound(touch: Touch, level: np.ndarray | float, tempo: float | None) -> np.ndarray:
    """Time every note. ``level`` is the velocity to which the touch's loudness is added."""
    notes, velocity = touch.score.notes, touch.loudness + level
    onsets = notes["onset_tick"]
    ticks, seconds = _time_map(touch.score, onsets[touch.melody], touch.stretch, tempo)
    played = np.empty(len(notes), PERFORMED_NOTE)
    start = np.interp(onsets, ticks, seconds)
    length = np.interp(onsets + notes["duration_tick"], ticks, seconds) - start
    early, grace_length = _grace_times(notes, start)
    played["onset_sec"] = start - early - (start - early).min()
    held = np.maximum(length * touch.held + grace_length, _SHORTEST_SEC)
    played["offset_sec"] = played["onset_sec"] + held
    played["pitch"], played["velocity"] = notes["pitch"], velocity.round().clip(1, 127)
    return played


def _written_levels(score: Score) -> np.ndarray:
    signs = score.markings[score.markings["kind"] == "dynamic"]
    signs = signs[np.isin(signs["text"], list(_LEVELS))]
    levels = np.array([BASIC_VELOCITY, *(_LEVELS[text] for text in signs["text"])])
    return levels[np.searchsorted(signs["onset_tick"], score.notes["onset_tick"], side="right")]


def _basic_tempi(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """Ticks, and the quarters a minute from there on: by metronome mark, else by tempo word."""
    written = written_sections(score)
    worded = np.nan_to_num(written.word_pace, nan=DEFAULT_PACE)
    worded /= pace_per_quarter(score, written.start_tick)
    stated = score.markings[score.markings["quarters_per_minute"] > 0]
    changes = written.has_word | (written.start_tick == written.start_tick[0])
    tempi = dict(zip(written.start_tick[changes].tolist(), worded[changes], strict=True))
    # A mark anywhere in the bar of a tempo word gives that word its speed.
    word_of_bar = {span_at(score.bars["start_tick"], np.array([at]))[0]: at for at in tempi}
    for bar, tick, rate in stated[["bar", "onset_tick", "quarters_per_minute"]].tolist():
        tempi[word_of_bar.pop(bar, tick)] = rate
    ticks = sorted(tempi)
    return np.array(ticks), np.clip([tempi[tick] for tick in ticks], *TEMPO_RANGE)


def _time_map(
    score: Score, melody_ticks: np.ndarray, stretch: np.ndarray, tempo: float | None
) -> tuple[np.ndarray, np.ndarray]:
    changes, tempi = _basic_tempi(score)
    if tempo is not None:
        tempi = tempi * tempo / tempi[0]
    end = (score.notes["onset_tick"] + score.notes["duration_tick"]).max()
    ticks = np.unique(np.concatenate([[0, end], melody_ticks, changes]))
    periods = 60 / tempi[span_at(changes, ticks[:-1])] * stretch[span_at(melody_ticks, ticks[:-1])]
    return ticks, np.append(0, np.cumsum(np.diff(ticks) * periods)) / score.ticks_per_quarter


def _grace_times(notes: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far before the beat each grace note comes, and its length; 0 for other notes."""
    early, length = np.zeros((2, len(notes)))
    times = np.unique(start)
    groups: dict[tuple, list[int]] = {}
    for row in np.flatnonzero(notes["duration_tick"] == 0).tolist():
        groups.setdefault(notes[["onset_tick", "part", "voice"]][row].item(), []).append(row)
    for rows in groups.values():
        place = np.searchsorted(times, start[rows[0]])
        room = times[place] - times[place - 1] if place else np.inf
        length[rows] = min(_GRACE_SEC, room / (len(rows) + 1))
        early[rows] = length[rows] * np.arange(len(rows), 0, -1)
    return early, length


def _strike_keys(score: Score, played: np.ndarray, melody: np.ndarray) -> Alignment:
    """Strike each key once at a time: unisons share a strike, and a key is up before the next."""
    accompanying = np.ones(len(played), bool)
    accompanying[melody] = False
    order = np.lexsort((-played["offset_sec"], accompanying, played["onset_sec"], played["pitch"]))
    keys = played[["pitch", "onset_sec"]][order]
    rows = order[np.append(True, keys[1:] != keys[:-1])]
    strikes = played[rows]
    again = np.flatnonzero(np.diff(strikes["pitch"]) == 0)
    gaps = np.diff(strikes["onset_sec"])[again]
    latest = strikes["onset_sec"][again + 1] - np.minimum(_SHORTEST_SEC / 2, gaps / 2)
    strikes["offset_sec"][again] = np.minimum(strikes["offset_sec"][again], latest)
    in_time = np.lexsort((strikes["pitch"], strikes["onset_sec"]))
    links = np.zeros(len(played), LINK)
    links["kind"], links["performance_row"], links["confidence"] = Link.DELETION, -1, 1
    links["score_row"] = np.arange(len(played))
    links["kind"][rows[in_time]] = Link.MATCH
    links["performance_row"][rows[in_time]] = np.arange(len(rows))
    performance = Performance(score.name, strikes[in_time], metadata=score.metadata)
    return Alignment(score, performance, links)
