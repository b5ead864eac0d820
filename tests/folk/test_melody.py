"""A clean melody from an unclean file."""

import random
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from musicrules import kernels
from musicrules.errors import ReadError
from musicrules.folk.melody import extract_melody
from musicrules.folk.melody.barlines import pickup_evidence
from musicrules.folk.melody.note_list import NoteList
from musicrules.formats.abc.book import read_abc, split_book
from musicrules.formats.sources import Blob, read_music
from musicrules.model.sequence import METRE, SEQUENCE_NOTE, MidiSequence

PITCHES = [62, 67, 69, 71, 72, 71, 69, 74, 72, 71, 69, 71, 69, 66, 67] * 2
LENGTHS = [480, 720, 240, 480, 960, 240, 240, 480, 160, 160, 160, 480, 960, 480, 480] * 2
LENGTHS[14] = LENGTHS[29] = 960
ONSETS = np.cumsum([0, *LENGTHS[:-1]]).tolist()
WRITTEN = list(zip(ONSETS, LENGTHS, PITCHES, strict=True))
needs_abc2midi = pytest.mark.skipif(not shutil.which("abc2midi"), reason="needs abc2midi")


def midi(*tracks, quarter=480, metres=((0, 3, 4),), names=(), channel=0):
    scale = quarter / 480
    rows = [
        (round(onset * scale), round((onset + length) * scale), pitch, 90, channel, track, 0)
        for track, notes in enumerate(tracks)
        for onset, length, pitch in notes
    ]
    notes = np.array(sorted(rows, key=lambda row: (row[0], row[2])), SEQUENCE_NOTE)
    table = np.array([(*metre, "") for metre in metres], METRE)
    return MidiSequence("t.mid", quarter, notes, metres=table, track_names=names)


def notes_of(music, **options):
    notes = extract_melody(music, **options).notes
    return notes[["onset_tick", "duration_tick", "pitch"]].tolist()


def through_abc2midi(text, folder):
    (folder / "t.abc").write_text(text)
    subprocess.run(["abc2midi", "t.abc", "-o", "t.mid"], cwd=folder, capture_output=True)
    return read_music(folder / "t.mid")


@pytest.mark.parametrize("quarter", [96, 100, 480, 1024, 10080])
def test_any_resolution_gives_the_written_notes_and_the_pickup(quarter):
    tune = extract_melody(midi(WRITTEN, quarter=quarter))
    assert tune.notes[["onset_tick", "duration_tick", "pitch"]].tolist() == WRITTEN
    assert (tune.lead_tick, tune.repairs) == (960, ("found a pickup of 1 quarters",))


@pytest.mark.parametrize(
    ("delay", "share", "cut", "jitter"),
    [
        (1, 1, 1, 0),
        (0, 0.95, 1, 0),
        (0, 0.5, 0, 0),
        (0, 1, -30, 0),
        (977, 1, 20, 0),
        (9, 0.9, 0, 8),
    ],
)
def test_playing_is_undone(delay, share, cut, jitter):
    chance = random.Random(1)
    played = [
        (onset + delay + chance.uniform(-jitter, jitter), length * share - cut, pitch)
        for onset, length, pitch in WRITTEN
    ]
    assert notes_of(midi(played)) == WRITTEN


def test_a_rest_survives_shortened_notes():
    written = [*WRITTEN[:4], (1920, 480, 72), *WRITTEN[5:]]
    assert notes_of(midi([(at, length * 0.9, pitch) for at, length, pitch in written])) == written


@pytest.mark.parametrize(
    ("played", "repair"),
    [
        ([(480, 35, 69), (515, 685, 67)], "dropped grace notes (1)"),
        ([(480, 0, 69), (480, 720, 67)], "dropped grace notes (1)"),
        ([(480 + 60 * n, 60, 69 - n % 2 * 2) for n in range(12)], "folded trills (1)"),
        (
            [(480, 240, 67), (720, 60, 69), (780, 180, 67), (960, 60, 66), (1020, 180, 67)],
            "folded rolls (1)",
        ),
        ([(480, 720, 59), (490, 710, 67)], "dropped notes beneath the top line (1)"),
    ],
)
def test_ornaments_and_chords(played, repair):
    sequence = midi([WRITTEN[0], *played, *WRITTEN[2:]])
    assert notes_of(sequence) == WRITTEN
    assert repair in extract_melody(sequence).repairs


