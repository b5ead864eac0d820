"""The rule set that `discover` gives: ranked, and shown as sentences."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from musicrules.errors import Failure
from musicrules.learn.core import habits, sentences
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.core.layout import VERDICTS, printable
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.wording.numbers import how_many

SHOWN = 12
_FIRST_COLUMNS = ("rank", "sentence", "verdict")


class Statement(NamedTuple):
    """A finding's claim, and a line on how much, how sure and on how many rows."""

    claim: str
    support: str


@dataclass(frozen=True, repr=False)
class Account:
    """Findings as a terminal and a notebook show them."""

    opening: str
    statements: Sequence[Statement]
    throughout: Sequence[str]
    remarks: Sequence[str]

    def __repr__(self) -> str:
        lines = [self.opening, ""]
        for number, (claim, support) in enumerate(self.statements, 1):
            lines += [f"{number:>2}. {claim}", f"    {support}", ""]
        if self.throughout:
            lines += ["Throughout:", *(f"    {sentence}" for sentence in self.throughout), ""]
        return "\n".join(map(printable, [*lines, *self.remarks])).strip()

    def _repr_html_(self) -> str:
        items = "".join(
            f"<li><p><b>{escape(claim)}</b><br>{escape(support)}</p></li>"
            for claim, support in self.statements
        )
        throughout = [f"Throughout: {' '.join(self.throughout)}"] * bool(self.throughout)
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in [*throughout, *self.remarks])
        return f"<p>{escape(self.opening)}</p><ol>{items}</ol>{remarks}"


@dataclass(repr=False)
class Findings(RuleSet):
    """The rules that chance does not explain, the best first. Printed, it gives their sentences.

    A rule's figure ``rank`` counts from 1. A rule that only repeats a better one has that one's
    rank as ``same_as`` instead, and a slight one has ``minor``. These are kept for predicting, and
    not shown.

    Attributes
    ----------
    tables : mapping
        The rows behind the findings, by kind: ``notes``, ``beats``, ``phrases``, ``tunes`` or
        ``other``. A rule file does not hold them.
    failures : sequence of Failure
        The inputs that gave no rows.
    """

    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict, compare=False)
    failures: Sequence[Failure] = field(default=(), compare=False)

    @property
    def ranked(self) -> list[Rule]:
        """The findings, each said once, the best first."""
        once = [rule for rule in self if not rule.figures.keys() & {"same_as", MINOR}]
        return sorted(once, key=lambda rule: rule.figures.get("rank", math.inf))

    @property
    def throughout(self) -> list[str]:
        """Sentences on what the pianists do on the whole, such as leading with the melody."""
        stated = self.settings.get("throughout")
        return [*map(str, stated)] if isinstance(stated, list) else []

    def top(self, count: int | None = None) -> Account:
        """Lay out the best findings for ``print`` or a notebook.

        By default there are 12, or more if it takes more to give each class one. A comparison
        shows up to 40.
        """
        ranked = self.ranked
        is_comparison = "compare" in self.settings
        if count is None:
            count = habits.SHOWN if is_comparison else max(SHOWN, len(self.classes))
        shown, material = ranked[:count], self.settings.get("material")
        where = f" in {material}" if isinstance(material, str) else ""
        unnamed = habits.remarks(self.settings, any_found=bool(ranked))
        if not ranked:
            opening = f"Nothing was found{where}: no rule beats chance."
            return Account(opening, (), self.throughout, unnamed)
        remarks = [
            f"{word.title()}: {sense}"
            for word, sense in (habits.VERDICTS if is_comparison else VERDICTS).items()
            if any(rule.verdict == word for rule in shown)
        ]
        remarks += [*sentences.glosses(shown), *unnamed]
        if barren := [name for name in self.classes if not self.for_class(name)]:
            remarks.append(f"Nothing was found for {', '.join(barren)}.")
        opening = f"{how_many(len(ranked), 'finding')}{where}"
        if len(shown) < len(ranked):
            opening += f"; the first {len(shown)}".removesuffix(" 1")
            remarks.append(f"--top {len(ranked)} shows all; in Python, .top({len(ranked)}).")
        return Account(f"{opening}:", [*map(statement, shown)], self.throughout, remarks)

    def to_frame(self) -> pd.DataFrame:
        """Give one row a rule: ``rank``, ``sentence``, ``verdict``, the rule and its figures."""
        frame = super().to_frame()
        frame = frame.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *frame])))
        whole: dict[Any, str] = {
            name: "Int64" for name in ("rank", "same_as", MINOR) if name in frame
        }
        return frame.astype(whole)

    def __repr__(self) -> str:
        return repr(self.top())

    def _repr_html_(self) -> str:
        return self.top()._repr_html_()


def statement(rule: Rule) -> Statement:
    """Give a finding's claim, and all that supports it in one line."""
    kind = rule.kind or rule.topic.kind or "other"
    rows = "rows" if kind == "other" else kind.removeprefix("all-")
    verdict = f"{rule.verdict.title()}." if rule.verdict else ""
    if counts := rule.counts:
        members = sentences.members(rule)
        usual = counts.positives / (counts.positives + counts.negatives)
        parts = [
            f"{counts.tp:,} of {counts.tp + counts.fp:,} such {rows} ({rule.precision:.0%}, "
            f"against {usual:.0%} of all). They are {rule.coverage:.0%} of {members}.",
            verdict,
            "It may describe a source." if rule.figures.get("follows_source") == 1 else "",
        ]
    else:
        groups = [f"Seen with {tally}." for tally in sentences.tallies(rule)[1:]]
        parts = [rule.extent, *groups, verdict, f"{rule.figures.get('n', 0):,.0f} {rows}."]
    return Statement(rule.sentence, " ".join(filter(None, parts)))
