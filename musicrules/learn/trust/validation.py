"""Cross-validation of one class's rules: held-out figures and stability."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.counts import Counts
from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.task import Task

_SAME_RULE = 0.5  # the Jaccard overlap from which two rules count as one


class Fold(NamedTuple):
    """Some held-out rows, and the rules that were learned without them."""

    test: np.ndarray
    rules: list[Conjunction]


def covered_by_any(data: Dataset, rules: Sequence[Conjunction]) -> np.ndarray:
    """Mark the rows that at least one of the rules covers."""
    return unpack(np.bitwise_or.reduce(data.stack(rules)), data.size)


def held_out_mask(data: Dataset, folds: Sequence[Fold]) -> np.ndarray:
    """Mark each row that is covered by the rules learned without it."""
    return np.any([fold.test & covered_by_any(data, fold.rules) for fold in folds], axis=0)


def held_out_figures(task: Task, folds: Sequence[Fold]) -> dict[str, float]:
    """Pool the folds' counts, as ``held_out_precision`` and so on."""
    tested = task.within(np.any([fold.test for fold in folds], axis=0))
    counts = Counts.of(held_out_mask(task.data, folds), tested)
    shares = ("precision", "coverage", "fp_rate")
    return {f"held_out_{name}": getattr(counts, name) for name in shares}


def counterparts(rule: Conjunction, task: Task, folds: Sequence[Fold]) -> list[Fold]:
    """Give the folds that have a rule much like this one, each with that rule alone.

    They are compared on the fold's training rows.
    """
    own, found = task.data.bits(rule), []
    for fold in folds:
        training = pack((task.positive | task.negative) & ~fold.test)
        others = task.data.stack(fold.rules)
        overlap = count(others & own & training) / count((others | own) & training).clip(1)
        if overlap.max(initial=0) >= _SAME_RULE:
            found.append(Fold(fold.test, [fold.rules[overlap.argmax()]]))
    return found
