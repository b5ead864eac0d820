import shutil

import pandas as pd
import pytest

from musicrules import MusicRulesError, MusicRulesWarning, expression_table, read_table
from musicrules.collection.discovery import find_sources
from musicrules.collection.pairing import pair_files
from musicrules.collection.performances import named
from musicrules.formats.registry import MUSIC_SUFFIXES

STEPS = "CDEFGABAGFEDCEGC"
PITCHES = [dict(zip("CDEFGAB", (60, 62, 64, 65, 67, 69, 71), strict=True))[step] for step in STEPS]


def score_text(prefix="n"):
    notes = [
        f'<note id="{prefix}{at}"><pitch><step>{step}</step><octave>4</octave></pitch>'
        "<duration>1</duration><voice>1</voice></note>"
        for at, step in enumerate(STEPS)
    ]
    start = (
        "<attributes><divisions>1</divisions>"
        "<time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
    )
    bars = "".join(
        f'<measure number="{bar + 1}">{"" if bar else start}{"".join(notes[4 * bar : 4 * bar + 4])}'
        "</measure>"
        for bar in range(4)
    )
    parts = '<part-list><score-part id="P"><part-name>Piano</part-name></score-part></part-list>'
    return f'<score-partwise>{parts}<part id="P">{bars}</part></score-partwise>'


def match_text(score_name="-"):
    """Each key is held for 90% of its quarter note."""
    lines = [
        "info(matchFileVersion,1.0.0).",
        f"info(scoreFileName,{score_name}).",
        "info(performer,Pianist 1).",
        "info(midiClockUnits,480).",
        "info(midiClockRate,500000).",
        "scoreprop(timeSignature,4/4,1:1,0,0.0000).",
    ]
    lines += [
        f"snote(n{at},[{step},n],4,{at // 4 + 1}:{at % 4 + 1},0,1/4,{at}.0,{at + 1}.0,[v1,staff1])"
        f"-note(p{at},{pitch},{480 * at},{480 * at + 432},64,0,0)."
        for at, (step, pitch) in enumerate(zip(STEPS, PITCHES, strict=True))
    ]
    return "\n".join(lines)