def test_without_quantising_the_ticks_stay():
    played = [(onset + 1921, length - 7, pitch) for onset, length, pitch in WRITTEN]
    assert notes_of(midi(played), quantize=False) == played


def test_track_choice():
    chords = [(at, 1400, pitch) for at in range(480, 14000, 1440) for pitch in (55, 59, 62)]
    figures = [(120 * n, 120, (67, 71, 74, 71)[n % 4]) for n in range(110)]
    sequence = midi(chords, figures, WRITTEN, names=("Guitar", "Harp", ""))
    assert notes_of(sequence) == WRITTEN
    assert notes_of(sequence, track="harp") == notes_of(sequence, track=2) == figures
    with pytest.raises(ReadError, match='no track 4; those with notes are 1 "Guitar", 2 "Harp", 3'):
        extract_melody(sequence, track=4)


@pytest.mark.parametrize(
    ("sequence", "reason"),
    [
        (midi(WRITTEN, channel=9), "only drums"),
        (midi(WRITTEN[:2]), "fewer than three"),
        (midi([(onset, length, 60) for onset, length, _ in WRITTEN]), "one pitch"),
        (midi([(960 * n, 960, 50 + n + up) for n in range(8) for up in (0, 4, 7)]), "held chords"),
        (midi([(round(n**1.1 * 173), 150, 60 + n % 7) for n in range(200)]), "follow its beats"),
    ],
)
def test_no_usable_melody(sequence, reason):
    with pytest.raises(ReadError, match=f"no usable melody: .*{reason}"):
        extract_melody(sequence)


def test_bar_lines_that_the_file_shows():
    short_bar = extract_melody(midi(WRITTEN, metres=[(0, 1, 4), (480, 3, 4)]))
    silence = extract_melody(midi([(at + 2400, *rest) for at, *rest in WRITTEN]))
    for tune in (short_bar, silence):
        assert (tune.lead_tick, tune.metres.tolist()) == (960, [(0, 3, 4, "")])


@pytest.mark.parametrize("pickup_notes", [0, 1, 2])
def test_accents_show_the_bar_lines_of_even_notes(pickup_notes):
    sequence = midi([(480 * at, 480, 60 + 2 * (at % 5)) for at in range(30)])
    sequence.notes["velocity"][pickup_notes::3] = 110
    assert extract_melody(sequence).lead_tick == -480 * pickup_notes % 1440


def test_advice_is_kept_apart_from_the_cause():
    onsets = np.cumsum(np.random.default_rng(0).integers(200, 700, 200)).tolist()
    with pytest.raises(ReadError, match=r"follow its beats; --no-quantize") as caught:
        extract_melody(midi([(at, 150, 60 + at % 7) for at in onsets]))
    assert caught.value.cause.endswith("its notes do not follow its beats")


def test_one_tune_in_three_formats():
    abc = read_abc(b"X:1\nM:3/4\nL:1/4\nK:G\nD|G>A{c}B|[Ec]2B/A/|G2|]", "t.abc")
    kern = "**kern *M3/4 *k[f#] 4d =1 4.g 8a 4b =2 2cc 8b 8a =3 2g == *-".replace(" ", "\n")
    notes = [*WRITTEN[:7], (3360, 960, 67)]
    for music in (abc, read_music(Blob("t.krn", kern.encode())), midi(notes, quarter=96)):
        assert notes_of(music) == notes
        assert extract_melody(music).lead_tick == 960


def test_an_irregular_bar_starts_the_count_again():
    tune = extract_melody(read_abc(b"X:1\nM:2/4\nL:1/4\nK:C\nCD|E2F/|GA|B2|]", "t.abc"))
    assert tune.metres.tolist() == [(0, 2, 4, ""), (2160, 2, 4, "")]


