"""Views of the material itself: performances along their bars, and tunes beside their variants."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from musicrules.report.engraving.signs import printable
from musicrules.report.subject import Sheet

MAX_WORKS, MAX_PERFORMANCES = 60, 24
"""The works whose curves are drawn, and the performances of each."""
MAX_FAMILIES, MAX_VARIANTS = 6, 4
_MOST_POINTS = 40_000  # bars of all performances
_WIDTH, _LEFT, _PANEL, _HEADING, _BAR_TICKS = 720, 36, 84, 26, 12
_PLACE = ["bar", "pass"]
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
    needed = {"piece", "onset_quarter", *_PLACE}
    fitting = [s for s in sheets if s.works is not None and needed <= set(s.frame)]
    fitting = [s for s in fitting if s.kind.unit != "phrase" and not _measured(s.frame[:1]).empty]
    if not fitting:
        return [], True
    sheet = max(fitting, key=lambda sheet: "tempo_bpm" in sheet.frame)
    found: list[Curves] = []
    points, is_whole = 0, True
    for work, rows in sheet.frame.groupby(sheet.works, observed=True):
        if len(found) == MAX_WORKS or points > _MOST_POINTS:
            return found, False
        pieces = rows["piece"].dropna().unique()
        is_whole &= len(pieces) <= MAX_PERFORMANCES
        rows = rows[rows["piece"].isin(pieces[:MAX_PERFORMANCES])].dropna(subset=[*needed])
        if len(rows) and (curves := _curves(str(work), rows)).panels:
            found.append(curves)
            points += rows.groupby(["piece", *_PLACE], observed=True).ngroups
    return found, is_whole


def _measured(rows: pd.DataFrame) -> pd.DataFrame:
    """Give what a table has of the three curves. Tempo is as yet the seconds of a beat."""
    own, found = rows.select_dtypes("number"), {}
    for name, (heading, factor, power) in _CURVES.items():
        if name in own:
            found[heading] = factor * own[name].astype(float) ** power
    return pd.DataFrame(found)


def _curves(work: str, rows: pd.DataFrame) -> Curves:
    bars = rows.groupby(_PLACE, observed=True)["onset_quarter"].min().sort_values().index
    xs = np.linspace(_LEFT, _WIDTH - 12, len(bars)).round(1)
    by_bar = _measured(rows).groupby([rows[name] for name in ("piece", *_PLACE)], observed=True)
    means = by_bar.mean()
    if _TEMPO in means:  # a bar's tempo is that of its beats' mean length
        means[_TEMPO] = 60 / means[_TEMPO]
    firsts = rows.drop_duplicates("piece").reindex(columns=["piece", "performer"])
    names = firsts["performer"].astype(object)
    names = names.where(names.notna() & ~names.duplicated(keep=False), firsts["piece"])
    panels: list[Panel] = []
    for heading, values in means.items():
        lines = values.unstack("piece").reindex(index=bars, columns=firsts["piece"])
        if np.isfinite(heights := lines.to_numpy(float, na_value=np.nan).T).any():
            panels.append(_panel(str(heading), len(panels), xs, heights))
    step = len(bars) // _BAR_TICKS + 1
    ticks = [(printable(bar), x) for (bar, _), x in zip(bars[::step], xs[::step], strict=True)]
    return Curves(printable(work), [*map(printable, names)], panels, ticks)


def _panel(heading: str, number: int, xs: np.ndarray, values: np.ndarray) -> Panel:
    known, locator = values[np.isfinite(values)], MaxNLocator(3, steps=[1, 2, 5, 10])
    ticks = np.asarray(locator.tick_values(*locator.nonsingular(known.min(), known.max())))
    top = number * (_PANEL + _HEADING) + _HEADING

    def height(of: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(of, ticks[[0, -1]], [top + _PANEL, top]).round())

    paths = []
    for ys in height(values):
        is_known = np.isfinite(ys)
        moves = np.where(np.append(False, is_known[:-1]), "L", "M")
        points = zip(moves[is_known], xs[is_known], ys[is_known], strict=True)
        paths.append("".join(f"{move}{x:g} {y:g}" for move, x, y in points))
    labels = [(f"{tick:g}", int(y)) for tick, y in zip(ticks, height(ticks), strict=True)]
    return Panel(heading, top, labels, paths)


def variant_families(sheet: Sheet) -> list[np.ndarray]:
    """Give the rows of the largest groups of variants in a table of tunes."""
    if "variant_group" not in sheet.frame:
        return []
    groups = sheet.frame.groupby("variant_group", observed=True).indices.values()
    families = [np.asarray(rows) for rows in groups if len(rows) > 1]
    return sorted(families, key=len, reverse=True)[:MAX_FAMILIES]
