"""Corrections of the melody, from the table that a user types to the rows that come out."""

from pathlib import Path

import pandas as pd
import pytest

import musicrules
from musicrules.collection.gathering import gather_performances
from musicrules.collection.melody_files import read_corrections, with_melody_corrections
from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.learn.core.rules import RuleSet

DUET = "X:1\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\nV:1\n|:cdef|{a}gfed:|c4|\nV:2\n|:C,2E,2|G,2G,,2:|C,4|\n"
FIRST, SECOND, LAST = [72, 74, 76, 77], [79, 77, 76, 74], [72]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "duet.abc").write_text(DUET)
    musicrules.render("duet.abc", RuleSet([]), "duet.mid")
    return tmp_path


@pytest.fixture
def id_of(folder):
    notes = musicrules.expression_table(["duet.abc", "duet.mid"], unit="note", jobs=1)
    return notes.groupby("pitch")["score_id"].first()


def table(text, **options):
    Path("fix.csv").write_text(text)
    files = ["duet.abc", "duet.mid"]
    return musicrules.expression_table(files, melody_corrections="fix.csv", jobs=1, **options)


def rendered(**columns):
    rendering = musicrules.render("duet.abc", RuleSet([]), melody_corrections=pd.DataFrame(columns))
    return rendering.to_frame()["pitch"].tolist()


def test_bars_move_to_another_part_in_every_pass(folder):
    notes = table("bars,part\n2,2\n")
    assert notes["pitch"].tolist() == [*FIRST, 55, 43] * 2 + LAST
    assert set(notes["melody_confidence"][notes["bar"] == "2"]) == {1}


def test_bars_can_have_no_melody(folder):
    assert table("Bars;Melody\n1 to 2;no\n")["pitch"].tolist() == LAST


def test_a_note_replaces_the_one_at_its_onset_and_outranks_a_passage(id_of):
    notes = table(f"id,bars,part,melody\n{id_of[52]},,,yes\n,1,1,yes\n{id_of[74]}-2,,,no\n")
    assert notes["pitch"].tolist() == [72, 74, 52, 77, *SECOND, 72, 52, 77, *SECOND, *LAST]


def test_render_follows_the_corrections(folder):
    assert rendered(bars=["1, 3"], part=[2]) == [48, 52, *SECOND] * 2 + [48]


def test_a_manifest_gives_each_piece_its_own_and_a_bad_one_fails_alone(folder):
    (folder / "low.csv").write_text("part\n2\n")
    (folder / "bad.csv").write_text("bars,part\nlater,2\n")
    tables = ["low.csv", None, "bad.csv"]
    manifest = pd.DataFrame({"piece": [*"abc"], "melody_corrections": tables})
    with pytest.warns(MusicRulesWarning):
        notes = musicrules.expression_table(
            manifest.assign(score="duet.abc", performance="duet.mid"), jobs=1
        )
    assert notes.groupby("piece")["pitch"].max().to_dict() == {"a": 55, "b": 79}
    assert "row 2: bars must be" in str(notes.attrs["failures"])


def test_the_table_is_an_input_that_no_output_replaces(folder):
    with pytest.raises(MusicRulesError, match=r"fix\.csv"):
        table("bars,part\n2,2\n", stream_to="fix.csv")
    assert (folder / "fix.csv").read_text() == "bars,part\n2,2\n"


def test_a_row_for_a_pass_that_is_not_played_is_reported(folder):
    with pytest.warns(MusicRulesWarning, match="row 1 is not used"):
        assert rendered(bars=[3], part=[2], **{"pass": [2]}) == (FIRST + SECOND) * 2 + LAST


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": ["n999"]}, "no note 'n999'"),
        ({"bars": [9], "part": [2]}, "no bar 9; it has 1 to 3"),
        ({"bars": [1], "part": [3]}, "no part 3 in these bars.*1, 2"),
        ({"bars": ["1-3"], "melody": ["no"]}, "leave no melody"),
    ],
)
def test_a_row_that_fits_nothing_is_refused(folder, columns, message):
    with pytest.raises(MusicRulesError, match=message):
        rendered(**columns)


def test_notes_that_cannot_be_added_are_refused(id_of):
    with pytest.raises(MusicRulesError, match="grace note"):
        rendered(id=[id_of[81]])
    with pytest.raises(MusicRulesError, match="one note at a time"):
        rendered(id=[id_of[72], id_of[48]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"bars": ["5-12"]}, "bars with the part, staff or voice"),
        ({"bars": ["12-5"], "staff": [1]}, "bars must be"),
        ({"bars": ["05-Dec"], "staff": [1]}, "write 5 to 12"),
        ({"bars": [5], "staff": ["left"]}, "staff must be a number"),
        ({"id": ["n1"], "melody": ["perhaps"]}, "yes or no"),
        ({"id": ["n1"], "delete": ["yes"]}, "unknown column 'delete'"),
    ],
)
def test_a_row_that_cannot_be_understood_is_refused(columns, message):
    with pytest.raises(MusicRulesError, match=message):
        read_corrections(pd.DataFrame(columns))


def test_changed_corrections_change_the_stamp_by_which_a_run_resumes(folder):
    pieces, _ = gather_performances(["duet.abc", "duet.mid"], realign=False)
    stamps = set()
    for bars in 1, 2:
        (folder / "fix.csv").write_text(f"bars,part\n{bars},2\n")
        stamps.add(with_melody_corrections(pieces, "fix.csv")[0].stamp)
    assert len(stamps) == 2
