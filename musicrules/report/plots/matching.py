"""The picture of an alignment."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from musicrules.alignment.summary import doubtful_bars
from musicrules.errors import MusicRulesError
from musicrules.model.alignment import Alignment, Link
from musicrules.model.score import Mark
from musicrules.report.bars import Bars, bar_range
from musicrules.report.plots import canvas


def alignment(aligned: Any, *, bars: Bars = None, ax: Axes | None = None) -> Axes:
    """Plot the score as a piano roll, with missed and extra notes and the doubtful bars shaded.

    Parameters
    ----------
    aligned
        What :func:`musicrules.align` gives.
    bars
        The first and the last bar to show, such as ``(1, 8)``, the first time that they are played.
    """
    aligned = getattr(aligned, "alignment", aligned)
    if not isinstance(aligned, Alignment) or not len(aligned.matches):
        raise MusicRulesError("give the result of align, with at least one note matched")
    score, numbers = aligned.score, aligned.score.bars["number"]
    shown = range(len(numbers)) if bars is None else bar_range(numbers, bars)
    edges = np.append(0, np.cumsum(score.bars["length_tick"])) / score.ticks_per_quarter
    ax = canvas.prepare(ax, (9.0, 4.0))
    spans = [(edges[bar], edges[bar + 1] - edges[bar]) for bar in doubtful_bars(aligned)]
    shading: dict[str, Any] = {"color": canvas.AMBER, "alpha": 0.3, "lw": 0}
    full_height = ax.get_xaxis_transform()
    ax.broken_barh(spans, (0, 1), transform=full_height, label="doubtful bar", **shading)
    onsets, pitches = score.onset_quarter, score.notes["pitch"]
    rows = aligned.matches["score_row"]
    ends = onsets[rows] + score.duration_quarter[rows] * 0.9
    strokes: dict[str, Any] = {"color": canvas.GREY, "lw": 1.4, "capstyle": "round", "snap": False}
    ax.hlines(pitches[rows], onsets[rows], ends, label="matched", **strokes)
    missed = _missed(aligned)
    ax.plot(onsets[missed], pitches[missed], "x", color=canvas.RED, ms=5, label="not played")
    ax.plot(*_extra(aligned), "o", color=canvas.BLUE, mfc="none", ms=4, label="extra note")
    low, high = ax.get_ylim()
    canvas.mark_bars(ax, edges[shown], numbers[shown])
    ax.set_yticks(range(12, 128, 12), [f"C{octave}" for octave in range(10)])
    ax.set_xlim(edges[shown.start], edges[shown.stop])
    ax.set(ylim=(max(low, pitches.min() - 6), high), ylabel="pitch")
    canvas.add_legend(ax)
    return ax


def _missed(aligned: Alignment) -> np.ndarray:
    """Mark the visible notes that were not played, not even as another voice's unison."""
    places = aligned.score.unison_key
    return ~np.isin(places, places[aligned.matches["score_row"]]) & ~aligned.score.has(Mark.HIDDEN)


def _extra(aligned: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """The score times, judged by the matches around, and pitches of the notes that were added."""
    played, matches = aligned.performance.notes, np.sort(aligned.matches, order="performance_row")
    extra = played[aligned.links["performance_row"][aligned.links["kind"] == Link.INSERTION]]
    seconds = played["onset_sec"][matches["performance_row"]]
    quarters = aligned.score.onset_quarter[matches["score_row"]]
    return np.interp(extra["onset_sec"], seconds, quarters, np.nan, np.nan), extra["pitch"]
