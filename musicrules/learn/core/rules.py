"""The one rule type that every learner gives, and sets of rules."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesWarning
from musicrules.learn.core import habits, layout, listing, rule_file, sentences
from musicrules.learn.core.amounts import Grading, Measure, Term
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.run import Run
from musicrules.learn.core.sentences import Topic
from musicrules.learn.data.conditions import Conjunction, loosely
from musicrules.learn.data.dataset import Dataset, as_frame, require_columns
from musicrules.learn.data.high_low import apply_thresholds
from musicrules.learn.data.task import Task
from musicrules.tables.motifs import with_motifs
from musicrules.tables.scales import Scale

CHANCE = "chance"
KEPT = "kept_"
"""In a class's summary, the prefix of the figures of its rules without those of chance."""


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, the row belongs to the class ``target``.

    A rule with an ``amount`` says instead by how much the column ``target`` is then changed.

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
    amount : float or None
        In the measure's own unit: added, or for a ratio multiplied. None for a class rule.
    grading : Grading or None
        For a graded rule, the attribute for each step of which the amount counts.
    kind : str or None
        The kind of table whose rows it speaks of, such as ``notes``; None for any.
    group : str or None
        The pianist, composer or other group that the rule sets apart. Its first condition then
        picks that group's rows, and its amount is the difference from the other groups.
    scale : Scale
        Its measure's, which the rule set hands to it.
    topic
        What its set knows of the table, by which the sentence finds its words.

    Examples
    --------
    >>> from musicrules.learn import Condition
    >>> rule = Rule("ritardando", (Condition("metr_strength", "<=", 1),))
    >>> print(rule)
    metr_strength <= 1 => ritardando
    >>> rule.sentence
    'A note is lengthened off the beat.'
    """

    target: str
    conditions: Conjunction
    counts: Counts | None = field(default=None, compare=False)
    figures: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    meanings: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    thresholds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    amount: float | None = field(default=None, kw_only=True)
    grading: Grading | None = field(default=None, kw_only=True)
    kind: str | None = field(default=None, kw_only=True)
    group: str | None = field(default=None, kw_only=True)
    scale: Scale = field(default_factory=Scale, kw_only=True, compare=False, repr=False)
    topic: Topic = field(default=Topic(), kw_only=True, compare=False, repr=False)

    @classmethod
    def counted(cls, target: str, task: Task, conditions: Conjunction) -> "Rule":
        """Make a tidy rule with its counts on a task's rows."""
        return cls(target, task.data.tidy(conditions), Counts.of(task.data.mask(conditions), task))

    @property
    def measure(self) -> str | None:
        """The column that the amount changes; None for a class rule."""
        return None if self.amount is None else self.target

    @property
    def per(self) -> str | None:
        """The attribute by which the amount is graded, if any."""
        return self.grading.per if self.grading else None

    @property
    def term(self) -> Term:
        """The conditions with the grading."""
        return Term(self.conditions, self.grading)

    @property
    def head(self) -> str:
        """The class, or the measure and its amount, as in ``velocity + 0.3 per register``."""
        if self.amount is None:
            return self.target
        change = f"* {self.amount:.4g}"
        if not self.scale.ratio:
            change = f"{'-' if self.amount < 0 else '+'} {abs(self.amount):.3g}"
        return f"{self.target} {change} {self.grading or ''}".rstrip()

    @property
    def body(self) -> str:
        """The conditions in the papers' notation."""
        return " & ".join(map(str, self.conditions)) or "true"

    @property
    def sentence(self) -> str:
        """The rule in English. An amount is said by `extent`."""
        return habits.claim(self) if self.group else sentences.claim(self)

    @property
    def extent(self) -> str:
        """The amount, its interval and where it holds, in words; empty for a class rule."""
        return habits.extent(self) if self.group else sentences.extent(self)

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
        return f"{self.body} => {self.head}"

    def _repr_html_(self) -> str:
        return layout.as_paragraph(listing.item(self))


