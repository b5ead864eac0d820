"""A long table is learned from in compact types, with the rules that the plain table gives."""

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, read_table, write_table
from musicrules.api.tables import handed_over, open_table
from musicrules.learn.problem.options import TableOptions
from musicrules.tables import compact, delimited, frames, parquet


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    for module in (parquet, compact, frames):
        monkeypatch.setattr(module, "LONG_ROWS", 250)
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
    opened = open_table(file).frame
    assert opened["dir_next"].dtype == "category" and opened["int_next"].dtype == "Int16"
    pd.testing.assert_frame_equal(handed_over(opened), read_table(file), check_exact=True)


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


@pytest.mark.filterwarnings("ignore:columns not used")
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_predictions_counts_and_findings_come_in_the_usual_types(notes, suffix, tmp_path):
    write_table(notes, file := tmp_path / f"notes{suffix}")
    rules = musicrules.learn_rules(file, "ritardando", trust=False)
    for job in [
        lambda table: musicrules.predict(rules, table),
        lambda table: musicrules.predict(rules, [table, table]),
        lambda table: musicrules.evaluate(rules, table, by="piece,int_next"),
        lambda table: musicrules.evaluate("dir_next = same", table, measure="tempo_ratio"),
        lambda table: musicrules.cross_validate(table, by="work"),
        lambda table: musicrules.discover(table).tables["notes"],
    ]:
        pd.testing.assert_frame_equal(job(file), job(read_table(file)), check_exact=True)


def test_a_very_long_tables_text_stays_in_categories(notes, tmp_path, monkeypatch):
    monkeypatch.setattr(compact, "_MOST_PLAIN_ROWS", 1000)
    write_table(notes, file := tmp_path / "notes.parquet")
    rows = handed_over(open_table(file).frame)
    assert rows["dir_next"].cat.categories.tolist() == ["down", "same", "up"]
    write_table(rows, tmp_path / "again.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "again.parquet"), read_table(file))


def test_a_long_frame_is_typed_as_a_short_one(notes):
    frame = notes.astype({"dir_next": "category", "work": object, "bar": float})
    frame = frame.set_axis(notes.index[::-1]).rename(columns={"timing": "Timing"})
    opened = open_table(frame).frame
    assert opened["bar"].dtype == "category" and frame["bar"].dtype == float
    pd.testing.assert_frame_equal(handed_over(opened), read_table(frame))


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ({}, []),
        ({"target": "timing=ritardando", "partition": 3, "split_by": "rows"}, []),
        ({"include": "Register"}, ["register"]),
        ({"partition": ["piece", "hairpin"]}, ["hairpin"]),
        ({"attributes": "all"}, ["register", "hairpin"]),
        ({"include": "reg*"}, ["register", "hairpin"]),
        ({"include": "regster"}, ["register", "hairpin"]),
    ],
)
def test_only_the_attributes_that_are_needed_are_read(notes, options, read, tmp_path):
    whole = notes.assign(span_ratio=1.0, register=2.0, hairpin="none")
    write_table(whole, file := tmp_path / "notes.parquet")
    opened = open_table(file, needs=TableOptions(**options).needs())
    assert list(opened.frame) == [*notes, "span_ratio", *read]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_paths_are_found_and_row_numbers_dropped(notes, suffix, tmp_path):
    frame = notes.assign(source_file=np.where(notes.index < 600, "a.match", None))
    frame.insert(0, "Unnamed: 0", notes.index)
    write = frame.to_csv if suffix == ".csv" else frame.to_parquet
    write(file := tmp_path / f"notes{suffix}", index=False)
    assert_same_cells(file)
    assert open_table(file).frame["source_file"][0] == str(tmp_path / "a.match")


@pytest.mark.filterwarnings("ignore:columns not used")
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_discover_never_reads_a_long_table_whole(notes, suffix, tmp_path, monkeypatch):
    write_table(notes, file := tmp_path / f"notes{suffix}")
    for module in (parquet, delimited):
        monkeypatch.delattr(module, "read")
    assert musicrules.discover(file)
