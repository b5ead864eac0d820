import math

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules.learn import Condition, Counts
from musicrules.learn.data.bitsets import count
from musicrules.learn.data.dataset import Dataset, Merged
from musicrules.learn.data.task import Task
from musicrules.learn.learners.growing import as_conditions, grow_by_gain, tallies
from musicrules.learn.learners.rl.covering import covering_rules


def random_task(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": random.integers(6, size=80),
            "b": random.normal(size=80),
            "c": random.choice(list("xyz"), 80),
        }
    )
    positive = random.random(80) < np.where(frame["a"] > 3, 0.8, 0.25)
    return Task(Dataset(frame.mask(random.random(frame.shape) < 0.1)), positive, ~positive)


def foil_gain(task, before, test):
    old = Counts.of(task.data.mask(before), task)
    new = Counts.of(task.data.mask([*before, test]), task)
    return new.tp and new.tp * (math.log2(new.precision) - math.log2(old.precision))


@given(st.integers(0, 10_000))
def test_each_step_has_the_best_foil_gain(seed):
    task = random_task(seed)
    every = task.data.candidates(max_cuts=100) + [Condition(name, "<=", 99) for name in "ab"]
    grown = grow_by_gain(task.data.bins, task.rows, tallies(task.positive))
    steps = [as_conditions(task.data.bins, test[None], strict=True)[0] for test in grown]
    for length, step in enumerate(steps):
        best = max(foil_gain(task, steps[:length], test) for test in every)
        assert math.isclose(foil_gain(task, steps[:length], step), best)


@given(st.integers(0, 10_000))
def test_each_rule_meets_both_limits_on_the_rows_left(seed):
    task = random_task(seed)
    least = 0.1 * task.positive.sum()
    for rule in covering_rules(task, min_precision=0.7, min_coverage=0.1):
        counts = Counts.of(task.data.mask(rule), task)
        assert counts.precision >= 0.7 and counts.tp >= least - 1e-9
        task = task.within(~task.data.mask(rule))


def test_equal_rows_are_merged_without_changing_a_rule_or_a_count(monkeypatch):
    random = np.random.default_rng(0)
    written = pd.DataFrame(random.integers(5, size=(150, 4)), columns=list("abcd"))
    table = written.iloc[random.zipf(1.3, 4000) % 150].reset_index(drop=True)
    chance = np.where(table.eval("(a > 2 & b < 2) | (c == 0 & d > 1)"), 0.95, 0.1)
    table["label"] = np.where(random.random(len(table)) < chance, "yes", "no")

    def results():
        tree = musicrules.rule_tree(table, "yes")
        counts = [tree.counts([node]) for node in range(len(tree.nodes))]
        assert count(tree.covered).tolist() == [[each.tp, each.fp] for each in counts]
        return musicrules.learn_rules(table, shuffles=19).to_json(), counts

    merged = results()
    monkeypatch.setattr(Dataset, "merged", property(lambda d: Merged(d, np.arange(d.size))))
    assert merged[1] and merged == results()
