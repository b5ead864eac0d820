import zipfile

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.folk.features.registry import FEATURES
from musicrules.folk.similarity.fingerprint import fingerprint
from musicrules.folk.similarity.variants import find_duplicates
from musicrules.model.tune import TUNE_NOTE, Tune

JIG = "D|GAB cBA|Bdg fed|ecA BGE|FAd D2F|GBd ceg|fdB cAF|GEC B,DF|G3 G2|]"
TUNES = {
    "Ireland/book.abc": f"X:1\nT:=Jig\nM:6/8\nK:G\n{JIG}\n\nX:2\nM:2/4\nK:Am\nA4|(7ABcdefg a6|e8:|",
    "Wales/higher.abc": f"X:1\nM:6/8\nK:G transpose=2\n{JIG}",
    "Wales/variant.ABC": f"X:1\nM:6/8\nK:G\n{JIG.replace('ceg', 'c2e')}",
    "Wales/free.abc": "X:1\nK:none\nCz Ez Gz cz Gz Ez Dz Cz|",
    "Wales/broken.mid": "not MIDI",
}


@pytest.fixture
def corpus(tmp_path):
    for name, text in TUNES.items():
        path = tmp_path / "tunes" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "tunes"


def features(path, files):
    table = musicrules.feature_table(path, jobs=1).set_index("file").loc[list(files)]
    return table[["label", *(feature.name for feature in FEATURES)]].reset_index(drop=True)


def test_check(corpus, cli, tmp_path):
    result = cli("check", corpus, "-j", 1, "-o", tmp_path / "found.csv")
    found = pd.read_csv(tmp_path / "found.csv", dtype=str, keep_default_na=False)
    assert result.status == 1
    assert "Exact duplicates: 1" in result.out
    assert found[["label", "tunes"]][:2].to_numpy().tolist() == [["Wales", "3"], ["Ireland", "2"]]
    assert found[["finding", "file", "other_file"]][2:].to_numpy().tolist() == [
        ["unreadable", "Wales/broken.mid", ""],
        ["duplicate", "Wales/higher.abc#1", "Ireland/book.abc#1"],
        ["near_duplicate", "Wales/variant.ABC#1", "Ireland/book.abc#1"],
        ["no_metre", "Wales/free.abc#1", ""],
        ["no_key", "Wales/free.abc#1", ""],
    ]
    assert found["detail"][3] == "transposed by +2 semitones; the labels differ"


def test_planted_variants_are_found_among_many_tunes():
    chance = np.random.default_rng(0)
    melodies = list(np.cumsum(chance.integers(-3, 4, (2000, 80)), axis=1))
    for original in [*range(50), *[50] * 30]:
        variant = melodies[original] + 5
        variant[chance.integers(0, 80, 2)] += 1
        melodies.append(variant)
    prints = []
    for pitches in melodies:
        notes = np.zeros(80, TUNE_NOTE)
        notes["pitch"] = pitches
        prints.append(fingerprint(Tune("", 480, notes)))
    found = find_duplicates(prints)
    assert [duplicate.position for duplicate in found] == list(range(2000, 2080))
    assert [duplicate.original for duplicate in found[:50]] == list(range(50))


@pytest.mark.filterwarnings("ignore::musicrules.errors.MusicRulesWarning")
def test_convert_keeps_folders_and_features(corpus, cli, tmp_path):
    assert cli("convert", corpus, "-o", tmp_path / "clean", "-j", 1).status == 1
    account = musicrules.read_table(tmp_path / "clean" / "converted.csv")
    assert account["file"].tolist()[:2] == ["Ireland/book_1.mid", "Ireland/book_2.mid"]
    assert account["title"][0] == "=Jig"
    assert "Wales/broken.mid" in (tmp_path / "clean.errors.csv").read_text()
    before = features(corpus, account["source"])
    pd.testing.assert_frame_equal(features(tmp_path / "clean", account["file"]), before)


def test_converting_real_files_changes_no_feature(data, tmp_path):
    account = musicrules.convert_tunes(data / "folk/raw/abc2midi", tmp_path / "abc2midi", jobs=1)
    before = features(data / "folk/raw/abc2midi", account["source"])
    pd.testing.assert_frame_equal(features(tmp_path / "abc2midi", account["file"]), before)


def test_convert_replaces_only_its_own_files(corpus, cli):
    ireland = corpus / "Ireland"
    for _ in range(2):
        assert cli("convert", ireland, "-o", ireland / "clean", "-j", 1).status == 0
    assert len(list(ireland.rglob("*.mid"))) == 2
    assert "also an input" in cli("convert", ireland / "clean", "-o", ireland / "clean").err
    (ireland / "clean" / "book_1.mid").write_text("mine")
    assert "did not write this" in cli("convert", ireland / "book.abc", "-o", ireland / "clean").err
    assert (ireland / "clean" / "book_1.mid").read_text() == "mine"


def test_archive_members_stay_in_the_folder_and_apart(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("/x/t.abc", "x/T.abc", "../../up.abc"):
            archive.writestr(name, TUNES["Wales/higher.abc"])
    account = musicrules.convert_tunes(tmp_path / "a.zip", tmp_path / "in" / "out", jobs=1)
    assert {"a/up_1.mid", "a/x/T_1.mid", "a/x/t_1-2.mid"} == set(account["file"])
    assert all(tmp_path / "in" / "out" in path.parents for path in tmp_path.rglob("*.mid"))
