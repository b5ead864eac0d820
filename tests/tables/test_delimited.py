import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules import MusicRulesError, MusicRulesWarning, read_table
from musicrules.tables.io import load_sheet

CELLS = st.text('ab ,;\t"\né', max_size=5)


@given(
    st.lists(st.lists(CELLS, max_size=2), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_rows_of_any_length_keep_their_order_and_numbers(tmp_path_factory, rests, mark, line_end):
    rows = [[f"f{number}", "x", *rest] for number, rest in enumerate(rests)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=mark, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    writer.writerows([["Tunes"], [], ["file", "label", "c", "d"], *rows])
    path = tmp_path_factory.getbasetemp() / "ragged.csv"
    path.write_bytes(text.getvalue().encode())
    sheet = load_sheet(path)
    expected = [[cell.strip() or None for cell in [*row, "", ""][:4]] for row in rows]
    assert [list(row.values()) for row in sheet.table.to_pylist()] == expected
    assert list(sheet.rows) == list(range(4, 4 + len(rows)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\nx; y,1\nz; w,2\n", {"a": ["x; y", "z; w"], "b": [1, 2]}),
        ("a,b\n\nx; y,1\nz; w,2\n", {"a": ["x; y", "z; w"], "b": [1, 2]}),
        ("Oslo, 1900\nMay 3, 2020\n\na;b\nx;1,5\ny;2,5\n", {"a": ["x", "y"], "b": [1.5, 2.5]}),
        ("a,b\r\r\nx; y,1\r\r\nz,2\r\r\n", {"a": ["x; y", "z"], "b": [1, 2]}),
        ("a\nw\nx; y\nz\n", {"a": ["w", "x; y", "z"]}),
        ('a, b\n"x, ""y""", "z, w"\n', {"a": ['x, "y"'], "b": ["z, w"]}),
    ],
)
def test_marks_in_text_are_not_taken_for_the_separator(text, expected, tmp_path, put):
    assert read_table(put(tmp_path / "t.csv", text)).to_dict("list") == expected


def test_commas_in_notes_do_not_outvote_semicolons(tmp_path, put):
    path = put(tmp_path / "t.csv", "a;b\nx;1,5\ny;2,5\n\nOslo, 1900\nMay 3, 2020\n")
    with pytest.warns(MusicRulesWarning, match="notes below"):
        assert read_table(path)["b"].tolist() == [1.5, 2.5]


def test_one_very_wide_row_is_refused(tmp_path, put):
    with pytest.raises(MusicRulesError, match="too wide or too empty"):
        read_table(put(tmp_path / "t.csv", "a,b\n" + "1,2\n" * 5000 + "," * 9000))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# Tunes, by region\nfile,origin\na.mid,Norway\nb.mid,Sweden\n", ["file", "origin"]),
        ("# Tunes, by size\n# Oslo, 2020\nname,notes\na,12\nb,40\n", ["name", "notes"]),
        ("#,title\n1,Polska\n2,Vals\n", ["#", "title"]),
    ],
)
def test_a_comment_as_wide_as_the_table_is_not_its_header(tmp_path, text, names):
    (tmp_path / "a.csv").write_text(text)
    table = read_table(tmp_path / "a.csv")
    assert (list(table.columns), len(table)) == (names, 2)