@dataclass(repr=False)
class RuleSet:
    """A sequence of rules, with what is needed to apply them elsewhere.

    Attributes
    ----------
    rules : sequence of Rule
    meanings : mapping
        A noun phrase for each attribute, for reports and for sentences on columns of your own.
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
    measures : sequence of Measure
        The columns for which amounts were learned, even without result, with their baselines.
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
    measures: Sequence[Measure] = ()

    def __post_init__(self) -> None:
        self.measures = tuple(self.measures)
        scales = {(measure.name, measure.kind): measure.scale for measure in self.measures}
        shared: dict[str, Any] = {"meanings": self.meanings, "thresholds": self.thresholds}
        names = [*self.attributes, *(rule.target for rule in self)]
        shared["topic"] = Topic.of(self.settings, names, self.classes)
        self.rules = tuple(
            replace(rule, scale=scales.get((rule.target, rule.kind), rule.scale), **shared)
            for rule in self.rules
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
        return list(dict.fromkeys([*self.summary, *(r.target for r in self if not r.measure)]))

    @property
    def attributes(self) -> list[str]:
        """The attributes that the rules test."""
        return list(dict.fromkeys(name for rule in self for name in rule.term.attributes))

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
        return [rule for rule in self if rule.target == target and not rule.measure]

    def for_measure(self, measure: Measure) -> list[Rule]:
        """Give the rules of one of the ``measures``."""
        return [rule for rule in self if (rule.measure, rule.kind) == (measure.name, measure.kind)]

    def of_kind(self, kind: str) -> Self:
        """Give the rules and measures that apply to one kind of table."""
        rules = [rule for rule in self if rule.kind in (None, kind)]
        return replace(
            self, rules=rules, measures=[m for m in self.measures if m.kind in (None, kind)]
        )

    def without_amounts(self) -> Self:
        """Give the class rules alone."""
        return replace(self, rules=[rule for rule in self if not rule.measure], measures=())

    def findings(self) -> Self:
        """Give the rules that chance does not explain, with the totals of those alone."""
        summary = dict(self.summary)
        for name in [rule.target for rule in self if rule.verdict == CHANCE and not rule.measure]:
            figures = self.summary.get(name, {}).items()
            summary[name] = {k.removeprefix(KEPT): v for k, v in figures if k.startswith(KEPT)}
        return replace(self, rules=[r for r in self if r.verdict != CHANCE], summary=summary)

    def show(self, *, all_rules: bool = False) -> layout.Listing:
        """Lay the rules out for ``print`` or a notebook; with ``all_rules``, chance's too."""
        shown = self if all_rules else self.findings()
        sections = [listing.class_section(shown, n, len(self.for_class(n))) for n in self.classes]
        sections += [
            listing.measure_section(shown, m, len(self.for_measure(m))) for m in self.measures
        ]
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

    def encode(self, table: Any) -> Dataset:
        """Encode those columns of a table that the rules test."""
        frame = as_frame(table)
        if missing := {loosely(name): name for name in self.attributes if name not in frame}:
            frame = frame.rename(columns=lambda name: missing.get(loosely(name), name))
        frame = with_motifs(frame, self.attributes)
        require_columns(frame.columns, self.attributes)
        tested = frame[self.attributes]
        return Dataset(apply_thresholds(tested, self.thresholds) if self.thresholds else tested)

    def covers(self, table: Any) -> np.ndarray:
        """Mark the rows of a table, encoded or not, that each rule applies to: (rules, rows)."""
        data = table if isinstance(table, Dataset) else self.encode(table)
        covered = np.zeros((len(self), data.size), bool)
        free = np.ones(data.size, bool)
        for index, rule in enumerate(self):
            covered[index] = rule.term.covers(data)
            if self.ordered and not rule.measure:
                covered[index] &= free
                free &= ~covered[index]
        return covered

    def to_frame(self) -> pd.DataFrame:
        """Give one row a rule: ``class`` or ``measure``, ``rule``, figures and ``sentence``."""
        frame = pd.DataFrame([*map(listing.record, self)] or {"class": [], "rule": []})
        return self._with_words(frame)

    def _with_words(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.definitions:
            frame = frame.assign(definition=[self.definitions.get(rule.target) for rule in self])
        frame = frame.assign(sentence=[rule.sentence for rule in self])
        has_amounts = any(rule.measure for rule in self)
        return frame.assign(extent=[rule.extent for rule in self]) if has_amounts else frame

    def to_json(self) -> str:
        """Give the text of the rule file."""
        return rule_file.write([_entry(rule) for rule in self], vars(self))

    def __repr__(self) -> str:
        return repr(self.show())

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()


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
    return RuleSet([*map(_rule, entries)], **fields)


def _rule(entry: rule_file.Entry) -> Rule:
    fields: dict[str, Any] = entry._asdict()
    fields["counts"] = Counts(**entry.counts) if entry.counts else None
    return Rule(**fields)


def _entry(rule: Rule) -> rule_file.Entry:
    counts = rule.counts._asdict() if rule.counts else {}
    further = rule.amount, rule.grading, rule.kind, rule.group
    return rule_file.Entry(rule.target, rule.conditions, counts, rule.figures, *further)
