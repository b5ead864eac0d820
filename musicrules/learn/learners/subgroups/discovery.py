"""From a table and its classes to subgroups with their figures."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule
from musicrules.learn.data.bitsets import count
from musicrules.learn.data.conditions import Conjunction, without_idle
from musicrules.learn.data.dataset import as_numbers
from musicrules.learn.data.high_low import fit_thresholds, with_limits
from musicrules.learn.data.limits import short_mean
from musicrules.learn.data.search_space import SearchSpace
from musicrules.learn.learners.subgroups import measures
from musicrules.learn.learners.subgroups.covering import cn2sd_rules
from musicrules.learn.learners.subgroups.exact import exact_rules
from musicrules.learn.learners.subgroups.result import Subgroups
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.learners.subgroups.space import subgroup_space

_CELLS_AT_ONCE = 2**21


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
    rows : array of integers, optional
        The rows of ``frame`` that take part, to which ``codes`` belong; by default all.
    """

    frame: pd.DataFrame
    nominal: Collection[str]
    codes: np.ndarray
    classes: Sequence[str]
    targets: Sequence[int]
    settings: SubgroupSettings
    rows: np.ndarray | None = None

    def _blocks(self) -> Iterator[pd.DataFrame]:
        """Give the rows in some columns at a time, so that no fold copies a long table."""
        step = 1 + _CELLS_AT_ONCE // (len(self.frame) + 1)
        for start in range(0, self.frame.shape[1], step):
            block = self.frame.iloc[:, start : start + step]
            yield block if self.rows is None else block.take(self.rows)

    @cached_property
    def _means(self) -> dict[str, float]:
        each = (fit_thresholds(block, self.nominal) for block in self._blocks())
        return {name: mean for means in each for name, mean in means.items()}

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """The limits of H and L; none if the rules state their own."""
        return {} if self.settings.learn_thresholds else self._means

    @cached_property
    def space(self) -> SearchSpace:
        columns = (column for block in self._blocks() for _, column in block.items())
        cut = self._means if self.settings.learn_thresholds else ()
        return subgroup_space(columns, len(self.codes), self.thresholds, cut)

    @cached_property
    def rules(self) -> list[tuple[int, np.ndarray]]:
        """Each rule's class and condition numbers."""
        search = exact_rules if self.settings.exact else cn2sd_rules
        return [
            (target, np.array(without_idle(rule.tolist(), self._size)))
            for target in (self.targets if self.space.conditions else ())
            for rule in search(self.space, self.codes, target, self.settings)
        ]

    def _size(self, rule: list[int]) -> int:
        return count(self.space.cover(np.array([rule]))[0]) if rule else self.space.size

    @cached_property
    def covered(self) -> np.ndarray:
        """Each rule's rows, with the shape (rules, rows)."""
        masks = [self.space.masks(rule).all(axis=0) for _, rule in self.rules]
        return np.array(masks, bool).reshape(len(self.rules), len(self.codes))

    @cached_property
    def rule_classes(self) -> np.ndarray:
        return np.array([target for target, _ in self.rules], int)

    def repeat_within(self, training: np.ndarray) -> dict[str, list[Conjunction]]:
        """Search some rows anew. Their thresholds are their own, so the rules state them."""
        rows = np.flatnonzero(training) if self.rows is None else self.rows[training]
        part = replace(self, rows=rows, codes=self.codes[training])
        found: dict[str, list[Conjunction]] = {self.classes[target]: [] for target in self.targets}
        for target, rule in part.rules:
            conditions = with_limits(part.space.conjunction(rule), part.thresholds)
            found[self.classes[target]].append(conditions)
        return found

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
        rows = slice(None) if self.rows is None else self.rows
        thresholds = {
            name: short_mean(as_numbers(self.frame[name])[rows], mean)
            for name, mean in self.thresholds.items()
            if name in tested
        }
        settings = {"learner": self.settings.name}  # so that a rule file loads as subgroups
        return Subgroups(rules, thresholds=thresholds, summary=summary, settings=settings)

    def _counts(self, covered: np.ndarray, target: int) -> Counts:
        positive = self.codes == target
        masks = (covered & positive, positive, covered & ~positive, ~positive)
        return Counts(*(int(np.count_nonzero(mask)) for mask in masks))

    def _described(self, target: int, rule: np.ndarray) -> Rule:
        """Put the conditions in order of their own WRAcc, and add the figures."""
        alone = [measures.wracc(self._counts(mask, target)) for mask in self.space.masks(rule)]
        rule = rule[np.argsort(np.negative(alone), kind="stable")]
        masks = self.space.masks(rule)
        counts = self._counts(np.logical_and.reduce(masks), target)
        shares = measures.probabilities(masks, self.codes == target)
        figures = {"wracc": measures.wracc(counts)} | shares
        return Rule(self.classes[target], self.space.conjunction(rule), counts, figures)
