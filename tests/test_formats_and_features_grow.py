"""Follow docs/contributing.md on a copy of the package: one new module, and one line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import musicrules

BOOK_FORMAT = """
from typing import NamedTuple

from musicrules.formats.drafts import PartDraft, assemble


class Row(NamedTuple):
    key: str
    title: str
    pitches: bytes

    def read(self):
        return read_row(self.pitches, self.title)


def read_row(data, name):
    notes = [("", bar, 0, 1, int(pitch), 0, 1, 1, 0) for bar, pitch in enumerate(data.split())]
    part = PartDraft("", notes=notes)
    part.lengths, part.numbers = [1] * len(notes), [str(bar + 1) for bar in range(len(notes))]
    return assemble(name, [part], 1, {}, [])


def split_rows(data, name):
    return [Row(str(number), name, row) for number, row in enumerate(data.splitlines(), 1)]
"""
FEATURE_SET = """
from musicrules.folk.features.definition import numeric

FEATURES = (numeric("last", "the last pitch", lambda batch: batch.pitch[batch.notes.last]),)
"""


@pytest.fixture
def extended(tmp_path):
    """Add a module and edit the registry beside it. Gives a function that runs a command there."""
    package = shutil.copytree(Path(musicrules.__file__).parent, tmp_path / "musicrules")

    def run(*arguments):
        command = [sys.executable, "-m", "musicrules", *arguments]
        env = {**os.environ, "PYTHONPATH": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def extend(module, code, opening, entry):
        (package / module).write_text(code)
        registry = (package / module).with_name("registry.py")
        registry.write_text(registry.read_text().replace(opening, opening + entry))
        return run

    return extend


def test_a_new_format_is_found_split_read_and_named_in_the_help(extended, tmp_path, put):
    entry = 'Format("Rows", (".rows",), "notation", "rows:read_row", splitter="rows:split_rows"),'
    run = extended("formats/rows.py", BOOK_FORMAT, "\nFORMATS = (", entry)
    put(tmp_path / "tunes" / "book.rows", "60 62 64 65\n60 67 72 67")
    put(tmp_path / "more.rows", "60 61 62\n60 69 60")
    run("features", "tunes", "more.rows#2", "-o", "table.csv")
    ranges = pd.read_csv(tmp_path / "table.csv").set_index("file")["M_Range"].to_dict()
    assert ranges == {"book.rows#1": 5, "book.rows#2": 12, "more.rows#2": 9}
    assert "Rows" in run("align", "--help")


def test_a_new_feature_is_in_the_table_and_is_learned_from(extended, tmp_path, put, midi):
    run = extended("folk/features/endings.py", FEATURE_SET, "_FEATURE_SETS = (", '"endings", ')
    for number in range(12):
        for folder, last in ("low", 60), ("high", 67):
            put(tmp_path / "tunes" / folder / f"{number}.mid", midi([62, 50 + number, 64, last]))
    run("features", "tunes", "-o", "table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert table.groupby("label")["last"].mean().to_dict() == {"high": 67, "low": 60}
    others = [name for name in table if name[:2] in ("A_", "F_", "J_", "M_")]
    table.assign(**dict.fromkeys(others, 0)).to_csv(tmp_path / "table.csv", index=False)
    run("subgroups", "table.csv", "-o", "rules.json")
    assert "the last pitch" in (tmp_path / "rules.json").read_text()
