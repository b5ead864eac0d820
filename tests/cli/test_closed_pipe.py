import os
import subprocess
import sys
from pathlib import Path


def test_a_reader_that_has_left_costs_neither_the_table_nor_the_list_of_failures(tmp_path):
    cases = Path(__file__).parents[1] / "cases" / "midi"
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "musicrules", "notes", cases, "-o", tmp_path / "notes.csv"]
    subprocess.run(command, stdout=writing, stderr=writing, check=False)
    os.close(writing)
    assert "plain_type0.mid" in (tmp_path / "notes.csv").read_text()
    assert "broken_html.mid" in (tmp_path / "notes.errors.csv").read_text()
