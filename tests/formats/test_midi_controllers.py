"""Bends, tunings, silences and words. Expected values follow MIDI 1.0 by hand."""

import io

import mido
import pytest

from musicrules import read_notes
from musicrules.formats.midi.reader import read_midi
from musicrules.formats.midi.score import sequence_to_score
from musicrules.formats.sources import read_performance


def on(time, note=60, channel=0):
    return mido.Message("note_on", note=note, time=time, channel=channel)


def off(time, note=60, channel=0):
    return mido.Message("note_off", note=note, time=time, channel=channel)


def bend(time, pitch, channel=0):
    return mido.Message("pitchwheel", pitch=pitch, time=time, channel=channel)


def control(time, number, value=0, channel=0):
    return mido.Message("control_change", control=number, value=value, time=time, channel=channel)


def parameter(number, coarse, fine=0):
    return [control(0, 101), control(0, 100, number), control(0, 6, coarse), control(0, 38, fine)]


def read(*tracks):
    saved = io.BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(track) for track in tracks]).save(file=saved)
    return read_midi(saved.getvalue(), "t.mid")


@pytest.mark.parametrize("number", [120, 123, 124, 125, 126, 127])
def test_all_notes_off_ends_its_own_channel(number):
    sequence = read([on(0), on(0, 62, 1), control(100, number), on(100), off(100), off(0, 62, 1)])
    assert sequence.notes[["pitch", "offset_tick"]].tolist() == [(60, 100), (62, 300), (60, 300)]
    assert not sequence.repairs


def test_all_notes_off_spares_what_is_struck_with_it_or_released_in_another_track():
    notes = [on(0), on(0, 62), control(0, 123), off(300)]
    assert read(notes, [control(100, 123)]).notes["offset_tick"].tolist() == [300, 100]


def test_a_reset_lifts_the_pedals_that_are_down():
    pedals = read([control(0, 121), control(0, 64, 127), control(960, 121)]).to_performance().pedals
    assert pedals.tolist() == [(0, 64, 127), (1, 64, 0)]


@pytest.mark.parametrize(
    ("before", "pitch", "detune"),
    [
        ([bend(0, -2048)], 60, -0.5),
        ([bend(0, 2048)], 61, -0.5),
        ([bend(0, 8191)], 62, 0),
        ([*parameter(0, 12), bend(0, 1024)], 62, -0.5),
        ([*parameter(0, 0, 50), bend(0, -4096)], 60, -0.25),
        ([*parameter(0, 4), control(0, 99, 1), control(0, 6, 24), bend(0, 2048)], 61, 0),
        (parameter(1, 80), 60, 0.25),
        (parameter(2, 61), 57, 0),
        ([bend(0, 4096), control(1, 121)], 60, 0),
        ([bend(0, 4096, channel=1)], 60, 0),
    ],
)
def test_bends_and_tunings_give_the_exact_pitch(before, pitch, detune):
    for tracks in ([[*before, on(1), off(479)]], [before, [on(1), off(479)]]):
        sequence = read(*tracks)
        assert (sequence.notes[["pitch", "detune"]].tolist(), sequence.repairs) == (
            [(pitch, detune)], ()
        )  # fmt: skip
    assert sequence_to_score(sequence).exact_pitch.tolist() == [pitch + detune]


def test_the_notes_table_has_the_bends_of_a_file_without_an_extension(tmp_path):
    track = mido.MidiTrack([on(0, 40, 9), bend(0, -2048), on(0), off(480), off(0, 40, 9)])
    mido.MidiFile(tracks=[track]).save(tmp_path / "song")
    assert read_notes(tmp_path / "song")[["pitch", "exact_pitch"]].to_numpy().tolist() == [
        [60, 59.5]
    ]
    assert read_performance(tmp_path / "song").notes["pitch"].tolist() == [60]


def test_the_notes_table_gives_the_words_to_the_top_line():
    words = [mido.MetaMessage("lyrics", text="la"), mido.MetaMessage("marker", text="Phrase: 1")]
    track = [*words, on(0, 40, 9), on(0), on(0, 67), off(480), off(0, 67), on(0, 69), off(480, 69)]
    notes = read_notes(mido.MidiFile(tracks=[mido.MidiTrack(track)]))
    assert notes["syllable"].fillna("").tolist() == ["", "la", ""]
    assert notes["phrase"].fillna(0).tolist() == [0, 1, 1]


def test_a_zone_gives_its_channels_a_range_of_four_octaves():
    sequence = read([*parameter(6, 15), bend(0, 512, 3), on(0, 60, 3), off(480, 60, 3)])
    assert sequence.notes["pitch"].tolist() == [63]


@pytest.mark.parametrize(
    ("during", "pitch", "repair"),
    [
        ([bend(0, -4096), bend(100, 0), off(380)], 60, "their main pitch (1)"),
        ([bend(100, 4096), off(380)], 61, "their main pitch (1)"),
        ([*(bend(30, 500 * step) for step in range(16)), off(0)], 60, "notes that glide (1)"),
        ([mido.Message("sysex", data=(0x7F, 0x7F, 8, 2, 0, 0)), off(9)], 60, "retune the keys (1)"),
    ],
)
def test_what_one_pitch_cannot_hold_is_reported(during, pitch, repair):
    sequence = read([on(0), *during])
    assert sequence.notes[["pitch", "detune"]].tolist() == [(pitch, 0)]
    assert sequence.repairs[0].endswith(repair)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("lyrics", ["Grü-", "ne", "Au"]),
        ("lyrics", ["Grü", "ne ", "\r", "Au "]),
        ("text", ["@KMIDI KARAOKE FILE", "\\Grü", "ne", " Au"]),
    ],
)
def test_lyrics_in_each_convention(kind, texts):
    sequence = read([mido.MetaMessage(kind, text=text, time=10) for text in texts])
    assert sequence.lyrics["text"].tolist() == ["Grü-", "ne", "Au"]
