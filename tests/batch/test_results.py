import warnings

import pandas as pd
import pyarrow as pa
import pytest

from musicrules import MusicRulesWarning, failed_inputs, feature_table
from musicrules.batch.schemas import join_tables


def failed_within(folder):
    failed = failed_inputs()
    return [row.file for row in failed.itertuples() if row.source_file.startswith(str(folder))]


def test_failures_outlive_merge_and_concat_until_the_file_is_mended(tmp_path, put, midi):
    tables = []
    for name in ("jigs", "reels"):
        put(tmp_path / name / "good.mid")
        put(tmp_path / name / f"bad {name}.mid", "no MIDI")
        with pytest.warns(MusicRulesWarning, match=r"failed_inputs\(\)"):
            tables.append(feature_table(tmp_path / name, jobs=1))
    both = pd.DataFrame({"label": ["jigs", "reels"]}).merge(pd.concat(tables))
    assert len(both) == 2
    assert failed_within(tmp_path) == ["bad jigs.mid", "bad reels.mid"]
    put(tmp_path / "jigs" / "bad jigs.mid", midi([60, 62, 64, 65] * 4))
    feature_table(tmp_path / "jigs", jobs=1)
    assert failed_within(tmp_path) == ["bad reels.mid"]


def test_one_tune_of_a_book_does_not_clear_another(tmp_path, put):
    book = put(tmp_path / "book.abc", "X:1\nK:C\nCDEF GABc|cBAG FEDC|\n\nX:2\nK:C\n")
    with pytest.warns(MusicRulesWarning):
        feature_table(book)
    feature_table(f"{book}#1")
    assert failed_within(tmp_path) == ["book.abc#2"]


@pytest.mark.parametrize("command", ["notes", "features", "check", "convert"])
def test_exit_status_and_errors_file_need_no_warning(command, tmp_path, put, cli, monkeypatch):
    put(tmp_path / "in" / "good.mid")
    put(tmp_path / "in" / "bad.mid", "no MIDI")
    monkeypatch.setattr(warnings, "warn", lambda *_, **__: None)
    output = tmp_path / ("out" if command == "convert" else "out.csv")
    assert cli(command, tmp_path / "in", "-o", output).status == 1
    assert pd.read_csv(tmp_path / "out.errors.csv")["file"].tolist() == ["bad.mid"]


def test_numbers_widen_and_text_holds_all_and_an_empty_column_has_no_say():
    first = pa.table({"a": [1], "b": [1], "c": pa.nulls(1, pa.string()), "d": [True]})
    second = pa.table({"a": [0.5], "b": ["V"], "c": [3], "d": [2], "e": ["x"]})
    assert join_tables([first, second]).to_pylist() == [
        {"a": 1.0, "b": "1", "c": None, "d": "true", "e": None},
        {"a": 0.5, "b": "V", "c": 3, "d": "2", "e": "x"},
    ]
