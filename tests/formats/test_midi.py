import io
import json
import random
import struct
import subprocess
import sys
from pathlib import Path

import mido
import numpy as np
import pretty_midi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules import kernels
from musicrules.errors import ReadError
from musicrules.formats.midi import reader
from musicrules.formats.midi.reader import read_midi
from musicrules.formats.midi.writer import performance_bytes, tune_bytes
from musicrules.formats.sources import read_performance
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, Performance
from musicrules.model.sequence import KEY, METRE
from musicrules.model.tune import TUNE_NOTE, Tune

CASES = Path(__file__).parents[1] / "cases" / "midi"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def midi(*tracks, layout=1):
    """A file of tracks spelt in hexadecimal, at 100 ticks a quarter: a tick is 5 ms."""
    bodies = [bytes.fromhex(track + " 00 ff2f00") for track in tracks]
    chunks = [b"MTrk" + struct.pack(">I", len(body)) + body for body in bodies]
    return b"MThd" + struct.pack(">IHHH", 6, layout, len(tracks), 100) + b"".join(chunks)


def spans(sequence):
    return sequence.notes[["onset_tick", "offset_tick", "pitch"]].tolist()


@pytest.fixture(params=[2**62, -1], ids=["interpreted", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(kernels, "_INTERPRETED_BYTES", request.param)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("name", EXPECTED)
def test_known_faults_of_other_readers(name):
    if EXPECTED[name].get("refuse"):
        with pytest.raises(ReadError, match=name):
            read_performance(CASES / name)
    else:
        notes = read_performance(CASES / name).notes.tolist()
        np.testing.assert_allclose(notes, EXPECTED[name]["notes"], atol=1e-9)


def test_overlapping_notes_are_released_in_the_order_struck():
    sequence = read_midi(midi("00 903c40  0a 903c41  0a 803c00  0a 803c00"), "a")
    assert spans(sequence) == [(0, 20, 60), (10, 30, 60)]


def test_one_lost_release_does_not_lengthen_the_later_notes():
    sequence = read_midi(midi("00 903c40  14 903c40  05 803c00  0f 903c40  05 803c00"), "a")
    assert spans(sequence) == [(0, 20, 60), (20, 25, 60), (40, 45, 60)]
    assert sequence.repairs == ("ended notes that were never released (1)",)


def test_a_last_unreleased_note_ends_with_its_track():
    assert spans(read_midi(midi("00 903c40  32 b00740"), "a")) == [(0, 50, 60)]


def test_controller_88_refines_only_the_next_strike():
    sequence = read_midi(midi("00 b05820  00 903c40  0a 903e40  0a 803c00  00 803e00"), "a")
    assert sequence.notes["velocity"].tolist() == [64.25, 64.0]


def test_pedals_metre_and_key():
    sequence = read_midi(midi("00 ff5804 06031808  00 ff5902 fd01  64 b04025  64 b0437f"), "a")
    assert sequence.metres.tolist() == [(0, 6, 8, "")]
    assert sequence.keys.tolist() == [(0, -3, "minor")]
    assert sequence.to_performance().pedals.tolist() == [(0.5, 64, 37), (1.0, 67, 127)]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_track_names_keep_their_accents(encoding):
    name = "Mélodie".encode(encoding)
    assert read_midi(midi(f"00 ff03 {len(name):02x} {name.hex()}"), "a").track_names == ("Mélodie",)


def test_the_patterns_of_format_2_follow_one_another():
    data = midi("00 903c40 0a 803c00", "00 903e40 0a 803e00", layout=2)
    assert spans(read_midi(data, "a")) == [(0, 10, 60), (10, 20, 62)]


def test_objects_of_mido_and_pretty_midi_are_accepted():
    path = CASES / "plain_type0.mid"
    for source in (mido.MidiFile(path), pretty_midi.PrettyMIDI(str(path))):
        np.testing.assert_allclose(
            read_performance(source).notes.tolist(), EXPECTED[path.name]["notes"]
        )


steps = st.tuples(
    st.integers(0, 40_000),
    st.integers(1, 900),
    st.integers(0, 127),
    st.integers(1, 127),
    st.none() | st.integers(1000, 2_000_000),
)


@given(st.lists(steps, min_size=1, max_size=20), st.integers(1, 2000))
def test_times_agree_with_mido(steps, resolution):
    track = mido.MidiTrack()
    for rest, length, pitch, velocity, tempo in steps:
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=rest))
        if tempo:
            track.append(mido.MetaMessage("set_tempo", tempo=tempo, time=3))
        track.append(mido.Message("note_off", note=pitch, time=length))
    file = mido.MidiFile(ticks_per_beat=resolution, tracks=[track])
    clock = np.cumsum([message.time for message in file])
    times = [time for time, message in zip(clock, file, strict=True) if not message.is_meta]
    notes = read_performance(file).notes
    np.testing.assert_allclose(np.ravel(notes[["onset_sec", "offset_sec"]].tolist()), times)
    assert notes[["pitch", "velocity"]].tolist() == [step[2:4] for step in steps]


