import json

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.api.comparisons import cross_validate, precision_curve
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesWarning
from musicrules.expression.registry import PAPER_ATTRIBUTES
from musicrules.learn import RuleSet
from musicrules.studies.widmer.published import TL2


@pytest.fixture
def tunes(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "beats": random.choice([2, 3, 4], 300),
            "noise": random.integers(9, size=300),
            "book": random.choice(["one", "two"], 300),
        }
    )
    frame["Class"] = np.where(frame["beats"] == 3, "waltz", "march")
    frame.loc[:9, "Class"] = None
    frame.to_csv(tmp_path / "tunes.csv", index=False)
    return tmp_path / "tunes.csv"


@pytest.fixture(scope="module")
def batik(data):
    return musicrules.expression_table(data / "batik/match", jobs=1)


@pytest.mark.parametrize("learner", ["plcg", "rl", "ripper", "plcg-ripper", "plcg-both", "search"])
def test_rules_then_evaluate(cli, tunes, tmp_path, learner):
    rules, scores = tmp_path / "rules.json", tmp_path / "scores.csv"
    limit = ["--min-precision", 1] if learner == "search" else []
    learned = cli("rules", tunes, "--target", "waltz", "--learner", learner, *limit, "-o", rules)
    assert learned.status == 0 and "p = 0.01; stability 100%" in learned.out
    assert json.loads(rules.read_text())["settings"]["learner"] == learner
    assert cli("evaluate", rules, tunes, "-o", scores).status == 0
    waltzes = (pd.read_csv(tunes)["Class"] == "waltz").sum()
    row = pd.read_csv(scores).iloc[0]
    assert row[["class", "tp", "positives", "fp", "negatives"]].tolist() == [
        "waltz",
        waltzes,
        waltzes,
        0,
        290 - waltzes,
    ]


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        (None, ["march", "waltz"]),
        ("WALTZ", ["waltz"]),
        ("book", ["one", "two"]),
        ("Book=two", ["two"]),
        ("waltz, march", ["waltz", "march"]),
    ],
)
def test_a_target_is_a_class_or_a_column(tunes, target, classes):
    assert musicrules.learn_rules(tunes, target, trust=False).classes == classes


def test_nominal_ignore_and_group(tunes):
    (rule,) = musicrules.learn_rules(tunes, "waltz", nominal="beats", group="book")
    assert str(rule) == "beats = 3 => waltz"
    assert rule.figures["groups_holding"] == 2
    assert "beats" not in musicrules.learn_rules(tunes, learner="rl", ignore="beats").attributes


def test_threads_never_change_a_result(tunes):
    one, two = (
        musicrules.learn_rules(tunes, "book", "rl", min_precision=0.6, jobs=n).to_json()
        for n in (1, 2)
    )
    assert one == two and "p_value" in one


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "polka"], "neither a column nor a class"),
        (["--learner", "c45"], "is no learner"),
        (["--max-rules", 3], "option of the learner search"),
        (["--min-precision", 70], "from 0 to 1"),
        (["--ignore", "beets"], "did you mean 'beats'"),
        (["--ignore", "beats,noise,book"], "no attributes"),
        (["--counter-examples", "opposite"], "do not apply"),
        (["--folds", 1], "folds must be"),
        (["--curve", "--learner", "rl"], "PLCG's tree"),
        (["-o", "rules.pickle"], "must end in"),
    ],
)
def test_a_bad_option_gives_one_line(cli, tunes, options, message):
    result = cli("rules", tunes, *options)
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1


def test_a_word_among_numbers_is_not_taken_for_a_category():
    frame = pd.DataFrame({"tempo": [*map(str, range(60, 99)), "unknown"], "label": ["a", "b"] * 20})
    with pytest.raises(musicrules.MusicRulesError, match="numbers and the text 'unknown'"):
        musicrules.learn_rules(frame)


def test_typed_rules_are_scored_by_group_and_by_rule(tmp_path):
    rules = [
        {"class": "Jig", "conditions": [{"attribute": "beats", "op": op, "value": 6}]}
        for op in ("=", ">=")
    ]
    (tmp_path / "typed.json").write_text(json.dumps({"rules": rules}), encoding="utf-8-sig")
    frame = pd.DataFrame(
        {
            "beats": [6, 9, 6, 4],
            "label": ["jig", "jig", "reel", "reel"],
            "book": ["a", "b", "b", None],
        }
    )
    by_book = musicrules.evaluate(tmp_path / "typed.json", frame, by="book")
    assert by_book[["tp", "fp", "negatives"]].to_numpy().tolist() == [
        [1, 0, 0],
        [1, 1, 1],
        [0, 0, 1],
    ]
    assert musicrules.evaluate(tmp_path / "typed.json", frame, per_rule=True)["tp"].tolist() == [
        1,
        2,
    ]


def test_cross_validation_is_paired_and_held_out(tunes):
    folds = cross_validate(tunes, "waltz", "rl,ripper", per_fold=True)
    assert len(folds) == 10 and (folds["precision"] == 1).all()
    assert (folds.groupby("fold")["positives"].nunique() == 1).all()
    unique = pd.DataFrame({"name": [f"t{n}" for n in range(60)], "label": ["a", "b"] * 30})
    assert musicrules.learn_rules(unique, "a", "rl").summary["a"]["coverage"] == 1
    assert cross_validate(unique, "a", "rl")["tp"].tolist() == [0]


def test_performances_of_one_score_are_resampled_together():
    notes = pd.DataFrame(
        {
            "piece": list("aabbcc"),
            "pitch": [60, 62, 70, 72, 60, 62],
            "score_id": "n",
            "timing": None,
        }
    )
    assert open_table(notes, "notes").kind.resampling_units(notes).factorize()[0].tolist() == [
        0,
        0,
        1,
        1,
        0,
        0,
    ]


def test_the_papers_rule_holds_for_batik(batik):
    (score,) = musicrules.evaluate(RuleSet([TL2]), batik).itertuples()
    assert 0.13 <= score.coverage <= 0.18 and score.precision >= 0.76


def test_the_defaults_rediscover_it(batik):
    rules = musicrules.learn_rules(batik, "ritardando")
    assert len(rules) <= 8 and rules.summary["ritardando"]["precision"] >= 0.7
    explained = TL2.covers(batik) & (batik["timing"] == "ritardando")
    assert rules.covers(batik).any(axis=0)[explained].mean() >= 0.8
    assert set(rules.attributes) <= {column.name for column in PAPER_ATTRIBUTES}
    assert rules.rendering
    relabelled = batik.assign(label_settings="timing_threshold=0.05")
    with pytest.warns(MusicRulesWarning, match="timing_threshold"):
        musicrules.evaluate(rules, relabelled)


def test_coverage_is_traded_against_precision(batik):
    loose, strict = precision_curve(batik, "staccato", precisions=[0.6, 0.9]).itertuples()
    assert loose.coverage > strict.coverage and strict.precision >= 0.9 > loose.precision >= 0.6
    assert strict.held_out_precision > loose.held_out_precision
