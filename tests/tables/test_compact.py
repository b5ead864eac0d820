"""A long table is learned from in compact types, with the rules that the plain table gives."""

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, read_table, write_table
from musicrules.api.tables import open_table
from musicrules.tables import delimited, parquet


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr(parquet, "PART_ROWS", 250)
    monkeypatch.setattr(delimited, "PART_BYTES", 15_000)


@pytest.fixture(scope="module")
def notes():
    random, rows = np.random.default_rng(0), np.arange(1200)
    direction = random.choice(["up", "down", "same", None], len(rows))
    ratio = np.exp(random.normal(0, 0.1, len(rows)) + 0.2 * (direction == "same"))
    return pd.DataFrame(
        {
            "piece": [f"Étude {n}" for n in rows // 200],
            "work": [f'No. {n},\n"Tristesse"' for n in rows // 200],
            "bar": (rows % 200 // 4 + 1).astype(str),
            "onset_quarter": rows % 200,
            "dir_next": direction,
            "int_next": np.where(rows < 400, np.nan, rows % 7 * (rows // 20)),
            "duration_beats": np.where(rows < 900, 1, 1 / 3),
            "tempo_ratio": ratio,
            "timing": np.where(ratio > 1.1, "ritardando", "accelerando"),
            "meta_take": np.where(rows < 1000, "1", "1b"),
        }
    )


def assert_same_cells(file):
    compact, plain = open_table(file, compact=True).frame, read_table(file)
    assert compact["dir_next"].dtype == "category" and compact["int_next"].dtype == "Int16"
    assert list(compact) == list(plain)
    for name in plain:
        assert compact[name].isna().equals(plain[name].isna())
        assert compact[name].dropna().tolist() == plain[name].dropna().tolist()


@pytest.mark.filterwarnings("ignore:columns not used")
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_cells_and_the_rules_are_the_same(notes, suffix, tmp_path):
    write_table(notes, file := tmp_path / f"notes{suffix}")
    assert_same_cells(file)
    for learn, options in [
        (musicrules.learn_rules, {"target": "ritardando", "partition": "meta_take"}),
        (musicrules.find_subgroups, {"target": "timing", "group": "piece"}),
        (musicrules.learn_amounts, {"split_by": "bar"}),
    ]:
        found, expected = (learn(t, shuffles=19, **options) for t in (file, read_table(file)))
        assert found and found == expected


@pytest.mark.parametrize("head", ["", "My notes\n\n", "sep=;\n"])
def test_a_spreadsheets_export_is_read_in_parts_too(notes, head, tmp_path):
    text = head + notes.rename(columns=str.upper).to_csv(sep=";", decimal=",") + ";;;\n\n"
    (file := tmp_path / "notes.csv").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    assert_same_cells(file)


def test_a_fault_in_a_late_part_names_its_row(notes, tmp_path):
    spoilt = notes.assign(
        tempo_ratio=notes["tempo_ratio"].astype(object).mask(notes.index == 1100, "x")
    )
    spoilt.to_csv(file := tmp_path / "notes.csv", index=False)
    with pytest.raises(MusicRulesError, match=r"row 1102, column tempo_ratio.*not a number"):
        musicrules.learn_amounts(file)
