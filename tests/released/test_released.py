"""What release 0.1.0 (commit faec688) stored must open, and give the counts that it gave.

That release wrote everything in ``files``, from two simulated performances and twenty tunes, all
drawn at random. Only the paths in the cells were changed. Never write these files again.
"""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest

import musicrules
from musicrules.api.tables import open_table

FILES = Path(__file__).with_name("files")
FORMATS = ["csv", "parquet", "xlsx", "arff"]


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
    pd.testing.assert_frame_equal(counts.drop(columns="neither"), stored, check_dtype=False)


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
    assert json.loads(again.read_bytes()) == json.loads(stored.read_bytes()) | {"format": 2}


def test_an_interrupted_run_ends_with_the_whole_table_and_leaves_nothing(tmp_path, cli, put):
    tunes, output = tmp_path.resolve() / "tunes", tmp_path / "out.csv"
    tune = put(tunes / "hill/hill0.abc", (FILES / "hill0.abc").read_bytes())
    # A part is named after its inputs' paths and times, so its name is worked out as 0.1.0 did.
    stat = tune.stat()
    stamp = f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"
    settings = "track=None, quantize=True, repeats=True, file_tempo=False, label_field=None"
    inputs = [("hill/hill0.abc#1", str(tune), stamp)]
    described = json.dumps([1, "0.1.0", f"tune_rows TuneSettings({settings})", inputs])
    key = hashlib.sha256(described.encode()).hexdigest()[:32]
    put(tmp_path / f".out.csv.resume/{key}.arrow", (FILES / "part.arrow").read_bytes())
    put(tmp_path / ".out.csv.resume/.musicrules-0123456789ab.arrow", "cut short")

    result = cli("features", tunes, "-o", output)

    assert (result.status, "already done" in result.err) == (0, False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "tunes"]
    cli("features", tunes, "-o", tmp_path / "fresh.csv")
    assert output.read_bytes() == (tmp_path / "fresh.csv").read_bytes()
