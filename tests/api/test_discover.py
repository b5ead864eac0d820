import json
import random
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError

SCALE = "CDEFGABcdefgab"
KEYS = {0: "C", 1: "D", 3: "F", 4: "G"}


def tune(seed, *, metre=4, shift=0, unit="1/8", times=1):
    """Eight bars that wander through a major scale, ``shift`` degrees above C."""
    dice, degree, bars = random.Random(seed), 0, []
    for _ in range(7):
        notes = []
        for lengths in dice.choices([[2], [1, 1]], k=metre):
            for length in lengths:
                degree = min(max(degree + dice.choice([-2, -1, -1, 1, 1, 2]), 0), 8)
                notes.append(f"{SCALE[degree + shift]}{length}")
        bars.append("".join(notes))
    bars.append(f"{SCALE[shift]}{2 * metre}")
    beat = {"1/8": 4, "1/4": 2}[unit]
    return f"X:1\nM:{metre}/{beat}\nL:{unit}\nK:{KEYS[shift]}\n{'|'.join(bars * times)}|]\n"


@pytest.fixture
def dances(tmp_path, put):
    for number in range(40):
        name, metre = [("waltz", 3), ("march", 4)][number % 2]
        put(tmp_path / f"dances/{name}/{name}{number}.abc", tune(number, metre=metre))
    return tmp_path / "dances"


@pytest.fixture(scope="module")
def pianists(tmp_path_factory):
    from musicrules.studies.bundled import write_performances

    return write_performances(tmp_path_factory.mktemp("pianists"), 1).parent


def noise(seed, rows=300):
    dice = np.random.default_rng(seed)
    table = pd.DataFrame(dice.normal(size=(rows, 6)).round(2), columns=list("abcdef"))
    return table.assign(label=dice.choice(list("xyz"), rows), size=dice.normal(size=rows))


@pytest.mark.parametrize("target", ["label", "size"])
def test_nothing_is_found_in_noise(target):
    assert [len(musicrules.discover(noise(seed), target=target)) for seed in range(8)] == [0] * 8


@pytest.mark.parametrize("output", ["out.json", "out.csv", "out.html", "out"])
def test_finding_nothing_is_a_result(cli, tmp_path, output):
    noise(0).to_csv(tmp_path / "noise.csv", index=False)
    result = cli("discover", tmp_path / "noise.csv", "-o", tmp_path / output)
    assert result.status == 0
    assert result.out.startswith("Nothing was found in 300 rows")
    if output.endswith("json"):
        assert json.loads((tmp_path / output).read_text())["rules"] == []
    elif output.endswith("csv"):
        assert {"sentence", "verdict"} <= set(pd.read_csv(tmp_path / output))
    else:
        assert (tmp_path / output).exists()


@pytest.mark.parametrize("change", [{"shift": 4}, {"unit": "1/4"}, {"times": 2}], ids=str)
def test_a_transcribers_choice_is_no_finding(cli, tmp_path, put, change):
    for number in range(120):
        half, own = [("one", {}), ("other", change)][number % 2]
        put(tmp_path / f"{half}/{number}.abc", tune(number, **own))
    result = cli("discover", tmp_path, "-j", 1)
    assert (result.status, result.out[:30]) == (0, "Nothing was found in 120 tunes")
    assert musicrules.discover(tmp_path, attributes="paper", jobs=1), "the halves do differ"


def test_a_numeric_target_gets_amounts():
    table = noise(1).drop(columns="label")
    table["size"] = (10 + 4 * (table["a"] > 0) + table["size"]).round()
    (rule,) = musicrules.discover(table, target="Size")
    assert (rule.term.attributes, abs(rule.amount)) == (["a"], pytest.approx(4, abs=0.4))
    assert musicrules.discover(table.assign(size=np.sign(table["a"])), target="size").classes


def test_a_mistyped_target_is_named():
    with pytest.raises(MusicRulesError, match="did you mean 'label'"):
        musicrules.discover(noise(0), target=["size", "lable"])
    notes = pd.DataFrame({"int_next": [1, 2], "tempo_ratio": [0.9, 1.1]})
    with pytest.raises(MusicRulesError, match="did you mean 'tempo_ratio'"):
        musicrules.discover(notes, target="tempo_rato")


