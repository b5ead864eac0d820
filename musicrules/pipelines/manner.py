"""What pianists do throughout. No rule can say it, since a rule sets some rows against the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.problem.measures import AmountProblem
from musicrules.learn.trust.effects import by_student
from musicrules.wording import numbers

_FEWEST_GROUPS = 4
_LEVEL = 0.01  # five means are tested


class _Habit(NamedTuple):
    """Its claims above and below the neutral value, its unit, and the least worth saying."""

    more: str
    less: str
    unit: str
    factor: float
    least: float


_HABITS = {
    "asynchrony_sec": _Habit(
        "The melody is struck after the accompaniment",
        "The melody is struck before the accompaniment",
        " ms",
        1000,
        3,
    ),
    "balance": _Habit(
        "The melody is played louder than the accompaniment",
        "The melody is played softer than the accompaniment",
        " velocity units",
        1,
        1,
    ),
    "closing_ritardando": _Habit(
        "A phrase slows down in its last bar", "A phrase hurries in its last bar", "%", 100, 1
    ),
    "tempo_arch": _Habit(
        "A phrase is faster in its middle than at its ends",
        "A phrase is slower in its middle than at its ends",
        "%",
        100,
        1,
    ),
    "loudness_arch": _Habit(
        "A phrase is louder in its middle than at its ends",
        "A phrase is softer in its middle than at its ends",
        " velocity units",
        1,
        1,
    ),
}


def manner(problem: AmountProblem) -> Iterator[str]:
    """Say which measurements lie on one side of neutral, by the mean of each work or passage."""
    units = problem.units
    if units.groups is None or not problem.kind.columns:
        return
    for measure in problem.measures:
        means = pd.Series(problem.outcomes[measure.name]).groupby(units.groups).mean().dropna()
        if measure.name not in _HABITS or len(means) < _FEWEST_GROUPS:
            continue
        habit, scale, mean = _HABITS[measure.name], measure.scale, means.mean()
        *estimate, p_value = by_student(*np.array([mean, means.sem(), len(means) - 1]))
        amounts = scale.natural(np.array(estimate)) - scale.neutral
        size, *ends = (amounts * np.sign(mean) * habit.factor).tolist()
        if p_value < _LEVEL and size >= habit.least:
            figure, interval = numbers.estimate(size, ends)
            where = f", in {numbers.tally((means * mean > 0).sum(), len(means), 'piece')}"
            yield (
                f"{habit.more if mean > 0 else habit.less}, "
                f"by about {figure}{habit.unit}{interval}{where * units.are_works}."
            )
