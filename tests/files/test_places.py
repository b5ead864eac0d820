"""Stored tables name none of the user's folders, and find their music after a move."""

import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules import MusicRulesError, read_table, write_table
from musicrules.files.places import Places

PITCHES = [60, 62, 64, 65, 67, 69, 71, 69, 67, 65, 64, 62, 60, 64, 67, 60]
SCORE = "X:1\nL:1/4\nK:C\nCDEF|GABA|GFED|CEGC|\n"


@pytest.fixture
def music(tmp_path, put, midi):
    folder = tmp_path / "project/secret/secret too/tunes"
    put(folder / "North/a.mid", midi(PITCHES))
    with zipfile.ZipFile(folder / "x.zip", "w") as archive:
        archive.write(put(folder / "South/a.mid"), "East/a.mid")
    return folder


def sources(table):
    return read_table(table)["source_file"].tolist()


def below(folder):
    return [str(folder / file) for file in ("North/a.mid", "South/a.mid", "x.zip/East/a.mid")]


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx", ".arff"])
def test_far_music_is_found_when_the_project_or_the_table_moves(music, tmp_path, suffix):
    name = f"results/f{suffix}"
    musicrules.feature_table(music, stream_to=tmp_path / "project" / name)
    alone = shutil.copy(tmp_path / "project" / name, tmp_path)
    assert sources(alone) == below(music)
    (tmp_path / "deeper").mkdir()
    moved = (tmp_path / "project").rename(tmp_path / "deeper/moved")
    assert sources(moved / name) == below(moved / "secret/secret too/tunes")


def test_music_in_the_project_has_plain_paths(music, tmp_path):
    (tmp_path / "link").symlink_to(music.parent)
    table = musicrules.feature_table(tmp_path / "link/tunes")
    for name, start in (("f.csv", "tunes"), ("out/f.csv", "../tunes")):
        write_table(table, music.parent / name)
        assert pd.read_csv(music.parent / name)["source_file"][0] == f"{start}/North/a.mid"
    write_table(read_table(music.parent / "out/f.csv"), tmp_path / "again.csv")
    assert sources(tmp_path / "again.csv") == below(music)


def test_a_table_read_by_pandas_can_be_saved_elsewhere(music, monkeypatch):
    monkeypatch.chdir(music.parent)
    musicrules.feature_table("tunes", stream_to="f.csv")
    write_table(pd.read_csv("f.csv"), "out/g.csv")
    assert sources("out/g.csv") == below(music)


def test_the_home_folder_is_no_project(music, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "project"))
    musicrules.feature_table(music, stream_to=tmp_path / "project/f.csv")
    assert "secret" not in (tmp_path / "project/f.csv").read_text()
    assert sources(tmp_path / "project/f.csv") == below(music)


def test_nothing_stored_names_the_users_folders(music, tmp_path, put, midi, cli, monkeypatch):
    piano, out = music.parent / "piano", tmp_path / "out"
    score, take = put(piano / "ok.abc", SCORE), put(piano / "ok.mid", midi(PITCHES))
    takes = (take, put(piano / "other.mid", midi([30, 90] * 20)), piano / "absent.mid")
    rows = "".join(f"{score},{path}\n" for path in takes)
    manifest = put(piano / "m.csv", f"score,performance\n{rows}")
    put(music / "bad.mid", "?")
    out.mkdir()
    monkeypatch.chdir(out)
    for status, *arguments in (
        (1, "features", music, music / "absent.mid", "-o", "f.csv"),
        (1, "features", music, "-o", "p.parquet"),
        (1, "check", music, music / "absent.mid", "-o", "c.csv"),
        (1, "notes", music, "-o", "n.csv"),
        (1, "convert", music, "-o", "clean"),
        (1, "expression", manifest, "-o", "e.csv", "--summary", "s.csv"),
        (0, "align", score, take, "-o", "a.match"),
        (0, "rules", out / "f.csv", "--no-trust", "-o", "r.json"),
        (0, "evaluate", "r.json", "f.csv", "--by", "source_file", "-o", "by.csv"),
        (0, "report", out / "r.json", out / "f.csv", "-o", "r.html"),
    ):
        assert cli(*arguments).status == status, arguments
    stored = pq.read_table("p.parquet")
    put(out / "unpacked.txt", str((stored.to_pydict(), pq.read_metadata("p.parquet").metadata)))
    for file in filter(Path.is_file, out.rglob("*")):
        for name in ("secret", tmp_path.name):
            assert name.encode() not in file.read_bytes(), file


def test_lost_music_can_be_pointed_to(music, tmp_path):
    table = tmp_path / "out/f.csv"
    musicrules.feature_table(music, stream_to=table)
    expected = [musicrules.excerpt(row)._repr_html_() for _, row in read_table(table).iterrows()]
    first_release = read_table(table)  # its paths are absolute
    new = music.rename(tmp_path / "new")
    for rows in (read_table(table), first_release):
        with pytest.raises(MusicRulesError, match="music="):
            musicrules.excerpt(rows.iloc[0])
        found = [musicrules.excerpt(row, music=new)._repr_html_() for _, row in rows.iterrows()]
        assert list(map(len, found)) == list(map(len, expected))


def test_another_programs_column_of_that_name_is_left_alone(tmp_path, put):
    assert sources(put(tmp_path / "t.csv", "source_file,class\na.wav,x\n")) == ["a.wav"]


FOLDERS = st.lists(st.sampled_from(["a", "b c", "é", "[ab]"]), max_size=4)


@given(FOLDERS, FOLDERS, st.integers(0, 3))
def test_a_stored_path_leads_back(tmp_path_factory, put, table, music, shown):
    top = tmp_path_factory.mktemp("places")
    file, folder = str(put(top.joinpath(*music, "x.mid"), "")), top.joinpath(*table)
    assert Places(folder).found(Places(folder).stored(file, shown)) == file
