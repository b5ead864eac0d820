"""Short class rules: what they recover, their limits, their votes, and their silence in noise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musicrules import learn_rules, load_rules, predict, save_rules
from musicrules.learn import Condition, Rule, RuleSet, ShortRules
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.search_space import NO_CONDITIONS
from musicrules.learn.learners.short.grid import Grid
from musicrules.learn.learners.short.vocabulary import ShortVocabulary

seeded = settings(max_examples=15, deadline=None, derandomize=True)
seeds = st.integers(0, 10_000)


def tunes(seed, size=600):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "metre": random.choice(["duple", "triple", "additive"], size, p=[0.6, 0.36, 0.04]),
            "leaps": random.random(size),
            "ambitus": random.integers(5, 20, size).astype(float),
            "mode": random.choice(["major", "minor", None], size),
        }
    )
    frame.loc[random.random(size) < 0.1, "ambitus"] = np.nan
    signs = [frame["metre"] == "additive", frame["metre"] == "triple", frame["leaps"] > 0.5]
    return frame.assign(label=np.select(signs, ["horo", "waltz", "reel"], "march"))


def mislabelled(seed, share):
    frame, random = tunes(seed, 300), np.random.default_rng([seed, 1])
    wrong = random.random(len(frame)) < share
    return frame.assign(label=np.where(wrong, random.permutation(frame["label"]), frame["label"]))


def short(table, **options):
    return learn_rules(table, learner="short", **{"trust": False} | options)


def test_planted_rules_come_back_with_a_round_limit_and_a_rare_class():
    rules = short(tunes(0), trust=True)
    first = {name: rules.for_class(name)[0] for name in rules.classes}
    assert {name: set(map(str, rule.conditions)) for name, rule in first.items()} == {
        "horo": {"metre = additive"},
        "waltz": {"metre = triple"},
        "reel": {"metre = duple", "leaps > 0.5"},
        "march": {"metre = duple", "leaps <= 0.5"},
    }
    assert {rule.verdict for rule in first.values()} == {"solid"}


def test_a_limit_lies_at_a_round_number_between_the_values():
    table = pd.DataFrame({"third_cents": [377, 391] * 20, "label": ["rast", "hicaz"] * 20})
    assert {*map(str, short(table))} == {"third_cents <= 380 => rast", "third_cents > 380 => hicaz"}


def test_among_few_round_values_a_limit_is_the_value_that_is_meant():
    table = pd.DataFrame({"seventh": [1000, 1100] * 20, "label": ["modal", "tonal"] * 20})
    assert {*map(str, short(table))} == {"seventh <= 1000 => modal", "seventh >= 1100 => tonal"}


@pytest.mark.parametrize(
    ("low", "high", "limit"), [(0.0123, 0.0234, 0.02), (0, 0.3, 0), (0.11, 0.33, 0.2)]
)
def test_a_share_of_a_tune_is_cut_at_a_round_percentage(low, high, limit):
    table = pd.DataFrame({"wide_leaps": [low, high] * 20, "label": ["song", "reel"] * 20})
    rules = short(table, kind="tunes", attributes="musical")
    assert {*map(str, rules)} == {f"wide_leaps <= {limit} => song", f"wide_leaps > {limit} => reel"}


def test_a_mode_is_preferred_to_a_share_that_does_a_little_better():
    table = pd.DataFrame({"label": ["lament", "march"] * 100, "mode": ["minor", "major"] * 100})
    table["turns"] = np.where(table["label"] == "lament", 0.2, 0.6)
    table.loc[:3, "mode"] = "dorian"
    rules = short(table, kind="tunes", attributes="musical", max_rules=1)
    assert str(rules.for_class("lament")[0]) == "mode = minor => lament"
    assert str(short(table, kind="other", max_rules=1)[0]).startswith("turns")


@seeded
@given(seeds, st.sampled_from([np.float32, np.float64]))
def test_conditions_at_given_limits_cover_the_rows_that_were_counted(seed, dtype):
    frame = tunes(seed, 40)
    data = Dataset(frame.assign(leaps=frame["leaps"].round(1).astype(dtype)))
    words = ShortVocabulary(data, limits={"leaps": (0, 0.3, 0.35, 0.7, 2), "ambitus": (7, 12)})
    grid = Grid(words, np.arange(40))
    for rule in np.arange(len(words.cuts))[:, None]:
        (test,) = grid.conjunction(rule)
        assert grid.covered(rule).tolist() == np.flatnonzero(data.mask([test])).tolist()
        assert test.attribute != "ambitus" or test.value in (7, 12)


def test_a_saved_file_and_the_estimator_predict_alike(tmp_path):
    training, new = mislabelled(1, 0.4), tunes(2).drop(columns="label")
    save_rules(short(training), tmp_path / "rules.json")
    model = ShortRules().fit(training.drop(columns="label"), training["label"])
    predicted = predict(load_rules(tmp_path / "rules.json"), new)["predicted_label"]
    assert predicted.tolist() == model.predict(new).tolist()
    assert (predicted == tunes(2)["label"]).mean() > 0.9


def test_votes_add_up_and_the_default_takes_the_rest():
    def rule(target, column, weight):
        return Rule(target, (Condition(column, ">", 0),), figures={"weight": weight})

    rules = RuleSet([rule("x", "a", 3), rule("y", "b", 2), rule("y", "c", 2)], default="z")
    table = pd.DataFrame([[1, 1, 0], [1, 1, 1], [0, 0, 1], [0, 0, 0]], columns=[*"abc"])
    assert predict(rules, table)["predicted_label"].tolist() == [*"xyyz"]


def test_one_class_alone_leaves_the_other_rows_open():
    table = tunes(3)
    predicted = predict(short(table, target="waltz"), table)["predicted_label"]
    assert predicted.notna().tolist() == (table["label"] == "waltz").tolist()


@seeded
@given(seeds, st.floats(0, 0.9), st.integers(1, 3), st.integers(1, 3))
def test_rules_keep_their_limits_and_are_true_alone(seed, share, most, longest):
    table = mislabelled(seed, share)
    rules = short(table, max_rules=most, max_conditions=longest)
    assert len({(rule.target, frozenset(rule.conditions)) for rule in rules}) == len(rules)
    for rule in rules:
        is_own = table["label"] == rule.target
        assert len(rules.for_class(rule.target)) <= most and 0 < len(rule.conditions) <= longest
        assert is_own[rule.covers(table)].mean() > is_own.mean()
        assert rule.figures["weight"] > 0


@seeded
@given(seeds)
def test_the_order_of_the_rows_changes_nothing(seed):
    table = mislabelled(seed, 0.5)
    assert short(table).to_json() == short(table.sample(frac=1, random_state=seed)).to_json()


@seeded
@given(seeds)
def test_the_compiled_sums_agree_with_masks(seed):
    data, random = Dataset(tunes(seed, 80)), np.random.default_rng(seed)
    grid, values = Grid(ShortVocabulary(data), np.arange(80)), random.random((80, 4))
    masks = np.array([data.mask([cut.condition]) for cut in grid.words.cuts])
    assert pytest.approx(masks @ values) == grid.sums(NO_CONDITIONS, values)[:, 0].T
    rule = random.integers(len(masks), size=(1, 2))
    expected = (masks & masks[rule[0]].all(axis=0)) @ values
    assert pytest.approx(expected) == grid.sums(rule, values)[:, 0].T


def test_noise_gives_rules_of_chance_only():
    runs = [short(mislabelled(seed, 1), trust=True, folds=2) for seed in range(10)]
    assert sum(map(len, runs)) > 10
    assert sum(bool(rules.findings()) for rules in runs) <= 1


def test_a_table_without_anything_to_test_gives_no_rule():
    assert not short(pd.DataFrame({"a": 1.0, "b": None, "label": ["x", "y"] * 10}), trust=True)
