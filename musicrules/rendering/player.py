"""From a plan for the melody to key strikes for every note. The accompaniment follows."""

import numpy as np
import pandas as pd

from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import Mark, Score
from musicrules.rendering.plan import PLAIN_ARTICULATION, USUAL_AMOUNTS
from musicrules.theory.metre import span_at
from musicrules.theory.sections import DEFAULT_PACE, pace_per_quarter, written_sections

BASIC_VELOCITY = 70.0
TEMPO_RANGE = (5.0, 1000.0)
_LEVELS = {"ppp": 36, "pp": 46, "p": 56, "mp": 64, "mf": 72, "f": 82, "ff": 92, "fff": 102}
_ACCOMPANIMENT_DROP = 14.0
_ACCENT = 8.0
_FERMATA_STRETCH = 1.6
_GRACE_SEC = 0.06
_SHORTEST_SEC = 0.02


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
    notes, melody = score.notes, plan.index.to_numpy()
    onsets = notes["onset_tick"]
    leader = span_at(onsets[melody], onsets)
    stretch = plan["stretch"].to_numpy(float)
    held = np.full(len(notes), PLAIN_ARTICULATION)
    # Chord notes that move with the melody are released with it.
    along = (onsets == onsets[melody][leader]) & (
        notes["duration_tick"] == notes["duration_tick"][melody][leader]
    )
    held[along] = plan["articulation_ratio"].to_numpy(float)[leader[along]]
    velocity = plan["loudness"].to_numpy(float)[leader] - _ACCOMPANIMENT_DROP
    velocity[melody] += _ACCOMPANIMENT_DROP
    if marks:
        stretch = stretch * np.where(score.has(Mark.FERMATA)[melody], _FERMATA_STRETCH, 1)
        dotted = score.has(Mark.STACCATO | Mark.STACCATISSIMO) & ~score.has(Mark.TENUTO)
        held[dotted] = np.minimum(held[dotted], USUAL_AMOUNTS["staccato"])
        velocity += _written_levels(score) + _ACCENT * score.has(Mark.ACCENT)
    else:
        velocity += BASIC_VELOCITY
    ticks, seconds = _time_map(score, onsets[melody], stretch, tempo)
    played = np.empty(len(notes), PERFORMED_NOTE)
    start = np.interp(onsets, ticks, seconds)
    length = np.interp(onsets + notes["duration_tick"], ticks, seconds) - start
    early, grace_length = _grace_times(notes, start)
    played["onset_sec"] = start - early - (start - early).min()
    played["offset_sec"] = played["onset_sec"] + np.maximum(
        length * held + grace_length, _SHORTEST_SEC
    )
    played["pitch"], played["velocity"] = notes["pitch"], velocity.round().clip(1, 127)
    return _strike_keys(score, played, melody)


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
