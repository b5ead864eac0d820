"""What the plots share: colours, fresh axes, legends and an axis of bars."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes

BLUE, RED, GREEN = "#0072B2", "#D55E00", "#009E73"
AMBER, PURPLE, SKY = "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, PALE, GRID = "#222222", "#777777", "#C8C8C8", "#E8E8E8"
COLOURS = (BLUE, RED, GREEN, AMBER, PURPLE, SKY, INK)
WIDE, SQUARE = (9.0, 3.2), (6.8, 4.6)
_MARKERS = "os^Dv<>PX"
_MOST_BAR_TICKS = 17


def prepare(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Give the Axes to draw on, without the frame's top and right."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def series_style(number: int) -> dict[str, Any]:
    """Give a colour and a marker, a pair that repeats only after 63 series."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def plain(text: object) -> str:
    """Keep matplotlib from reading a user's text as a formula, or hiding it for its underscore."""
    shown = re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(text)).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def add_legend(ax: Axes) -> None:
    """Put the legend beside the plot, where it hides nothing."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")


def show_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}%")


def mark_bars(ax: Axes, starts: np.ndarray, numbers: np.ndarray) -> None:
    """Label the x axis with printed bar numbers, which go back where a passage is repeated."""
    step = 2 ** max(int(np.ceil(np.log2(len(starts) / _MOST_BAR_TICKS))), 0)
    first = int(len(numbers) > 1 and str(numbers[0]) == "0")
    ax.set_xticks(starts[first::step], [plain(number) for number in numbers[first::step]])
    ax.set_xlabel("bar")
    ax.grid(axis="x", color=GRID)
    ax.margins(x=0.01)
