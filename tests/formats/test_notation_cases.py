"""Small scores that readers are apt to get wrong. ``cases.json`` has the right values, and why."""

import json
from pathlib import Path

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[1] / "cases" / "notation"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"][1])
def test_case(case, cli, tmp_path):
    command, *files = case["args"]
    ran = cli(command, *(FOLDER / file for file in files), "-o", tmp_path / "out.csv", "-j", 1)
    assert ran.status == 0, ran.err
    table, expected = pd.read_csv(tmp_path / "out.csv"), case["expect"]
    if "rows" in expected:
        assert len(table) == expected["rows"], case["why"]
        return
    if command == "notes":  # the notes of one moment may come in any order
        table = table.sort_values(["onset_quarter", "pitch"], kind="stable")
    for column, values in expected["columns"].items():
        assert table[column].tolist() == pytest.approx(values, abs=1e-4), case["why"]
