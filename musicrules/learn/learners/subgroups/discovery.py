"""From a table and its classes to subgroups with their figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from musicrules.learn.core.conditions import HIGH, Condition, Conjunction
from musicrules.learn.core.high_low import fit_thresholds
from musicrules.learn.core.rules import Counts, Rule, RuleSet
from musicrules.learn.core.search_space import SearchSpace
from musicrules.learn.learners.subgroups import measures
from musicrules.learn.learners.subgroups.covering import cn2sd_rules
from musicrules.learn.learners.subgroups.exact import exact_rules
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.learners.subgroups.space import subgroup_space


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

    def table_2(self) -> pd.DataFrame:
        """Give each class's first rule as the paper does, with its probabilities to two places."""
        first = self.to_frame().drop_duplicates("class", ignore_index=True)
        shares = first.filter(regex=r"^p\(").round(2)
        return first[["class"]].join(shares).join(first["rule"])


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
    def space(self) -> SearchSpace:
        return subgroup_space(self.frame, self.thresholds)

    @cached_property
    def rules(self) -> list[tuple[int, np.ndarray]]:
        """Each rule's class and condition numbers."""
        search = exact_rules if self.settings.exact else cn2sd_rules
        return [
            (target, rule)
            for target in (self.targets if self.space.conditions else ())
            for rule in search(self.space, self.codes, target, self.settings)
        ]

    @cached_property
    def covered(self) -> np.ndarray:
        """Each rule's rows, with the shape (rules, rows)."""
        masks = [self.space.masks[rule].all(axis=0) for _, rule in self.rules]
        return np.array(masks, bool).reshape(len(self.rules), len(self.codes))

    @cached_property
    def rule_classes(self) -> np.ndarray:
        return np.array([target for target, _ in self.rules], int)

    def repeat_within(self, training: np.ndarray) -> list[Rule]:
        """Search some rows anew. Their thresholds are their own, so the rules state them."""
        part = replace(self, frame=self.frame[training], codes=self.codes[training])
        return [
            Rule(self.classes[target], with_limits(part.space.conjunction(rule), part.thresholds))
            for target, rule in part.rules
        ]

    def subgroups(self) -> Subgroups:
        """Give the rules with their figures, and the measures of each class's rules together."""
        found = measures.class_counts(self.covered, self.codes, len(self.classes))
        votes = measures.vote(self.covered, found, np.bincount(self.codes))
        summary = {}
        for target in self.targets:
            covered = self.covered[self.rule_classes == target]
            together = self._counts(covered.any(axis=0), target)._asdict()
            measured = measures.set_measures(covered, self.codes, target, votes[:, target])
            summary[self.classes[target]] = together | measured
        rules = [self._described(target, rule) for target, rule in self.rules]
        tested = {condition.attribute for rule in rules for condition in rule.conditions}
        thresholds = {name: limit for name, limit in self.thresholds.items() if name in tested}
        return Subgroups(rules, thresholds=thresholds, summary=summary)

    def _counts(self, covered: np.ndarray, target: int) -> Counts:
        positive = self.codes == target
        hits, positives = int(np.count_nonzero(covered & positive)), int(np.count_nonzero(positive))
        return Counts(
            hits, positives, int(np.count_nonzero(covered)) - hits, len(positive) - positives
        )

    def _described(self, target: int, rule: np.ndarray) -> Rule:
        """Put the conditions in order of their own WRAcc, and add the figures."""
        masks = self.space.masks
        rule = np.array(sorted(rule, key=lambda n: -measures.wracc(self._counts(masks[n], target))))
        counts = self._counts(masks[rule].all(axis=0), target)
        shares = measures.probabilities(masks[rule], self.codes == target)
        figures = {"wracc": measures.wracc(counts)} | shares
        return Rule(self.classes[target], self.space.conjunction(rule), counts, figures)


def with_limits(conditions: Conjunction, thresholds: Mapping[str, float]) -> Conjunction:
    """Restate H and L as comparisons of the numbers themselves.

    Examples
    --------
    >>> print(*with_limits((Condition("range", "=", "H"),), {"range": 17.5}))
    range > 17.5
    """
    return tuple(
        Condition(name, ">" if value == HIGH else "<=", thresholds[name])
        if name in thresholds
        else Condition(name, op, value)
        for name, op, value in conditions
    )
