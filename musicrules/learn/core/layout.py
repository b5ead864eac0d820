"""Rules as a terminal and a notebook show them."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from musicrules.learn.core.figures import shown_figures

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLUMN_PERCENT = {"rule": 46, "coverage": 9, "precision": 9, "other figures": 36}


class Item(NamedTuple):
    """A rule in notation and in English, its counts in words, and its figures by name."""

    notation: str
    sentence: str
    counts: str
    figures: Mapping[str, float]


Sections = Mapping[str, Sequence[Item]]
"""Each class's heading, with its rules."""


def heading(target: str, rules: int, counts: str, figures: Mapping[str, float]) -> str:
    """Say how many rules a class has, and how they do together."""
    if not rules:
        return f"{target}: no rule found"
    size = f"{rules} rule{'s' * (rules > 1)}"
    return f"{target}: {_joined(size, counts, *_phrases(figures))}"


def as_text(sections: Sections, default: str | None) -> str:
    lines = []
    for title, items in sections.items():
        lines += [title, ""]
        for item in items:
            lines += [f"  {item.notation}", *(f"    {line}" for line in _details(item)), ""]
    if default is not None:
        lines.append(f"otherwise: {default}")
    return "\n".join(_CONTROLS.sub(" ", line) for line in lines).rstrip() or "no rules"


def as_html(sections: Sections, default: str | None) -> str:
    rows = [_row("th", list(_COLUMN_PERCENT))]
    for title, items in sections.items():
        rows += [_row("th colspan=4", [escape(title)]), *(_row("td", _cells(i)) for i in items)]
    if default is not None:
        rows.append(_row("th colspan=4", [f"otherwise: {escape(default)}"]))
    widths = "".join(f'<col style="width:{share}%">' for share in _COLUMN_PERCENT.values())
    return f"<table>{widths}{''.join(rows)}</table>"


def as_paragraph(item: Item) -> str:
    lines = [f"<code>{escape(item.notation)}</code>", *map(escape, _details(item))]
    return f"<p>{'<br>'.join(lines)}</p>"


def _phrases(figures: Mapping[str, float]) -> list[str]:
    return [figure.phrase for figure in shown_figures(figures) if figure.phrase]


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _details(item: Item) -> list[str]:
    return [*filter(None, (item.sentence, _joined(item.counts, *_phrases(item.figures))))]


def _cells(item: Item) -> list[str]:
    shares = ((item.figures["coverage"], ".1%"), (item.figures["precision"], ".3f"))
    return [
        f"<code>{escape(item.notation)}</code><br>{escape(item.sentence)}",
        *("" if math.isnan(share) else format(share, style) for share, style in shares),
        "<br>".join(_phrases(item.figures)),
    ]


def _row(opening: str, cells: list[str]) -> str:
    tag = opening.split()[0]
    inner = "".join(f'<{opening} style="text-align:left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"
