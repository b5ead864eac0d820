"""What a rule of one group is judged by: how its rows lie from the other groups'."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.core.rules import Rule
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.learners.habits.design import less_the_others


class Comparison(NamedTuple):
    """A group against the others, on the scale on which amounts add up.

    Attributes
    ----------
    outcome
        Each of its rows' difference from the others. Under further conditions, the rule sets its
        rows against the group's other rows; without any, against 0, which all other rows have.
    groups
        The same contrast for every group.
    others
        The other groups' mean on the same note; None where they play other works.
    """

    outcome: np.ndarray
    groups: dict[str, float]
    others: np.ndarray | None


def compared(rule: Rule, data: Dataset, plain: np.ndarray, rows: pd.DataFrame) -> Comparison:
    """``plain`` is the measured outcome, and ``rows`` are as `placed_rows` gives them."""
    names, further = rows["group"], rule.conditions[1:]
    is_own, meets = (names == rule.group).to_numpy(), data.mask(further)
    others = None
    if rule.figures.get("same_works", 1):
        apart = less_the_others(plain, pd.factorize(names)[0], rows["place"].to_numpy())
        others = plain - apart
    else:
        usual = pd.Series(plain).where(~is_own & names.notna()).groupby(meets).transform("mean")
        apart = plain - usual.to_numpy()
    cells = [names, rows["work"]]  # each work counts once, as it does in the amount
    by_work = pd.Series(apart).where(meets).groupby(cells).mean()
    if further:
        by_work -= pd.Series(apart).where(~meets).groupby(cells).mean()
    contrasts = by_work.groupby(level=0).mean()
    outcome = np.where(is_own, apart, np.nan if further else 0)
    return Comparison(outcome, {str(k): v for k, v in contrasts.dropna().items()}, others)
