"""music21 streams and quantised MIDI as scores."""

from collections import Counter

import mido
import numpy as np
import pytest
from music21 import converter, corpus, instrument, note, stream

from musicrules.errors import ReadError
from musicrules.formats.sources import read_score
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played

WORKS = ["bwv66.6", "joplin/maple_leaf_rag", "schumann_clara/polonaise_op1n1"]


def events(score):
    score = as_played(score)
    columns = score.onset_quarter, score.duration_quarter, score.notes["pitch"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize("work", WORKS)
def test_music21_and_our_reader_agree(work):
    path = corpus.getWork(work)
    ours, theirs = read_score(path), read_score(converter.parse(path, forceSource=True))
    assert Counter(events(ours)) == Counter(events(theirs))
    assert set(ours.notes[["part", "staff"]].tolist()) == set(
        theirs.notes[["part", "staff"]].tolist()
    )
    slurs = [np.sum(score.markings["kind"] == "slur") for score in (ours, theirs)]
    assert slurs[0] == slurs[1]


def test_a_flat_stream_is_barred_and_left_unchanged():
    flat = converter.parse("tinynotation: 3/4 c4 d8 e8~ e2 trip{c8 d e}").flatten()
    score = read_score(flat)
    assert events(score)[:4] == [(0, 1, 60), (1, 0.5, 62), (1.5, 2.5, 64), (4, 1 / 3, 60)]
    assert score.bars["beats"].tolist() == [3, 3]
    assert score.has(Mark.TUPLET).sum() == 3
    assert not flat.hasMeasures()


def test_a_transposing_part_sounds_at_pitch():
    part = stream.Part([instrument.Clarinet(), note.Note("D4")])
    part.atSoundingPitch = False
    assert events(read_score(part)) == [(0, 1, 60)]


def midi(notes, metres=()):
    """Notes as (onset, release, pitch) at 480 ticks a quarter."""
    timed = [(at, mido.MetaMessage("time_signature", numerator=n)) for at, n in metres]
    for onset, release, pitch in notes:
        timed.append((onset, mido.Message("note_on", note=pitch)))
        timed.append((release, mido.Message("note_off", note=pitch)))
    timed.sort(key=lambda event: event[0])
    steps = np.diff([at for at, _ in timed], prepend=0).tolist()
    track = [message.copy(time=step) for (_, message), step in zip(timed, steps, strict=True)]
    return mido.MidiFile(tracks=[mido.MidiTrack(track)])


def test_exported_midi_gets_its_written_values_and_its_upbeat():
    notes = [(0, 455, 60), (481, 632, 62), (640, 791, 64), (800, 951, 65), (960, 1187, 67)]
    score = read_score(midi([*notes, (1920, 3287, 72)], [(0, 1), (480, 3)]))
    assert score.onset_quarter.tolist() == pytest.approx([0, 1, 4 / 3, 5 / 3, 2, 4])
    assert score.duration_quarter.tolist() == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 0.5, 3])
    assert score.bars[["number", "beats"]].tolist() == [("0", 3), ("1", 3), ("2", 3)]
    assert score.bars["lead_tick"][0] == 2 * score.ticks_per_quarter


def test_a_live_recording_is_no_score():
    onsets = np.cumsum(np.random.default_rng(0).integers(200, 300, 100)).tolist()
    with pytest.raises(ReadError, match="must be quantised"):
        read_score(midi([(onset, onset + 100, 60) for onset in onsets]))
