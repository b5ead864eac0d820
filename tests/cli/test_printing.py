import sys

import pandas as pd
import pytest

from musicrules.cli.output import print_table


@pytest.fixture
def terminal(monkeypatch, capsys):
    def shown(frame, columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        print_table(frame, shorten=True)
        return capsys.readouterr().out.splitlines()

    return shown


def test_text_is_flush_left_and_harmless_and_missing_cells_are_blank(capsys):
    frame = pd.DataFrame(
        {
            "title": ["a\x1b[2Jb\nc", None, "007"],
            "notes": pd.array([1200, None, 3], "Int64"),
            "share": [0.5, 0.00001234, None],
        }
    )
    print_table(frame)
    assert capsys.readouterr().out.splitlines() == [
        "title     notes     share",
        "a [2Jb c   1200       0.5",
        "                 1.23e-05",
        "007           3",
    ]


def test_a_table_without_rows_shows_its_columns(capsys):
    print_table(pd.DataFrame({"file": pd.Series(dtype=str), "notes": pd.Series(dtype=int)}))
    assert capsys.readouterr().out.split() == ["file", "notes"]


@pytest.mark.parametrize("columns", [45, 61, 80, 133])
def test_a_terminal_gets_what_fits(terminal, columns):
    numbers = {f"feature_{number}": range(100) for number in range(30)}
    header, *rows, rest = terminal(pd.DataFrame({"file": "x" * 90 + "/a.mid", **numbers}), columns)
    assert header.startswith("file")
    assert columns - 15 < max(map(len, [header, *rows])) <= columns
    assert len(rows) == 60 and rows[0].startswith("..." + "x" * 31 + "/a.mid")
    assert rest == "(100 rows and 31 columns in all; -o FILE writes them)"
