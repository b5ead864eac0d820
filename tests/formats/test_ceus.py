import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import ReadError
from musicrules.formats.ceus import read_ceus
from musicrules.formats.sources import read_performance


def boe(frames):
    body = b"".join(b"\xff" + time.to_bytes(3) + bytes(pairs) for time, pairs in frames)
    return body + b"\xff" * 5 + b"\x06C 000B VERNR:2.00;"


ONE_NOTE = boe(
    [
        (1000, [60, 80, 111, 200]),
        (1001, [188, 101]),
        (1002, [60, 85, 111, 200]),
        (1004, [60, 200]),
        (1006, [60, 120]),
        (1008, [60, 88]),
        (1010, [60, 20]),
    ]
)


@pytest.mark.parametrize(
    "data", [ONE_NOTE, ONE_NOTE.hex().upper().encode(), ONE_NOTE.hex("\n", 30).encode()]
)
def test_a_note_lasts_until_its_key_is_back_up(data):
    performance = read_ceus(data, "a")
    assert performance.notes.tolist() == [(1.001, 1.008, 60, 50.5)]
    assert performance.pedals.tolist() == [(1.0, 64, 100)]


def test_a_key_struck_again_before_it_is_up_ends_the_first_note():
    data = boe([(10, [188, 80, 60, 200]), (20, [60, 150]), (30, [188, 80]), (40, [60, 10])])
    assert read_ceus(data, "a").notes[["onset_sec", "offset_sec"]].tolist() == [
        (0.01, 0.03),
        (0.03, 0.04),
    ]


@given(
    st.sets(
        st.integers(0, 2**24 - 2) | st.sampled_from([0xFF00, 0xFFFF, 0x01FFFF, 0xFF0001]),
        min_size=1,
    )
)
def test_times_may_hold_the_frame_byte(times):
    notes = read_ceus(boe([(time, [188, 255]) for time in sorted(times)]), "a").notes
    assert np.rint(notes["onset_sec"] * 1000).tolist() == sorted(times)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "frame"), (b"FFxy", "not a CEUS"), (ONE_NOTE[:15], "cut short")]
)
def test_broken_files_name_the_cause(data, cause):
    with pytest.raises(ReadError, match=cause):
        read_ceus(data, "a")


def test_mutated_files_give_notes_or_our_error():
    rng, outcomes = random.Random(1), set()
    for _ in range(1000):
        data = bytearray(rng.choice([ONE_NOTE, ONE_NOTE.hex().encode()]))
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        try:
            notes = read_ceus(bytes(data), "a").notes
            assert (notes["offset_sec"] >= notes["onset_sec"]).all()
            outcomes.add("read")
        except ReadError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_real_recordings_agree_with_their_midi_exports(data):
    paths = sorted((data / "ceus").glob("*.boe"))
    assert len(paths) == 2
    for path in paths:
        ours, export = read_performance(path).notes, read_performance(f"{path}.mid").notes
        assert ours["pitch"].tolist() == export["pitch"].tolist()
        np.testing.assert_allclose(ours["onset_sec"], export["onset_sec"], rtol=0, atol=1e-9)
        np.testing.assert_allclose(ours["velocity"], export["velocity"], rtol=0, atol=0.5)
        assert np.median(np.abs(ours["offset_sec"] - export["offset_sec"])) <= 0.02
