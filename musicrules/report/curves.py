"""Each work's performances side by side: tempo, loudness and pedal along the bars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.data.dataset import holds_numbers
from musicrules.report.charts import ticks_over
from musicrules.report.engraving.signs import printable
from musicrules.report.subject import Sheet, grouped

MAX_WORKS, MAX_PERFORMANCES = 60, 24
"""The works whose curves are drawn, and the performances of each."""
_MOST_POINTS = 40_000  # bars of all performances
_WIDTH, _LEFT, _PANEL, _HEADING, _BAR_TICKS = 720, 36, 84, 26, 12
_NEEDED = ["piece", "onset_quarter", "bar", "pass"]
_TEMPO, _LOUDNESS = "Tempo, in beats a minute", "Loudness, in MIDI velocity"
_CURVES = {
    "beat_period_sec": (_TEMPO, 1, 1),
    "tempo_bpm": (_TEMPO, 60, -1),
    "velocity": (_LOUDNESS, 1, 1),
    "loudness": (_LOUDNESS, 1, 1),
    "pedal": ("Pedal, in % of its depth", 100 / 127, 1),
    "pedal_share": ("Pedal, in % of the time", 100, 1),
}


class Panel(NamedTuple):
    """One measurement's heading, its ticks with their heights, and each performance's path."""

    heading: str
    top: int
    ticks: list[tuple[str, int]]
    paths: list[str]


class Curves(NamedTuple):
    """The performances of one work, laid out for an SVG template."""

    work: str
    players: list[str]
    panels: list[Panel]
    bars: list[tuple[str, float]]
    width: int = _WIDTH
    left: int = _LEFT

    @property
    def bottom(self) -> int:
        return len(self.panels) * (_PANEL + _HEADING)


def work_curves(sheets: Sequence[Sheet]) -> tuple[list[Curves], bool]:
    """Give each work's tempo, loudness and pedal bar by bar, and tell whether that is all.

    Beats are preferred to notes, since they have the whole texture and the rests too.
    """
    fitting = [s for s in sheets if s.works is not None and set(_NEEDED) <= set(s.frame)]
    fitting = [s for s in fitting if s.kind.unit != "phrase" and _sources(s.frame)]
    if not fitting:
        return [], True
    sheet = max(fitting, key=lambda sheet: "tempo_bpm" in sheet.frame)
    (works, names), sources = sheet.named_works, _sources(sheet.frame)
    frame = sheet.frame[[*_NEEDED, *sources.values()]].assign(performer=sheet.column("performer"))
    works = np.where(frame[_NEEDED].notna().all(axis=1), works, len(names))
    found: list[Curves] = []
    points, is_whole = 0, True
    for work, name in enumerate(names):
        if len(found) == MAX_WORKS or points > _MOST_POINTS:
            return found, False
        rows = frame[works == work]
        if (pieces := grouped(rows["piece"])[0]).max(initial=0) >= MAX_PERFORMANCES:
            rows, is_whole = rows[pieces < MAX_PERFORMANCES], False
        if len(rows) and (curves := _curves(name.short, rows, sources)).panels:
            found.append(curves)
            points += sum(path.count(" ") for path in curves.panels[0].paths)
    return found, is_whole


def _sources(frame: pd.DataFrame) -> dict[str, str]:
    """Give the column of each curve that a table has."""
    known = [name for name in _CURVES if name in frame and holds_numbers(frame[name])]
    return {_CURVES[name][0]: name for name in known}


def _curves(work: str, rows: pd.DataFrame, sources: dict[str, str]) -> Curves:
    rows = rows.iloc[np.argsort(rows["onset_quarter"].to_numpy(float), kind="stable")]
    piece, pieces = pd.factorize(rows["piece"], sort=True)
    printed, numbers = grouped(rows["bar"])
    bar, places = pd.factorize(printed + len(numbers) * grouped(rows["pass"])[0].astype(int))
    xs = np.linspace(_LEFT, _WIDTH - 12, len(places)).round(1)
    panels: list[Panel] = []
    for heading, column in sources.items():
        _, factor, power = _CURVES[column]
        with np.errstate(all="ignore"):
            values = factor * rows[column].to_numpy(float, na_value=np.nan) ** power
            known = np.isfinite(values)
            cells, size = (piece * len(places) + bar)[known], len(pieces) * len(places)
            means = np.bincount(cells, values[known], size) / np.bincount(cells, minlength=size)
            means = 60 / means if heading == _TEMPO else means  # that of its beats' mean length
        if np.isfinite(means).any():
            panels.append(_panel(heading, len(panels), xs, means.reshape(len(pieces), -1)))
    names = rows["performer"].iloc[np.unique(piece, return_index=True)[1]].astype(object)
    names = names.where(names.notna() & ~names.duplicated(keep=False), np.array(pieces, object))
    step = len(places) // _BAR_TICKS + 1
    labels = (printable(numbers[place % len(numbers)]) for place in places[::step])
    ticks = list(zip(labels, xs[::step].tolist(), strict=True))
    return Curves(printable(work), [*map(printable, names)], panels, ticks)


def _panel(heading: str, number: int, xs: np.ndarray, values: np.ndarray) -> Panel:
    ticks = ticks_over(values[np.isfinite(values)], 4)
    top = number * (_PANEL + _HEADING) + _HEADING

    def height(of: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(of, ticks[[0, -1]], [top + _PANEL, top]).round())

    paths = []
    for ys in height(values):
        is_known = np.isfinite(ys)
        moves = np.where(np.append(False, is_known[:-1]), "L", "M")
        points = zip(*(own[is_known].tolist() for own in (moves, xs, ys)), strict=True)
        paths.append("".join(f"{move}{x:g} {y:g}" for move, x, y in points))
    labels = [(f"{tick:g}", int(y)) for tick, y in zip(ticks, height(ticks), strict=True)]
    return Panel(heading, top, labels, paths)
