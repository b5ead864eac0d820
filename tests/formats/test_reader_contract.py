"""Every notation reader gives the same score for the same music, and accounts for every note."""

import re

import pytest

import musicrules
from musicrules.errors import ReadError
from musicrules.formats.registry import FORMATS
from musicrules.formats.sources import Blob, read_score
from musicrules.model.score import Detail
from musicrules.model.unfolding import as_played
from musicrules.report.originals import Originals
from musicrules.theory.metre import places, time_signatures


def musicxml(attributes, *bars):
    """A note is a step and an octave, a length in eighths, and perhaps an alter."""

    def note(word):
        name, eighths, alter = [*word.split(":"), "0"][:3]
        pitch = f"<step>{name[0]}</step><alter>{alter}</alter><octave>{name[1:]}</octave>"
        head = "<unpitched/>" if name == "x" else f"<pitch>{pitch}</pitch>"
        return f"<note>{head}<duration>{eighths}</duration></note>"

    opening = f"<attributes><divisions>2</divisions>{attributes}</attributes>"
    measures = "".join(
        f'<measure number="{row + 1}">{opening * (row == 0)}{"".join(map(note, bar.split()))}'
        "</measure>"
        for row, bar in enumerate(bars)
    )
    return f'<score-partwise><part id="P">{measures}</part></score-partwise>'


def time(beats, unit):
    return f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>"


def mei(definition, *movements):
    """A movement is a list of bars, and a note is a step and an octave, a value, and attributes."""

    def note(word):
        name, value, *more = word.split(":")
        pitch = f'pname="{name[0]}" oct="{name[1]}"' if name != "x" else ""
        return f'<note {pitch} dur="{value}" {" ".join(more)}/>'

    def score(bars):
        measures = "".join(
            f'<measure n="{row + 1}"><staff n="1"><layer n="1">{"".join(map(note, bar.split()))}'
            "</layer></staff></measure>"
            for row, bar in enumerate(bars)
        )
        staves = '<staffGrp><staffDef n="1" lines="5" clef.shape="G" clef.line="2"/></staffGrp>'
        opening = f"<scoreDef {definition}>{staves}</scoreDef>"
        return f"<mdiv><score>{opening}<section>{measures}</section></score></mdiv>"

    body = f"<music><body>{''.join(map(score, movements))}</body></music>"
    return f'<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">{body}</mei>'


def kern(text):
    return "\n".join(["**kern", *text.split(), "*-", ""])


def abc(metre, key, music):
    return f"X:1\nM:{metre}\nL:1/8\nK:{key}\n{music}\n"


def read(suffix, text):
    return read_score(Blob(f"piece{suffix}", text.encode()))