def test_a_folder_gets_the_report_the_rules_a_table_and_the_data(cli, dances, tmp_path):
    out = tmp_path / "out"
    for _ in range(2):
        result = cli("discover", dances, "-o", out)
        assert result.status == 0
    names = {"report.html", "rules.json", "findings.csv", "tunes.parquet", ".musicrules.json"}
    assert {file.name for file in out.iterdir()} == names
    stored, table = musicrules.load_rules(out / "rules.json"), pd.read_csv(out / "findings.csv")
    assert repr(stored) + "\n" == result.out
    assert table["sentence"].tolist() == [rule.sentence for rule in stored]
    assert set(table["verdict"]) <= {"solid", "tentative"}
    predicted = musicrules.predict(stored, out / "tunes.parquet")
    assert predicted["predicted_label"].tolist() == predicted["label"].tolist()
    (out / "findings.csv").write_text("my notes")
    assert cli("discover", dances, "-o", out).status == 2
    assert (out / "findings.csv").read_text() == "my notes"


def test_a_bad_file_is_listed_and_the_rest_is_studied(cli, dances, tmp_path, put):
    put(dances / "waltz/bad.mid", "?")
    result = cli("discover", dances, "-o", tmp_path / "found.json")
    assert result.status == 1
    assert "in 40 tunes" in result.out
    assert pd.read_csv(tmp_path / "found.errors.csv")["file"].tolist() == ["waltz/bad.mid"]


def test_labels_come_from_a_table_given_found_or_alone(cli, dances, tmp_path):
    flat = tmp_path / "flat"
    flat.mkdir()
    files = [shutil.copy(file, flat) and file for file in sorted(dances.glob("*/*"))]
    alike = cli("discover", flat, "-o", tmp_path / "none.json")
    assert (alike.status, len(musicrules.load_rules(tmp_path / "none.json"))) == (0, 0)
    assert "all have one label" in alike.err
    assert "Nothing was found in 40 tunes" in alike.out
    labels = pd.DataFrame(
        {"file": [f.name for f in files], "label": [f.parent.name for f in files]}
    )
    labels.assign(cited="book.abc#12").to_csv(flat / "labels.csv", index=False)
    expected = cli("discover", dances).out
    assert "waltz" in expected
    for paths in [flat], [flat, flat / "labels.csv"], [flat / "labels.csv"]:
        assert cli("discover", *paths).out == expected


def test_performances_are_studied_in_three_units(pianists):
    found = musicrules.discover(pianists / "manifest.csv", jobs=1)
    assert list(found.tables) == ["notes", "beats", "phrases"]
    for unit, frame in zip(["melody", "beat", "phrase"], found.tables.values(), strict=True):
        alone = musicrules.expression_table(pianists / "manifest.csv", unit=unit, jobs=1)
        pd.testing.assert_frame_equal(frame, alone)
    assert "pedal" not in {measure.name for measure in found.measures}
    firsts = {rule.measure for rule in found.ranked[:5]}
    assert {"tempo_ratio", "velocity_change", "articulation_ratio"} <= firsts
    assert "A note that is repeated is released early." in found._repr_html_()


def test_recordings_are_told_from_tunes(cli, pianists, dances, tmp_path, put):
    from musicrules.collection.telling import holds_performances

    assert holds_performances([pianists])
    assert not holds_performances([dances])
    musicrules.convert_tunes(dances, tmp_path / "midi")
    assert not holds_performances([tmp_path / "midi"])
    for file in (tmp_path / "midi").glob("*/*.mid"):
        shutil.copy(file, dances / file.parent.name)
    assert not holds_performances([dances]), "an export beside its notation is no recording"


def test_recordings_without_scores_are_refused(cli, data):
    result = cli("discover", data / "vienna4x22/midi")
    assert result.status == 2
    assert "no score goes with it" in result.err


@pytest.mark.parametrize("corpus", ["vienna4x22", "folk/europa-extra"])
def test_sentences_are_short_and_free_of_codes(data, corpus):
    found = musicrules.discover(data / corpus)
    sentences = found.to_frame()["sentence"]
    assert len(sentences) >= 5
    assert sentences.str.split().str.len().mean() <= 25
    columns = {name for frame in found.tables.values() for name in frame if "_" in name}
    for sentence in sentences:
        assert columns.isdisjoint(re.findall(r"\w+", sentence))
        assert not re.search(r"[<>=]|\d\.\d{3}|\.0\b", sentence)
