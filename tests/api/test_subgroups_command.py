"""``subgroups``, ``subgenres`` and ``reproduce folk`` as users run them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning, find_subgenres, find_subgroups
from musicrules.folk.features.registry import FEATURES


@pytest.fixture
def table():
    """Four in five of the rows with c0 and c1 both high are reels, and no others."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((600, 12))).add_prefix("c")
    is_reel = (frame.c0 > 0.5) & (frame.c1 > 0.5) & (random.random(600) < 0.8)
    return frame.assign(label=np.where(is_reel, "reel", "song"))


def test_a_real_rule_is_significant_and_stable_and_a_chance_rule_is_not(table):
    rule = find_subgroups(table, "reel")[0]
    assert sorted(map(str, rule.conditions)) == ["c0 = H", "c1 = H"]
    assert (rule.figures["p_value"], rule.figures["stability"]) == (0.01, 1)
    assert rule.figures["precision_low"] < 0.8 < rule.figures["precision_high"]
    assert rule.figures["held_out_precision"] == pytest.approx(0.8, abs=0.07)

    chance = find_subgroups(table.assign(label=np.roll(table.label, 1)), "reel")
    assert min(rule.figures["p_value"] for rule in chance) > 0.05
    assert chance.summary["reel"]["held_out_precision"] < 1.3 * (table.label == "reel").mean()


def test_trust_and_threads_change_no_rule(table):
    one, two = (find_subgroups(table, shuffles=9, jobs=jobs) for jobs in (1, 2))
    assert one.to_json() == two.to_json()
    assert one.rules == find_subgroups(table, trust=False).rules


def test_a_group_is_no_attribute_and_shows_a_habit(table):
    table["book"] = np.where(table.label == "reel", "one", np.resize(["one", "two"], 600))
    found = find_subgroups(table, "reel", group="book", trust=False)
    assert "book" not in found.attributes
    assert found[0].figures["largest_group_share"] == 1


def test_rows_without_a_class_are_left_out_with_a_note(table):
    table.loc[:99, "label"] = None
    with pytest.warns(MusicRulesWarning, match="100"):
        found = find_subgroups(table, shuffles=3)
    assert found.rules == find_subgroups(table[100:], trust=False).rules


@pytest.mark.parametrize("exact", [False, True])
def test_a_table_with_nothing_to_test_gives_no_rules(exact):
    found = find_subgroups(pd.DataFrame({"a": [1, 1], "b": None, "label": ["x", "y"]}), exact=exact)
    assert not found and "p(C|A,B)" in found.to_frame() and "no rule" in str(found)


def test_the_rule_file_carries_its_thresholds_to_another_table(table, cli, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    run = cli("subgroups", tmp_path / "t.csv", "--max-rules", 1, "-o", tmp_path / "r.json")
    assert run.status == 0 and "=> reel" in run.out and "whose c0 is above 0.5" in run.out
    other = pd.DataFrame({"c0": [0.7, 0.8, 0.9], "c1": [0.9, 0.7, 0.1], "label": "reel"})
    scored = musicrules.evaluate(tmp_path / "r.json", table[:0].merge(other, how="right"))
    assert scored.set_index("class").loc["reel", "tp"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--exact", "--max-conditions", 4], "max_conditions"),
        (["--gamma", 0.5], "multiplicative"),
        (["--exact", "--covering", "additive"], "CN2-SD"),
        (["--target", "c0"], "600 different values"),
        (["--target", "polka"], "polka"),
        (["--group", "nobody"], "nobody"),
    ],
)
def test_a_bad_option_is_one_line(table, cli, tmp_path, arguments, cause):
    table.to_csv(tmp_path / "t.csv", index=False)
    run = cli("subgroups", tmp_path / "t.csv", *arguments)
    assert run.status == 2 and cause in run.err and run.err.count("\n") == 1


def test_an_expression_table_is_mined_one_label_column_at_a_time(data):
    notes = musicrules.expression_table(data / "vienna4x22/match/Mozart_K331_1st-mov_p01.match")
    with pytest.raises(MusicRulesError, match="timing, dynamics, articulation"):
        find_subgroups(notes)
    with pytest.warns(MusicRulesWarning, match="articulation"):
        rule = find_subgroups(notes, "portato", shuffles=3)[0]
    assert rule.counts.tp == (rule.rows(notes).articulation == "portato").sum()