DORIAN = {
    ".musicxml": musicxml(
        f"<key><fifths>2</fifths><mode>dorian</mode></key>{time(3, 4)}",
        "E4:2 F4:1:1 G4:1 B4:2:-1",
        "E5:6",
    ),
    ".mei": mei(
        'meter.count="3" meter.unit="4" keysig="2s" key.pname="e" key.mode="dorian"',
        ['e4:4 f4:8 g4:8 b4:4:accid="f"', 'e5:2:dots="1"'],
    ),
    ".krn": kern("*k[f#c#] *e:dor *M3/4 =1 4e 8f# 8g 4b- =2 2.ee =="),
    ".abc": abc("3/4", "EDor", "E2 FG _B2|e6|"),
}
AKSAK = {
    ".musicxml": musicxml(time("2+2+3", 8), "A4:2 B4:2 C5:3"),
    ".mei": mei('meter.count="2+2+3" meter.unit="8"', ['a4:4 b4:4 c5:4:dots="1"']),
    ".krn": kern("*M2+2+3/8 =1 4a 4b 4.cc =="),
    ".abc": abc("2+2+3/8", "C", "A2 B2 c3|"),
}
FREE = {
    ".musicxml": musicxml("<time><senza-misura/></time>", "A4:2 B4:1 C5:4"),
    ".mei": mei('meter.sym="open"', ["a4:4 b4:8 c5:2"]),
    ".krn": kern("*MX 4a 8b 2cc"),
    ".abc": abc("none", "C", "A2 B c4|"),
}
QUARTER_TONES = {  # kern has no sign for them
    ".musicxml": musicxml(time(2, 4), "B4:2:-0.5 F5:2:0.5"),
    ".mei": mei('meter.count="2" meter.unit="4"', ['b4:4:accid="1qf" f5:4:accid="1qs"']),
    ".abc": abc("2/4", "C", "_/B2 ^/f2|"),
}
THREE_NOTES_OF_WHICH_ONE_HAS_NO_KEY = {
    ".musicxml": musicxml(time(3, 4), "C4:2 x:2 E4:2"),
    ".mei": mei('meter.count="3" meter.unit="4"', ["c4:4 x:4 e4:4"]),
    ".krn": kern("*M3/4 =1 4c 4ccccccccc 4e =="),
    ".abc": "X:1\nM:2/4\nL:1/4\nK:C\nV:1\nC E|\nV:2 clef=perc\nB2|\n",
}
TWO_MOVEMENTS = {
    ".musicxml": musicxml(time(2, 4), "C4:4", "D4:4", "E4:4", "F4:4")
    .replace('</measure><measure number="3"', '<barline><bar-style>light-heavy</bar-style>'
             '</barline></measure><measure number="1"'),
    ".mei": mei('meter.count="2" meter.unit="4"', ["c4:2", "d4:2"], ["e4:2", "f4:2"]),
    ".krn": kern("*M2/4 2c = 2d ==") + kern("*M2/4 2e = 2f =="),
    ".abc": abc("2/4", "C", "C4|D4|") + "\n" + abc("2/4", "C", "E4|F4|").replace("X:1", "X:2"),
}  # fmt: skip


def test_every_notation_format_is_tried():
    assert set(DORIAN) == {each.suffixes[0] for each in FORMATS if each.holds == "notation"}


@pytest.mark.parametrize("suffix", DORIAN)
def test_notes_metre_and_mode(suffix):
    score = as_played(read(suffix, DORIAN[suffix]))
    assert score.notes[["pitch", "alter"]].tolist() == [
        (64, 0),
        (66, 1),
        (67, 0),
        (70, -1),
        (76, 0),
    ]
    assert score.onset_quarter.tolist() == [0, 1, 1.5, 2, 3]
    assert score.duration_quarter.tolist() == [1, 0.5, 0.5, 1, 3]
    assert (
        score.bars[["beats", "beat_unit", "fifths", "mode"]].tolist() == [(3, 4, 2, "dorian")] * 2
    )
    assert not score.repairs
    assert not score.untold


@pytest.mark.parametrize("suffix", AKSAK)
def test_each_group_of_an_additive_metre_is_a_beat(suffix):
    score = read(suffix, AKSAK[suffix])
    assert time_signatures(score.bars).tolist() == ["2+2+3/8"]
    assert places(score, score.notes["onset_tick"]).beat.tolist() == [0, 1, 2]


@pytest.mark.parametrize("suffix", FREE)
def test_free_metre_has_no_beats(suffix, put, tmp_path):
    table = musicrules.read_notes(put(tmp_path / f"free{suffix}", FREE[suffix]), jobs=1)
    assert table["onset_quarter"].tolist() == [0, 1, 1.5]
    assert table["beat"].isna().all()


@pytest.mark.parametrize("suffix", QUARTER_TONES)
def test_quarter_tones_are_exact_and_round_up(suffix):
    score = read(suffix, QUARTER_TONES[suffix])
    assert score.exact_pitch.tolist() == [70.5, 77.5]
    assert score.notes[["pitch", "alter"]].tolist() == [(71, 0), (78, 1)]


