"""Comparing groups, on simulated pianists whose habits are known."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules.errors import MusicRulesError
from musicrules.learn import Condition, Rule
from musicrules.learn.core.rules import rules_from_json
from musicrules.learn.learners.habits.design import less_the_others
from musicrules.tables.scales import Scale

NAMES = ["Ada", "Ben", "Cy", "Dee", "Eve", "Fay"]


def playing(pianists=6, works=4, notes=150, seed=0):
    """All follow each work's own plan, and each performance has a level of its own."""
    random, parts = np.random.default_rng(seed), []
    for work in range(works):
        score = pd.DataFrame({"work": f"w{work}", "onset_quarter": np.arange(notes)})
        score["metr_strength"] = np.resize([4, 2, 3, 2], notes)
        score["next_pitch_change"] = random.choice([-2, -1, 1, 2, 7], notes)
        plan = random.normal(0, 3, (3, notes)) + random.normal(0, 1, (3, 1))
        for name in NAMES[:pianists]:
            own = plan + random.normal(0, 1, (3, notes)) + random.normal(0, 0.2, (3, 1))
            played = {"tempo_ratio": np.exp(0.04 * own[0]), "velocity": 64 + 3 * own[1]}
            played["articulation_ratio"] = 0.7 + 0.04 * own[2]
            parts.append(score.assign(piece=f"{name} {work}", performer=name, **played))
    return pd.concat(parts, ignore_index=True)


def with_habits(table):
    table = table.copy()
    table.loc[table.eval("performer == 'Ada' and next_pitch_change > 2"), "tempo_ratio"] *= 1.1
    table.loc[table["performer"] == "Ben", "articulation_ratio"] += 0.09
    return table


def compare(table, column="performer", **options):
    return musicrules.discover(table, compare=column, **options)


@pytest.fixture(scope="module")
def table():
    return with_habits(playing())


@pytest.fixture(scope="module")
def found(table):
    return compare(table)


def test_planted_habits_are_found_and_nobody_else_gets_their_opposite(found):
    rules = {rule.group: rule for rule in found}
    assert len(found) == 2 and {rule.verdict for rule in found} == {"solid"}
    for name, amount in (("Ada", 1.1), ("Ben", 0.09)):
        figures = rules[name].figures
        assert figures["amount_low"] < amount < figures["amount_high"]
        assert (figures["works"], figures["works_holding"]) == (4, 4)
    assert rules["Ben"].sentence == "Ben plays more legato than the others do."
    assert rules["Ada"].sentence.startswith("Before a leap up")
    assert rules["Ada"].sentence.endswith(", Ada gives a note more time than the others do.")
    assert "Nothing sets apart Cy, Dee, Eve, Fay." in repr(found)


def test_a_stored_habit_applies_to_its_own_group_alone(found, table):
    rules = rules_from_json(found.to_json())
    assert [(r.group, r.sentence) for r in rules] == [(r.group, r.sentence) for r in found]
    assert sorted(found.to_frame()["group"]) == ["Ada", "Ben"]
    predicted = musicrules.predict(rules, table).groupby("performer")[
        "predicted_articulation_ratio"
    ]
    means = predicted.mean()
    assert means["Ben"] - means["Cy"] == pytest.approx(0.09, abs=0.015)
    assert means.drop("Ben").nunique() == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (
            musicrules.predict(rules, table[table["performer"] == "Cy"])["rules_fired"].isna().all()
        )


def test_the_order_of_the_rows_changes_nothing(found, table):
    again = compare(table.sample(frac=1, random_state=1))
    assert repr(again) == repr(found)


def test_pianists_that_are_alike_rarely_get_a_finding():
    assert sum(bool(compare(playing(notes=40, seed=seed))) for seed in range(12)) <= 1


def test_one_odd_performance_is_no_habit():
    table = playing()
    table.loc[table["piece"] == "Cy 0", "velocity"] += 30
    assert not compare(table)


