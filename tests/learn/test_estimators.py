import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from musicrules.errors import MusicRulesError
from musicrules.learn import PLCG, HighLow, Ripper, RuleRegressor, SequentialCovering, ShortRules


@parametrize_with_checks(
    [
        SequentialCovering(),
        Ripper(),
        Ripper(ordered=False),
        PLCG(),
        HighLow(),
        RuleRegressor(),
        ShortRules(),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_high_low_uses_the_training_mean_and_leaves_names_alone():
    training = pd.DataFrame(
        {"a": [1, 2, 6, None], "flat": [0.1] * 4, "key": [1, 2, 3, 4], "m": "x"}
    )
    model = HighLow(nominal=["key"]).fit(training)
    assert model.thresholds_ == {"a": 3, "flat": 0.1}
    letters = model.transform(training.assign(a=[3, 3.1, 100, None]))
    assert letters["a"].tolist()[:3] == ["L", "H", "H"] and pd.isna(letters["a"][3])
    assert letters.iloc[0, 1:].tolist() == ["L", 1, "x"]
    assert HighLow().fit_transform([[1], [3]]).tolist() == [[0], [1]]


def test_a_pipeline_in_a_grouped_grid_search():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.choice([0, 10], 300), "m": random.choice(["x", "y"], 300)})
    labels = np.where((frame["a"] > 5) & (frame["m"] == "x"), "yes", "no")
    search = GridSearchCV(
        make_pipeline(HighLow(), Ripper()), {"ripper__pruning": [1, 1000]}, cv=GroupKFold(3)
    ).fit(frame, labels, groups=np.arange(300) % 6)
    assert search.best_score_ == 1
    assert set(map(str, search.best_estimator_[-1].rules_[0].conditions)) == {"a = H", "m = x"}


@pytest.mark.parametrize(
    "model",
    [
        PLCG(min_precision=70),
        PLCG(partition=0),
        PLCG(linkage="ward"),
        Ripper(pruning=-1),
        Ripper(target="c"),
    ],
)
def test_bad_settings_are_refused(model):
    with pytest.raises(MusicRulesError):
        model.fit([[1], [2]], ["a", "b"])


def test_numbers_with_fractions_are_no_classes():
    with pytest.raises(ValueError, match="continuous"):
        Ripper().fit(np.zeros((300, 1)), [0, 0.5, 1] * 100)
