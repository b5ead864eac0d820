"""The one rule type that every learner gives, and sets of rules."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.core.conditions import Conjunction, loosely
from musicrules.learn.core.dataset import Dataset, as_frame, require_columns
from musicrules.learn.core.high_low import apply_thresholds
from musicrules.learn.core.task import Task

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


class Counts(NamedTuple):
    """How many of a class's examples (``tp``) and counter-examples (``fp``) are covered.

    A share of nothing is NaN.
    """

    tp: int
    positives: int
    fp: int
    negatives: int

    @classmethod
    def of(cls, covered: np.ndarray, task: Task) -> "Counts":
        """Count a task's rows in a Boolean mask."""
        masks = (covered & task.positive, task.positive, covered & task.negative, task.negative)
        return cls(*(int(np.count_nonzero(mask)) for mask in masks))

    @property
    def coverage(self) -> float:
        """The share of the examples that are covered: the true-positive rate."""
        return _share(self.tp, self.positives)

    @property
    def fp_rate(self) -> float:
        """The share of the counter-examples that are covered."""
        return _share(self.fp, self.negatives)

    @property
    def precision(self) -> float:
        """The share of examples among the covered examples and counter-examples."""
        return _share(self.tp, self.tp + self.fp)

    def figures(self) -> dict[str, float]:
        """Give the counts and their shares by name."""
        shares = {"precision": self.precision, "coverage": self.coverage, "fp_rate": self.fp_rate}
        return self._asdict() | shares

    def __str__(self) -> str:
        if not self.tp + self.fp or not self.positives:
            return f"covers {self.tp:,} of {self.positives:,}"
        share = f"{self.tp:,} of {self.positives:,} ({self.coverage:.1%})"
        return f"covers {share}, precision {self.precision:.3f}"


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, the row belongs to the class ``target``.

    Attributes
    ----------
    target : str
    conditions : tuple of Condition
    counts : Counts or None
        Coverage of the training rows; None for a rule that somebody typed.
    figures : mapping
        Further measures by name, such as ``p_value``.
    meanings, thresholds : mapping
        What the attributes mean and their H/L limits. A rule set hands its own to its rules.

    Examples
    --------
    >>> from musicrules.learn import Condition
    >>> rule = Rule("ritardando", (Condition("metr_strength", "<=", 1),))
    >>> print(rule)
    metr_strength <= 1 => ritardando
    >>> RuleSet([rule], meanings={"metr_strength": "the metrical strength"})[0].sentence
    'If the metrical strength is at most 1, then ritardando.'
    """

    target: str
    conditions: Conjunction
    counts: Counts | None = field(default=None, compare=False)
    figures: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    meanings: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    thresholds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)

    @property
    def body(self) -> str:
        """The conditions in the papers' notation."""
        return " & ".join(map(str, self.conditions)) or "true"

    @property
    def sentence(self) -> str:
        """The rule in English."""
        phrases = [test.phrase(self.meanings, self.thresholds) for test in self.conditions]
        if not phrases:
            return f"Always {self.target}."
        listed = ", ".join(phrases[:-1]) + " and " if len(phrases) > 1 else ""
        return f"If {listed}{phrases[-1]}, then {self.target}."

    @property
    def coverage(self) -> float:
        """The share of its class's training examples that the rule covers."""
        return self.counts.coverage if self.counts else math.nan

    @property
    def precision(self) -> float:
        """The share of the training rows that it covers which belong to its class."""
        return self.counts.precision if self.counts else math.nan

    def covers(self, table: Any) -> np.ndarray:
        """Mark the rows of a DataFrame or array that satisfy the conditions."""
        return RuleSet([self], thresholds=self.thresholds).covers(table)[0]

    def rows(self, table: Any) -> pd.DataFrame:
        """Give the rows of a DataFrame that the rule covers."""
        return as_frame(table)[self.covers(table)]

    def __str__(self) -> str:
        return f"{self.body} => {self.target}"

    def _repr_html_(self) -> str:
        lines = [f"<code>{escape(str(self))}</code>", *map(escape, _details(self))]
        return f"<p>{'<br>'.join(lines)}</p>"