def test_a_misspelt_option_is_refused(table):
    with pytest.raises(MusicRulesError, match="beam_width"):
        find_subgroups(table, beam=3)


@pytest.mark.parametrize("labels", [None, ["Eire"], ["Eire", "Alba"]])
def test_subgenres_are_written_with_their_rows(labels, cli, tmp_path):
    long = np.arange(400) % 4 == 0
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)) + 20 * long[:, None])
    frame = frame.add_prefix("c")
    if labels:
        frame["label"] = np.repeat(labels, 400 // len(labels))
    frame.to_csv(tmp_path / "t.csv", index=False)
    chosen = ["--target", "eire"] if labels else []
    assert cli("subgenres", tmp_path / "t.csv", *chosen, "-o", tmp_path / "s.csv").status == 0
    written, name = pd.read_csv(tmp_path / "s.csv"), "Eire" if labels else "subgenre"
    assert len(written) == 400 // len(labels or [1])
    assert list(written.subgenre) == [f"{name} {1 + row}" for row in long[: len(written)]]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("name", ["vote", "breast-cancer", "mushroom", "soybean"])
def test_the_first_rules_equal_the_exhaustive_reference(data, name, exact):
    frame = musicrules.read_table(data / f"tables/{name}.csv").drop(columns="fold")
    options = {"exact": exact, "max_conditions": 2, "max_rules": 1, "trust": False}
    found = find_subgroups(frame, nominal=list(frame), **options).to_frame().set_index("class")
    reference = pd.read_csv(data / "tables/wracc_reference.csv").query("table == @name")
    for column in ("wracc", "covered", "positives"):
        assert list(found.loc[reference["class"], column]) == pytest.approx(list(reference[column]))


@pytest.fixture(scope="module")
def europa(data):
    folder = data / "folk/europa"
    labels = {"labels": folder / "tunes.csv", "label_column": "region"}
    return musicrules.feature_table(folder, jobs=1, **labels)


def test_each_regions_first_rule_is_the_best_of_all_pairs(europa):
    columns = []
    for feature in FEATURES:
        values = europa[feature.name]
        if feature.kind == "numeric":
            columns += [values > values.mean(), values <= values.mean()]
        else:
            columns += [values == value for value in values.dropna().unique()]
    masks = np.array(columns, float)
    found = find_subgroups(europa, trust=False)
    assert len(found.classes) == 6
    for region in found.classes:
        positive = (europa.label == region).to_numpy()
        best = (masks * (positive - positive.mean()) @ masks.T).max() / len(europa)
        assert found.for_class(region)[0].figures["wracc"] == pytest.approx(best)


def test_irish_subgenres_follow_the_dance_types_better_than_metre_does(europa):
    members = find_subgenres(europa.drop(columns="type"), "Ireland").members
    types = europa["type"][members.index].str.lower().str.replace("double| ", "", regex=True)
    known = types.notna()
    assert known.sum() == 507
    by_metre = adjusted_rand_score(types[known], members.J_meter[known])
    assert adjusted_rand_score(types[known], members.subgenre[known].fillna("")) > by_metre > 0.78


def test_reproduce_folk_sets_the_papers_numbers_beside_ours(europa, cli, tmp_path):
    musicrules.write_table(europa, tmp_path / "t.parquet")
    run = cli("reproduce", "folk", tmp_path / "t.parquet", "-o", tmp_path / "out")
    assert run.status == 0 and run.out.strip() == (tmp_path / "out/README.md").read_text().strip()
    counts = pd.read_csv(tmp_path / "out/table1.csv", index_col="class")
    assert counts.loc["France", ["tunes", "paper_tunes"]].tolist() == [163, 404]
    scored = pd.read_csv(tmp_path / "out/paper_rules.csv", index_col=["class", "source"])
    # The share of 7/8 in the collection's own description, and in the paper.
    assert scored.loc["SE_Europe", "p(A|C)"].round(2).tolist() == [0.17, 0.21]
    beams = pd.read_csv(tmp_path / "out/beam_widths.csv")
    assert len(beams) == 18 and (beams.first_wracc <= beams.best_possible_wracc).all()
