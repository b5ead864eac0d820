"""What release 0.1.0 (commit faec688) stored must open, and give the counts that it gave.

That release wrote everything in ``files``, from two simulated performances and twenty tunes, all
drawn at random. Only the paths in the cells were changed. Never write these files again.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import musicrules
from musicrules.api.tables import open_table

FILES = Path(__file__).with_name("files")
FORMATS = ["csv", "parquet", "xlsx", "arff"]
SETTINGS = (
    "TuneSettings(track=None, quantize=True, repeats=True, file_tempo=False, label_field=None)"
)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("name", "shape"), [("notes", (90, 126)), ("tunes", (20, 157))])
def test_a_table_opens_whole(name, shape, suffix):
    frame, kind = open_table(FILES / f"{name}.{suffix}")
    assert (kind.name, frame.shape) == (name, shape)
    stored = pd.read_parquet(FILES / f"{name}.parquet")
    pd.testing.assert_frame_equal(frame, stored, check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("rules", "table"), [("plcg", "notes"), ("subgroups", "tunes")])
def test_rules_cover_what_they_covered(rules, table, suffix):
    counts = musicrules.evaluate(FILES / f"{rules}.json", FILES / f"{table}.{suffix}")
    stored = pd.read_csv(FILES / f"{rules}-counts.csv")
    pd.testing.assert_frame_equal(counts, stored, check_dtype=False)


def test_subgenres_keep_their_members():
    rules = musicrules.load_rules(FILES / "subgenres.json")
    covered = rules.covers(musicrules.read_table(FILES / "tunes.csv"))
    members = pd.read_csv(FILES / "members.csv")["subgenre"]
    assert covered.tolist() == [
        (members == name).tolist() for name in members.sort_values().unique()
    ]


@pytest.mark.parametrize("name", ["plcg", "subgroups", "subgenres"])
def test_a_rule_file_loses_nothing_when_saved_again(name, tmp_path):
    stored, again = FILES / f"{name}.json", tmp_path / "again.json"
    musicrules.save_rules(musicrules.load_rules(stored), again)
    assert json.loads(again.read_bytes()) == json.loads(stored.read_bytes())


def test_an_interrupted_run_is_resumed(tmp_path, cli):
    folder = tmp_path.resolve()
    (folder / "tunes/hill").mkdir(parents=True)
    tune = Path(shutil.copy(FILES / "hill0.abc", folder / "tunes/hill"))
    # A part is named after its inputs' paths and times, so its name is worked out as format 1 does.
    stat = tune.stat()
    stamp = f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"
    inputs = [("hill/hill0.abc#1", str(tune), stamp)]
    described = json.dumps([1, musicrules.__version__, f"tune_rows {SETTINGS}", inputs])
    key = hashlib.sha256(described.encode()).hexdigest()[:32]
    (folder / ".out.csv.resume").mkdir()
    shutil.copy(FILES / "part.arrow", folder / f".out.csv.resume/{key}.arrow")

    result = cli("features", folder / "tunes", "-o", folder / "out.csv", "-j", 1)

    assert result.status == 0
    assert "1 of 1 inputs were already done" in result.err
    resumed, stored = pd.read_csv(folder / "out.csv"), pd.read_csv(FILES / "tunes.csv", nrows=1)
    assert resumed.pop("source_file")[0].endswith("/hill/hill0.abc")
    pd.testing.assert_frame_equal(resumed, stored.drop(columns="source_file"))
