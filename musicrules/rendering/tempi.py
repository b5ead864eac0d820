"""The tempo that a score asks for: its words and metronome marks, ritardandi and fermatas."""

import re

import numpy as np

from musicrules.expression.markings import FASTER, SLOWER
from musicrules.model.score import Mark, Score
from musicrules.theory.sections import DEFAULT_PACE, pace_per_quarter, written_sections
from musicrules.theory.timeline import span_at

TEMPO_RANGE = (5.0, 1000.0)  # quarters a minute; anything outside is a slip
_FERMATA_STRETCH = 1.6  # a half note is held for a little over three beats
_RITARDANDO, _ACCELERANDO = np.log(1.4), -np.log(1.25)  # the beat period that each arrives at
_MOST_CHANGE = np.log(2)  # however many of them follow one another
_USUAL_BARS = 2  # how long one lasts if nothing ends it
_AWAITED_BARS = 8  # an "a tempo" further off than this belongs to something else
_MUCH = re.compile(r"molto|assai|sehr|tr[eè]s|beaucoup", re.I)
_LITTLE = re.compile(r"poc[oh]|peu|etwas", re.I)
_GRADUALLY = re.compile(r"poco a poco|peu [aà] peu", re.I)
_DENIED = re.compile(r"\b(senza|non|sans|ohne|nicht)\s+(rit|rall|accel|press|string)", re.I)
_AT_ONCE = re.compile(r"riten|retenu", re.I)
_RESUMES = re.compile(r"tempo|\bmouv|zeitma|\bmosso", re.I)


def basic_tempi(score: Score) -> tuple[np.ndarray, np.ndarray]:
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


def written_slowing(score: Score, edges: np.ndarray) -> np.ndarray:
    """Give the logarithm of the beat period under "rit." and "accel.", for each step of a grid.

    One goes on up to "a tempo", another tempo, the next such word, a repeat's jump or the end.
    Where the file has a metronome mark within it, the change is spelled out already.
    """
    words = score.markings[
        np.isin(score.markings["kind"], ("words", "tempo", "crescendo", "diminuendo"))
    ]
    depths = np.array([_depth(text) for text in words["text"]])
    asked, depths = words[depths != 0], depths[depths != 0]
    is_resumed = np.array([bool(_RESUMES.search(text)) for text in words["text"]], bool)
    metronome = words["onset_tick"][words["quarters_per_minute"] > 0]
    jumps = score.bars["start_tick"][1:][np.diff(score.route or range(len(score.bars))) < 0]
    ends = [words["onset_tick"][is_resumed], asked["onset_tick"], metronome, jumps, edges[-1:]]
    stops = np.unique(np.concatenate([*ends, written_sections(score).start_tick]))
    middles, slowing = (edges[:-1] + edges[1:]) / 2, np.zeros(len(edges) - 1)
    reached: dict[int, float] = {}
    bars = full_bars(score, asked["onset_tick"])
    for word, depth, bar in zip(asked, depths.tolist(), bars.tolist(), strict=True):
        start = int(word["onset_tick"])
        if start >= edges[-1]:
            continue
        stop = int(stops[np.searchsorted(stops, start, "right")])
        if stop - start > _AWAITED_BARS * bar:
            stop = min(stop, start + (int(word["duration_tick"]) or _USUAL_BARS * bar))
        elif stop in metronome and stop not in words["onset_tick"][words["text"] != ""]:
            continue
        begun = reached.get(start, 0.0) if start not in ends[0] else 0.0
        goal = depth + (begun if begun * depth > 0 else 0)  # the opposite word is undone as well
        reached[stop] = goal = float(np.clip(goal, -_MOST_CHANGE, _MOST_CHANGE))
        ramp = min(stop - start, bar / 2) if _AT_ONCE.search(word["text"]) else stop - start
        under = slice(*np.searchsorted(middles, [start, stop]))
        slowing[under] = np.interp(middles[under], [start, start + ramp], [begun, goal])
    return slowing


def _depth(text: str) -> float:
    if _DENIED.search(text):
        return 0.0
    degree = _GRADUALLY.sub("", text)
    strength = 1.5 if _MUCH.search(degree) else 0.5 if _LITTLE.search(degree) else 1
    way = _RITARDANDO if SLOWER.search(text) else _ACCELERANDO if FASTER.search(text) else 0
    return float(strength * way)


def full_bars(score: Score, ticks: np.ndarray) -> np.ndarray:
    """Give the length in ticks of a full bar at each tick, or of four quarters without a metre."""
    bars = score.bars[span_at(score.bars["start_tick"], ticks)]
    stated = 4 * score.ticks_per_quarter * bars["beats"].astype(int) // bars["beat_unit"].clip(1)
    return np.where(stated > 0, stated, 4 * score.ticks_per_quarter)


def fermata_slowing(score: Score, edges: np.ndarray) -> np.ndarray:
    """Hold each fermata from the last strike under it, so that moving notes stay in time."""
    held = score.notes[score.has(Mark.FERMATA)]
    signs = score.markings[score.markings["kind"] == "fermata"]
    onsets, slowing = score.notes["onset_tick"], np.zeros(len(edges) - 1)
    for own in (held, signs):
        stop = own["onset_tick"] + own["duration_tick"]
        last_strike = onsets[span_at(onsets, stop - 1)]
        start = np.where(own["duration_tick"] > 0, own["onset_tick"], 0).clip(last_strike)
        for first, last in np.searchsorted(edges, np.column_stack([start, stop])).tolist():
            slowing[first:last] = np.log(_FERMATA_STRETCH)
    return slowing