def test_mutated_files_give_notes_or_our_error_compiled_or_not(monkeypatch):
    rng, refusals = random.Random(1), set()
    originals = [path.read_bytes() for path in sorted(CASES.glob("[!b]*.mid"))]

    def outcome(data, interpreted_bytes):
        monkeypatch.setattr(kernels, "_INTERPRETED_BYTES", interpreted_bytes)
        try:
            played = read_midi(data, "a").to_performance()
        except ReadError as error:
            return str(error)
        assert (played.notes["offset_sec"] >= played.notes["onset_sec"]).all()
        return played.notes.tolist(), played.pedals.tolist(), played.repairs

    for _ in range(10_000):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice((0, 1, 1, 1, 2))] = rng.randbytes(rng.choice((0, 1, 1, 1)))
        compiled = outcome(bytes(data), -1)
        assert compiled == outcome(bytes(data), 2**62)
        refusals.add(isinstance(compiled, str))
    assert refusals == {True, False}


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("00 903c", "byte 25: the track ends inside an event"),
        ("81", "byte 23: the track ends inside an event"),
        ("00 ff", "byte 24: the track ends inside an event"),
        ("8181818100 903c40", "byte 25: a time or length is longer than four bytes"),
        ("00 ff01 05 41", "byte 26: an event runs past the end of its track"),
        ("00 3c40", "byte 23: an event has no status byte"),
        ("00 90c840", "byte 24: a note has the pitch 200, above 127"),
    ],
)
def test_a_damaged_track_is_refused_at_its_byte(track, message):
    body = bytes.fromhex(track)  # it starts at byte 22
    with pytest.raises(ReadError, match=message):
        read_midi(midi("")[:18] + struct.pack(">I", len(body)) + body, "a")


@pytest.mark.usefixtures("either_way")
def test_a_track_with_too_many_events_is_refused(monkeypatch):
    monkeypatch.setattr(reader, "_MAX_EVENTS", 3)
    assert len(read_midi(midi("00 903c40 0a 803c00"), "a").notes) == 1
    with pytest.raises(ReadError, match="events in a track"):
        read_midi(midi("00 903c40 0a 803c00 00 c001"), "a")


def test_numba_is_loaded_only_for_much_reading():
    script = f"""
import sys
from musicrules.formats.midi.reader import read_midi
read_midi({midi("00 903c40 0a 803c00")}, "a")
assert "numba" not in sys.modules
for _ in range(300):
    read_midi({midi("00 903c40 0a 803c00" * 125)}, "a")
assert "numba" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_written_performance_reads_back():
    notes = np.array([(0.001, 0.5, 60, 64), (0.5, 1.234, 60, 100)], PERFORMED_NOTE)
    pedals = np.array([(0.25, 64, 90)], PEDAL)
    again = read_midi(performance_bytes(Performance("a", notes, pedals)), "a").to_performance()
    np.testing.assert_allclose(again.notes.tolist(), notes.tolist())
    assert again.pedals.tolist() == pedals.tolist()


def test_a_written_tune_starts_its_upbeat_late_in_the_bar():
    notes = np.array(
        [(0, 480, 60, 64, 0, 0), (480, 480, 62, 64, 0, 0), (960, 960, 64, 64, 0, 0)], TUNE_NOTE
    )
    tune = Tune(
        "a",
        480,
        notes,
        np.array([(0, 3, 4, "")], METRE),
        np.array([(0, 3, "minor")], KEY),
        lead_tick=960,
    )
    messages = mido.MidiFile(file=io.BytesIO(tune_bytes(tune))).tracks[0]
    assert (messages[0].numerator, messages[0].denominator, messages[1].key) == (3, 4, "F#m")
    assert (messages[2].type, messages[2].time) == ("note_on", 960)