LAYOUTS = {
    "same stem": (
        "scores/k1.musicxml scores/k10.musicxml midi/k1.mid midi/K10.mid match/k1.match",
        [
            ("k1", "match/k1.match", "scores/k1.musicxml"),
            ("K10", "midi/K10.mid", "scores/k10.musicxml"),
        ],
    ),
    "stem as a prefix": (
        "xml/op1.xml xml/op10.xml midi/op10_p1.mid midi/op1_p1.mid",
        [
            ("op10_p1", "midi/op10_p1.mid", "xml/op10.xml"),
            ("op1_p1", "midi/op1_p1.mid", "xml/op1.xml"),
        ],
    ),
    "one score a folder": (
        "A/score.xml A/performance.mid A/truth.match "
        "B/xml_score.xml B/midi_score.mid B/performance.mid",
        [("A", "A/truth.match", "A/score.xml"), ("B", "B/performance.mid", "B/xml_score.xml")],
    ),
    "the nearest of a name": (
        "X/s/1.xml X/m/1.mid Y/s/1.xml Y/m/1.mid Y/a/1.match",
        [("X/m/1", "X/m/1.mid", "X/s/1.xml"), ("Y/a/1", "Y/a/1.match", "Y/s/1.xml")],
    ),
    "a MIDI score, and a recording with its export": (
        "scores/a.mid takes/a.boe takes/a.boe.mid",
        [("a", "takes/a.boe", "scores/a.mid")],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, tmp_path, put):
    files, expected = LAYOUTS[layout]
    for file in files.split():
        put(tmp_path / file, "")
    pieces = named(pair_files(find_sources(tmp_path, MUSIC_SUFFIXES), realign=False))
    assert [(piece.name, piece.file, piece.score.file) for piece in pieces] == expected


@pytest.fixture
def corpus(tmp_path, put, midi):
    put(tmp_path / "c/scores/etude.musicxml", score_text())
    put(tmp_path / "c/match/take1.match", match_text("etude.musicxml"))
    put(tmp_path / "c/midi/take1.mid", midi(PITCHES))
    return tmp_path / "c"


def test_a_match_file_finds_its_score_in_a_sibling_folder(corpus):
    table = expression_table(corpus / "match")
    assert table["pitch"].tolist() == PITCHES
    assert table.loc[3, ["piece", "performer", "articulation"]].tolist() == [
        "take1",
        "Pianist 1",
        "portato",
    ]
    assert set(table["score_file"]) == {str(corpus / "scores/etude.musicxml")}


@pytest.mark.parametrize("score", [score_text("other"), "not XML"])
def test_the_table_still_comes_if_the_score_does_not_fit(score, corpus, put):
    put(corpus / "scores/etude.musicxml", score)
    with pytest.warns(MusicRulesWarning, match="read without its score"):
        table = expression_table(corpus / "match")
    assert table["pitch"].tolist() == PITCHES
    assert table["score_file"].isna().all()


def test_realign_takes_the_recording(corpus):
    table = expression_table(corpus, realign=True)
    assert set(table["source_file"]) == {str(corpus / "midi/take1.mid")}
    assert table["articulation_ratio"][3] == pytest.approx(1)
    assert [piece["method"] for piece in table.attrs["alignments"]] == ["aligned"]


def test_what_cannot_be_paired_is_reported(corpus, put, tmp_path, cli):
    put(corpus / "scores/unplayed.musicxml", score_text())
    put(corpus / "midi/lonely.mid")
    output, summary = tmp_path / "o.csv", tmp_path / "s.csv"
    result = cli("expression", corpus, "-o", output, "--summary", summary, "--staccato-below", 0.95)
    assert result.status == 1
    assert "scores/unplayed.musicxml" in result.err
    assert pd.read_csv(tmp_path / "o.errors.csv")["file"].tolist() == ["midi/lonely.mid"]
    assert read_table(output)["articulation"][3] == "staccato"
    summed_up = read_table(summary)[["piece", "route", "score_matched"]]
    assert summed_up.to_numpy().tolist() == [["take1", "1-4", 1]]


def test_a_manifest_carries_metadata_and_settings(corpus, put):
    text = (
        "My recordings;;;;;;\nScore;Match;Piece;Performer;Age;pitch;Global Tempo\n"
        "scores\\Etude.musicxml;match\\take1.match;one;=P;30,5;415;slow\n"
        ";match/take1.match;two;;41;440;fast\n;match/gone.match;three;;1;2;\n"
    )
    with pytest.warns(MusicRulesWarning, match="match/gone.match: no such file"):
        table = expression_table(put(corpus / "list.csv", text.encode("utf-8-sig")))
    columns = ["piece", "performer", "age", "meta_pitch", "global_tempo"]
    assert table[columns].drop_duplicates().to_numpy().tolist() == [
        ["one", "=P", 30.5, 415, "slow"],
        ["two", "Pianist 1", 41, 440, "fast"],
    ]


def test_annotations_are_found_by_the_name_of_the_score(corpus, put):
    put(corpus / "analysis/etude_harmony.csv", "id,cadence\nn0,\nn15,PAC\n")
    put(corpus / "analysis/etude2_harmony.csv", "id,cadence\nn0,HC\n")
    table = expression_table(corpus, annotations=corpus / "analysis")
    assert table["annotation_cadence"].tolist() == ["none"] * 15 + ["PAC"]


def test_wrong_inputs_are_named(corpus, put):
    with pytest.raises(TypeError, match="stacato"):
        expression_table(corpus, stacato=1)
    with pytest.raises(MusicRulesError, match="no recording or match file goes with the score"):
        expression_table(corpus / "scores")
    with pytest.raises(MusicRulesError, match="needs columns score and performance"):
        expression_table(put(corpus / "list.csv", "a,b\n1,2\n"))


@pytest.mark.parametrize(("folder", "count"), [("batik", 36), ("asap", 24), ("batik/match", 36)])
def test_real_corpora_pair_completely(folder, count, data):
    pieces = named(pair_files(find_sources(data / folder, MUSIC_SUFFIXES), realign=False))
    assert len({piece.name for piece in pieces}) == len({p.score.path for p in pieces}) == count
    assert all(piece.name in piece.score.path for piece in pieces)


def test_a_zipped_corpus_gives_the_same_notes(corpus, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", corpus)
    zipped, plain = expression_table(archive), expression_table(corpus)
    assert zipped["score_file"][0].endswith("packed.zip/scores/etude.musicxml")
    paths = ["source_file", "score_file"]
    pd.testing.assert_frame_equal(zipped.drop(columns=paths), plain.drop(columns=paths))


@pytest.mark.parametrize(("velocity", "pieces"), [(80, ["monday"]), (64, ["monday", "tuesday"])])
def test_another_take_beside_a_match_file_is_not_lost(velocity, pieces, tmp_path, put, midi):
    put(tmp_path / "etude.musicxml", score_text())
    put(tmp_path / "monday.match", match_text().replace(",64,0,0)", f",{velocity},0,0)"))
    put(tmp_path / "tuesday.mid", midi(PITCHES))  # every velocity is 80
    assert expression_table(tmp_path)["piece"].unique().tolist() == pieces


def test_a_quantised_midi_file_is_the_score_if_there_is_no_other(tmp_path, put, midi):
    put(tmp_path / "etude.mid", midi(PITCHES))
    put(tmp_path / "etude_p1.mid", midi(PITCHES))
    [piece] = expression_table(tmp_path).attrs["alignments"]
    assert (piece["file"], piece["score"]) == ("etude_p1.mid", "etude.mid")


def test_chords_that_differ_in_case_draw_no_note(corpus, put, cli, tmp_path):
    analysis = put(tmp_path / "etude.csv", "id,chord\nn0,V\nn1,v\nn2,V\n")
    result = cli("expression", corpus, "--annotations", analysis, "-o", tmp_path / "o.csv")
    assert "note:" not in result.err
    assert not result.out  # nothing was aligned, so there is no summary to look through
    assert read_table(tmp_path / "o.csv")["annotation_chord"][:3].tolist() == ["V", "v", "V"]


def test_the_score_given_with_a_match_file_wins_over_one_nearby(corpus, put, tmp_path):
    given = put(tmp_path / "mine/edition.musicxml", score_text())
    table = expression_table([given, corpus / "match/take1.match"])
    assert set(table["score_file"]) == {str(given)}
