import pytest

import musicrules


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
    table = musicrules.read_table(tmp_path / "a.csv")
    assert (list(table.columns), len(table)) == (names, 2)
