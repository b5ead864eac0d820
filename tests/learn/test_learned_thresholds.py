"""Subgroups whose thresholds are chosen by the search."""

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.learn import CN2SD


def table(seed=0):
    """The class is the top tenth of ``range``, far from its mean."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"range": random.permutation(200) + 1.0, "noise": random.random(200)})
    return frame.assign(label=np.where(frame["range"] > 180, "wide", "other"))


@pytest.mark.parametrize("exact", [False, True])
def test_a_threshold_far_from_the_mean_is_found(exact, tmp_path):
    found = musicrules.find_subgroups(table(), "wide", learn_thresholds=True, exact=exact)
    assert str(found[0]) == "range > 180 => wide"
    assert (found[0].verdict, found.thresholds) == ("solid", {})
    musicrules.save_rules(found, tmp_path / "rules.json")
    counts = musicrules.evaluate(tmp_path / "rules.json", table(1), per_rule=True)
    assert (counts["tp"][0], counts["fp"][0]) == (20, 0)
    assert "learn_thresholds=True" in musicrules.load_rules(tmp_path / "rules.json").run.call()


def test_high_and_low_stay_the_default():
    assert musicrules.find_subgroups(table(), "wide")[0].conditions[0] == ("range", "=", "H")


def test_missing_values_names_and_the_estimator():
    frame = table().assign(code=[1, 2] * 100, empty=np.nan, noise=[np.inf, np.nan, 0.3, 1] * 50)
    X, y = frame.drop(columns="label"), frame["label"]
    model = CN2SD(learn_thresholds=True, nominal=["code"]).fit(X, y)
    assert (model.predict(X) == y).all()


def test_noise_stays_noise():
    runs = [
        musicrules.find_subgroups(
            table(seed).assign(label=["a", "b"] * 100), learn_thresholds=True, shuffles=39, folds=2
        )
        for seed in range(10)
    ]
    assert all(len(rules) for rules in runs)
    assert sum(bool(rules.findings()) for rules in runs) <= 2
