from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musicrules.expression.melody import find_melody
from musicrules.expression.melody.cues import Candidates, note_cues
from musicrules.expression.melody.passages import stretches
from musicrules.expression.melody.paths import Network
from musicrules.expression.melody.voices import Place, Voices, melody_notes
from musicrules.formats.sources import read_score
from musicrules.model.unfolding import as_played, unfold

TUNE = ["E", "F", "G", "E", "A", "G", "F", "D", "E", "G", "F", "E", "D", "E", "D", "C"]
THREE_VOICES = [(1, 1), (1, 2), (2, 5)]


def pitches(score):
    return score.notes["pitch"][find_melody(score).rows].tolist()


def tune(octave):
    return [12 * (octave + 1) + "C D EF G A".index(name) for name in TUNE]


def written(octave):
    return " ".join(f"{name}{octave}:1" for name in TUNE)


@pytest.mark.parametrize("size", ["", "!small"])
def test_the_peaks_of_a_broken_chord_are_its_tune(compose, size):
    figure = f"G4{size} C5{size} E4{size} G4{size} C5{size}"
    right = " ".join(f"{name}5:1/6 {figure}" for name in TUNE[:-1]) + " C5:1"
    assert pitches(compose(right, "C3:1/6 G3 C4 E4 C4 G3 " * 15)) == tune(5)


def test_a_tune_in_the_bass_under_a_tremolo(compose):
    assert pitches(compose("G4:1/4 C5 E5 C5 " * 16, written(3))) == tune(3)


def test_a_tune_in_the_bass_under_repeated_chords(compose):
    assert pitches(compose("E4+G4+C5:1/2 " * 32, written(3))) == tune(3)


def test_a_tune_in_an_inner_voice(compose):
    score = compose("G5:1/4 C6 E6 C6 " * 16, written(4), "C3:4 " * 4, places=THREE_VOICES)
    assert pitches(score) == tune(4)


def test_a_tune_under_a_tremolo_is_found_without_voices(compose):
    score = compose("G4:1/4 C5 E5 C5 " * 16, written(3), places=[(0, 0), (0, 0)])
    assert pitches(score) == tune(3)


def test_a_held_soprano_keeps_the_melody_from_a_busier_alto(compose):
    alto = "C4:1/2 D4 E4 F4 G4 F4 E4 D4 " * 2 + "E4 F4 G4 A4 G4 F4 E4 D4"
    score = compose("r:8 C5:2 D5", alto, "C3:4 G2 C3", places=THREE_VOICES)
    assert pitches(score)[-3:] == [62, 72, 74]


def test_a_quick_tune_is_not_thinned_out(compose):
    scale = "C5:1/4 D5 E5 F5 G5 A5 B5 C6 D6 C6 B5 A5 G5 F5 E5 D5 "
    assert len(pitches(compose(scale * 4, "C3+E3:1 r C3+G3 r " * 4))) == 64


def test_a_singer_keeps_the_melody_over_the_piano(compose):
    score = compose("G4:1/4 C5 E5 C5 " * 16, written(3), "C2:4 " * 4, places=THREE_VOICES)
    score.notes["part"][score.notes["voice"] != 1] = 2
    assert pitches(score) == [67, 72, 76, 72] * 16


def test_a_single_line_is_all_melody(compose):
    melody = find_melody(compose("C4:1/4 G4 E5 G4 " * 16))
    assert melody.confidence.tolist() == [1] * 64


def test_the_melody_does_not_depend_on_the_route(compose):
    score = compose("G4:1/4 C5 E5 C5 " * 16 + written(5), written(3) + " C3:4" * 4)
    known = {}
    for route in range(8), [0, 1, 0, 1, 2, 3, 4, 5, 6, 7], [3, 4, 3, 4]:
        played = unfold(score, route)
        confidence = np.zeros(len(played.notes))
        melody = find_melody(played)
        confidence[melody.rows] = melody.confidence
        for name, value in zip(played.notes["id"], confidence, strict=True):
            assert known.setdefault(name, value) == value


def test_paths_agree_with_listing_every_melody(compose):
    score = compose("C5:1 D5:1/2 E5 r:2 F5:1", "C3:2 G3:1/2 E3 r:2 C3:1")
    found = Candidates(Voices(score, score.notes[melody_notes(score, Place())]))
    network = Network(found, note_cues(found))
    of_notes = np.random.default_rng(1).normal(size=len(found))
    choices = [[None, *np.flatnonzero(found.moment == at)] for at in range(len(found.ticks))]
    melodies = [[note for note in melody if note is not None] for melody in product(*choices)]
    weights = np.exp([of_notes[melody].sum() for melody in melodies])
    holds = np.array([[note in melody for melody in melodies] for note in range(len(found))])
    gains = network.gains(of_notes, np.zeros(len(network.links)))
    assert network.chances(gains) == pytest.approx(holds @ weights / weights.sum(), abs=1e-4)
    assert network.best_path(gains).tolist() == melodies[weights.argmax()]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=7))
def test_stretches_are_the_best_of_all(votes):
    def worth(inside):
        return np.dot(inside, votes) - 2.5 * np.abs(np.diff(inside)).sum()

    best = max(map(worth, product((0, 1), repeat=len(votes))))
    assert worth(stretches(np.array(votes), 2.5).astype(int)) == best


NOTE = st.tuples(
    st.sampled_from(["r", "C2", "G3+C4", "C5", "E7", "D5"]), st.sampled_from(["1/4", "1", "9"])
)
VOICE = st.lists(NOTE, max_size=12).map(lambda notes: " ".join(map(":".join, notes)))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(VOICE, VOICE, st.sampled_from([[(1, 1), (2, 5)], [(0, 0), (0, 0)], [(1, 0), (2, 0)]]))
def test_any_score_has_a_melody_of_one_note_at_a_time(compose, upper, lower, places):
    score = compose(upper + " C4:1", lower, places=places)
    melody = find_melody(score)
    assert len(melody.rows) and (np.diff(score.notes["onset_tick"][melody.rows]) > 0).all()
    assert ((melody.confidence >= 0) & (melody.confidence <= 1)).all()


def opening(data, etude, bars, **changes):
    score = read_score(data / "asap-more/Chopin/Etudes_op_25" / etude / "xml_score.musicxml")
    notes = score.notes.copy()
    for field, value in changes.items():
        notes[field] &= value
    score = as_played(replace(score, notes=notes))
    melody = score.notes[find_melody(score).rows]
    return melody["pitch"][np.isin(melody["bar"], bars)].tolist()


@pytest.mark.parametrize("marks", [-1, 0])
def test_chopins_harp_study_gives_its_tune_even_without_note_sizes(data, marks):
    e_flat, f = 75, 77
    expected = [e_flat] * 5 + [f] + [e_flat] * 5 + [f, e_flat, 82, 80, 80, 80]
    assert opening(data, "1", range(5), marks=marks) == expected


def test_the_winter_wind_gives_its_theme_in_the_left_hand(data):
    assert opening(data, "11", [4, 5])[1:] == [64, 64, 64, 65, 64, 60, 64]
