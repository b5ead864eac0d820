import csv
import datetime
import random
import shutil
import subprocess
import warnings

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules import MusicRulesError, MusicRulesWarning, read_table, write_table
from musicrules.api.tables import KINDS, open_table
from musicrules.files.atomic import check_output, replacing
from musicrules.learn.problem.attributes import find_column
from musicrules.tables.cells import bare_key

FORMATS = ["csv", "tsv", "parquet", "xlsx", "arff"]
CLEAN = 'name,metre,ratio,year\nÉire,3/4,0.25,1901\n"a, b",6/8,1234.5,2002\nc,2/4,,1950\n'
EXPECTED = {
    "name": ["Éire", "a, b", "c"],
    "metre": ["3/4", "6/8", "2/4"],
    "ratio": [0.25, 1234.5, None],
    "year": [1901, 2002, 1950],
}
SEMICOLONS = "name;metre;ratio;year\nÉire;3/4;0,25;1901\na, b;6/8;1.234,5;2002\nc;2/4;;1950\n"
SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("É", "E\u0301"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "stated separator": "sep=;\n" + SEMICOLONS,
    "title": "My tunes,,,\n,,,\n" + CLEAN,
    "title with commas": "Tunes, collected, 2020\n\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\nc", "\n\n,,,\n  \nc") + ",,,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace("name,", " name , ").replace(",6/8,", ', "6/8", '),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "missing from R": CLEAN.replace(",,", ",NA,"),
    "dates, US": CLEAN.replace("3/4", "4-Mar").replace("6/8", "8-Jun").replace("2/4", "4-Feb"),
    "dates, UK": CLEAN.replace("3/4", "03-Apr").replace("6/8", "06-Aug").replace("2/4", "02-Apr"),
}


