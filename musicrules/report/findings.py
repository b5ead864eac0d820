"""A report's rules in the order of their strength, each with the rows that bear on it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from musicrules import wording
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.dataset import as_numbers
from musicrules.learn.core.rules import CHANCE, Rule
from musicrules.learn.core.task import Task
from musicrules.learn.learners.habits.design import placed_rows
from musicrules.learn.learners.subgroups.measures import wracc
from musicrules.learn.problem.measures import measure_of
from musicrules.report import trust
from musicrules.report.comparing import Comparison, compared
from musicrules.report.excerpts import Excerpt
from musicrules.report.subject import Sheet, Subject
from musicrules.tables.schema import Table
from musicrules.wording.vocabulary import Vocabulary, in_words


@dataclass(eq=False)
class Finding:
    """One rule on the page. ``sheet`` is None if no table of its unit was given.

    Attributes
    ----------
    number
        Its rank, from 1.
    covered
        The rows that it applies to.
    task
        For a class rule, the rows for and against its class.
    steps, outcome
        For a rule with an amount, how often that counts in each row, and what was measured there
        on the scale on which amounts add up.
    comparison
        For a rule of one group, how that lies from the others. It then gives the ``outcome``.
    echoes
        Rules that say the same by another measurement.
    """

    rule: Rule
    sheet: Sheet | None
    number: int = 0
    covered: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    task: Task | None = None
    steps: np.ndarray = field(default_factory=lambda: np.zeros(0))
    outcome: np.ndarray = field(default_factory=lambda: np.zeros(0))
    comparison: Comparison | None = None
    echoes: list[Rule] = field(default_factory=list)
    hits: list[Excerpt] = field(default_factory=list)
    misses: list[Excerpt] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return f"finding-{self.number}"

    @property
    def unit(self) -> str:
        return self.sheet.kind.unit if self.sheet else "row"

    @property
    def words(self) -> Vocabulary:
        rule = self.rule
        kind = self.sheet.kind.name if self.sheet else rule.kind
        return wording.find_vocabulary(kind, [rule.target], rule.meanings)

    @property
    def topic(self) -> str:
        """Its class, or what is measured."""
        if self.rule.amount is None or self.rule.group:
            return self.rule.group or self.rule.target
        said = in_words(self.rule.target.removesuffix("_sec").removesuffix("_ratio"))
        return f"{said.capitalize()}, by {self.unit}" if self.sheet and self.rule.kind else said

    @cached_property
    def counts(self) -> Counts | None:
        return Counts.of(self.covered, self.task) if self.task else None

    @cached_property
    def known(self) -> dict[str, Any]:
        """The figures: those of a class rule are counted in this table."""
        if not (counts := self.counts):
            return dict(self.rule.figures)
        neither = int(self.covered.sum()) - counts.tp - counts.fp
        return trust.measures(counts, self.rule.counts, {**self.rule.figures, "neither": neither})

    @cached_property
    def changes(self) -> np.ndarray:
        """What the amount adds to each row's outcome."""
        return np.asarray(self.steps * self.rule.scale.summand(self.rule.amount))

    @cached_property
    def agreement(self) -> np.ndarray:
        """For the covered rows, above 0 if they go the rule's way and below if against; else 0.

        A flat amount is judged against the mean of the other rows, and a graded one against the
        mean of those covered. 1 is a row that lies as far off as the amount says.
        """
        if self.task:
            return np.asarray(self.covered * (1.0 * self.task.positive - self.task.negative))
        measured = np.isfinite(self.outcome)
        usual = measured & (self.covered if self.rule.grading else ~self.covered)
        if not usual.any():
            return np.zeros(len(self.covered))
        expected = self.changes - self.changes[usual].mean()
        with np.errstate(all="ignore"):
            share = (self.outcome - self.outcome[usual].mean()) / expected
        return np.where(self.covered & np.isfinite(share), share, 0)

    def telling(self, side: int) -> np.ndarray:
        """Mark the rows that go with the rule (1) or against it (-1): plainly, if any do."""
        rows = side * self.agreement > 0
        plain = side * self.agreement >= 1
        if self.rule.grading and rows.any():  # its sentence speaks of the slope's upper end
            upper = self.steps[self.covered & (self.steps >= self.steps[self.covered].mean())]
            plain &= self.steps >= (np.median(upper) if len(upper) else 0)
        return plain if plain.any() else rows


def findings_in(subject: Subject) -> list[Finding]:
    """Apply each shown rule to its table, and rank them."""
    found = [Finding(rule, subject.sheet_of(rule)) for rule in subject.rules]
    for sheet in subject.sheets:
        if own := [finding for finding in found if finding.sheet is sheet]:
            _apply(subject, sheet, own)
    by_rank = {f.rule.figures["rank"]: f for f in found if "rank" in f.rule.figures}
    ranked = []
    for finding in found if subject.rules.ordered else _strongest_first(found):
        if first := by_rank.get(finding.rule.figures.get("same_as")):
            first.echoes.append(finding.rule)
        else:
            ranked.append(finding)
            finding.number = len(ranked)
    return ranked


def _apply(subject: Subject, sheet: Sheet, findings: list[Finding]) -> None:
    rules = replace(subject.rules, rules=[finding.rule for finding in findings])
    data = rules.encode(sheet.frame)
    placed = cache(partial(placed_rows, Table(sheet.frame, sheet.kind)))
    for finding, covered in zip(findings, rules.covers(sheet.frame), strict=True):
        rule, finding.covered = finding.rule, covered
        if rule.amount is None:
            finding.task = subject.tasks[rule.target]
        else:
            measure_of(Table(sheet.frame, sheet.kind), rule.target)  # it refuses a column of text
            finding.steps = rule.term.steps(data)
            finding.outcome = rule.scale.additive(
                as_numbers(sheet.frame[rule.target]).astype(float)
            )
            if rule.group and rule.conditions:
                rows = placed(rule.conditions[0].attribute)
                finding.comparison = compared(rule, data, finding.outcome, rows)
                finding.outcome = finding.comparison.outcome


def _strongest_first(findings: list[Finding]) -> list[Finding]:
    """Keep the ranks that rules have. Otherwise go by verdict, and let the topics take turns."""
    turns: Counter[tuple[int, str]] = Counter()
    places = {}
    for at, finding in enumerate(sorted(findings, key=lambda finding: -_strength(finding))):
        tier = {"solid": 0, CHANCE: 2}.get(finding.rule.verdict or "", 1)
        turns[tier, finding.topic] += 1
        rank = finding.rule.figures.get("rank", np.inf)
        places[finding] = (rank, tier, turns[tier, finding.topic], at)
    return sorted(findings, key=places.__getitem__)


def _strength(finding: Finding) -> float:
    if (counts := finding.counts) and counts.tp:
        return float(wracc(counts))
    return float(np.nan_to_num(finding.known.get("explained", 0)))
