import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit, cross_validate

from musicrules.learn import Ripper


def test_ordered_classes_go_from_the_rarest_and_leave_a_default():
    frame = pd.DataFrame({"a": [1] * 20 + [2] * 40 + [3] * 80 + [None] * 5})
    labels = ["rare"] * 20 + ["middle"] * 40 + ["common"] * 85
    model = Ripper().fit(frame, labels)
    assert [str(rule) for rule in model.rules_] == ["a <= 1 => rare", "a <= 2 => middle"]
    assert model.rules_.default == "common"
    assert model.predict(frame).tolist() == labels
    unordered = Ripper(ordered=False).fit(frame, labels).rules_
    assert set(map(str, unordered.for_class("middle")[0].conditions)) == {"a <= 2", "a >= 2"}
    assert unordered.for_class("common")


def test_noise_gives_hardly_a_rule_and_stronger_pruning_fewer():
    random = np.random.default_rng(0)
    table = random.integers(4, size=(2000, 8))
    assert len(Ripper().fit(table, random.random(2000) < 0.3).rules_) <= 1
    labels = table[:, :4].sum(axis=1) + random.normal(size=2000) > 8
    sizes = [len(Ripper(pruning=s).fit(table, labels).rules_) for s in (0.25, 1, 8)]
    assert sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize(
    "name", ["vote", "credit-g", "breast-cancer", "soybean", "mushroom", "adult", "noisy41k"]
)
def test_as_accurate_and_as_small_as_jrip(data, name):
    reference = pd.read_csv(data / "tables/ripper_reference.csv")
    jrip = reference[(reference["table"] == name) & reference["learner"].str.contains("jrip")].iloc[
        0
    ]
    table = pd.read_csv(data / f"tables/{name}.csv", keep_default_na=False, na_values=[""])
    folds, labels = PredefinedSplit(table.pop("fold")), table.pop("class")
    runs = [
        cross_validate(Ripper(random_state=seed), table, labels, cv=folds, return_estimator=True)
        for seed in range(jrip["seeds"])
    ]
    assert np.mean([run["test_score"] for run in runs]) >= jrip["accuracy"] - 0.015
    sizes = [len(model.rules_) for run in runs for model in run["estimator"]]
    assert np.mean(sizes) <= 1.3 * jrip["rules"] + 1
