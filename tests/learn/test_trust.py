import numpy as np
import pandas as pd
import pytest

from musicrules import learn_rules
from musicrules.learn import Condition
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.task import Task
from musicrules.learn.trust.resampling import assign_folds, group_figures, intervals
from musicrules.learn.trust.validation import Fold, counterpart_figures


def smallest_p(frame, **options):
    rules = learn_rules(
        frame,
        learner="rl",
        min_precision=0.6,
        min_coverage=0.15,
        folds=2,
        shuffles=39,
        jobs=1,
        **options,
    )
    return min((rule.figures["p_value"] for rule in rules), default=None)


def test_rules_found_in_noise_are_rarely_significant():
    found = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.integers(5, size=(200, 8))).assign(
            label=random.integers(2, size=200)
        )
        found.append(smallest_p(frame, seed=seed))
    assert None not in found
    assert sum(p <= 0.05 for p in found) <= 4


def test_runs_of_like_notes_fool_a_shuffle_of_rows_but_not_one_by_piece():
    fooled = {"rows": 0, "piece": 0}
    for seed in range(10):
        runs = np.random.default_rng(seed).integers(2, size=(60, 6)).repeat(10, axis=0)
        frame = pd.DataFrame(runs, columns=[*"abcde", "label"]).assign(piece=np.arange(600) // 100)
        for unit in fooled:
            fooled[unit] += (smallest_p(frame, split_by=unit, ignore="piece") or 1) <= 0.05
    assert fooled["rows"] >= 9 and fooled["piece"] <= 2


def test_a_planted_rule_is_significant_and_stable():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(5, size=(1500, 8)))
    frame["label"] = random.random(1500) < np.where(frame[3] == 0, 0.8, 0.3)
    rule = learn_rules(frame, True, "ripper")[0]
    assert rule.figures["p_value"] == 0.01 and rule.figures["stability"] == 1
    assert rule.figures["precision_low"] < 0.8 < rule.figures["precision_high"]


def test_folds_keep_groups_whole():
    groups = np.arange(12).repeat(np.arange(1, 13))
    folds = assign_folds(groups, 4)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert set(folds) == {0, 1, 2, 3}


def test_one_groups_habit_shows():
    groups, covered = np.arange(4).repeat(100), np.arange(400) % 2 == 0
    positive = np.where(groups == 0, covered, np.arange(400) % 10 < 2)
    data = Dataset(np.zeros((400, 1)))
    by_row, by_group = (
        intervals(covered, Task(data, positive, ~positive, g)) for g in (None, groups)
    )
    assert by_row["precision_high"] < 0.5 < 0.6 <= by_group["precision_high"]
    assert group_figures(covered, Task(data, positive, ~positive), groups) == {
        "groups": 4,
        "groups_holding": 1,
        "largest_group_share": 50 / 80,
    }


def test_a_rules_held_out_figures_are_its_counterparts():
    values = np.arange(10)
    task = Task(Dataset(pd.DataFrame({"a": values})), values < 4, values >= 4)
    like, unlike = (Condition("a", "<=", 4),), (Condition("a", ">", 7),)
    folds = [Fold(values % 2 == 0, [unlike, like]), Fold(values % 2 == 1, [unlike])]
    assert counterpart_figures((Condition("a", "<=", 3),), task, folds) == pytest.approx(
        {
            "stability": 0.5,
            "held_out_precision": 2 / 3,
            "held_out_coverage": 1,
            "held_out_fp_rate": 1 / 3,
        }
    )
