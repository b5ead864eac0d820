import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import MusicRulesError
from musicrules.learn import RuleRegressor
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.learners.amounts.familiar import AmountVocabulary
from musicrules.learn.learners.amounts.histograms import Histograms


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


def test_of_two_conditions_that_fit_alike_the_familiar_one_is_chosen():
    for seed in range(5):
        table = notes(seed)
        is_misread = np.random.default_rng(seed).random(len(table)) < 0.01
        table["int_next"] = np.where(table["dir_next"] == "same", 0, 2)
        table.loc[is_misread, "dir_next"] = "up"
        (rule,) = musicrules.learn_amounts(table, "tempo_ratio", trust=False)
        assert rule.body == "dir_next = same"


def test_an_unfamiliar_limit_is_found_if_the_notes_follow_it():
    table = notes()
    table["velocity_change"] += 5 * (table["pitch_change"] >= 4) - 0.4 * table["pitch_change"]
    (rule,) = musicrules.learn_amounts(table, "velocity_change", trust=False)
    assert (rule.body, rule.amount) == ("pitch_change >= 4", pytest.approx(5, abs=0.4))


@pytest.mark.parametrize("amounts", [[9, 9, 0, 0, 0, 0, 0, 0], [9, 9, 9, 9, 9, -2, -2, -2]])
def test_what_only_some_works_show_is_no_finding(amounts):
    table = notes()
    table["velocity_change"] += np.repeat(amounts, 400) * (table["dir_next"] == "same")
    rules = musicrules.learn_amounts(table, "velocity_change", trust=False)
    assert [r.term.attributes for r in rules if "minor" not in r.figures] == [["pitch_change"]]


def test_what_most_works_contradict_is_no_rule_at_all():
    table, amounts = notes(), [20, 20, 20, -3, -3, -3, -3, -3]
    table["velocity_change"] += np.repeat(amounts, 400) * (table["dir_next"] == "same")
    rules = musicrules.learn_amounts(table, "velocity_change", trust=False)
    assert [rule.term.attributes for rule in rules] == [["pitch_change"]]


def test_what_occurs_in_few_works_helps_to_predict():
    table = notes(works=12)
    has_trill = (table.index < 1200) & (table.index % 7 == 0)
    table["ornament"] = np.where(has_trill, "trill", "none")
    table["velocity_change"] += 9 * has_trill
    found = musicrules.discover(table, target="velocity_change", jobs=1)
    finding, filler = found
    assert (found.ranked, finding.per, filler.body) == (
        [finding],
        "pitch_change",
        "ornament = trill",
    )
    assert filler.amount == pytest.approx(9, abs=1)


def test_two_works_that_differ_in_an_amount_still_have_the_rule():
    table = notes(works=2)
    table["tempo_ratio"] *= np.where((table["dir_next"] == "same") & (table.index < 400), 1.05, 1)
    (rule,) = musicrules.learn_amounts(table, "tempo_ratio", trust=False)
    assert 1.1 < rule.figures["amount_low"] < rule.figures["amount_high"] < 1.2


def test_a_work_with_many_pianists_counts_as_one_of_average_size():
    table = notes(works=6).assign(piece=lambda t: t["work"])
    table["velocity_change"] = np.repeat([10.0, 4, 4, 4, 4, 4], 400) * (table["metr_strength"] == 4)
    others = [table[:400].assign(piece=f"pianist {n}") for n in range(6)]
    (rule,) = musicrules.learn_amounts(pd.concat([table, *others]), "velocity_change", trust=False)
    # Twelve performances of six works: the first counts twice, so (2 * 10 + 5 * 4) / 7.
    assert rule.amount == pytest.approx(40 / 7, abs=0.2)


def test_a_slight_rule_predicts_but_is_listed_only_if_it_is_all_there_is():
    table = notes(size=2000)
    table["velocity_change"] += 0.7 * (table["dir_next"] == "same")
    found = musicrules.discover(table, target="velocity_change", jobs=1)
    assert [(r.per, r.figures.get("minor")) for r in found] == [("pitch_change", None), (None, 1)]
    assert found.ranked == [found[0]]
    table["velocity_change"] -= 0.4 * table["pitch_change"]
    (alone,) = musicrules.discover(table, target="velocity_change", jobs=1).ranked
    assert alone.body == "dir_next = same"


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_the_sums_under_each_cut_are_those_of_its_rows(seed):
    random = np.random.default_rng(seed)
    numbers = random.choice([0, 0, 0, 1, 2.5, np.nan], (50, 2))
    data = Dataset(pd.DataFrame(numbers).assign(word=random.choice(["a", "b", "c", None], 50)))
    words, weights = AmountVocabulary(data), random.normal(size=50) + 1j
    histograms, first = Histograms(words, np.arange(50)), words.cuts[0].condition
    expected = [weights[data.mask([first, cut.condition])].sum() for cut in words.cuts]
    assert histograms.under_cuts(histograms.in_bins((0,), weights)) == pytest.approx(expected)


def test_a_measure_must_be_numbers():
    with pytest.raises(MusicRulesError, match="dir_next holds text"):
        musicrules.learn_amounts(notes(), "dir_next")