@pytest.mark.parametrize("suffix", THREE_NOTES_OF_WHICH_ONE_HAS_NO_KEY)
def test_each_note_is_read_or_counted(suffix):
    score = read(suffix, THREE_NOTES_OF_WHICH_ONE_HAS_NO_KEY[suffix])
    counts = [re.fullmatch(r"left out .* \((\d+)\)", repair) for repair in score.repairs]
    assert score.notes["pitch"].tolist() == [60, 64]
    assert sum(int(count[1]) for count in counts if count) == 1


@pytest.mark.parametrize("suffix", TWO_MOVEMENTS)
def test_a_movement_can_be_chosen(suffix, put, tmp_path):
    path = put(tmp_path / f"work{suffix}", TWO_MOVEMENTS[suffix])
    assert musicrules.read_notes(path, jobs=1)["pitch"].tolist() == [60, 62, 64, 65]
    table = musicrules.read_notes(f"{path}#2", jobs=1)
    name = f"work{suffix}#2"
    assert table[["file", "pitch", "onset_quarter"]].to_numpy().tolist() == [
        [name, 64, 0],
        [name, 65, 2],
    ]
    assert read_score(f"{path}#1").notes["pitch"].tolist() == [60, 62]
    with pytest.raises(ReadError, match=r"there is no \w+ 3"):
        read_score(f"{path}#3")


@pytest.mark.parametrize("suffix", [".musicxml", ".mei", ".krn"])
def test_a_file_of_one_piece_keeps_its_name(suffix, put, tmp_path):
    table = musicrules.read_notes(put(tmp_path / f"one{suffix}", DORIAN[suffix]), jobs=1)
    assert set(table["file"]) == {f"one{suffix}"}


@pytest.mark.parametrize(
    ("file", "advice"),
    [
        ("a.mscz", "in MuseScore"),
        ("a.SIB", "in Sibelius"),
        ("a.mp3", "to MIDI"),
        ("a.pdf", "MusicXML"),
    ],
)
def test_a_format_that_is_not_read_gets_advice(file, advice, cli, put, tmp_path):
    ran = cli("notes", put(tmp_path / file, b"anything"))
    assert ran.status != 0
    assert advice in ran.err


def test_a_table_leads_back_to_the_movement_that_it_was_made_from(put, midi, tmp_path):
    first, second = "c d e f g a b cc " * 2, "gg ee cc g a dd b g " * 2
    text = "".join(
        kern("*M4/4" + "".join(f" 4{n}" for n in notes.split())) for notes in (first, second)
    )
    score = put(tmp_path / "work.krn", text)
    played = put(tmp_path / "take.mid", midi([79, 76, 72, 67, 69, 74, 71, 67] * 2))
    musicrules.write_table(
        musicrules.expression_table([f"{score}#2", played], jobs=1), tmp_path / "t.csv"
    )
    row = musicrules.read_table(tmp_path / "t.csv").iloc[2]
    assert row["score_file"].endswith("work.krn#2")
    alignment, (note,), _ = Originals().passage(row)
    assert alignment.score.notes["pitch"][note] == 72


def test_a_music21_stream_keeps_microtones_groups_and_words():
    from music21 import meter, note, stream

    sung = [note.Note(name, quarterLength=length) for name, length in (("B`4", 1), ("C5", 1.5))]
    sung[0].addLyric("Hal-")
    score = read_score(stream.Stream([meter.TimeSignature("2/8+3/8"), *sung]))
    assert score.exact_pitch.tolist() == [70.5, 72]
    assert time_signatures(score.bars).tolist() == ["2+3/8"]
    assert score.notes["syllable"].tolist() == ["Hal-", ""]


def test_midi_and_match_files_say_what_they_cannot_tell(midi):
    assert read_score(Blob("a.mid", midi([60, 62, 64]))).untold == Detail.ALL
    line = "snote(a,[C,n],4,1:1,0,1/4,0,1,[])-note(1,60,0,100,64,0,0).\n"
    listed = read(".match", f"info(midiClockUnits,480).\ninfo(midiClockRate,500000).\n{line * 2}")
    assert listed.untold == Detail.DIRECTIONS
    assert listed.repairs == ("left out notes that are listed twice (1)",)
