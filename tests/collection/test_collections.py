import os
import zipfile

import mido
import pandas as pd
import pretty_midi
import pytest

from musicrules import MusicRulesError, MusicRulesWarning, feature_table, read_notes, read_table
from musicrules.collection.discovery import find_again, find_sources
from musicrules.folk.features.registry import FEATURES

BOOK = """X:1
T:=First
O:Ireland
R:jig
M:6/8
L:1/8
K:G
|:GAB c2d|e3 d3:|

X:7
T:Second
R:Jig
M:3/4
L:1/4
K:D
DEF|A3|
"""


@pytest.fixture
def tunes(tmp_path, put):
    for name in ("North/a.mid", "North/b.MID", "South/a.mid", "South/slow/007.midi"):
        put(tmp_path / "tunes" / name)
    return tmp_path / "tunes"


def test_a_messy_folder(tunes, put, midi):
    for litter in ("._a.mid", "__MACOSX/x.mid", ".DS_Store", ".git/y.mid", "notes.txt"):
        put(tunes / litter, "litter")
    put(tunes / "book.ABC", BOOK.replace("\n", "\r\n").encode("utf-16"))
    (tunes / "North/loop").symlink_to(tunes)
    with zipfile.ZipFile(tunes / "West.zip", "w") as archive:
        for name in ("z.mid", "East/y.mid", "__MACOSX/East/._y.mid"):
            archive.writestr(name, midi([60, 62, 64, 72]))
    table = feature_table(tunes)
    assert table[["file", "label"]].to_numpy().tolist() == [
        ["North/a.mid", "North"],
        ["North/b.MID", "North"],
        ["South/a.mid", "South"],
        ["South/slow/007.midi", "slow"],
        ["West.zip/East/y.mid", "East"],
        ["West.zip/z.mid", "West"],
        ["book.ABC#1", "tunes"],
        ["book.ABC#7", "tunes"],
    ]
    assert table["M_Range"].tolist()[4:] == [12, 12, 9, 7]
    assert table["title"].tolist()[6:] == ["=First", "Second"]
    rows = table[["source_file", "file"]].to_numpy().tolist()
    assert [len(find_again(*row).read().notes) for row in rows] == [16] * 4 + [4, 4, 7, 4]


def test_names_stay_unique_over_several_paths(tunes):
    sources = find_sources([tunes / "North", tunes / "South/a.mid", tunes / "North/a.mid"])
    assert [source.file for source in sources] == ["North/a.mid", "North/b.MID", "South/a.mid"]
    assert [source.file for source in find_sources(tunes / "N*/*.MID")] == ["b.MID"]


def test_failures_are_warned_of_and_listed(tunes, put):
    put(tunes / "bad.mid", "not MIDI")
    put(tunes / "bad.zip", "not a zip")
    os.mkfifo(tunes / "pipe.mid")
    with pytest.warns(MusicRulesWarning, match="4 inputs failed"):
        table = feature_table([tunes, "absent.mid"])
    assert len(table) == 4
    failed = [failure.file for failure in table.attrs["failures"]]
    assert failed == ["bad.mid", "bad.zip", "pipe.mid", "absent.mid"]


def test_exit_statuses_and_the_errors_file(tunes, tmp_path, put, cli):
    output, errors, bad = tmp_path / "o.csv", tmp_path / "o.errors.csv", put(tunes / "x.mid", "?")
    assert cli("features", tunes, "-o", output).status == 1
    assert pd.read_csv(errors)["file"].tolist() == ["x.mid"]
    assert cli("features", bad, "-o", output).status == 2
    assert len(pd.read_csv(output)) == 4
    bad.unlink()
    assert cli("features", tunes, "-o", output).status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "tunes"]
    pd.testing.assert_frame_equal(read_table(output), feature_table(tunes), check_dtype=False)


def test_the_output_never_replaces_the_labels(tunes, tmp_path, put, cli):
    labels = put(tmp_path / "l.csv", "file,label\nb,x\n")
    result = cli("features", tunes, "--labels", labels, "-o", labels)
    assert (result.status, labels.read_text()) == (2, "file,label\nb,x\n")


LABELS = {
    "plain": "file,label\nNorth/a.mid,NA\nNorth/b.MID,3/4\nSouth/a.mid,007\n007.midi,NA\n",
    "as typed": "Tunes;2020\n\nLabel ;File Name\n"
    "NA;north\\A.mid\n3/4;b\n007;C:\\x\\South\\a.mid\nNA;007\n",
    "no header": "North/a.mid,NA\nb.mid,3/4\nSouth/a.mid,007\n007.mid,NA\n",
    "other names": "tune,kind\n./North/a.mid,NA\nb.mid,3/4\nSouth/a.mid,007\n007.mid,NA\n",
}


@pytest.mark.parametrize("way", LABELS)
def test_labels_from_a_table(way, tunes, tmp_path, put):
    table = feature_table(tunes, labels=put(tmp_path / "l.csv", LABELS[way]))
    assert table["label"].tolist() == ["NA", "3/4", "007", "NA"]


