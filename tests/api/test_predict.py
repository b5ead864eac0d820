import json

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import Condition, Counts, MusicRulesError, Rule, RuleSet

SCORE = "X:1\nM:4/4\nL:1/4\nK:C\nCCEG|c4|\n"


def when(attribute, op, value):
    return [{"attribute": attribute, "op": op, "value": value}]


AMOUNTS = {
    "rules": [
        {"measure": "tempo_ratio", "conditions": when("int_next", "=", 0), "amount": 1.2},
        {"measure": "tempo_ratio", "conditions": when("metr_strength", ">", 3), "amount": 1.5},
        {"measure": "velocity_change", "conditions": [], "amount": 0.5, "per": "pitch_change"},
        {"class": "staccato", "conditions": when("int_next", "=", 0)},
    ]
}


@pytest.fixture
def amounts(tmp_path, put):
    return put(tmp_path / "rules.json", json.dumps(AMOUNTS))


def test_a_score_without_a_recording(amounts, tmp_path, put):
    rows = musicrules.predict(amounts, put(tmp_path / "a.abc", SCORE))
    assert rows["pitch"].tolist() == [60, 60, 64, 67, 72]
    assert rows["predicted_tempo_ratio"].tolist() == pytest.approx([1.8, 1, 1, 1, 1.5])
    assert rows["predicted_velocity_change"].tolist() == [0, 0, 2, 1.5, 2.5]
    assert rows["predicted_articulation"].fillna("").tolist() == ["staccato", "", "", "", ""]
    assert rows["rules_fired"].tolist() == ["1; 2; 4", "3", "3", "3", "2; 3"]


def test_a_bad_file_does_not_stop_the_others(amounts, tmp_path, put, cli):
    put(tmp_path / "scores/a.abc", SCORE)
    put(tmp_path / "scores/b.musicxml", "?")
    result = cli("predict", amounts, tmp_path / "scores", "-o", tmp_path / "out.csv")
    assert result.status == 1
    assert "b.musicxml" in result.err
    assert len(pd.read_csv(tmp_path / "out.csv")) == 5


def test_a_table_keeps_its_order_and_its_measurements_decide_nothing(amounts):
    notes = {"int_next": [2, 0], "metr_strength": [1, 1], "pitch_change": [-4, 0]}
    table = pd.DataFrame(notes, index=[7, 3])
    plain = musicrules.predict(amounts, table)
    assert plain["predicted_tempo_ratio"].to_dict() == {7: 1, 3: 1.2}
    measured = musicrules.predict(amounts, table.assign(tempo_ratio=[9, 0.1]))
    pd.testing.assert_frame_equal(measured.drop(columns="tempo_ratio"), plain)


def test_each_unit_has_its_own_rules(tmp_path, put):
    rules = [
        {"measure": "relative_loudness", "kind": kind, "conditions": [], "amount": amount}
        for kind, amount in (("beats", 1), ("bars", 2))
    ]
    file = put(tmp_path / "r.json", json.dumps({"rules": rules}))
    score = put(tmp_path / "a.abc", SCORE)
    assert musicrules.predict(file, score)["predicted_relative_loudness"].tolist() == [1] * 8
    bars = musicrules.predict(file, score, unit="bar")
    assert bars["predicted_relative_loudness"].tolist() == [2, 2]
    assert bars["rules_fired"].tolist() == ["2", "2"]
    with pytest.raises(MusicRulesError, match="no rules for the unit phrase"):
        musicrules.predict(file, score, unit="phrase")


def test_the_surer_rule_decides_and_the_rest_go_to_the_class_most_missed():
    rules = RuleSet(
        [
            Rule("jig", (Condition("a", ">", 0),), Counts(6, 20, 3, 10)),
            Rule("reel", (Condition("a", ">", 1),), Counts(9, 10, 0, 20)),
        ],
        summary={"jig": Counts(6, 20, 3, 10).figures(), "reel": Counts(9, 10, 0, 20).figures()},
        settings={"target_column": "dance"},
    )
    rows = musicrules.predict(rules, pd.DataFrame({"a": [0, 1, 2, np.nan]}))
    assert rows["predicted_dance"].tolist() == ["jig", "jig", "reel", "jig"]


def test_tunes(tmp_path, put):
    put(tmp_path / "tunes/narrow.abc", "X:1\nL:1/4\nK:C\nCDCD|CDC2|\n")
    put(tmp_path / "tunes/wide.abc", SCORE)
    rules = RuleSet([Rule("wide", (Condition("ambitus", ">", 7),))], default="narrow")
    rows = musicrules.predict(rules, tmp_path / "tunes")
    assert rows["predicted_label"].tolist() == ["narrow", "wide"]


def test_rules_of_another_table_cannot_be_tried_on_music(tmp_path, put):
    rules = RuleSet([Rule("yes", (Condition("outlook", "=", "sunny"),))])
    with pytest.raises(MusicRulesError, match="outlook, which musicrules does not compute"):
        musicrules.predict(rules, put(tmp_path / "a.abc", SCORE))


@pytest.mark.parametrize("unit", ["melody", "note", "beat", "bar", "phrase"])
def test_a_saved_table_names_its_score_from_its_own_folder(unit, tmp_path, put):
    rules = {"rules": [{"measure": "tempo_ratio", "conditions": [], "amount": 1.2}]}
    score, saved = put(tmp_path / "scores/a.abc", SCORE), tmp_path / "out.csv"
    rows = musicrules.predict(put(tmp_path / "rules.json", json.dumps(rules)), score, unit=unit)
    musicrules.write_table(rows, saved)
    assert set(pd.read_csv(saved)["score_file"]) == {"scores/a.abc"}
    assert set(musicrules.read_table(saved)["score_file"]) == set(rows["score_file"])