@dataclass(repr=False)
class RuleSet:
    """A sequence of rules, with what is needed to apply them elsewhere.

    Attributes
    ----------
    rules : sequence of Rule
    meanings : mapping
        A noun phrase for each attribute, for the English sentences.
    thresholds : mapping
        The H/L limit of each discretised attribute. Rules apply them to a table of numbers.
    ordered : bool
        Whether only the first rule that matches a row applies to it.
    default : str or None
        The class of a row that no rule covers, if the rules are a full classifier.
    summary : mapping
        For each class that was learned, even without result, figures of its rules together.
    settings : mapping
        How the rules were learned and the rows labelled, enough to repeat the run.
    rendering : mapping
        What a renderer draws on; opaque here.
    """

    rules: Sequence[Rule]
    meanings: Mapping[str, str] = field(default_factory=dict)
    thresholds: Mapping[str, float] = field(default_factory=dict)
    ordered: bool = False
    default: str | None = None
    summary: Mapping[str, Mapping[str, float]] = field(default_factory=dict, compare=False)
    settings: Mapping[str, Any] = field(default_factory=dict)
    rendering: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rules = tuple(
            replace(rule, meanings=self.meanings, thresholds=self.thresholds) for rule in self.rules
        )

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    @property
    def classes(self) -> list[str]:
        """The classes that were learned or have rules, in order."""
        return list(dict.fromkeys([*self.summary, *(rule.target for rule in self)]))

    @property
    def attributes(self) -> list[str]:
        """The attributes that the rules test."""
        return list(dict.fromkeys(test.attribute for rule in self for test in rule.conditions))

    def for_class(self, target: str) -> list[Rule]:
        """Give one class's rules."""
        return [rule for rule in self if rule.target == target]

    def covers(self, table: Any) -> np.ndarray:
        """Mark the rows of a table that each rule applies to, with shape (rules, rows)."""
        frame = as_frame(table)
        if missing := {loosely(name): name for name in self.attributes if name not in frame}:
            frame = frame.rename(columns=lambda name: missing.get(loosely(name), name))
        require_columns(frame.columns, self.attributes)
        data = Dataset(apply_thresholds(frame[self.attributes], self.thresholds))
        covered = np.zeros((len(self), len(frame)), bool)
        free = np.ones(len(frame), bool)
        for index, rule in enumerate(self):
            covered[index] = data.mask(rule.conditions) & free
            if self.ordered:
                free &= ~covered[index]
        return covered

    def to_frame(self) -> pd.DataFrame:
        """Give one row a rule: ``class``, ``rule``, its counts and figures, and ``sentence``."""
        records = [
            {"class": rule.target, "rule": rule.body}
            | (rule.counts.figures() if rule.counts else {})
            | dict(rule.figures)
            for rule in self
        ]
        frame = pd.DataFrame(records or {"class": [], "rule": []})
        return frame.assign(sentence=[rule.sentence for rule in self])

    def to_json(self) -> str:
        """Give the text of the rule file."""
        from musicrules.learn.core.rule_file import rules_to_json

        return rules_to_json(self)

    def _heading(self, target: str) -> str:
        size = len(self.for_class(target))
        if not size:
            return f"{target}: no rule found"
        figures = self.summary.get(target, {})
        parts = [f"{size} rule{'s' * (size > 1)}"]
        if figures.keys() >= set(Counts._fields):
            parts.append(str(Counts(*(int(figures[name]) for name in Counts._fields))))
        return f"{target}: {'; '.join(parts + _figure_phrases(figures))}"

    def __repr__(self) -> str:
        lines = []
        for target in self.classes:
            lines += [self._heading(target), ""]
            for rule in self.for_class(target):
                lines += [f"  {rule}", *(f"    {line}" for line in _details(rule)), ""]
        if self.default is not None:
            lines.append(f"otherwise: {self.default}")
        return "\n".join(_CONTROLS.sub(" ", line) for line in lines).rstrip() or "no rules"

    def _repr_html_(self) -> str:
        rows = [_html_row("th", ["rule", "coverage", "precision", "other figures"])]
        for target in self.classes:
            rows.append(_html_row("th colspan=4", [escape(self._heading(target))]))
            rows += [_html_row("td", _html_cells(rule)) for rule in self.for_class(target)]
        if self.default is not None:
            rows.append(_html_row("th colspan=4", [f"otherwise: {escape(self.default)}"]))
        widths = "".join(f'<col style="width:{share}%">' for share in (46, 9, 9, 36))
        return f"<table>{widths}{''.join(rows)}</table>"


_FIGURE_PHRASES = (
    "WRAcc {wracc:.4f}",
    "95% interval {precision_low:.2f} to {precision_high:.2f}",
    "p = {p_value:.2g}",
    "stability {stability:.0%}",
    "held out: coverage {held_out_coverage:.1%}, precision {held_out_precision:.3f}",
    "holds in {groups_holding:.0f} of {groups:.0f} groups",
    "{largest_group_share:.0%} of its examples from one group",
)


def _figure_phrases(figures: Mapping[str, float]) -> list[str]:
    known = {name: value for name, value in figures.items() if not math.isnan(value)}
    phrases = []
    for phrase in _FIGURE_PHRASES:
        try:
            phrases.append(phrase.format_map(known))
        except KeyError:
            continue
    return phrases


def _details(rule: Rule) -> list[str]:
    measures = ([str(rule.counts)] if rule.counts else []) + _figure_phrases(rule.figures)
    return [rule.sentence, "; ".join(measures)] if measures else [rule.sentence]


def _html_cells(rule: Rule) -> list[str]:
    shares = ((rule.coverage, ".1%"), (rule.precision, ".3f"))
    return [
        f"<code>{escape(str(rule))}</code><br>{escape(rule.sentence)}",
        *("" if math.isnan(share) else format(share, style) for share, style in shares),
        "<br>".join(_figure_phrases(rule.figures)),
    ]


def _html_row(opening: str, cells: list[str]) -> str:
    tag = opening.split()[0]
    inner = "".join(f'<{opening} style="text-align:left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"