def test_metadata_is_carried_and_strays_are_reported(tunes, tmp_path, put):
    text = "file;label;Length;M_Range;title\nb.mid;x;1,5;3;Air\ngone.mid;y;2;4;Reel\n"
    with pytest.warns(MusicRulesWarning) as caught:
        table = feature_table(tunes, labels=put(tmp_path / "l.csv", text))
    unlabelled, unused = (str(warning.message) for warning in caught)
    assert "(3): North/a.mid" in unlabelled
    assert "match no file (1): gone.mid" in unused
    assert table.loc[1, ["label", "length", "meta_m_range", "title"]].tolist() == [
        "x",
        1.5,
        3,
        "Air",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\na.mid,x\n", "row 2: 'a.mid' could be North/a.mid, South/a.mid"),
        ("file,label\nb.mid,x\nb.mid,y\n", "labelled both 'x' and 'y'"),
        ("file,label\nq.mid,x\n", "no row names one of the files"),
        ("file,one,two\nb.mid,x,y\n", "name one of one, two with --label-column"),
    ],
)
def test_ambiguous_labels_are_refused(text, message, tunes, tmp_path, put):
    with pytest.raises(MusicRulesError, match=message):
        feature_table(tunes, labels=put(tmp_path / "l.csv", text))


def test_labels_for_a_book_from_its_headers_or_a_table(tmp_path, put):
    book = put(tmp_path / "book.abc", BOOK)
    with pytest.warns(MusicRulesWarning, match="'Jig' as 'jig'"):
        assert feature_table(book, label_field="R:")["label"].tolist() == ["jig", "jig"]
    labels = pd.DataFrame({"file": ["book.abc#7", "book.abc"], "label": ["own", "rest"]})
    assert feature_table(book, labels=labels)["label"].tolist() == ["rest", "own"]


def test_labels_from_an_upper_folder(tunes):
    assert feature_table(tunes, label_level=1)["label"].tolist() == ["North"] * 2 + ["South"] * 2


def test_high_is_above_the_mean(tmp_path, put, midi):
    for name, top in (("a", 62), ("b", 64), ("c", 72)):
        put(tmp_path / f"{name}.mid", midi([60, 61, top, 60]))
    table, plain = feature_table(tmp_path, discretize=True), feature_table(tmp_path)
    assert table["M_Range"].tolist() == ["L", "L", "H"]
    nominal = [column.name for column in FEATURES if column.kind == "nominal"]
    pd.testing.assert_frame_equal(table[nominal], plain[nominal])


def test_notes_of_a_recording_and_of_a_book(tmp_path, put, midi, cli):
    put(tmp_path / "a.mid", midi([60, 64]))
    put(tmp_path / "b.abc", BOOK)
    notes = read_notes(tmp_path)
    assert notes["file"].value_counts().to_dict() == {"a.mid": 2, "b.abc#1": 14, "b.abc#7": 4}
    assert notes.loc[1, ["pitch", "onset_sec", "offset_sec", "velocity"]].tolist() == [
        64,
        0.5,
        1,
        80,
    ]
    assert notes["onset_quarter"].tolist()[-4:] == [0, 1, 2, 3]
    assert len(cli("notes", tmp_path / "b.abc#1", "--no-repeats").out.splitlines()) == 1 + 7
    assert cli("notes", tmp_path / "a.mid").out.splitlines()[::2] == [
        "file   pitch  onset_sec  offset_sec  velocity  exact_pitch",
        "a.mid     64        0.5           1        80           64",
    ]


def test_objects_of_other_libraries(tmp_path, put, midi):
    import music21

    path = str(put(tmp_path / "a.mid", midi([60, 62, 64, 67])))
    stream = music21.converter.parse("tinyNotation: 4/4 c4 d e g")
    objects = [mido.MidiFile(path), pretty_midi.PrettyMIDI(path), stream]
    assert read_notes(objects)["pitch"].tolist() == [60, 62, 64, 67] * 3
    assert feature_table(objects, jobs=2)["M_Range"].tolist() == [7, 7, 7]
    assert len(feature_table(stream)) == 1


def test_a_book_saved_as_text_is_read_and_other_text_is_not(tmp_path, put):
    put(tmp_path / "book.abc.txt", f"Some tunes\r\n\r\n{BOOK}")
    put(tmp_path / "README.txt", "X: 12 is missing\nK: has no key\n")
    assert [source.file for source in find_sources(tmp_path)] == [
        "book.abc.txt#1",
        "book.abc.txt#7",
    ]
    assert find_again(str(tmp_path / "book.abc.txt"), "book.abc.txt#7").tune.title == "Second"
    with pytest.raises(MusicRulesError, match="the book has no such tune"):
        feature_table(tmp_path / "book.abc.txt#2")


@pytest.mark.parametrize(
    "text",
    [
        "file,X,place\nbook.abc,7,South\nbook.abc,1,North\n",
        "file,X,place\nbook.abc,7.0,South\nbook.abc,,North\n",
        "Title,Region\nsecond,South\nFirst,North\n",
    ],
)
def test_a_table_names_a_books_tunes_by_number_or_title(text, tmp_path, put):
    table = feature_table(put(tmp_path / "book.abc", BOOK), labels=put(tmp_path / "l.csv", text))
    assert table["label"].tolist() == ["North", "South"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_accents_in_an_archive_that_states_no_encoding(encoding, tmp_path, midi):
    name, path = "Österreich/a.mid".encode(encoding), tmp_path / "x.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("?" * len(name), midi([60, 62, 64]))
    path.write_bytes(path.read_bytes().replace(b"?" * len(name), name))
    assert feature_table(path)["label"].tolist() == ["Österreich"]
