"""Annotations by bar and beat."""

import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning
from musicrules.expression.units.melody_rows import MELODY
from musicrules.formats.sources import Blob, read_score

# An upbeat, two endings, and a bar that a double bar divides. By convention: 0 1 2a 2b 3 3 4.
TUNE = "X:1\nM:3/4\nL:1/4\nK:C\nG |: c d e |1 f e d :|2 a g f | e d || G | c3 |]\n"
SCORE = read_score(Blob("tune.abc", TUNE.encode()))


def labelled(columns, rows):
    table = MELODY.unplayed(SCORE, annotations=pd.DataFrame(rows, columns=columns.split()))
    marked = table[table["annotation_chord"] != "none"]
    return dict(zip(marked["onset_quarter"], marked["annotation_chord"], strict=True)), table


def test_dcml_numbers_with_an_upbeat_endings_and_a_divided_bar():
    rows = [
        (0, "1/2", None, "V", None),
        (1, "0", None, "I6", 6),
        (2, "1/4", 1, "ii", None),
        (2, "1/4", 2, "IV", None),
        (3, "1/2", None, "V7", 7),
        (4, "0", None, "I", None),
    ]
    chords, table = labelled("mn mn_onset volta chord figbass", rows)
    assert chords == {0: "V", 1: "I6", 5: "ii", 7: "I6", 11: "IV", 15: "V7", 16: "I"}
    assert list(table["annotation_last_figbass"][:6]) == ["none", "6", "6", "6", "6", "none"]


def test_measure_counts_start_at_the_upbeat():
    chords, _ = labelled("mc mc_onset chord", [(1, "0", "V"), (4, "1/2", "IV"), (6, "0", "V7")])
    assert chords == {0: "V", 12: "IV", 15: "V7"}


def test_bars_and_beats_of_a_user_with_every_unused_row_reported():
    bar = SCORE.bars["number"][1]
    rows = [(bar, "2", None, "ii"), (bar, "3", 2, "V"), (bar, "4", None, "x"), (99, "1", None, "y")]
    with pytest.warns(MusicRulesWarning, match=rf"name no place .* \(2\): bar {bar}, bar 99"):
        assert labelled("bar beat pass chord", rows)[0] == {2: "ii", 8: "ii", 9: "V"}
    with pytest.raises(MusicRulesError, match="beat must be a number or a fraction, not '2-Jan'"):
        labelled("bar beat chord", [(bar, "2-Jan", "V")])


@pytest.mark.filterwarnings("error::musicrules.MusicRulesWarning")
def test_dcmls_beethoven_files_find_their_scores_and_their_last_bars(data):
    sonatas = data / "asap-more/Beethoven/Piano_Sonatas"
    takes = [sonatas / "1-1", sonatas / "17-1/Tuncali01.match"]
    table = musicrules.expression_table(takes, annotations=data / "dcml")
    ends = table.groupby("work")["annotation_last_label"].agg(["first", "last"])
    assert ends.to_numpy().tolist() == [["f.i{", "i|PAC}"], ["d.V6{", "i}"]]
    # DCML's bar 152 is ASAP's 153, which counts the upbeat.
    assert table.loc[table["bar"] == "153", "annotation_label"].iloc[0] == "i|PAC}"
