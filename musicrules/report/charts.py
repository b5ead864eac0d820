"""The small charts of a finding: a labelled row for each value, laid out for an SVG template.

A report has hundreds, and matplotlib would take a tenth of a second for each.
"""

import math
from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import NamedTuple

import numpy as np

from musicrules.report.engraving.signs import printable

_WIDTH, _PLOT = 400, 170  # the least of the whole, and of the part with the values
_ROW, _LINE, _RIGHT, _LETTER = 21, 14, 52, 6.4
_LONGEST_LABEL, _AXIS_LETTERS, _LONGEST_AFTER = 40, 62, 18


class Row(NamedTuple):
    """A value, the range around it if any, and whether it is drawn filled."""

    label: str
    value: float
    spread: tuple[float, float] | None = None
    is_filled: bool = True


def ticks_over(values: np.ndarray, most_steps: int) -> np.ndarray:
    """Give round numbers from at most the least value to at least the greatest.

    Examples
    --------
    >>> ticks_over(np.array([-6.4, 5]), 4).tolist()
    [-10.0, -5.0, 0.0, 5.0]
    """
    low, high = float(values.min()), float(values.max())
    least = max(high - low, 1e-6 * abs(high)) / most_steps if high > low else abs(high) / 10 or 1
    power = 10 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return step * np.arange(first, max(last, first + 1) + 1.0)


class Chart:
    """Rows against one axis, with a line at ``mark``. As ``bars``, the values start from it.

    ``ends`` say what lower and higher values mean.
    """

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        axis: str,
        say: Callable[[float], str],
        mark: float | None = None,
        *,
        bars: bool = False,
        ends: Sequence[str] = (),
    ) -> None:
        self.title, self.say, self.mark, self.bars = printable(title), say, mark, bars
        self.rows = [row._replace(label=printable(row.label)) for row in rows]
        arrows = "← {} | {} →".format(*ends) if ends else ""
        lines = (
            [f"{arrows} ({axis})"] if ends and 0 < len(axis) < _LONGEST_AFTER else [arrows, axis]
        )
        self.axis = [part for line in lines for part in wrap(printable(line), _AXIS_LETTERS)]
        self.left = 16 + round(_LETTER * max(len(self.short(row.label)) for row in self.rows))
        self.width, self.bottom = max(_WIDTH, self.left + _PLOT + _RIGHT), _ROW * len(rows) + 6
        self.height = self.bottom + 22 + _LINE * len(self.axis)
        values = [v for row in rows for v in (row.value, *(row.spread or ()))]
        self.ticks = ticks_over(np.array(values + ([] if mark is None else [mark])), 4).tolist()
        digits = 2 - math.floor(math.log10(self.ticks[-1] - self.ticks[0]))
        self.rows = [row._replace(value=round(row.value, digits)) for row in self.rows]

    def x(self, value: float) -> float:
        share = (float(value) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(round(self.left + share * (self.width - _RIGHT - self.left), 1))

    def centre(self, line: str) -> float:
        """Set a line of the axis under the values, as far as the chart's width lets it."""
        return min((self.left + self.width - _RIGHT) // 2, self.width - len(line) * 3 - 4)

    def y(self, row: int) -> int:
        return _ROW * row + 14

    def below(self, line: int) -> int:
        """The baseline of the ticks (0) and of the lines that name the axis."""
        return self.bottom + _LINE * (line + 1) + 2 * bool(line)

    @staticmethod
    def short(label: str) -> str:
        """Cut a long name in its middle, since works often differ only at the end."""
        return label if len(label) <= _LONGEST_LABEL else f"{label[:19]}…{label[-20:]}"

    @property
    def description(self) -> str:
        return f"{self.title}. " + "; ".join(f"{r.label}: {self.say(r.value)}" for r in self.rows)
