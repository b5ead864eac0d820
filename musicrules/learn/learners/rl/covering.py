"""RL's algorithm."""

import numpy as np

from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.task import Task, at_least
from musicrules.learn.learners.growing import as_conditions, grow_by_gain, merged_tallies, narrow


def covering_rules(task: Task, min_precision: float, min_coverage: float) -> list[Conjunction]:
    """Grow a rule by FOIL gain, remove the rows that it covers, and repeat.

    Both limits apply to the rows not yet covered, and learning ends with the first rule that
    cannot meet them. ``min_coverage`` is a share of all the task's examples.
    """
    merged, rows = task.data.merged, task.rows
    rows, tally = merged_tallies(merged, rows, task.positive[rows])
    least = at_least(min_coverage, int(np.count_nonzero(task.positive)))
    bins, free = merged.data.bins, np.ones(merged.data.size, bool)
    rules: list[Conjunction] = []
    while True:
        tests = grow_by_gain(bins, rows, tally, purity=min_precision, min_positives=least)
        covered, tp, fp = narrow(bins, rows, tally, tests)
        if not len(tests) or tp[-1] < at_least(min_precision, tp[-1] + fp[-1]):
            return rules
        rules.append(as_conditions(bins, tests, strict=True))
        free[covered] = False
        rows = rows[free[rows]]
