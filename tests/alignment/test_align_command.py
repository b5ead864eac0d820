import pandas as pd
import pytest

import musicrules
from musicrules.formats.midi.writer import performance_bytes
from musicrules.formats.sources import read_music

TUNE = "X:1\nM:4/4\nL:1/4\nK:C\n|: C D E F | G A B c :| e d c B | A G E C |]\n"
HALF = [60, 62, 64, 65, 67, 69, 71, 72]
PLAYED = [*HALF, *HALF, 76, 74, 73, 71, 69, 67, 64, 60]  # a C sharp for the C in bar 3


@pytest.fixture
def files(tmp_path, studio):
    score, take = tmp_path / "<b>tune.abc", tmp_path / "take.mid"
    score.write_text(TUNE)
    take.write_bytes(performance_bytes(studio.record([(at / 2, p) for at, p in enumerate(PLAYED)])))
    return score, take


def test_the_table_and_the_summary(cli, files, tmp_path):
    result = cli("align", *files, "-o", tmp_path / "links.csv")
    table = pd.read_csv(tmp_path / "links.csv")
    assert list(table)[:6] == ["kind", "score_id", "pass", "pitch", "onset_sec", "confidence"]
    assert list(table["kind"]) == ["match"] * 18 + ["deletion", "insertion"] + ["match"] * 5
    assert list(table["pass"][:17]) == [1] * 8 + [2] * 8 + [1]
    assert list(table["score_id"][:8]) == list(table["score_id"][8:16])
    assert list(table["pitch"][18:20]) == [72, 73]
    assert table["onset_sec"].dropna().tolist() == [at / 2 for at in range(24)]
    assert result.status == 0
    assert "bars 1-2, 1-4" in result.out
    assert "95.8% of the written notes" in result.out  # 23 of 24


def test_without_an_output_the_table_is_printed_and_the_summary_stays_out_of_it(cli, files):
    result = cli("align", *files)
    assert len(result.out.splitlines()) == 26
    assert "Route" in result.err


def test_truth_counts_the_pairs_in_common(cli, files, tmp_path):
    truth = tmp_path / "truth.match"
    cli("align", *files, "-o", truth)
    assert len(read_music(truth).matches) == 23
    lines = truth.read_text().splitlines()
    at = next(at for at, line in enumerate(lines) if line.startswith("snote"))
    written, played = lines[at].split("-note(")
    lines[at] = f"{written}-deletion.\ninsertion-note({played}"
    truth.write_text("\n".join(lines))
    # 22 right of 23 found and 22 wanted
    assert "precision 0.9565, recall 1.0000, F 0.9778" in cli("align", *files, "--truth", truth).out


def test_a_quantised_midi_file_serves_as_the_score(files):
    assert musicrules.align(files[1], files[1]).summary.performance_matched == 1


def test_the_notebook_view_keeps_text_as_text(files):
    page = musicrules.align(*files)._repr_html_()
    assert "&lt;b&gt;tune.abc" in page
    assert "<b>" not in page
    assert "<td>match</td>" in page


def test_errors_are_one_line_and_write_nothing(cli, files, tmp_path, studio):
    score, take = files
    other, output = tmp_path / "other.mid", tmp_path / "out.match"
    other.write_bytes(performance_bytes(studio.record([(at / 3, 40 + at % 7) for at in range(40)])))
    musicrules.align(other, other).save(tmp_path / "other.match")
    for arguments, message in [
        ((score, other, "-o", output), f"{other} is not a recording of {score}"),
        ((take, score), "this is a score, and a recording is needed"),
        ((score, take, "--truth", take), "the truth must be a match file"),
        ((score, take, "--truth", tmp_path / "other.match"), "not an alignment of the recording"),
        ((score, take, "-o", tmp_path / "out.pdf"), "must end in one of .match"),
    ]:
        result = cli("align", *arguments)
        assert (result.status, len(result.err.splitlines())) == (2, 1)
        assert message in result.err
    assert not output.exists()
