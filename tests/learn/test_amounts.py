import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import MusicRulesError
from musicrules.learn import RuleRegressor


def notes(seed=0, works=8, size=400):
    """Notes whose repeats are 12% longer, and which grow louder by 0.4 a semitone."""
    random, rows = np.random.default_rng(seed), works * size
    table = pd.DataFrame(
        {
            "work": np.repeat([f"w{n}" for n in range(works)], size),
            "onset_quarter": np.tile(np.arange(size), works),
            "bar": np.tile(np.arange(size) // 4 + 1, works).astype(str),
            "dir_next": random.choice(["up", "down", "same"], rows),
            "metr_strength": random.integers(0, 5, rows),
            "pitch_change": random.integers(-12, 13, rows),
        }
    )
    noise = np.exp(random.normal(0, 0.08, rows))
    return table.assign(
        tempo_ratio=np.where(table["dir_next"] == "same", 1.12, 1) * noise,
        velocity_change=0.4 * table["pitch_change"] + random.normal(0, 4, rows),
    )


@pytest.fixture(scope="module")
def learned():
    return musicrules.learn_amounts(notes(), shuffles=19)


def test_planted_rules_are_found_and_no_others(learned):
    flat, graded = learned
    assert (flat.measure, flat.body, flat.per) == ("tempo_ratio", "dir_next = same", None)
    assert (graded.measure, graded.body, graded.per) == ("velocity_change", "true", "pitch_change")
    assert [flat.amount, graded.amount] == pytest.approx([1.12, 0.4], abs=0.025)
    assert [(r.verdict, r.figures["works_holding"]) for r in learned] == [("solid", 8)] * 2


def test_the_file_holds_all_that_a_prediction_needs(learned, tmp_path):
    musicrules.save_rules(learned, file := tmp_path / "rules.json")
    stored = json.loads(file.read_text())
    rule, measure, table = stored["rules"][0], stored["measures"][0], notes(1)
    by_hand = measure["baseline"] * np.where(table["dir_next"] == "same", rule["amount"], 1)
    predicted = musicrules.predict(file, table)["predicted_tempo_ratio"]
    assert predicted.to_numpy() == pytest.approx(by_hand)
    assert musicrules.load_rules(file).to_json() == learned.to_json()


def test_the_order_of_the_rows_changes_nothing(learned):
    shuffled = notes().sample(frac=1, random_state=0)
    assert musicrules.learn_amounts(shuffled, shuffles=19).to_json() == learned.to_json()


def test_nothing_is_found_in_noise():
    table = notes().assign(velocity_change=np.random.default_rng(1).normal(size=3200).cumsum())
    assert not musicrules.learn_amounts(table, "velocity_change")


@pytest.mark.parametrize("works", [1, 3, 12])
def test_intervals_cover_the_truth(works):
    hits = 0
    for seed in range(30):
        rules = musicrules.learn_amounts(
            notes(seed, works, 300), "tempo_ratio", trust=False, jobs=1
        )
        hits += rules[0].figures["amount_low"] <= 1.12 <= rules[0].figures["amount_high"]
    assert hits >= 26


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_every_rule_is_true_when_read_alone(seed):
    random = np.random.default_rng(seed)
    first = random.random(600) < 0.4
    table = pd.DataFrame({"a": first, "b": first ^ (random.random(600) < 0.15)})
    values = table.to_numpy() @ [3, random.uniform(-3, 1)] + random.normal(size=600)
    rules = RuleRegressor().fit(table, values).rules_
    assert rules
    for rule, covered in zip(rules, rules.covers(table), strict=True):
        assert (values[covered].mean() - values[~covered].mean()) * rule.amount > 0


def test_a_rule_leaves_out_the_rows_in_which_it_has_no_effect():
    table = notes()
    chosen = (table["dir_next"] == "same") & (table["metr_strength"] <= 3)
    table["velocity_change"] += 8 * chosen - 0.4 * table["pitch_change"]
    (rule,) = musicrules.learn_amounts(table, "velocity_change", trust=False)
    assert rule.rows(table).index.equals(table.index[chosen])


def test_a_measure_must_be_numbers():
    with pytest.raises(MusicRulesError, match="dir_next holds text"):
        musicrules.learn_amounts(notes(), "dir_next")
