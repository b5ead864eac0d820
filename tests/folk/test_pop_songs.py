"""The melody among the unnamed tracks of made-up pop songs."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from musicrules.folk.melody import extract_melody
from musicrules.model.sequence import LYRIC, SEQUENCE_NOTE, MidiSequence

STEP, BAR = 120, 16
SCALE = [36 + 12 * octave + step for octave in range(6) for step in (0, 2, 4, 5, 7, 9, 11)]
RHYTHMS = [(2, 2, 2, 2, 4, 4), (3, 3, 2, 4, 2, 2), (2, 1, 1, 2, 4, 6), (4, 2, 2, 8), (6, 2, 8)]
FIGURES = [(0, 4, 7, 9), (0, 4, 7, 8, 9, 8, 7, 4), (7, 9, 11, 9), (7, 8, 9, 11)]


def line(chance, bars, centre, rhythms):
    degree = centre
    for bar in bars:
        at = bar * BAR
        for length in chance.choice(rhythms):
            degree += chance.choice((-2, -1, -1, 0, 0, 0, 1, 1, 2, 3, -3))
            degree = min(max(degree, centre - 4), centre + 4)
            yield at, length, SCALE[degree]
            at += length


def song(chance):
    """The voice, which rests for a third of the time, and then two to four other parts."""
    roots = [chance.choice((0, 3, 4, 5)) for _ in range(48)]
    sung = [bar for bar in range(4, 44) if not 20 <= bar < 28]
    fills = [bar for bar in range(48) if bar not in sung or bar % 4 == 3]
    figure, pace = chance.choice(FIGURES), chance.choice((1, 2))
    ring, height = chance.choice((1, 4)), chance.choice((0, 7))
    piano = [
        (at, pace * ring, SCALE[height + roots[at // BAR] + figure[at // pace % len(figure)]])
        for at in range(0, 48 * BAR, pace)
    ]
    bass = [(at, 2, SCALE[roots[at // BAR] + (at % BAR == 14)]) for at in range(0, 48 * BAR, 2)]
    pad = [(bar * BAR, BAR, SCALE[14 + roots[bar] + up]) for bar in range(48) for up in (0, 2, 4)]
    others = [piano, list(line(chance, fills, chance.randint(18, 27), RHYTHMS)), bass, pad]
    voice = list(line(chance, sung, chance.randint(13, 21), RHYTHMS))
    return [voice, *others[: chance.randint(2, 4)]]


def midi(tracks):
    rows = [
        (at * STEP, (at + length) * STEP, pitch, 90, track, track, 0)
        for track, notes in enumerate(tracks)
        for at, length, pitch in notes
    ]
    rows.sort(key=lambda row: (row[0], row[2]))
    return MidiSequence("t.mid", 480, np.array(rows, SEQUENCE_NOTE))


def choice(sequence):
    tune = extract_melody(sequence)
    return tune.notes["pitch"].tolist(), "in doubt" in tune.repairs[0]


@pytest.mark.parametrize("seed", range(30))
def test_the_voice_is_found_in_any_order(seed):
    chance = random.Random(seed)
    tracks = song(chance)
    found = [choice(midi(order)) for order in (tracks, tracks[::-1], sorted(tracks))]
    assert found[0] == found[1] == found[2]
    assert found[0][0] == [pitch for _, _, pitch in tracks[0]]


def test_a_duet_is_in_doubt_unless_one_part_has_the_words():
    lower = list(line(random.Random(0), range(16), 24, RHYTHMS))
    upper = [(at + BAR, length, pitch) for at, length, pitch in lower]  # a canon: an exact draw
    starts = set()
    for order in permutations((lower, upper)):
        assert choice(midi(order))[1]
        starts.add(int(extract_melody(midi(order), quantize=False).notes["onset_tick"][0]))
    assert len(starts) == 1
    words = np.array([(at * STEP, 0, "la") for at, _, _ in lower], LYRIC)
    tune = extract_melody(replace(midi((lower, upper)), lyrics=words))
    assert tune.repairs[0] == "took track 1 of 2 as the melody"
    assert set(tune.syllables) == {"la"}