@needs_abc2midi
@pytest.mark.parametrize(
    "text",
    [
        'M:6/8\nK:G\nD|:"G"~G3 {c}BAG|"D"TA3 .d.cA|B>cd [Be]dB|1AGF G2D:|2AGF G2|]',
        "R:hornpipe\nM:4/4\nK:D\n|:dcdB AFDF|GBAG FAdf|(3efg fe dcBA|d2f2 d4:|",
    ],
)
def test_abc2midi_is_undone(text, tmp_path):
    text = f"X:1\nL:1/8\n{text}\n"
    assert notes_of(through_abc2midi(text, tmp_path)) == notes_of(read_abc(text.encode(), "t"))


@needs_abc2midi
def test_most_of_oneills_survive_abc2midi(tmp_path):
    from music21.common import getCorpusFilePath

    books = sorted(getCorpusFilePath().glob("oneills1850/*.abc"))
    tunes = [tune for book in books for tune in split_book(book.read_bytes(), book.name)]
    same = 0
    for tune in random.Random(1).sample(tunes, 200):
        played = through_abc2midi("".join(f"{line}\n" for _, line in tune.lines), tmp_path)
        one, other = extract_melody(tune.read()), extract_melody(played)
        same += np.array_equal(one.notes["pitch"], other.notes["pitch"])
    assert same >= 180


def test_clean_files_are_unchanged(data):
    for path in sorted(data.glob("folk/europa/*/*.mid")):
        sequence = read_music(path)
        notes, source = extract_melody(sequence).notes, sequence.notes
        assert np.array_equal(notes["pitch"], source["pitch"]), path
        assert np.array_equal(notes["onset_tick"], source["onset_tick"] - source["onset_tick"][0])
        assert np.array_equal(notes["duration_tick"], source["offset_tick"] - source["onset_tick"])


def test_nottinghams_melody_is_picked_wherever_it_stands(data):
    for path in sorted(data.glob("folk/raw/nottingham/*.mid")):
        sequence = read_music(path)
        turned = sequence.notes.copy()
        turned["track"] = 1 - turned["track"]
        melody = notes_of(replace(sequence, notes=sequence.notes[sequence.notes["track"] == 0]))
        assert notes_of(sequence) == notes_of(replace(sequence, notes=turned)) == melody


def test_a_melody_in_octaves_keeps_its_low_notes():
    pitches = [74, 76, 78, 74, 62, 74, 76, 74, 78, 76, 74, 62]
    melody = [(480 * place, 480, pitch) for place, pitch in enumerate(pitches)]
    below = [(onset, length, pitch - 12) for onset, length, pitch in melody]
    assert notes_of(midi(melody + below)) == melody


@pytest.mark.parametrize("interpreted_bytes", [2**62, -1], ids=["interpreted", "compiled"])
def test_the_evidence_for_a_pickup_by_hand(monkeypatch, interpreted_bytes):
    monkeypatch.setattr(kernels, "_INTERPRETED_BYTES", interpreted_bytes)
    # In 3/4: a quarter on G, and then twice a loud half on C and a quarter on D; the final is C.
    onsets = 480 * np.array([0, 1, 3, 4, 6, 7])
    pitches, velocities = np.array([[55, 60, 62, 60, 62, 60], [60, 90, 60, 90, 60, 60]])
    line = NoteList(onsets, np.append(onsets[1:], 480 * 9), pitches, velocities, np.arange(6))
    pickups, evidence, accents = pickup_evidence(line, 3, 1440, 480 * 9)
    assert pickups.tolist() == [0, 480]
    # Sums are taken over at least four bars. Lengths are half a doubling from their mean.
    on_bar_lines = [[3, -1.5, -2, 0.5, 2, 0, 0], [3, 1.5, 3, 3, 2, 0, 0]]
    np.testing.assert_allclose(4 * evidence[:, :28:4], on_bar_lines, atol=1e-9)
    np.testing.assert_allclose(4 * evidence[:, 2:28:4], [[6, 0, 1, 3.5, 4, 0, 0]] * 2, atol=1e-9)
    np.testing.assert_allclose(evidence[:, 28:], [[1, 0, 0, 0.5, 0], [0, 1 / 3, 0, 1, 0]])
    assert accents.tolist() == [0, 2 / 4]
