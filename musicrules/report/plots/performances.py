"""Curves of what pianists do, from an expression table."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from musicrules.errors import MusicRulesError
from musicrules.expression.dimension import Curve, Dimension
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.learn.core.rules import RuleSet, findings_of
from musicrules.learn.data.dataset import require_columns
from musicrules.rendering.plan import plan_expression
from musicrules.rendering.selection import by_unit
from musicrules.report.bars import Bars, bar_range
from musicrules.report.plots import canvas
from musicrules.report.plots.canvas import add_legend, mark_bars, plain, prepare

_NOTE = ["score_id", "pass"]


def labelled_curve(
    table: pd.DataFrame,
    piece: str | None = None,
    *,
    curve: str = "tempo",
    bars: Bars = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot any dimension's curve, row by row, marking its classes. See `tempo`.

    Parameters
    ----------
    curve
        A label column or its measurement, such as ``"pedal"`` or ``"tempo_arch"``; or ``"tempo"``
        or ``"dynamics"``, in a table of any unit.
    """
    kind = _dimension(table, curve)
    notes = _within(_notes(table, piece, kind), bars)
    ax = _bar_axes(ax, notes, kind.plotted)
    x, values = notes["onset_quarter"].to_numpy(), _values(kind.plotted, notes)
    # Chords and scattered ornaments make no line.
    is_line = notes["onset_quarter"].is_unique
    ax.plot(x, values, "-" if is_line else ".", color=canvas.GREY, lw=1, ms=2)
    size = float(np.clip(55 / np.sqrt(len(notes)), 2, 6))  # smaller where notes are crowded
    upwards = -1 if kind.plotted.is_period else 1
    for side, marker, colour in ((upwards, "^", canvas.RED), (-upwards, "v", canvas.BLUE)):
        names = [label.name for label in kind.classes if label.side == side]
        rows = notes[kind.name].isin(names).to_numpy()
        ax.plot(
            x[rows],
            values[rows],
            marker,
            color=colour,
            ms=size,
            label=", ".join(names).replace("_", " "),
        )
    ax.set_title(plain(notes["piece"].iloc[0]), loc="left")
    add_legend(ax)
    return ax


def tempo(
    table: pd.DataFrame, piece: str | None = None, *, bars: Bars = None, ax: Axes | None = None
) -> Axes:
    """Plot the tempo at each melody note, marking ritardando and accelerando.

    Parameters
    ----------
    table
        An expression table.
    piece
        A value of its column ``piece``; not needed if there is only one.
    bars
        The first and the last bar to show, such as ``(1, 8)``, the first time that they are played.
    """
    return labelled_curve(table, piece, curve="tempo", bars=bars, ax=ax)


def dynamics(
    table: pd.DataFrame, piece: str | None = None, *, bars: Bars = None, ax: Axes | None = None
) -> Axes:
    """Plot each melody note's velocity, marking crescendo and diminuendo. See `tempo`."""
    return labelled_curve(table, piece, curve="dynamics", bars=bars, ax=ax)


def articulation(
    table: pd.DataFrame, piece: str | None = None, *, bars: Bars = None, ax: Axes | None = None
) -> Axes:
    """Plot how long each melody note is held, marking staccato and legato. See `tempo`."""
    return labelled_curve(table, piece, curve="articulation", bars=bars, ax=ax)


