from pathlib import Path

import pandas as pd
import pytest

from musicrules import MusicRulesError, MusicRulesWarning, convert_tunes, read_notes, read_table


@pytest.fixture
def converted(tmp_path, monkeypatch, put, midi):
    """Two collections that both have a ``01.mid``, of which the first is in ``clean``."""
    put(tmp_path / "project/one/01.mid", midi([60, 62, 64, 65]))
    put(tmp_path / "project/two/01.mid", midi([72, 71, 69, 67]))
    monkeypatch.chdir(tmp_path / "project")
    convert_tunes("one", "clean")


def openings():
    return read_notes("clean").groupby("file")["pitch"].first().to_dict()


@pytest.mark.parametrize("has_record", [True, False])
def test_a_namesake_is_added_and_the_users_columns_stay(converted, has_record):
    if not has_record:  # as the first release left it
        Path("clean/.musicrules.json").unlink()
    account = pd.read_csv("clean/converted.csv").assign(title="Mine", Collector="Gow", No="007")
    account.to_csv("clean/converted.csv", sep=";", index=False)
    with pytest.warns(MusicRulesWarning, match=r"01\.mid as 01-2\.mid"):
        convert_tunes("two", "clean")
    for again in ("one", "two"):
        convert_tunes(again, "clean")
    assert openings() == {"01.mid": 60, "01-2.mid": 72}
    rows = read_table("clean/converted.csv")[["file", "title", "Collector", "No"]].fillna("")
    assert rows.to_numpy().tolist() == [["01.mid", "Mine", "Gow", "007"], ["01-2.mid", "", "", ""]]


def test_a_corrected_source_replaces_its_file_after_a_move(converted, tmp_path, monkeypatch, midi):
    monkeypatch.chdir((tmp_path / "project").rename(tmp_path / "moved"))
    Path("one/01.mid").write_bytes(midi([59, 62, 64, 65, 67]))
    convert_tunes("one", "clean")
    assert openings() == {"01.mid": 59}
    assert read_table("clean/converted.csv")["notes"].tolist() == [5]


def test_a_source_that_has_moved_is_not_added_twice(converted):
    convert_tunes(Path("one").rename("first"), "clean")
    assert openings() == {"01.mid": 60}


def test_an_edited_tune_and_a_foreign_account_stay(converted, put):
    edited = Path("clean/01.mid").read_bytes().replace(b"\x90\x3c", b"\x90\x3d")
    put(Path("clean/01.mid"), edited)
    put(Path("other/converted.csv"), "a,b\n1,2\n")
    for folder in ("clean", "other"):
        with pytest.raises(MusicRulesError, match="did not write this"):
            convert_tunes("one", folder)
    assert Path("clean/01.mid").read_bytes() == edited
    assert [path.read_text() for path in Path("other").iterdir()] == ["a,b\n1,2\n"]


def test_an_earlier_collections_failures_stay_listed(converted, cli, put):
    bad = put(Path("one/bad.mid"), "?")
    assert [cli("convert", name, "-o", "clean").status for name in ("one", "two")] == [1, 0]
    assert pd.read_csv("clean.errors.csv")["file"].tolist() == ["bad.mid"]
    put(bad)
    assert cli("convert", "one", "-o", "clean").status == 0
    assert not Path("clean.errors.csv").exists()
