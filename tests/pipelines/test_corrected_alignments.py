"""Alignments that were saved, edited by hand and used again."""

import os
import shutil

import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning
from musicrules.report.originals import Originals, with_music

TUNE = "X:1\nM:4/4\nL:1/4\nK:C\n|: C D E F | G A B c :| e d c B | A G E C |]\n"
HALF = [60, 62, 64, 65, 67, 69, 71, 72]
PLAYED = [*HALF, *HALF, 76, 74, 73, 71, 69, 67, 64, 60]  # a C sharp for the C in bar 3
WRONG = 18  # its row in an expression table; in the alignment, a deletion before an insertion


@pytest.fixture
def project(tmp_path, put, midi, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "music/tune.abc", TUNE)
    put(tmp_path / "music/tune_a.mid", midi(PLAYED))
    put(tmp_path / "music/tune_b.mid", midi(PLAYED[8:]))
    return tmp_path


def accept_wrong_note(path):
    table = pd.read_csv(path, dtype=str)
    table.loc[WRONG + 1, ["score_id", "pass"]] = table.loc[WRONG, ["score_id", "pass"]]
    table.loc[WRONG + 1, ["kind", "confidence"]] = "match", "0.1"
    table.to_csv(path, index=False)


def test_a_worker_that_started_in_another_folder_finds_the_correction(project, cli, monkeypatch):
    monkeypatch.syspath_prepend(project)  # so that the worker is a new one
    monkeypatch.chdir(project / "music")
    assert cli("align", ".", "-o", "../out").status == 0
    accept_wrong_note(project / "out/tune_a.alignment.csv")
    monkeypatch.chdir(project)
    assert cli("align", "music", "-o", "out").status == 0


def test_a_correction_survives_a_rerun_and_reaches_the_table_and_the_report(project, cli, put):
    put(project / "music/tune_c.mid", b"MThd")
    assert cli("align", "music", "-o", "out").status == 1
    (project / "music/tune_c.mid").unlink()
    assert pd.isna(musicrules.expression_table("out")["onset_sec"][WRONG])
    accept_wrong_note(saved := project / "out/tune_a.alignment.csv")
    edited, result = saved.read_bytes(), cli("align", "music", "-o", "out")
    assert (result.status, saved.read_bytes()) == (0, edited)
    assert "Wrote 1 alignment to out\nKept tune_a.alignment.csv" in result.err
    for paths in ("out", ["music", "out"], ".", ["music", saved]):
        table = musicrules.expression_table(paths, bar_offset=10)
        assert list(table["piece"].unique()) == ["tune_a", "tune_b"]
        assert table.loc[WRONG, ["onset_sec", "confidence", "bar"]].tolist() == [9, 1, "13"]
    moved = shutil.move(project, f"{project}-moved")
    found = Originals().passage(with_music(table, moved).iloc[WRONG])[0]
    assert (len(found.matches), found.score.bars["number"][0]) == (24, "11")


def test_a_single_table_is_found_beside_its_recording_and_serves_as_the_truth(project, cli):
    files = "music/tune.abc", "music/tune_a.mid"
    for _ in range(2):
        assert cli("align", *files, "-o", "music/tune_a.csv").status == 0
    accept_wrong_note("music/tune_a.csv")
    assert "may hold corrections" in cli("align", *files, "-o", "music/tune_a.csv").err
    assert musicrules.expression_table(files)["onset_sec"][WRONG] == 9
    assert pd.isna(musicrules.expression_table(files, realign=True)["onset_sec"][WRONG])
    assert musicrules.align(*files, truth="music/tune_a.csv").accuracy.recall == 23 / 24
    shutil.move("music/tune_a.csv", "fixed.csv")
    manifest = pd.DataFrame([[*files, "fixed.csv"]], columns=["score", "performance", "alignment"])
    for paths in (manifest, [*files, "fixed.csv"]):
        assert musicrules.expression_table(paths)["onset_sec"][WRONG] == 9


def test_slips_in_a_table_are_named_by_row(project):
    files = "music/tune.abc", "music/tune_a.mid"
    links = musicrules.align(*files).table

    def used(row, column, value):
        edited = links.copy()
        edited.loc[row, column] = value
        edited.to_csv("x.csv", index=False)
        return musicrules.expression_table([*files, "x.csv"])

    with pytest.warns(MusicRulesWarning, match=r"name no note of tune\.abc, and match nothing: 4"):
        assert pd.isna(used(2, "score_id", "typo")["onset_sec"][2])
    with pytest.raises(MusicRulesError, match="rows 3 and 4: one written note is matched twice"):
        used(2, "score_id", links["score_id"][1])
    with pytest.raises(MusicRulesError, match="row 4: kind must be one of"):
        used(2, "kind", "mtach")
    with pytest.raises(MusicRulesError, match="is not an alignment of tune_a"):
        used(slice(None), "onset_sec", 0.25)