def test_a_pianist_who_plays_only_the_loud_works_is_not_loud():
    table = playing(works=6)
    is_loud = table["work"] < "w3"
    table.loc[is_loud, "velocity"] += 30
    assert not compare(table[is_loud | (table["performer"] != "Ada")])


def test_a_finding_from_one_work_says_so():
    rules = {rule.group: rule for rule in compare(with_habits(playing(works=1, notes=400)))}
    assert rules["Ben"].extent.endswith("in the one piece compared.")
    assert {rule.verdict for rule in rules.values()} == {"tentative"}


def test_two_pianists_differ_in_one_fact():
    table = playing(pianists=2)
    table.loc[table.eval("performer == 'Ben' and metr_strength == 4"), "velocity"] += 25
    (rule,) = compare(table)
    assert rule.sentence.endswith("Ben plays a note louder than the other performer does.")
    assert rule.amount == pytest.approx(25, abs=1)


def test_composers_are_compared_work_against_work():
    table = playing(pianists=1, works=13, notes=60)
    number = table["work"].str[1:].astype(int)
    table["composer"] = np.array(["Bach", "Chopin", "Haydn", "Ravel"])[number // 4]
    table.loc[table["composer"].isin(["Chopin", "Ravel"]), "velocity"] += 30
    found = compare(table, "composer")
    said = "In the pieces by Chopin, pianists play the melody louder than in the other pieces."
    assert said in [rule.sentence for rule in found]
    assert "too little to judge Ravel." in repr(found)


def test_a_note_is_compared_with_each_other_group_once():
    groups, places = np.array([[0, 1, 1, 2, 0, -1], [0, 0, 0, 0, 1, 1]])
    differences = less_the_others(np.array([10.0, 2, 4, 5, 7, 1]), groups, places)
    np.testing.assert_allclose(differences, [10 - 4, 2 - 7.5, 4 - 7.5, 5 - 6.5, np.nan, np.nan])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("performr", "x", "no column 'performr'; did you mean 'performer'"),
        ("performer", None, "the column performer is empty"),
        ("performer", "Ada", "only the value 'Ada'"),
    ],
)
def test_a_column_without_groups_is_refused(table, column, value, message):
    with pytest.raises(MusicRulesError, match=message):
        compare(table.assign(performer=value), column)


def test_a_table_that_is_not_of_playing_is_refused():
    with pytest.raises(MusicRulesError, match="needs performances"):
        compare(pd.DataFrame({"kind": ["a", "b"] * 9, "size": range(18)}), "kind")


def test_a_group_needs_its_condition_in_a_rule_file():
    rule = {"measure": "velocity", "group": "Ada", "conditions": [], "amount": 3}
    with pytest.raises(MusicRulesError, match="first condition"):
        rules_from_json(json.dumps({"rules": [rule]}))


def test_tempo_is_said_in_per_cent_and_a_number_is_no_name():
    rule = Rule(
        "tempo_bpm",
        (Condition("performer", "=", "7"),),
        amount=0.88,
        kind="beats",
        group="7",
        scale=Scale(ratio=True),
    )
    assert rule.sentence == "Performer 7 plays slower than the others do."
    assert rule.extent == "By about 12%."


@settings(max_examples=10, deadline=None, derandomize=True)
@given(
    st.integers(2, 4), st.integers(1, 4), st.integers(1, 30), st.floats(0, 0.9), st.integers(0, 9)
)
def test_any_gaps_give_rules_whose_intervals_hold_their_amounts(pianists, works, notes, gaps, seed):
    table, random = with_habits(playing(pianists, works, notes, seed)), np.random.default_rng(seed)
    table.loc[random.random(len(table)) < gaps, ["tempo_ratio", "articulation_ratio"]] = np.nan
    for rule in compare(table):
        assert rule.figures["amount_low"] < rule.amount < rule.figures["amount_high"]
        assert rule.figures["p_value"] <= 0.05