def cells(frame):
    return {name: [None if pd.isna(v) else v for v in values] for name, values in frame.items()}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way, tmp_path, put):
    assert cells(read_table(put(tmp_path / "t.CSV", SAVED[way]))) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,a\n1,2\n", "2 columns are called 'a'"),
        ('a,b\n1,"x\n2,y\n', "row 2: a quotation mark is never closed"),
        ("a,b\n1,2\n3,4\n5,6\n7,8\n1,x, y\n", "row 6: 3 cells under 2 names"),
        ("a\tb\n1,234\tx\n2,500\ty\n", "row 2, column a: '1,234' may be a fraction or thousands"),
        ("metre,n\n4-Feb,1\n", "row 2, column metre: '4-Feb' is a metre that a spreadsheet"),
        ("metre,n\n46085,1\n3/4,2\n", "turned into a date"),
        ("a,n\nx,1\ny,2\nTotal,3\n", "row 4: 'Total' looks like a row of totals"),
        ("a,n\n,ms\nx,1\ny,2\n", "row 2: 'ms' looks like a row of units"),
        ("file,M_Range\na,7\nb,wide\n", "row 3, column M_Range: 'wide' is not a number"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(text, message, tmp_path, put):
    with pytest.raises(MusicRulesError, match=message):
        read_table(put(tmp_path / "t.csv", text))


def test_one_word_among_numbers_is_pointed_out(tmp_path, put):
    with pytest.warns(MusicRulesWarning, match="row 4, column n: 'c. 3' is not a number"):
        read_table(put(tmp_path / "t.csv", "a,n\nw,1\nx,2\ny,c. 3\nz,4\n"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_values_survive_a_round_trip(suffix, tmp_path):
    written = {
        "text": ["3/4", "NA", "007", "=1+1", "'=x", "@a", "- b", 'it\'s "5%",\n{ok}', None],
        "code": ["007", "010", "12", "0", "1", "2", "3", "4", "5"],
        "number": [0.1, -2.5, 1e-20, 1e20, 0.0, 1.0, 2.0, 3.0, None],
    }
    write_table(pd.DataFrame(written), tmp_path / f"t.{suffix}")
    assert cells(read_table(tmp_path / f"t.{suffix}")) == written


@given(st.lists(st.text("ab=+-@'\",;\t\n|é", min_size=1).map(str.strip), min_size=1, max_size=6))
def test_any_text_survives_csv(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    written = {
        "file": [f"f{row}" for row in range(len(texts))],
        "title": [t or None for t in texts],
    }
    write_table(pd.DataFrame(written), path)
    assert cells(read_table(path)) == written


def test_no_text_is_a_formula_in_a_spreadsheet(tmp_path):
    frame = pd.DataFrame({"=head": ["=1+1", "-1"], "n": [-1.5, 2]})
    write_table(frame, tmp_path / "t.csv")
    write_table(frame, tmp_path / "t.xlsx")
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert rows == [["'=head", "n"], ["'=1+1", "-1.5"], ["-1", "2"]]
    column = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column[:2]] == [("=head", "s"), ("=1+1", "s")]


def test_a_workbook_with_a_title_and_metres_turned_into_dates(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("data")
    for row in (
        ["My tunes"],
        [],
        ["File", "Time Signature ", "metr_strength"],
        [7, datetime.date(2024, 4, 3), 1],
        [8, datetime.date(2024, 4, 2), 2.0],
        [9, datetime.date(2016, 6, 1), "3"],
    ):
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx")) == {
        "file": ["7", "8", "9"],
        "time_signature": ["3/4", "2/4", "6/16"],
        "metr_strength": [1, 2, 3],
    }


def test_registered_types_hold_in_our_tables_only(tmp_path, put):
    ours = read_table(put(tmp_path / "a.csv", "file,LABEL,m_range,bar\n1,0,H,1\n2,1,L,2\n"))
    assert cells(ours) == {
        "file": ["1", "2"],
        "label": ["0", "1"],
        "M_Range": ["H", "L"],
        "bar": [1, 2],
    }
    foreign = read_table(put(tmp_path / "b.csv", "pitch,bar,pass\nC4,1,yes\nD4,2,no\n"))
    assert open_table(foreign).kind.name == "other"
    assert cells(foreign) == {"pitch": ["C4", "D4"], "bar": [1, 2], "pass": ["yes", "no"]}


def test_a_frame_gets_registered_types_and_is_left_unchanged():
    frame = pd.DataFrame({"file": ["a", "b"], "label": [1.0, None], "M_Range": ["7", "9"]}, [5, 3])
    assert cells(read_table(frame)) == {"file": ["a", "b"], "label": ["1", None], "M_Range": [7, 9]}
    assert frame["M_Range"].tolist() == ["7", "9"]


def test_no_two_known_columns_are_spelt_alike():
    for kind in KINDS:
        assert len(set(map(bare_key, kind.by_name))) == len(kind.columns)


def test_nominal_numbers_survive_a_trip_through_pandas(tmp_path, put):
    text = "file,F int cont glob dir\na,-1.0\nb,\nc,1.0\n"
    assert cells(read_table(put(tmp_path / "t.csv", text)))["F_int.cont.glob.dir"] == [
        "-1",
        None,
        "1",
    ]


def test_a_misspelt_column_gets_a_suggestion():
    with pytest.raises(MusicRulesError, match="did you mean 'Region'"):
        find_column(pd.DataFrame(columns=["file", "Region"]), "regoin")


ARFF = """% after the examples in Weka's manual
@RELATION 'the weather'
@attribute 'wind speed' REAL % km/h
@attribute outlook {sunny, 'light rain'}
@attribute code string
@DATA
1.5, 'light rain', 007
?,sunny,'?'
{2 x}
"""


def test_arff_dense_and_sparse(tmp_path, put):
    assert cells(read_table(put(tmp_path / "t.arff", ARFF))) == {
        "wind speed": [1.5, None, 0.0],
        "outlook": ["light rain", "sunny", "sunny"],
        "code": ["007", "?", "x"],
    }


@pytest.mark.skipif(not shutil.which("weka"), reason="Weka is not installed")
def test_weka_opens_our_arff(tmp_path):
    frame = pd.DataFrame({"a b": ["it's, 5%", None], "n": [0.5, None], "none": [None, None]})
    write_table(frame, tmp_path / "t.arff")
    command = ["weka", "-c", "weka.core.Instances", str(tmp_path / "t.arff")]
    assert "Num Instances:  2" in subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.parametrize("suffix", FORMATS)
def test_damaged_tables_give_a_table_or_our_error(suffix, tmp_path, put):
    path, chance, refused = tmp_path / f"t.{suffix}", random.Random(4), 0
    write_table(pd.DataFrame(EXPECTED), path)
    valid = path.read_bytes()
    for _ in range(100):
        damaged, at = bytearray(valid), chance.randrange(len(valid))
        damaged[at : at + chance.randrange(4)] = chance.choices(b"\"',;\n{}\0\xff9", k=2)
        try:
            with warnings.catch_warnings(action="ignore"):
                read_table(put(path, bytes(damaged)))
        except MusicRulesError:
            refused += 1
    assert refused


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, put):
    path = put(tmp_path / "t.csv", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_bad_outputs_are_refused(tmp_path, put):
    source = put(tmp_path / "in.csv", "a")
    (tmp_path / "link.csv").symlink_to(source)
    for name, message in [
        ("link.csv", "also an input"),
        ("out.doc", "must end in"),
        ("in.csv/out.csv", "not a folder"),
        (".", "is a folder"),
    ]:
        with pytest.raises(MusicRulesError, match=message):
            check_output(tmp_path / name, suffixes=[".csv"], inputs=[source])


def test_row_numbers_without_a_name_are_left_out(tmp_path, put):
    by_r = put(tmp_path / "r.csv", '"","size","class"\n"1",5,"a"\n"4",6,"b"\n')
    assert list(read_table(by_r)) == ["size", "class"]
    measured = put(tmp_path / "gap.csv", ",size,class\n3,5,a\n3,6,b\n")
    assert list(read_table(measured)) == ["column_1", "size", "class"]


@pytest.mark.parametrize(
    "text",
    [
        '"share" "class"\n"1" 0.1 "a"\n"2" 0.255 "b c"\n"3" 1 "a"\n',
        "share\tclass\n1\t0.1\ta\n2\t0.255\tb c\n3\t1\ta\n",
        'share  class\n0.1    a\n0.255  "b c"\n1      a\n',
        "share;class\n10%;a\n25,5 %;b c\n100%;a\n",
        "share,class\n0.1,a\nshare,class\n0.255,b c\n1,a\n",
    ],
    ids=["R", "R with tabs", "aligned", "percent", "joined"],
)
def test_tables_from_other_programs(text, tmp_path, put):
    table = read_table(put(tmp_path / "t.txt", text))
    assert table.to_dict("list") == {"share": [0.1, 0.255, 1], "class": ["a", "b c", "a"]}


def test_notes_below_a_table_are_passed_over(tmp_path, put):
    path = put(tmp_path / "t.csv", "size,class\n1,a\n\n2,b\n3,\n,\nSource: mine,\nMay 2020,\n")
    with pytest.warns(MusicRulesWarning, match="from 'Source: mine' on"):
        assert read_table(path)["size"].tolist() == [1, 2, 3]


def test_a_separator_at_the_end_of_each_row_shifts_nothing(tmp_path, put):
    table = read_table(put(tmp_path / "t.tsv", "size\tclass\n1\ta\t\n2\tb\t\n"))
    assert table.to_dict("list") == {"size": [1, 2], "class": ["a", "b"]}


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("tempo;size\n100,5;1.200\n88;15\n", 1200),
        ("tempo;size\n100.5;1.200\n88;15\n", 1.2),
        ("tempo;size\n100;1.200\n88;15\n", 1.2),
        ("tempo\tsize\n100,5\t1,200\n88\t15\n", 1.2),
        ("tempo\tsize\n100.5\t1,200\n88\t15\n", 1200),
    ],
)
def test_other_columns_tell_thousands_from_fractions(text, size, tmp_path, put):
    assert read_table(put(tmp_path / "t.csv", text))["size"].tolist() == [size, 15]


def test_a_frames_known_columns_are_found_in_any_letter_case():
    frame = pd.DataFrame({"FILE": ["a.mid"], "J_METER": ["3/4"], "m_range": ["12"]})
    assert read_table(frame).to_dict("records") == [
        {"file": "a.mid", "J_meter": "3/4", "M_Range": 12}
    ]