def test_a_row_that_was_cleared_undoes_its_match(project):
    files = "music/tune.abc", "music/tune_a.mid"
    lines = musicrules.align(*files).table.to_csv(index=False).splitlines()
    (project / "x.csv").write_text("\n".join([*lines[:2], "," * 9, *lines[3:]]))
    onsets = musicrules.expression_table([*files, "x.csv"])["onset_sec"]
    assert onsets[:3].fillna(-1).tolist() == [0, -1, 1]


def test_a_piece_name_cannot_lead_out_of_the_folder(project):
    takes = ["music/tune_a.mid", "music/tune_b.mid"]
    manifest = pd.DataFrame({"score": "music/tune.abc", "performance": takes})
    saved = musicrules.align_collection(manifest.assign(piece=["../x", "/X"]), "out")
    assert list(saved["alignment"]) == ["_/x.alignment.csv", "_/X_.alignment.csv"]


@pytest.fixture
def asap(project, put, midi):
    work = project / "asap/Bach/Fugue/bwv_1"
    files = put(work / "xml_score.abc", TUNE), put(work / "Bult-ItoS05M.mid", midi(PLAYED))
    result = musicrules.align(*files)
    result.save(work / "Bult-ItoS05M.match")
    lines = ["xml_id\tmidi_id\ttrack\tchannel\tpitch\tonset"]
    for row in result.table.rename(columns={"pass": "turn"}).itertuples():
        note = "insertion" if row.kind == "insertion" else f"{row.score_id}-{row.turn}"
        strike = f"n{row.Index}\t1\t0\t{row.pitch}\t{row.onset_sec}"
        lines.append(f"{note}\t{'deletion' if row.kind == 'deletion' else strike}")
    table = put(work / "Bult-ItoS05M_note_alignments/note_alignment.tsv", "\n".join(lines))
    paths = [*files, table, work / "Bult-ItoS05M.match"]
    row = ",".join(path.relative_to(project / "asap").as_posix() for path in paths)
    header = "composer,xml_score,midi_performance,note_alignments,match_file"
    put(project / "asap/metadata.csv", f"{header}\nBach,{row}")
    return work, table, lines[WRONG + 1].split("\t")[0]


def test_asap_is_named_alike_from_any_path_even_without_a_readable_score(asap):
    work = "Bach/Fugue/bwv_1"
    names = [f"{work}/Bult-ItoS05M", work, "Bult-ItoS", "Bach"]
    columns = ["piece", "work", "performer", "composer"]
    for path in ("asap", "asap/metadata.csv", asap[0]):
        assert musicrules.expression_table(path).loc[0, columns].tolist() == names
    (asap[0] / "xml_score.abc").write_text("X:1\nK:C\n")
    with pytest.warns(MusicRulesWarning, match="without its score"):
        assert musicrules.expression_table("asap").loc[0, columns].tolist() == names


@pytest.mark.parametrize("path", ["asap", "asap/metadata.csv"])
def test_of_asaps_two_alignments_the_one_edited_later_counts(asap, path):
    _, table, note = asap
    table.write_text(table.read_text().replace("insertion", note))
    with pytest.warns(MusicRulesWarning, match="tsv, which is used"):
        assert musicrules.expression_table(path)["onset_sec"][WRONG] == 9
    os.utime(table, (0, 0))
    with pytest.warns(MusicRulesWarning, match="match, which is used"):
        assert pd.isna(musicrules.expression_table(path)["onset_sec"][WRONG])


def test_a_manifest_states_offsets_and_transcriptions_for_each_piece(project):
    takes = ["music/tune_a.mid", "music/tune_b.mid"]
    manifest = pd.DataFrame({"score": "music/tune.abc", "performance": takes})
    stated = manifest.assign(bar_offset=[-1, None], transcribed=["No", None])
    with pytest.warns(MusicRulesWarning, match=r"b\.mid is a transcription that states no pedal"):
        table = musicrules.expression_table(stated, bar_offset=4, transcribed=True)
    first = table.drop_duplicates("piece")
    assert first[["bar", "transcribed"]].to_numpy().tolist() == [["0", "no"], ["5", "yes"]]
    assert list(first["articulation"].isna()) == [False, True]
    with pytest.raises(MusicRulesError, match="transcribed must be yes, no or empty"):
        musicrules.expression_table(manifest.assign(transcribed="perhaps"))
