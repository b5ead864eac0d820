"""The trust figures of rules with amounts, by the same test, folds and verdict as for classes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from musicrules.learn.core.rules import Rule
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.trust.chance import Chance
from musicrules.learn.trust.effects import effects_alone
from musicrules.learn.trust.sources import ENOUGH_ROWS
from musicrules.learn.trust.verdicts import STABLE, verdict

SAME_RULE = 2 / 3  # the correlation of two equal covers that share half of their rows
STEADY = 2 / 3
"""The least stability of a solid amount. Folds share most of their rows, so a rule that several of
them miss or say otherwise seldom comes back in other music."""
_MOST_ROWS = 200_000  # enough for such a correlation


class AmountFold(NamedTuple):
    """Some held-out rows, and the rules that were learned without them."""

    test: np.ndarray
    rules: Sequence[Rule]


class AmountTrial(NamedTuple):
    """All that the rules of one measure are judged by. ``rows`` are those with an outcome."""

    data: Dataset
    outcome: np.ndarray
    rows: np.ndarray
    folds: Sequence[AmountFold]

    def figures(self, rules: Sequence[Rule], chance: Chance, shuffles: int) -> list[dict[str, Any]]:
        """Give each rule's p-value, stability, held-out effect and verdict."""
        counterparts = [self._counterparts(rules, fold) for fold in self.folds]
        found = []
        for place, rule in enumerate(rules):
            raised, size = self._raised(rule), rule.term.size
            figures = {"p_value": min(chance.p_value(rule.target, rows, size) for rows in raised)}
            alike = [
                fold._replace(rules=own[place])
                for fold, own in zip(self.folds, counterparts, strict=True)
                if own[place]
            ]
            # As for classes, only those count that their training rows put beyond doubt.
            settled = [fold for fold in alike if self._is_clear(fold, chance)]
            held_out = (
                self._held_out(settled) if len(settled) >= STABLE * len(self.folds) else np.nan
            )
            if self.folds:
                figures["stability"] = len(alike) / len(self.folds)
                figures["held_out_share"] = held_out
            holds = held_out > 0 and len(alike) >= STEADY * len(self.folds)
            found.append(figures | {"verdict": verdict(figures, holds, 1 / (shuffles + 1))})
        return found

    def across(self, rule: Rule, groupings: Mapping[str, np.ndarray]) -> dict[str, int]:
        """Count the groups that can judge a rule, and those in which its rows lie its way."""
        covered, changes = rule.term.covers(self.data)[self.rows], self._changes(rule)[self.rows]
        figures: dict[str, int] = {}
        for name, numbers in groupings.items():
            groups = numbers[self.rows]
            among = covered if rule.grading else None
            effects = effects_alone(changes, among, self.outcome[self.rows], groups)
            judged = np.isfinite(effects) & (np.bincount(groups, covered) >= ENOUGH_ROWS)
            figures |= {
                name: int(judged.sum()),
                f"{name}_holding": int((effects[judged] > 0).sum()),
            }
        return figures

    def _changes(self, rule: Rule) -> np.ndarray:
        return np.asarray(rule.scale.summand(rule.amount) * rule.term.steps(self.data))

    def _raised(self, rule: Rule) -> list[np.ndarray]:
        """Give the rows that a rule sets above the rest. A graded one does so in two ways."""
        changes = self._changes(rule)
        return [rows for rows in (changes > 0, changes >= 0) if rows.any() and not rows.all()]

    def _is_clear(self, fold: AmountFold, chance: Chance) -> bool:
        (rule,) = fold.rules
        size = rule.term.size
        return any(chance.is_clear(rule.target, r, size, ~fold.test) for r in self._raised(rule))

    def _counterparts(self, rules: Sequence[Rule], fold: AmountFold) -> list[list[Rule]]:
        """For each rule, the fold's rule that changes its training rows most alike, if one does."""
        if not fold.rules:
            return [[] for _ in rules]
        training = self.rows[~fold.test[self.rows]][:: len(self.rows) // _MOST_ROWS + 1]
        changes = np.array([self._changes(r)[training] for r in (*rules, *fold.rules)], np.float32)
        changes -= changes.mean(axis=1, keepdims=True)
        changes /= np.linalg.norm(changes, axis=1, keepdims=True).clip(1e-30)
        likeness = changes[: len(rules)] @ changes[len(rules) :].T
        return [[fold.rules[row.argmax()]] * bool(row.max() >= SAME_RULE) for row in likeness]

    def _held_out(self, folds: Sequence[AmountFold]) -> float:
        """Give the share of their amounts that rules show alone, on rows new to them."""
        parts = []
        for test, (rule,) in folds:
            rows = self.rows[test[self.rows]]
            rows = rows[rule.term.covers(self.data)[rows]] if rule.grading else rows
            changes = self._changes(rule)[rows]
            parts.append((changes - changes.sum() / max(len(rows), 1), self.outcome[rows]))
        spread = sum(changes @ changes for changes, _ in parts)
        return round(sum(c @ values for c, values in parts) / spread, 4) if spread else np.nan
