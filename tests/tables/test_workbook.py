import zipfile

import openpyxl
import pytest

from musicrules import MusicRulesError, MusicRulesWarning, read_table
from musicrules.tables import workbook


def saved(path, values=(), formatted=()):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [0, "x"], [2, "y"]):
        book.active.append(row)
    for row, column in values:
        book.active.cell(row, column, "stray")
    for row, column in formatted:
        book.active.cell(row, column).number_format = "@"
    book.save(path)
    return path


def test_formatted_cells_far_from_the_table_do_not_count(tmp_path):
    path = saved(tmp_path / "t.xlsx", formatted=[(row, 16_384) for row in range(1, 2**20, 500)])
    assert read_table(path).to_dict("list") == {"a": [0, 2], "b": ["x", "y"]}


def test_a_value_in_the_last_corner_is_a_note(tmp_path):
    with pytest.warns(MusicRulesWarning, match="from 'stray' on"):
        table = read_table(saved(tmp_path / "t.xlsx", values=[(2**20, 16_384)]))
    assert table["a"].tolist() == [0, 2]


def test_scattered_values_are_refused(tmp_path):
    path = saved(tmp_path / "t.xlsx", values=[(step * 1000, step) for step in range(1, 1000)])
    with pytest.raises(MusicRulesError, match="too wide or too empty"):
        read_table(path)


def test_endless_formatting_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_BLANKS", 100)
    path = saved(tmp_path / "t.xlsx", formatted=[(row, 1) for row in range(4, 400)])
    with pytest.raises(MusicRulesError, match="too many empty cells"):
        read_table(path)


def test_a_workbook_that_unpacks_hugely_is_refused(tmp_path):
    with zipfile.ZipFile(saved(tmp_path / "t.xlsx"), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**25)
    with pytest.raises(MusicRulesError, match="unpacks to more than 16 MB"):
        read_table(tmp_path / "t.xlsx")
