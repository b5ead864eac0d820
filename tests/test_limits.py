"""A small file that unpacks to a huge one gets a clear answer, in 2 GB of memory."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from musicrules import MusicRulesError, read_notes, read_table
from musicrules.formats.xml import parse_xml

SCORE = (
    '<score-partwise><part id="P1"><measure><attributes><divisions>1</divisions></attributes>'
    "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
    "{}</measure></part></score-partwise>"
)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def in_2_gb(*arguments):
    if sys.platform != "linux":
        pytest.skip("needs Linux's limit on memory")
    command = [sys.executable, "-m", "musicrules", *map(str, arguments)]
    script = 'ulimit -v 2000000 && exec "$@"'
    return subprocess.run(["bash", "-c", script, "-", *command], capture_output=True, text=True)


def test_a_densely_packed_score_is_refused(tmp_path):
    dense = zipped(tmp_path / "dense.mxl", {"s.xml": SCORE.format("<print/>" * 3_000_000)})
    run = in_2_gb("notes", dense)
    cause = "unpacks to 22 MB, more than the limit of 200 times its size"
    assert (run.returncode, run.stderr) == (2, f"error: dense.mxl: {cause}\n")


def test_a_workbook_with_a_far_column_gives_its_rules():
    run = in_2_gb("subgroups", Path(__file__).parent / "cases/limits/farcol.xlsx", "--all-rules")
    assert (run.returncode, "x = L" in run.stdout) == (0, True), run.stderr


@pytest.mark.filterwarnings("ignore::musicrules.MusicRulesWarning")
@pytest.mark.parametrize("name", ["b.abc", "b.mid", "b.krn"])
def test_a_densely_packed_member_fails_alone(name, tmp_path, midi):
    members = {"a.mid": midi([60]), name: b"X:1\nK:C\n" + b"CDEF|\n" * 3_000_000}
    table = read_notes(zipped(tmp_path / "tunes.zip", members))
    assert table["pitch"].tolist() == [60]
    assert ["200 times its size" in failed.error for failed in table.attrs["failures"]] == [True]


def test_a_repetitive_score_of_ordinary_size_is_read(tmp_path):
    path = zipped(tmp_path / "a.mxl", {"s.xml": SCORE.format(" " * 9_000_000)})
    assert read_notes(path)["pitch"].tolist() == [60]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("markup", "times"), [("<a/>", 4_000_000), ('<a b="" c="" d=""/>', 1_000_000)]
)
def test_xml_with_millions_of_tags_or_attributes_is_refused(markup, times, encoding):
    with pytest.raises(MusicRulesError, match="4,000,000 XML tags and attributes"):
        parse_xml(f"<mei>{markup * times}</mei>".encode(encoding), "a.mei")


def test_parquet_with_endless_rows_is_refused(tmp_path):
    rows = pa.table({"a": np.zeros(1_000_000, np.int64)})
    with pq.ParquetWriter(tmp_path / "a.parquet", rows.schema) as writer:
        for _ in range(20):
            writer.write_table(rows)
    with pytest.raises(MusicRulesError, match="unpacks to more than"):
        read_table(tmp_path / "a.parquet")


@pytest.mark.parametrize("categories", [True, False])
def test_parquet_with_one_long_text_in_every_row_is_refused(categories, tmp_path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(10_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"a": texts}), tmp_path / "a.parquet", store_schema=categories)
    with pytest.raises(MusicRulesError, match="unpacks to more than 128 MB"):
        read_table(tmp_path / "a.parquet")


def test_parquet_of_any_types_passes_the_measuring(tmp_path):
    columns = {
        "text": pa.array(["a", None]),
        "long_text": pa.array(["a", "b"], pa.large_string()),
        "category": pa.array(["a", "b"]).dictionary_encode(),
        "bytes": pa.array([b"a", b"b"]),
        "no_text": pa.nulls(2, pa.string()),
        "nothing": pa.nulls(2),
        "number": pa.array([1, 2]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=1)
    table = read_table(tmp_path / "a.parquet")
    assert table.iloc[0, :3].tolist() == ["a"] * 3
    assert table.isna().sum().tolist() == [1, 0, 0, 0, 2, 2, 0]
