"""The one rule type that every learner gives, and sets of rules."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesWarning
from musicrules.learn.core import layout, rule_file
from musicrules.learn.core.conditions import Conjunction, loosely
from musicrules.learn.core.dataset import Dataset, as_frame, require_columns
from musicrules.learn.core.high_low import apply_thresholds
from musicrules.learn.core.run import Run
from musicrules.learn.core.task import Task

CHANCE = "chance"
KEPT = "kept_"
"""In a class's summary, the prefix of the figures of its rules without those of chance."""


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def laplace(tp: Any, fp: Any) -> Any:
    """Give Laplace's estimate of a precision, which doubts small counts. Arrays will do too.

    Examples
    --------
    >>> laplace(2, 0), laplace(89, 9)
    (0.75, 0.9)
    """
    return (tp + 1) / (tp + fp + 2)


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
        Further measures by name, such as ``p_value``. All are numbers but ``verdict``.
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
    figures: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    meanings: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    thresholds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def counted(cls, target: str, task: Task, conditions: Conjunction) -> "Rule":
        """Make a tidy rule with its counts on a task's rows."""
        return cls(target, task.data.tidy(conditions), Counts.of(task.data.mask(conditions), task))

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

    @property
    def verdict(self) -> str | None:
        """``solid``, ``tentative`` or ``chance``; None for a rule that was not judged."""
        verdict = self.figures.get("verdict")
        return verdict if isinstance(verdict, str) else None

    def covers(self, table: Any) -> np.ndarray:
        """Mark the rows of a DataFrame or array that satisfy the conditions."""
        return RuleSet([self], thresholds=self.thresholds).covers(table)[0]

    def rows(self, table: Any) -> pd.DataFrame:
        """Give the rows of a DataFrame that the rule covers."""
        return as_frame(table)[self.covers(table)]

    def __str__(self) -> str:
        return f"{self.body} => {self.target}"

    def _repr_html_(self) -> str:
        return layout.as_paragraph(_item(self))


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
        How the rules were learned and the rows labelled, as the rule file has it; see `run`.
    rendering : mapping
        What a renderer draws on; opaque here.
    definitions : mapping
        For a class that was measured, what counts for it, against it and neither, in words.
    """

    rules: Sequence[Rule]
    meanings: Mapping[str, str] = field(default_factory=dict)
    thresholds: Mapping[str, float] = field(default_factory=dict)
    ordered: bool = False
    default: str | None = None
    summary: Mapping[str, Mapping[str, float]] = field(default_factory=dict, compare=False)
    settings: Mapping[str, Any] = field(default_factory=dict)
    rendering: Mapping[str, Any] = field(default_factory=dict)
    definitions: Mapping[str, str] = field(default_factory=dict, compare=False)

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

    @property
    def run(self) -> Run | None:
        """The record in ``settings``; None for rules that were typed or come from an estimator."""
        return Run.read(self.settings)

    def explained(self, meanings: Mapping[str, str]) -> Self:
        """Give the rules with the meanings of the attributes that they test."""
        tested = self.attributes
        return replace(self, meanings={name: meanings[name] for name in meanings if name in tested})

    def for_class(self, target: str) -> list[Rule]:
        """Give one class's rules."""
        return [rule for rule in self if rule.target == target]

    def findings(self) -> Self:
        """Give the rules that chance does not explain, with the totals of those alone."""
        summary = dict(self.summary)
        for name in [rule.target for rule in self if rule.verdict == CHANCE]:
            figures = self.summary.get(name, {}).items()
            summary[name] = {k.removeprefix(KEPT): v for k, v in figures if k.startswith(KEPT)}
        return replace(self, rules=[r for r in self if r.verdict != CHANCE], summary=summary)

    def show(self, *, all_rules: bool = False) -> layout.Listing:
        """Lay the rules out for ``print`` or a notebook; with ``all_rules``, chance's too."""
        shown = self if all_rules else self.findings()
        sections = [shown._section(name, len(self.for_class(name))) for name in self.classes]
        return layout.Listing(self.outcome(), sections, self.default, self.remarks(shown))

    def outcome(self) -> str:
        """Say that nothing was found, if so; otherwise nothing."""
        if not self:
            return "Nothing was found: no rule met the learner's limits."
        if not self.findings():
            rules = "the one rule" if len(self) == 1 else f"all {len(self):,} rules"
            return f"Nothing was found: chance could explain {rules} that the search gave."
        return ""

    def remarks(self, shown: "RuleSet") -> list[str]:
        """Say what a reader of ``shown`` must know of the rules left out or never judged."""
        if left_out := len(self) - len(shown):
            return [layout.left_out(left_out)]
        if any("p_value" in rule.figures and not rule.verdict for rule in self):
            return [layout.UNJUDGED]
        return []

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
            | (rule.counts._asdict() if rule.counts else {})
            | {name: rule.figures[name] for name in rule.figures.keys() & {"neither"}}
            | (rule.counts.figures() if rule.counts else {})
            | dict(rule.figures)
            for rule in self
        ]
        frame = pd.DataFrame(records or {"class": [], "rule": []})
        return self._with_words(frame)

    def _with_words(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.definitions:
            frame = frame.assign(definition=[self.definitions.get(rule.target) for rule in self])
        return frame.assign(sentence=[rule.sentence for rule in self])

    def to_json(self) -> str:
        """Give the text of the rule file."""
        entries = [
            rule_file.Entry(
                r.target, r.conditions, r.counts._asdict() if r.counts else {}, r.figures
            )
            for r in self
        ]
        return rule_file.write(entries, vars(self))

    def _section(self, target: str, learned: int) -> layout.Section:
        figures, rules = self.summary.get(target, {}), self.for_class(target)
        counted = all(math.isfinite(figures.get(name, math.nan)) for name in Counts._fields)
        counts = Counts(*(int(figures[name]) for name in Counts._fields)) if counted else None
        heading = layout.heading(target, len(rules), learned, _in_words(counts, figures), figures)
        return layout.Section(heading, self.definitions.get(target, ""), [*map(_item, rules)])

    def __repr__(self) -> str:
        return repr(self.show())

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()


def _in_words(counts: Counts | None, figures: Mapping[str, Any]) -> str:
    return f"{counts}; {layout.tally({**figures, **counts._asdict()})}" if counts else ""


def _item(rule: Rule) -> layout.Item:
    figures = {**rule.figures, "coverage": rule.coverage, "precision": rule.precision}
    return layout.Item(str(rule), rule.sentence, _in_words(rule.counts, figures), figures)


def findings_of(rules: RuleSet) -> RuleSet:
    """Leave out the chance rules with a warning, for a plot or a sound that cannot say so."""
    kept = rules.findings()
    if len(kept) < len(rules):
        warnings.warn(layout.left_out(len(rules) - len(kept)), MusicRulesWarning, stacklevel=3)
    return kept


def rules_from_json(text: str, name: str = "rules") -> RuleSet:
    """Read a rule set, raising a ReadError that names the file and the rule at fault.

    Examples
    --------
    >>> test = '{"attribute": "metr_strength", "op": "<=", "value": 1}'
    >>> print(rules_from_json('{"rules": [{"class": "slow", "conditions": [%s]}]}' % test)[0])
    metr_strength <= 1 => slow
    """
    entries, fields = rule_file.read(text, name)
    rules = [
        Rule(target, conditions, Counts(**counts) if counts else None, figures)
        for target, conditions, counts, figures in entries
    ]
    return RuleSet(rules, **fields)
