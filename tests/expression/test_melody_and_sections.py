import numpy as np
import pytest

from musicrules.errors import MusicRulesError
from musicrules.expression.melody import find_melody
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.melody_rows import MELODY
from musicrules.model.score import Sign
from musicrules.theory.tempo_words import FAST_FROM, nominal_tempo

ALBERTI = "C3:1/2 G3 E3 G3 "


def pitches(score, **settings):
    return score.notes["pitch"][find_melody(score, ExpressionSettings(**settings)).rows].tolist()


def test_melody_is_the_top_of_chords_without_grace_notes(compose):
    assert pitches(compose("E4+C5 F5!grace B4+D5", "C3 G2")) == [72, 74]


def test_an_accompaniment_does_not_fill_the_melodys_rests(compose):
    assert pitches(compose("C5:2 D5 r:4 E5:2 F5", ALBERTI * 6)) == [72, 74, 76, 77]


def test_a_run_in_the_other_hand_takes_over(compose):
    score = compose("C5:4 r C5", "r:4 C3:1/2 D3 E3 F3 G3 A3 B3 C4")
    assert pitches(score) == [72, 48, 50, 52, 53, 55, 57, 59, 60, 72]


def test_a_busy_left_hand_is_not_the_melody(compose):
    assert pitches(compose("C5:1 r D5 r E5 r F5 r G5 r", ALBERTI * 6)) == [72, 74, 76, 77, 79]


def test_a_voice_is_followed_across_staves_unless_both_use_its_number(compose):
    places = [(1, 1), (2, 1)]
    assert pitches(compose("C5 r E5", "r C3", places=places), melody_voice=1) == [72, 48, 76]
    assert pitches(compose("C5:2 D5", ALBERTI * 2, places=places)) == [72, 74]


def test_without_voices_the_top_line_skips_what_moves_beneath_it(compose):
    score = compose("C5:2 D5:1", "C3:1 E3 G3 F3", places=[(0, 0), (0, 0)])
    assert pitches(score) == [72, 74, 53]


@pytest.mark.parametrize(
    "choice", [{"melody_staff": 2}, {"melody_voice": 5, "melody_part": "piano"}]
)
def test_the_user_names_the_melody(compose, choice):
    assert pitches(compose("C5 D5", "C3 G2"), **choice) == [48, 43]


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"melody_voice": 2}, "no voice 2.*1, 5"), ({"melody_part": "Violin"}, "Violin.*Piano")],
)
def test_an_absent_melody_is_refused_with_the_choices(compose, choice, message):
    with pytest.raises(MusicRulesError, match=message):
        pitches(compose("C5 D5", "C3 G2"), **choice)


@pytest.mark.parametrize("word", ["Andante", "ANDANTINO", "Lento, ma non troppo", "Sehr langsam"])
def test_slow_words(word):
    assert nominal_tempo(word) < FAST_FROM


@pytest.mark.parametrize("word", ["Allegretto", "Tempo di Menuetto", "Mäßig", "Modéré", "Presto"])
def test_fast_words(word):
    assert nominal_tempo(word) >= FAST_FROM


def tempi(table):
    return table.drop_duplicates("section")[["bar", "global_tempo"]].to_numpy().tolist()


def test_words_outrank_the_tempo_played(compose, play):
    words = [("tempo", "Adagio", 0, 0), ("tempo", "Allegro", 4, 0), ("words", "Tempo I", 8, 0)]
    table = MELODY.table(play(compose("C5 " * 12, markings=words)))
    assert tempi(table) == [["1", "slow"], ["2", "fast"], ["3", "slow"]]


def test_a_da_capo_instruction_is_no_tempo(compose):
    words = [("tempo", "Adagio", 0, 0), ("tempo", "Menuetto da capo", 4, 0)]
    assert tempi(MELODY.unplayed(compose("C5 " * 8, markings=words))) == [["1", "slow"]]


def test_an_unannounced_tempo_is_measured(compose, play):
    score = compose("C5 " * 80, markings=[("tempo", "Allegro", 0, 0)])
    periods = [0] + [0.45] * 40 + [1.2] * 39
    assert tempi(MELODY.table(play(score, np.cumsum(periods)))) == [["1", "fast"], ["11", "slow"]]


def test_a_short_ritardando_starts_no_section(compose, play):
    periods = [0] + [0.5] * 40 + [1.5] * 8 + [0.5] * 39
    assert tempi(MELODY.table(play(compose("C5 " * 88), np.cumsum(periods)))) == [["1", "fast"]]


def test_a_repeat_starts_no_section_and_keeps_its_override(compose):
    score = compose("C5 " * 8, markings=[("tempo", "Allegro", 0, 0)])
    score.bars["signs"][1] = Sign.REPEAT_END
    assert tempi(MELODY.unplayed(score)) == [["1", "fast"]]
    assert tempi(MELODY.unplayed(score, ExpressionSettings(global_tempo="Slow"))) == [["1", "slow"]]
    table = MELODY.unplayed(score, ExpressionSettings(global_tempo="2=slow"))
    assert tempi(table) == [["1", "fast"], ["2", "slow"]] * 2
    with pytest.raises(MusicRulesError, match="bar 9"):
        MELODY.unplayed(score, ExpressionSettings(global_tempo="9=slow"))
