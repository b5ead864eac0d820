"""What follows from a score alone is worked out once, and never confuses two files."""

import subprocess
import sys
from collections import Counter
from importlib import import_module

import pandas as pd
import pytest

from musicrules import MusicRulesWarning, expression_table
from musicrules.api.tables import handed_over
from musicrules.batch import runner
from musicrules.batch.runner import Runner
from musicrules.collection.gathering import gather_performances
from musicrules.expression.settings import ExpressionSettings
from musicrules.pipelines import expression
from musicrules.pipelines.performances import PerformanceSettings, rows_by_unit

STEPS = {
    "formats.match.listing": "score_fields",
    "expression.melody.finding": "_search",
    "expression.context": "analyse_harmony",
}


def write_take(file, bars, pace):
    """``bars`` are the letters of each bar's one chord; one that comes again is a repeat."""
    lines = ["info(midiClockUnits,480).", "info(midiClockRate,500000).", "info(timeSignature,4/4)."]
    for at, letter in enumerate(bars):
        for octave in 5, 3:
            name, pitch = (
                f"{letter}{octave}-{bars[: at + 1].count(letter)}",
                f"[{letter},n],{octave}",
            )
            place = f"{at + 1}:1,0,1,{4 * at},{4 * at + 4}"
            played = f"n{at}_{octave},{pitch},{at * pace},{at * pace + 400},60"
            lines.append(f"snote({name},{pitch},{place},[])-note({played}).")
    file.write_text("\n".join(lines))


def test_a_score_within_match_files_is_read_and_described_once_a_route(tmp_path, monkeypatch):
    calls = Counter()
    for module, name in STEPS.items():
        module = import_module(f"musicrules.{module}")
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, s=step: calls.update([s.__name__]) or s(*a))
    for number in range(6):
        write_take(tmp_path / f"p{number}.match", "BFBFAE"[2 * (number % 2) :], 900 + number)
    pieces = gather_performances([tmp_path], realign=False).pieces
    settings = PerformanceSettings(ExpressionSettings(), realign=False)
    made = rows_by_unit(["melody", "beat", "phrase"], settings, pieces).rows
    assert calls == {"score_fields": 2, "_search": 1, "analyse_harmony": 2}
    assert [len(own["melody"]["pitch"]) for own in made] == [6, 4] * 3
    assert len({own["melody"]["onset_sec"][1] for own in made}) == 6


def test_messages_name_their_own_file_though_the_score_is_shared(tmp_path):
    for name in "ab":
        write_take(tmp_path / f"{name}.match", "CDE", 900)
    pd.DataFrame({"id": ["C5", "Z9"], "role": ["x", "y"]}).to_csv(tmp_path / "t.csv", index=False)
    for name in "ab":
        with pytest.warns(MusicRulesWarning, match=f"{name}.match"):
            expression_table(tmp_path / f"{name}.match", annotations=tmp_path / "t.csv")


def test_a_worker_needs_no_heavy_library_for_match_files(tmp_path):
    write_take(tmp_path / "a.match", "CDEFG", 900)
    program = """
import sys
from musicrules.pipelines.performances import *
from musicrules.collection.source import Source
take = PerformanceFiles(Source("a.match", "a.match"))
made = rows_by_unit(list(UNITS), PerformanceSettings(ExpressionSettings(), False), [take])
print(len(made.rows[0]), *{"pandas", "pyarrow", "numba", "scipy"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == ["5"]


def test_long_tables_for_discover_are_compact_and_hold_the_same(tmp_path, monkeypatch):
    for number in range(3):
        write_take(tmp_path / f"p{number}.match", "CDEFGAB"[number:], 900 + number)
    files = [f"p{number}.match" for number in range(3)]
    listed = pd.DataFrame({"performance": files, "year": [1950, None, 1990], "school": list("aba")})
    listed.to_csv(tmp_path / "list.csv", index=False)
    monkeypatch.setattr(expression, "LONG_ROWS", 0)
    monkeypatch.setattr(expression, "split", lambda pieces: [[piece] for piece in pieces])
    settings, units = PerformanceSettings(ExpressionSettings(), False), ["melody", "beat", "phrase"]
    made = expression.tabulate_units([tmp_path / "list.csv"], units, settings, Runner(1)).rows
    for unit, table in zip(units, made, strict=True):
        assert table.frame["piece"].dtype == "category"
        plain = expression_table(tmp_path / "list.csv", unit=unit)
        pd.testing.assert_frame_equal(handed_over(table.frame), plain)


def test_two_workers_keep_the_order_of_scattered_scores(tmp_path, monkeypatch):
    for number in range(6):
        file = tmp_path / f"p{number}.match"
        write_take(file, "CDEFGAB"[number % 2 :], 900 + number)
        file.write_text(f"info(scoreFileName,{number % 2}.xml).\n{file.read_text()}")
    alone = pd.concat(map(expression_table, sorted(tmp_path.iterdir())), ignore_index=True)
    monkeypatch.setattr(runner, "_SMALL_JOB_BYTES", 0)
    together = expression_table(tmp_path, jobs=2)
    assert together["work"].unique().tolist() == ["p0", "p1"]
    pd.testing.assert_frame_equal(together.drop(columns="work"), alone.drop(columns="work"))
