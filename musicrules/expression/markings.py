"""What the score's slurs, dynamics and words ask of each melody note."""

import re
from typing import NamedTuple

import numpy as np

from musicrules.model.score import Mark
from musicrules.theory.line import Line, count_between
from musicrules.theory.timeline import span_at

_LEVELS = {"ppp": 1, "pp": 2, "p": 3, "mp": 4, "mf": 5, "f": 6, "ff": 7, "fff": 8}
DYNAMIC = re.compile(r"(?P<stress>[sr]f+z?|f+z|f(?=p)|)(?P<level>m?(p+|f+)|)")
SLOWER = re.compile(
    r"\b(rit(\b|ard|en)|rall|calando|mancando|smorz|morendo|allarg|retenu|cedez|slent)", re.I
)
FASTER = re.compile(r"\b(accel|string|stretto|affrett|animando|pressez)", re.I)
_WORD_REACH_BARS = 4  # how long "cresc." lasts at most; "rit." lasts half as long


class Dynamics(NamedTuple):
    """One value for each melody note."""

    level: np.ndarray  # 1 for ppp to 8 for fff; NaN before the first mark
    stressed: np.ndarray  # under sf, fp or an accent
    swell: np.ndarray  # 1 in a crescendo, -1 in a diminuendo, else 0

    @property
    def loudness(self) -> np.ndarray:
        """The level, with a stress raising piano to forte."""
        return self.level + 3 * self.stressed


def slurred_to_next(line: Line) -> np.ndarray:
    """Tell for each note whether a slur of its voice joins it to the next melody note."""
    slurs = _of_kind(line, "slur")
    first = np.searchsorted(line.onset, slurs["onset_tick"])
    last_onset = line.onset[span_at(line.onset, slurs["onset_tick"] + slurs["duration_tick"])]
    last = np.searchsorted(line.onset, last_onset)
    joined = np.zeros(len(line), bool)
    for part, staff, voice in set(slurs[["part", "staff", "voice"]].tolist()):
        own = (slurs["part"] == part) & (slurs["staff"] == staff) & (slurs["voice"] == voice)
        notes = line.notes
        same = notes["voice"] == voice if voice else notes["staff"] == staff
        joined |= _covered(first[own], last[own], len(line)) & same & (notes["part"] == part)
    return joined


def read_dynamics(line: Line) -> Dynamics:
    """Follow the dynamics of the melody's staff, and the other staff's where it has none."""
    marks = _for_melody(line, _of_kind(line, "dynamic"))
    level, stressed = np.full(len(line) + 1, np.nan), line.has(Mark.ACCENT)
    notes = np.searchsorted(line.onset, marks["onset_tick"]).tolist()
    for note, (text, tick) in zip(notes, marks[["text", "onset_tick"]].tolist(), strict=True):
        found = DYNAMIC.fullmatch(text.lower().strip("[]() "))
        if found and found["level"]:
            level[note] = _LEVELS.get(found["level"][:3], np.nan)
        if found and found["stress"] and note < len(line):
            stressed[note] |= line.onset[note] - tick < line.beat_length[note] / 2
    stated = np.flatnonzero(~np.isnan(level))
    latest = np.maximum.accumulate(np.where(np.isnan(level), 0, np.arange(len(level))))
    swell = np.zeros(len(line))
    for kind, sign in (("crescendo", 1), ("diminuendo", -1)):
        spans = _for_melody(line, _of_kind(line, kind))
        first, stop = _reach(line, spans, _WORD_REACH_BARS)
        next_level = np.append(stated, len(line))[np.searchsorted(stated, first, "right")]
        swell[_covered(first, np.minimum(stop, next_level), len(line))] += sign
    return Dynamics(level[latest][:-1], stressed, swell)


def tempo_drift(line: Line) -> np.ndarray:
    """Give -1 to the notes under "rit." and its like, 1 to those under "accel.", else 0."""
    words = _of_kind(line, "words", "tempo", "crescendo", "diminuendo")
    texts = words["text"].tolist()
    resumes = np.searchsorted(
        line.onset, words["onset_tick"][["tempo" in t.lower() for t in texts]]
    )
    drift = np.zeros(len(line))
    for pattern, sign in ((SLOWER, -1), (FASTER, 1)):
        asked = words[[bool(pattern.search(text)) for text in texts]]
        first, stop = _reach(line, asked, _WORD_REACH_BARS // 2)
        resumed = np.append(resumes, len(line))[np.searchsorted(resumes, first, "right")]
        drift[_covered(first, np.minimum(stop, resumed), len(line))] = sign
    return drift


def pedal_marks(line: Line) -> np.ndarray:
    """Give 2 where a pedal mark starts, 1 under one, else 0; NaN in a score without any."""
    marks = _of_kind(line, "pedal")
    first, stop = _reach(line, marks, 1)
    states = _covered(first, stop, len(line)).astype(float)
    states[first[first < len(line)]] = 2
    return states if len(marks) else states * np.nan


def _of_kind(line: Line, *kinds: str) -> np.ndarray:
    markings = line.score.markings
    chosen = markings[np.isin(markings["kind"], kinds)]
    return chosen[np.argsort(chosen["onset_tick"], kind="stable")]


def _for_melody(line: Line, marks: np.ndarray) -> np.ndarray:
    """Drop the marks of other staves that stand within a bar of one on the melody's staff."""
    note = np.searchsorted(line.onset, marks["onset_tick"]).clip(max=len(line) - 1)
    own = marks[["part", "staff"]] == line.notes[["part", "staff"]][note]
    ticks, bar = marks["onset_tick"], line.bar_length[note]
    return marks[own | (count_between(ticks[own], ticks - bar, ticks + bar + 1) == 0)]


def _reach(line: Line, marks: np.ndarray, bars: int) -> tuple[np.ndarray, np.ndarray]:
    """The range of notes under each mark; one without a length lasts for ``bars``."""
    first = np.searchsorted(line.onset, marks["onset_tick"])
    length = bars * line.bar_length[first.clip(max=len(line) - 1)]
    length = np.where(marks["duration_tick"] > 0, marks["duration_tick"], length)
    return first, np.searchsorted(line.onset, marks["onset_tick"] + length)


def _covered(first: np.ndarray, stop: np.ndarray, count: int) -> np.ndarray:
    """Mark the notes that lie in any of these ranges."""
    opened = np.bincount(first[first < stop], minlength=count + 1)
    return np.cumsum(opened - np.bincount(stop[first < stop], minlength=count + 1))[:count] > 0
