import json
import warnings

import pandas as pd
import pyarrow as pa
import pytest

import musicrules
from musicrules import MusicRulesWarning, failed_inputs, feature_table
from musicrules.batch import tabulation
from musicrules.batch.resume import part_key
from musicrules.batch.schemas import join_tables
from musicrules.collection.discovery import find_sources
from musicrules.collection.source import Source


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


STORED_SETTINGS = {
    "read_notes": "note_rows True",
    "feature_table": "tune_rows TuneSettings(track=None, quantize=True, repeats=True, "
    "file_tempo=False, label_field=None)",
    "expression_table": "expression_rows "
    "PieceSettings(expression=ExpressionSettings(timing_threshold=0.02, "
    "running_tempo=0, velocity_threshold=0.0, staccato_below=0.8, "
    "legato_above=1.0, min_confidence=0.5, melody_part=None, "
    "melody_staff=None, melody_voice=None, global_tempo=None), realign=False)",
}


@pytest.mark.parametrize("function", STORED_SETTINGS)
def test_resumable_runs_of_format_1_name_their_settings_so(function, tmp_path, put, monkeypatch):
    def stop(settings, items):
        raise InterruptedError(settings)

    monkeypatch.setattr(tabulation, "part_key", stop)
    with pytest.raises(InterruptedError) as stopped:
        getattr(musicrules, function)(put(tmp_path / "a.match", "unread"))
    assert str(stopped.value) == STORED_SETTINGS[function]


def test_a_part_stored_in_format_1_is_resumed_with_its_account(tmp_path, put, monkeypatch):
    monkeypatch.setattr(musicrules, "__version__", "0.1.0")
    assert (
        part_key("note_rows True", [Source("a", "/a", stamp="1")])
        == "23412dd6433719712c2ab56b400536dc"
    )
    put(tmp_path / "in" / "a.mid")
    put(tmp_path / "in" / "b.mid")
    repairs = [{"file": "a.mid", "repair": "mended"}]
    account = {"failures": [["b.mid", "cut short"]], "records": repairs, "remarks": []}
    stored = pa.table({"file": ["a.mid"], "pitch": [1]}, metadata={"account": json.dumps(account)})
    key = part_key("note_rows True", find_sources(tmp_path / "in"))
    with pa.ipc.new_file(put(tmp_path / ".o.csv.resume" / f"{key}.arrow"), stored.schema) as file:
        file.write_table(stored)
    with pytest.warns(MusicRulesWarning):
        table = musicrules.read_notes(tmp_path / "in", stream_to=tmp_path / "o.csv")
    assert table.attrs == {"failures": [("b.mid", "cut short")], "repairs": repairs, "rows": 1}
    assert pd.read_csv(tmp_path / "o.csv")["pitch"].tolist() == [1]
