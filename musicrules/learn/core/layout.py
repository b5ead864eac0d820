"""Rules as a terminal and a notebook show them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from musicrules.learn.core.figures import shown_figures
from musicrules.wording.numbers import counted

VERDICTS = {
    "solid": "it beats chance, comes back in other samples and holds on unseen material.",
    "tentative": "not put down to chance, but not confirmed by other samples or unseen material.",
    "chance": "a search often finds as strong a rule where there is nothing to find.",
}
UNJUDGED = (
    "These rules have p-values but no verdicts, so none is left out as chance. "
    "Learn them again to have them judged."
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLUMN_PERCENT = {"rule": 46, "coverage": 9, "precision": 9, "other figures": 36}


class Item(NamedTuple):
    """A rule in notation and in English, its counts in words, and its figures by name."""

    notation: str
    sentence: str
    counts: str
    figures: Mapping[str, Any]


class Section(NamedTuple):
    """A class's heading, its definition if it has one, and its rules."""

    heading: str
    definition: str
    items: Sequence[Item]


@dataclass(frozen=True, repr=False)
class Listing:
    """Rules class by class, with a sentence before them and remarks after."""

    outcome: str
    sections: Sequence[Section]
    default: str | None
    remarks: Sequence[str]

    def __repr__(self) -> str:
        lines = [self.outcome, ""]
        for title, definition, items in self.sections:
            lines += [title, *filter(None, [definition]), ""]
            for item in items:
                lines += [f"  {item.sentence}", *(f"    {line}" for line in _details(item)), ""]
        if self.default is not None:
            lines.append(f"otherwise: {self.default}")
        return "\n".join(map(printable, lines + self._ending())).strip()

    def _repr_html_(self) -> str:
        has_rules = any(section.items for section in self.sections)
        rows = [_row("th", list(_COLUMN_PERCENT))] * has_rules
        for title, definition, items in self.sections:
            rows.append(_row("th colspan=4", [escape(title)]))
            rows += [_row("td colspan=4", [escape(definition)])] * bool(definition)
            rows += [_row("td", _cells(item)) for item in items]
        if self.default is not None:
            rows.append(_row("th colspan=4", [f"otherwise: {escape(self.default)}"]))
        widths = "".join(f'<col style="width:{share}%">' for share in _COLUMN_PERCENT.values())
        opening = f"<p><b>{escape(self.outcome)}</b></p>" if self.outcome else ""
        ending = "".join(f"<p>{escape(line)}</p>" for line in self._ending())
        return f"{opening}<table>{widths}{''.join(rows)}</table>{ending}"

    def _ending(self) -> list[str]:
        given = [item.figures.get("verdict") for own in self.sections for item in own.items]
        legend = [f"{word.title()}: {sense}" for word, sense in VERDICTS.items() if word in given]
        return [*legend, *self.remarks]


def printable(line: str) -> str:
    """Keep a user's names from steering the terminal."""
    return _CONTROLS.sub(" ", line)


def heading(target: str, rules: int, learned: int, counts: str, figures: Mapping[str, Any]) -> str:
    """Say how many of a class's ``learned`` rules are shown, and how they do together."""
    aside = f" ({learned - rules} left out as chance)" * (learned > rules)
    if not rules:
        return f"{target}: no rule found{aside}"
    size = f"{rules} {counted('rule', rules)}{aside}"
    return f"{target}: {_joined(size, counts, *_phrases(figures))}"


def left_out(rules: int) -> str:
    """Say how many chance rules are not shown, and how to see them."""
    size, them = ("1 rule", "it") if rules == 1 else (f"{rules:,} rules", "them")
    return (
        f"Left out: {size} that chance could explain. "
        f"--all-rules includes {them}; in Python, all_rules=True."
    )


def tally(figures: Mapping[str, Any]) -> str:
    """Account for all the rows that are covered.

    Examples
    --------
    >>> tally({"tp": 378, "fp": 17, "neither": 152})
    '378 for, 17 against, 152 neither'
    """
    words = {"tp": "for", "fp": "against", "neither": "neither"}
    known = [name for name in words if math.isfinite(figures.get(name, math.nan))]
    return ", ".join(f"{figures[name]:,.0f} {words[name]}" for name in known)


def as_paragraph(item: Item) -> str:
    notation, *figures = map(escape, _details(item))
    lines = [escape(item.sentence), f"<code>{notation}</code>", *figures]
    return f"<p>{'<br>'.join(lines)}</p>"


def _phrases(figures: Mapping[str, float]) -> list[str]:
    return [figure.phrase for figure in shown_figures(figures) if figure.phrase]


def _judgement(item: Item) -> list[str]:
    verdict = item.figures.get("verdict")
    return ([verdict] if isinstance(verdict, str) else []) + _phrases(item.figures)


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _details(item: Item) -> list[str]:
    return [*filter(None, (item.notation, item.counts, _joined(*_judgement(item))))]


def _cells(item: Item) -> list[str]:
    shares = ((item.figures["coverage"], ".1%"), (item.figures["precision"], ".3f"))
    return [
        f"{escape(item.sentence)}<br><code>{escape(item.notation)}</code>",
        *("" if math.isnan(share) else format(share, style) for share, style in shares),
        "<br>".join(map(escape, filter(None, [item.counts.partition("; ")[2], *_judgement(item)]))),
    ]


def _row(opening: str, cells: list[str]) -> str:
    tag = opening.split()[0]
    inner = "".join(f'<{opening} style="text-align:left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"
