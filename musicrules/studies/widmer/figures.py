"""Figures 5 to 8."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from musicrules.learn.core.rules import RuleSet
from musicrules.report import plots
from musicrules.report.plots.canvas import add_legend, series_style
from musicrules.studies.widmer.published import TABLE_6, TABLE_6_MEASURES
from musicrules.studies.widmer.systematic import STANDARD_PRUNING

_STARS = "stars: the paper's Table 6"


def tempo_figure(theme: pd.DataFrame, rules: RuleSet) -> Figure:
    """Figure 5: the pianist's and the rules' tempo, note by note."""
    figure = Figure(figsize=(10, 3.5), layout="constrained")
    plots.against_rules(theme, rules, all_rules=True, ax=figure.subplots())
    return figure


def pruning_figure(sweep: pd.DataFrame) -> Figure:
    """Figure 6: rules, coverage and precision against RIPPER's pruning strength."""
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    for place, measure in enumerate(TABLE_6_MEASURES):
        axes = figure.add_subplot(1, 3, place + 1)
        for number, (name, rows) in enumerate(sweep.groupby("learner", sort=False)):
            axes.plot(rows["pruning"], rows[measure], label=name, **series_style(number))
            _star(axes, STANDARD_PRUNING, TABLE_6[name][place], number)
        axes.set(xlabel="pruning strength", ylabel=measure.replace("_", " "), xscale="log")
    add_legend(axes)
    figure.suptitle(_STARS)
    return figure


def tradeoff_figure(sweep: pd.DataFrame) -> Figure:
    """Figures 7 and 8: precision over coverage, with one point a pruning strength."""
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = plots.coverage_precision(sweep, by="learner", connect=True, ax=figure.subplots())
    for number, name in enumerate(sweep["learner"].unique()):
        if name in TABLE_6:
            _star(axes, *TABLE_6[name][1:], number)
    figure.suptitle(_STARS)
    return figure


def _star(axes: Axes, x: float, y: float, series: int) -> None:
    axes.plot(x, y, "*", ms=13, mfc="none", color=series_style(series)["color"])
