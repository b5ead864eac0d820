"""The small charts of a finding: a labelled row for each value, laid out for an SVG template.

A report has hundreds, and matplotlib would take a tenth of a second for each.
"""

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from musicrules.report.engraving.signs import printable

WIDTH = 400
_ROW, _LINE, _RIGHT, _LETTER = 21, 14, 52, 7
_LONGEST_LABEL, _AXIS_LETTERS = 24, 62


class Row(NamedTuple):
    """A value, the range around it if any, and whether it is drawn filled."""

    label: str
    value: float
    spread: tuple[float, float] | None = None
    is_filled: bool = True


class Chart:
    """Rows against one axis, with a line at ``mark``. As ``bars``, the values start from it."""

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        axis: str,
        say: Callable[[float], str],
        mark: float | None = None,
        *,
        bars: bool = False,
    ) -> None:
        self.title, self.say, self.mark, self.bars = printable(title), say, mark, bars
        self.rows = [row._replace(label=printable(row.label)) for row in rows]
        self.axis = wrap(printable(axis), _AXIS_LETTERS)
        self.width, self.bottom = WIDTH, _ROW * len(rows) + 6
        self.height = self.bottom + 22 + _LINE * len(self.axis)
        self.left = 14 + round(_LETTER * max(len(self.short(row.label)) for row in self.rows))
        values = [v for row in rows for v in (row.value, *(row.spread or ()))]
        values += [] if mark is None else [mark]
        locator = MaxNLocator(4, steps=[1, 2, 5, 10])
        self.ticks = np.asarray(locator.tick_values(*locator.nonsingular(min(values), max(values))))

    def x(self, value: float) -> float:
        return round(np.interp(value, self.ticks[[0, -1]], [self.left, WIDTH - _RIGHT]).item(), 1)

    def y(self, row: int) -> int:
        return _ROW * row + 14

    def below(self, line: int) -> int:
        """The baseline of the ticks (0) and of the lines that name the axis."""
        return self.bottom + _LINE * (line + 1) + 2 * bool(line)

    @staticmethod
    def short(label: str) -> str:
        """Cut a long name in its middle, since works often differ only at the end."""
        return label if len(label) <= _LONGEST_LABEL else f"{label[:9]}…{label[-14:]}"

    @property
    def description(self) -> str:
        return f"{self.title}. " + "; ".join(f"{r.label}: {self.say(r.value)}" for r in self.rows)
