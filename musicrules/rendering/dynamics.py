"""The loudness that a score asks for: its levels, hairpins and stresses, in MIDI velocity."""

import numpy as np

from musicrules.expression.markings import DYNAMIC
from musicrules.model.score import Mark, Score
from musicrules.rendering.tempi import full_bars

BASIC_VELOCITY = 70.0  # just under mf, which leaves room for the rules both ways
_LEVELS = {"ppp": 36, "pp": 46, "p": 56, "mp": 64, "mf": 72, "f": 82, "ff": 92, "fff": 102}
_ACCENT, _SFORZANDO = 8.0, 16.0  # one and two dynamic marks louder
_SWELL = 12.0  # a hairpin that leads to no mark goes a little further than the next one
_WORD_BARS = 4  # how long "cresc." lasts if no mark comes within twice that
_SETTLING_BARS = 2  # after such a hairpin, the stated level returns


def written_loudness(score: Score, ticks: np.ndarray) -> np.ndarray:
    """Give the velocity at some sorted ticks, by the dynamic marks and hairpins of any staff."""
    marks = [(tick, _LEVELS[level[:3]]) for tick, _, level in _signs(score) if level[:3] in _LEVELS]
    starts, levels = np.array([(-1, BASIC_VELOCITY), *marks]).T
    stated = levels[np.searchsorted(starts, ticks, "right") - 1]
    loudness = stated.copy()
    hairpins = score.markings[np.isin(score.markings["kind"], ("crescendo", "diminuendo"))]
    hairpins = hairpins[hairpins["onset_tick"] <= ticks[-1]]
    bars = full_bars(score, hairpins["onset_tick"]).tolist()
    for (kind, start, length), bar in zip(
        hairpins[["kind", "onset_tick", "duration_tick"]].tolist(), bars, strict=True
    ):
        way, first = 1 if kind == "crescendo" else -1, np.searchsorted(ticks, start)
        # A mark just inside the opening is where the hairpin starts from.
        following = np.searchsorted(starts, start + min(length / 4, bar / 4), "right")
        level, mark_tick = levels[following - 1], np.append(starts, np.inf)[following]
        begun = loudness[first] if starts[following - 1] <= start else level
        stop = min(start + (length or _WORD_BARS * bar), mark_tick)
        goal = np.clip(begun + way * _SWELL, level - 2 * _SWELL, level + 2 * _SWELL)
        course = [(start, begun), (stop, goal), (stop + _SETTLING_BARS * bar, level)]
        if mark_tick - stop <= (1 if length else _WORD_BARS) * bar:
            leads_there = way * (levels[following] - begun) > 0
            course = [
                (start, begun),
                (stop if length else mark_tick, levels[following] if leads_there else goal),
            ]
        under = slice(first, np.searchsorted(ticks, mark_tick))
        corners, heights = np.transpose(course)
        loudness[under] = np.interp(ticks[under], corners, heights)
    return np.asarray(loudness)


def stresses(score: Score) -> np.ndarray:
    """Give each note what an accent, or a sign such as sf or fp at its moment, adds."""
    stressed = [tick for tick, stress, _ in _signs(score) if stress]
    is_forced = np.isin(score.notes["onset_tick"], stressed)
    return np.maximum(_SFORZANDO * is_forced, _ACCENT * score.has(Mark.ACCENT))


def _signs(score: Score) -> list[tuple[int, str, str]]:
    """The tick, the stress and the level of each dynamic sign; "fp" has both."""
    signs = score.markings[score.markings["kind"] == "dynamic"]
    return [
        (tick, found["stress"], found["level"])
        for tick, text in signs[["onset_tick", "text"]].tolist()
        if (found := DYNAMIC.fullmatch(text.lower().strip("[]() ")))
    ]
