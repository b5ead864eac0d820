"""A report's rules in the order of their strength, each with the rows that bear on it.

Findings keep the ranks that ``discover`` gave, and an ordered list keeps its order. Otherwise solid
rules come first, and classes or measurements take turns, the strongest first: by WRAcc, or by the
variation explained.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from musicrules import wording
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import CHANCE, Rule
from musicrules.learn.data.task import Task
from musicrules.learn.learners.subgroups.measures import wracc
from musicrules.learn.problem.measures import measure_of
from musicrules.report import trust
from musicrules.report.evidence import Evidence, weigher
from musicrules.report.excerpts import Excerpt
from musicrules.report.subject import Sheet, Subject
from musicrules.tables.schema import Table
from musicrules.wording.vocabulary import Vocabulary, in_words

_TOPICS = {
    measure: topic
    for topic, measures in {
        "timing": "tempo_ratio",
        "tempo": "relative_tempo tempo_change tempo_arch closing_ritardando",
        "dynamics": "velocity_change relative_loudness loudness_change loudness_arch",
        "articulation": "articulation_ratio sounding_ratio",
        "pedalling": "pedal pedal_share pedal_changes",
        "asynchrony": "asynchrony_sec",
        "ornaments": "ornament_lead_sec trill_rate",
    }.items()
    for measure in measures.split()
}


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
    weigh
        Gives its `evidence`.
    echoes
        Rules that say the same by another measurement.
    """

    rule: Rule
    sheet: Sheet | None
    number: int = 0
    covered: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    task: Task | None = None
    weigh: Callable[[], Evidence] | None = None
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
        said = _TOPICS.get(self.rule.target) or in_words(self.rule.target)
        if not (self.sheet and self.rule.kind):
            return said
        return said.capitalize() + f", by {self.unit}" * (self.unit != "note")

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

    @property
    def evidence(self) -> Evidence:
        assert self.weigh, "only a finding with a sheet has evidence"
        return self.weigh()


def findings_in(subject: Subject) -> list[Finding]:
    """Apply each shown rule to its table, and rank them."""
    found = [
        Finding(rule, subject.sheet_of(rule)) for rule in subject.rules if MINOR not in rule.figures
    ]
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
    for finding, covered in zip(findings, rules.covers(sheet.frame), strict=True):
        finding.covered = covered
        if finding.rule.amount is None:
            finding.task = subject.tasks[finding.rule.target]
        else:
            measure_of(Table(sheet.frame, sheet.kind), finding.rule.target)  # it refuses text
    weigh = weigher(
        sheet, rules.encode(sheet.frame), [(f.rule, f.covered, f.task) for f in findings]
    )
    for place, finding in enumerate(findings):
        finding.weigh = partial(weigh, place)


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
