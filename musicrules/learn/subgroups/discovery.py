"""From a table and its classes to subgroups with their figures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from musicrules.learn.coverage import Dataset, Task
from musicrules.learn.high_low import fit_thresholds
from musicrules.learn.rules import Counts, Rule, RuleSet
from musicrules.learn.subgroups import measures
from musicrules.learn.subgroups.covering import covering_rules
from musicrules.learn.subgroups.exact import exact_rules
from musicrules.learn.subgroups.settings import SubgroupSettings
from musicrules.learn.subgroups.space import Space


class Subgroups(RuleSet):
    """A rule set whose table has the columns of Table 2 of Taminau et al. (2009)."""

    def to_frame(self) -> pd.DataFrame:
        """Give one row a rule: ``class``, ``rule``, ``wracc``, counts, figures and ``sentence``.

        ``covered`` counts the rule's rows, and ``positives`` those of them in its class.
        """
        longest = max([2, *(len(rule.conditions) for rule in self)])
        parts = [*measures.CONDITION_LETTERS[:longest], "A,B"]
        shares = [f"p({part}{given})" for part in parts for given in ("", "|C")]
        first = ["class", "rule", "wracc", "covered", "positives", *shares, "p(C|A,B)"]
        records = [
            {"class": rule.target, "rule": rule.body, **rule.figures}
            | {"covered": counts.tp + counts.fp, "positives": counts.tp}
            for rule in self
            if (counts := rule.counts)
        ]
        columns = dict.fromkeys([*first, *(name for record in records for name in record)])
        frame = pd.DataFrame(records, columns=list(columns))
        return frame.assign(sentence=[rule.sentence for rule in self])


@dataclass(frozen=True)
class Discovery:
    """One search for subgroups in one table.

    Attributes
    ----------
    frame : DataFrame
        The attributes. Numbers become H and L unless their column is in ``nominal``.
    codes : array of integers
        Each row's place in ``classes``.
    targets : sequence of integers
        The places of the classes to describe.
    """

    frame: pd.DataFrame
    nominal: Collection[str]
    codes: np.ndarray
    classes: Sequence[str]
    targets: Sequence[int]
    settings: SubgroupSettings

    @cached_property
    def thresholds(self) -> dict[str, float]:
        return fit_thresholds(self.frame, self.nominal)

    @cached_property
    def space(self) -> Space:
        return Space.of(self.frame, self.thresholds)

    @cached_property
    def rules(self) -> list[tuple[int, np.ndarray]]:
        """Each rule's class and condition numbers."""
        return self._search(self.space, self.codes)

    @cached_property
    def covered(self) -> np.ndarray:
        """Each rule's rows, with the shape (rules, rows)."""
        return _masks(self.space, self.rules)

    @cached_property
    def rule_classes(self) -> np.ndarray:
        return np.array([target for target, _ in self.rules], int)

    def task(self, target: int, groups: np.ndarray | None = None) -> Task:
        """Set one class against the rest, for counting only."""
        positive = self.codes == target
        return Task(Dataset(self.frame[[]]), positive, ~positive, groups)

    def repeat_within(self, training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Search some rows anew, thresholds too; give the rules' classes and all their rows."""
        space = Space.of(self.frame, fit_thresholds(self.frame[training], self.nominal))
        rules = self._search(space.within(training), self.codes[training])
        return np.array([target for target, _ in rules], int), _masks(space, rules)

    def subgroups(self) -> Subgroups:
        """Give the rules with their figures, and the measures of each class's rules together."""
        found = measures.class_counts(self.covered, self.codes, len(self.classes))
        votes = measures.vote(self.covered, found, np.bincount(self.codes))
        summary = {}
        for target in self.targets:
            covered = self.covered[self.rule_classes == target]
            together = Counts.of(covered.any(axis=0), self.task(target))._asdict()
            measured = measures.set_measures(covered, self.codes, target, votes[:, target])
            summary[self.classes[target]] = together | measured
        rules = [self._described(target, rule) for target, rule in self.rules]
        tested = {condition.attribute for rule in rules for condition in rule.conditions}
        thresholds = {name: limit for name, limit in self.thresholds.items() if name in tested}
        return Subgroups(rules, thresholds=thresholds, summary=summary)

    def _search(self, space: Space, codes: np.ndarray) -> list[tuple[int, np.ndarray]]:
        search = exact_rules if self.settings.exact else covering_rules
        return [
            (target, rule)
            for target in (self.targets if space.conditions else ())
            for rule in search(space, codes, target, self.settings)
        ]

    def _described(self, target: int, rule: np.ndarray) -> Rule:
        """Put the conditions in order of their own WRAcc, and add the figures."""
        task, masks = self.task(target), self.space.masks
        rule = np.array(sorted(rule, key=lambda n: -measures.wracc(Counts.of(masks[n], task))))
        counts = Counts.of(masks[rule].all(axis=0), task)
        shares = measures.probabilities(masks[rule], task.positive)
        figures = {"wracc": measures.wracc(counts)} | shares
        return Rule(self.classes[target], self.space.conjunction(rule), counts, figures)


def _masks(space: Space, rules: Sequence[tuple[int, np.ndarray]]) -> np.ndarray:
    masks = [space.masks[rule].all(axis=0) for _, rule in rules]
    return np.array(masks, bool).reshape(len(rules), space.everything.size)