def pianists(
    table: pd.DataFrame,
    pieces: list[str] | None = None,
    *,
    curve: str = "tempo",
    bars: Bars = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot several performances of one score, note against note, with their median.

    Parameters
    ----------
    pieces
        Values of the column ``piece``; all by default. More than six are drawn in grey.
    curve
        A dimension's curve, such as ``"tempo"``, ``"dynamics"`` or ``"articulation"``.
    """
    kind = _dimension(table, curve)
    same = [*_NOTE, "bar" if "end_quarter" in table else "pitch"]
    require_columns(table.columns, ["piece", *same])
    names = list(table["piece"].unique()) if pieces is None else pieces
    performances = {name: _notes(table, name, kind) for name in names}
    if not performances:
        raise MusicRulesError("there are no performances to plot")
    longest = max(names, key=lambda name: len(performances[name]))
    shown = _within(performances[longest], bars)
    curves = {}
    for name, notes in performances.items():
        if notes.merge(performances[longest], on=same).shape[0] < len(notes) / 2:
            raise MusicRulesError(f"{name} and {longest} are not of one score; name the pieces")
        same_notes = shown[_NOTE].merge(notes.drop_duplicates(_NOTE), how="left")
        curves[name] = _values(kind.plotted, same_notes)
    ax, x = _bar_axes(ax, shown, kind.plotted), shown["onset_quarter"].to_numpy()
    for number, (name, values) in enumerate(curves.items()):
        if len(curves) < len(canvas.COLOURS):
            ax.plot(x, values, lw=1, ms=3, label=plain(name), **canvas.series_style(number))
        else:
            label = None if number else f"{len(curves)} performances"
            ax.plot(x, values, lw=0.7, color=canvas.PALE, label=label)
    if len(curves) > 2:
        ax.plot(x, pd.DataFrame(curves).median(axis=1), lw=1.8, color=canvas.INK, label="median")
    add_legend(ax)
    return ax


def against_rules(
    table: pd.DataFrame,
    rules: RuleSet,
    piece: str | None = None,
    *,
    all_rules: bool = False,
    curve: str = "tempo",
    bars: Bars = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a pianist's curve and the one that the rules give (Widmer's Figure 5).

    The rules' tempo and dynamics are set to the pianist's median level in the bars shown. A
    marker stands on each note for which a rule speaks, filled if the pianist does as it says.

    Parameters
    ----------
    all_rules
        Include the rules with the verdict ``chance``.
    curve
        A dimension's curve, such as ``"tempo"``, ``"dynamics"`` or ``"articulation"``.
    """
    kind = _dimension(table, curve)
    if not (shaping := kind.shaping):
        raise MusicRulesError(f"rules for {kind.name} are not rendered, so they give no curve")
    notes = _notes(table, piece, kind)
    played_by = by_unit(rules if all_rules else findings_of(rules), units=["melody"])["melody"]
    plan = _within(plan_expression(notes, played_by), bars)
    notes = notes.loc[plan.index]
    played = _values(kind.plotted, notes)
    planned = shaping.as_curve(plan[shaping.column].to_numpy(), pd.Series(played).median())
    ax, x = _bar_axes(ax, notes, kind.plotted), notes["onset_quarter"].to_numpy()
    ax.plot(x, played, color=canvas.INK, lw=1.2, label="pianist")
    ax.plot(x, planned, color=canvas.BLUE, lw=1.2, ls="--", label="rules")
    spoken = plan[kind.name].notna().to_numpy()
    agreed = (plan[kind.name] == notes[kind.name]).to_numpy(bool, na_value=False)
    for rows, fill, label in (
        (spoken & agreed, canvas.BLUE, "as a rule says"),
        (spoken & ~agreed, "white", "not as it says"),
    ):
        ax.plot(x[rows], played[rows], "o", color=canvas.BLUE, mfc=fill, ms=5, label=label)
    ax.set_title(plain(notes["piece"].iloc[0]), loc="left")
    add_legend(ax)
    return ax


def _dimension(table: pd.DataFrame, name: str) -> Dimension[Any]:
    """Find a curve by its name or its dimension's columns; ``tempo`` differs from unit to unit."""
    own = [each for each in EVERY_DIMENSION if each.name in table]
    for each in (*own, *EVERY_DIMENSION):
        if name in (each.plotted.name, each.name, each.measurement):
            return each
    names = dict.fromkeys(each.plotted.name for each in own or EVERY_DIMENSION)
    raise MusicRulesError(f"the curve is one of {', '.join(names)}, not {name!r}")


def _notes(table: pd.DataFrame, piece: str | None, dimension: Dimension[Any]) -> pd.DataFrame:
    """One performance's rows in score order."""
    needed = ["piece", "bar", "onset_quarter", dimension.plotted.column, dimension.name]
    require_columns(table.columns, needed)
    names = table["piece"].unique().tolist()
    if piece is None and len(names) == 1:
        piece = names[0]
    if piece not in names:
        listed = ", ".join(map(str, names[:6])) + ", ..." * (len(names) > 6)
        raise MusicRulesError(f"name one of the table's pieces: {listed}")
    return table[table["piece"] == piece].sort_values("onset_quarter", ignore_index=True)


def _within(notes: pd.DataFrame, bars: Bars) -> pd.DataFrame:
    return notes if bars is None else notes.iloc[bar_range(notes["bar"], bars)]


def _values(curve: Curve, notes: pd.DataFrame) -> np.ndarray:
    values = notes[curve.column].to_numpy(float, na_value=np.nan)
    return 60 / values if curve.is_period else values


def _bar_axes(ax: Axes | None, notes: pd.DataFrame, curve: Curve) -> Axes:
    """Each bar is marked at its first row."""
    ax = prepare(ax, canvas.WIDE)
    firsts = notes[notes["bar"] != notes["bar"].shift()]
    mark_bars(ax, firsts["onset_quarter"].to_numpy(), firsts["bar"].to_numpy())
    ax.set_ylabel(curve.axis)
    return ax
