"""Every file, archive member, row and column is used or reported."""

import warnings
import zipfile

import openpyxl
import pytest

from musicrules import excerpt, expression_table, feature_table, read_notes

SCORE = "X:1\nL:1/4\nK:C\nCDEF|GABA|GFED|CEGC|\n"
PITCHES = [60, 62, 64, 65, 67, 69, 71, 69, 67, 65, 64, 62, 60, 64, 67, 60]


def with_notes(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as raised:
        result = function(*arguments, **options)
    return result, [str(warning.message) for warning in raised]


def test_a_folder_keeps_its_own_name_beside_a_link(tmp_path, put):
    put(tmp_path / "tunes/Isles/England/a.mid")
    put(tmp_path / "elsewhere/b.mid")
    for link, target in (("Britain", "Isles/England"), ("Wales", "../elsewhere"), ("Usb", "/gone")):
        (tmp_path / "tunes" / link).symlink_to(target)
    table, notes = with_notes(feature_table, tmp_path / "tunes")
    assert table["label"].tolist() == ["England", "Wales"]
    assert [("Britain" in note, "Usb" in note) for note in notes] == [(True, False), (False, True)]


def test_odd_names_in_an_archive_each_give_a_row(tmp_path, midi):
    names = ["I/a.mid", "I/a.mid", "../I/b.mid", "I/./c.mid", "I\\d"]
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(tmp_path / "z.zip", "w") as file:
        for at, name in enumerate(names):
            file.writestr(name, midi(PITCHES[: 4 + at]))
    table = feature_table(tmp_path / "z.zip")
    files = [f"z.zip/I/{name}" for name in ("a.mid", "a (2).mid", "b.mid", "c.mid", "d")]
    lengths = dict(zip(table["file"], table["A_numnotes"], strict=True))
    assert lengths == dict(zip(files, range(4, 9), strict=True))
    assert set(table["label"]) == {"I"}
    assert [len(read_notes(path)) for path in table["source_file"]] == list(lengths.values())


def test_midi_is_known_without_its_extension(tmp_path, put):
    paths = [put(tmp_path / name) for name in ("Op. 10", "jig")]
    table, notes = with_notes(feature_table, tmp_path)
    assert (table["file"].tolist(), notes) == (["Op. 10", "jig"], [])
    assert len(read_notes(paths[1])) == 16
    assert excerpt(table.iloc[1]).title == "Jig"


def test_other_files_get_a_note_and_paperwork_none(tmp_path, put, cli):
    put(tmp_path / "t/a.mid")
    for name in (".DS_Store", "README", "LICENSE.txt", "notes.md", "Thumbs.db", "list.csv"):
        put(tmp_path / "t" / name, "words")
    quiet = cli("features", tmp_path / "t")
    assert (quiet.status, quiet.err) == (0, "")
    for name in ("b.mscz", "c.mscx", "d.mp3", "e.match", "f.xyz"):
        put(tmp_path / "t" / name, "?")
    result = cli("features", tmp_path / "t")
    assert result.status == 0
    assert [line.split(": ")[1] for line in result.err.splitlines()] == [
        f"passed over {names}" for names in ("b.mscz, c.mscx", "d.mp3", "e.match", "f.xyz")
    ]
    assert "MusicXML" in result.err


def test_labels_as_pandas_saves_them_and_a_second_row(tmp_path, put):
    labels = put(tmp_path / "l.csv", ",file,kind\n0,a,jig\n")
    table = feature_table(put(tmp_path / "a.mid"), labels=labels)
    assert (table["label"][0], "column_1" in table) == ("jig", False)
    labels.write_text("file,label,year\na.mid,jig,1800\na.mid,jig,1900\n")
    assert with_notes(feature_table, tmp_path / "a.mid", labels=labels)[1][0].endswith("row 3")


@pytest.fixture
def piece(tmp_path, put, midi):
    return [put(tmp_path / "ok.abc", SCORE), put(tmp_path / "ok.mid", midi(PITCHES))]


def test_a_manifest_as_pandas_saves_it(piece, tmp_path, put):
    rows = (
        ",score,performance,melody_staff\n0,ok.abc,ok.mid,1.0\n1,ok.abc,ok.mid,\n2,ok.abc,ok.mid,NA"
    )
    table, notes = with_notes(expression_table, put(tmp_path / "m.csv", rows))
    assert (len(table), notes, "column_1" in table) == (48, [], False)


ANNOTATIONS = {
    "two rows": (
        "id,chord,cadence\n{0},I,\n{5},V,\n{5},,HC",
        {"chord": "I V", "cadence": "HC"},
        "",
    ),
    "unknown ids": ("id,chord\n{0},I\nn999,V\n,IV", {"chord": "I"}, "(2): n999, no id"),
    "as R saves": ('"","id","chord"\n"1","{0}","I"\n"2","{5}",NA', {"chord": "I"}, ""),
    "a conflict": ("id,chord\n{0},I\n{0},V", {"chord": "I"}, "two values of chord"),
    "row numbers": (",id,chord\n0,{0},I\n1,{5},V", {"chord": "I V"}, ""),
    "parts of the form": ("id,part\n{0},A\n{8},B", {"part": "A B"}, ""),
    "numbered parts": ("id,part\n{0},1\n{8},2", {"part": "1.0 2.0"}, ""),
    "a note list": ("id,part,pitch,x\n{0},1,60,a\n{1},1,62,b", {"x": "a b"}, "it: part, pitch"),
    "namesakes": ("id,my key,my-key\n{0},C,G", {"my_key": "C", "my_key_2": "G"}, ""),
}


@pytest.mark.parametrize(("text", "expected", "note"), ANNOTATIONS.values(), ids=ANNOTATIONS)
def test_annotations_are_used_or_reported(piece, tmp_path, put, text, expected, note):
    file = put(tmp_path / "ann.csv", text.format(*read_notes(piece[0])["score_id"]))
    table, notes = with_notes(expression_table, piece, annotations=file)
    found = {
        name.removeprefix("annotation_"): " ".join(str(c) for c in cells.dropna() if c != "none")
        for name, cells in table.filter(regex="^annotation_(?!next|last)").items()
    }
    assert found == expected
    assert [note in remark for remark in notes] == [True] * bool(note)


def test_annotations_without_a_piece_are_reported(piece, tmp_path, put):
    rows = f"id,chord\n{read_notes(piece[0])['score_id'][0]},I\n"
    for name in ("ok.csv", "other.csv", "third.ods", "README.txt"):
        put(tmp_path / "ann" / name, rows)
    _, notes = with_notes(expression_table, piece, annotations=tmp_path / "ann")
    assert [("third.ods" in note, "other.csv" in note) for note in notes] == [(1, 0), (0, 1)]


def test_a_merged_label_counts_for_all_its_rows(tmp_path, put):
    for name in "abcd":
        put(tmp_path / f"t/{name}.mid")
    book = openpyxl.Workbook()
    for row in (("file", "label"), ("a", "jig"), ("b", None), ("c", "reel"), ("d", None)):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.merge_cells("B4:B9")
    book.save(tmp_path / "l.xlsx")
    table = feature_table(tmp_path / "t", labels=tmp_path / "l.xlsx")
    assert table["label"].tolist() == ["jig", "jig", "reel", "reel"]
