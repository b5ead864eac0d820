from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import MusicRulesError
from musicrules.expression.kind import NOTES
from musicrules.expression.registry import (
    COLUMNS,
    PAPER_ATTRIBUTES,
    STRUCTURAL_ATTRIBUTES,
)
from musicrules.expression.table import note_table, score_table
from musicrules.learn.problem.attributes import choose_attributes
from musicrules.model.score import Sign
from musicrules.tables.schema import Table

ATTRIBUTES = [column.name for column in PAPER_ATTRIBUTES + STRUCTURAL_ATTRIBUTES]


def words(table, column):
    return " ".join(table[column].fillna("-"))


def test_the_registry_has_the_papers_counts_and_no_name_twice():
    assert Counter(column.kind for column in PAPER_ATTRIBUTES) == {"numeric": 10, "nominal": 19}
    assert len({column.name for column in COLUMNS}) == len(COLUMNS)


def test_durations_and_intervals(compose):
    table = score_table(compose("C5:1/2 D5 A5:3/2 r:1/2 F#5:1/3"))
    assert words(table, "abstract_duration_context") == "- equal-longer shorter-shorter -"
    assert words(table, "note_value") == "plain plain dotted tuplet"
    assert words(table, "abstract_int_next") == "step leap skip -"
    assert words(table, "contour") == "- up-up up-down -"
    assert table["rest_after"].tolist() == [0, 0, 0.5, 0]
    assert table["rise_ahead"].tolist() == [2, 1, 0, 0]


@pytest.mark.parametrize(
    ("metre", "length", "strengths"),
    [
        ((4, 4), "1/2", [4, 1, 2, 1, 3, 1, 2, 1]),
        ((6, 8), "1/2", [4, 1, 1, 2, 1, 1, 4]),
        ((3, 8), "1/4", [4, 1, 2, 1, 2, 1, 4]),
        ((2, 2), "1/2", [4, 0, 1, 0, 2, 0, 1, 0]),
        ((2, 4), "1/3", [4, 0, 0, 2, 0, 0, 4]),
    ],
)
def test_metrical_strength(compose, metre, length, strengths):
    table = score_table(compose(f"C5:{length} " * len(strengths), metre=metre))
    assert table["metr_strength"].tolist() == strengths


def test_the_notes_decide_between_major_and_minor(compose):
    table = score_table(compose("D5 F5 A5 C#5 D5:4", fifths=-1))
    assert words(table, "scale_degree") == "tonic minor-3rd 5th leading-note tonic"
    assert set(table["mode"]) == {"minor"}


def test_slurs_dynamics_and_ornaments(compose):
    markings = [
        ("dynamic", "p", 1, 0),
        ("slur", "", 0, 2),
        ("crescendo", "cresc.", 2, 0),
        ("dynamic", "f", 4, 0),
        ("dynamic", "fp", 5, 0),
        ("words", "poco rit.", 5, 0),
        ("words", "a tempo", 6, 0),
    ]
    table = score_table(compose("C5 D5 E5 F5!staccato A5!grace G5 A5 B5", markings=markings))
    assert words(table, "slur_position") == "first inside last outside outside outside outside"
    assert words(table, "hairpin") == "none none crescendo crescendo none none none"
    assert words(table, "stress_mark") == "absent " * 5 + "present absent"
    assert words(table, "dynamic_change") == "- - equal equal louder equal softer"
    assert words(table, "tempo_mark") == "none " * 5 + "slower none"
    assert table["grace_notes"].tolist() == [0, 0, 0, 0, 1, 0, 0]
    np.testing.assert_array_equal(table["dynamic_level"], [np.nan, 3, 3, 3, 6, 3, 3])


def test_what_a_match_file_cannot_show_is_missing(compose):
    table = score_table(compose("C5 D5 E5"))
    assert table[["slur_position", "slur_length", "dynamic_level"]].isna().all(axis=None)


def test_accompaniment(compose):
    table = score_table(compose("C5:1 D5 G4+E5 F5 G5", "C3:2 E3:1 G3:1/2 B3"))
    assert words(table, "accompaniment") == "together held together moving silent"
    assert table["notes_struck"].tolist() == [1, 0, 2, 1, 0]
    assert table["doubling"].tolist() == [0, 0, 1, 0, 0]


def test_a_textbook_period(compose):
    melody = "E5:2 G5 F5 E5 E5 F5 D5:3 r:1 E5:2 G5 F5 E5 F5 D5 C5:3 r:1"
    start = "C3+G3+C4:4 F3+A3+C4:2 C3+G3+C4 "
    chords = f"{start} C3+G3+C4 F3+A3+D4 G3+B3:4 {start} F3+A3+D4 G3+B3+F4 C3+G3+E4:4"
    table = score_table(compose(melody, chords))
    assert words(table, "chord_root") == "I I IV I I II V I I IV I II V I"
    assert words(table, "cadence") == "none " * 6 + "half " + "none " * 6 + "perfect"
    assert words(table, "phrase_position") == " ".join(["first " + "inside " * 5 + "last"] * 2)


def test_a_modulation_to_the_dominant(compose):
    in_c, in_g = "C4+E4+G4 F4+A4+C5 G4+B4+F5 C4+E4+G4 ", "G4+B4+D5 C4+E4+A4 D4+F#4+C5 G4+B4+D5 "
    table = score_table(compose(in_c * 8 + in_g * 8))
    assert set(table["local_key"][:28]) == {"home"}
    assert set(table["local_key"][36:]) == {"dominant"}


NOTE = st.builds(
    "{}:{}{}".format,
    st.sampled_from(["C5", "Eb5", "G4+B4", "F#3", "C3", "r"]),
    st.sampled_from(["1", "1/3", "1/4", "3/2", "5"]),
    st.sampled_from(["", "", "", "!grace", "!fermata", "!trill"]),
)
VOICE = st.lists(NOTE, max_size=12).map(" ".join)
MARKING = st.tuples(
    st.sampled_from(["slur", "dynamic", "crescendo", "fermata", "tempo"]),
    st.sampled_from(["", "sfp", "ffff", "Adagio", "rit."]),
    st.integers(0, 2),
    st.integers(0, 99),
)


@given(VOICE, VOICE, st.lists(MARKING, max_size=5), st.sampled_from([(3, 4), (6, 8)]))
def test_attributes_are_finite_and_owe_nothing_to_the_pianist(
    compose, play, upper, lower, markings, metre
):
    score = compose(upper + " C5:1", lower, markings=markings, metre=metre)
    random = np.random.default_rng(0).random(len(score.notes))
    played = note_table(play(score, random.cumsum(), random, 127 * random))
    written = [name for name in ATTRIBUTES if not name.startswith("global_")]
    pd.testing.assert_frame_equal(played[written], score_table(score)[written])
    assert not np.isinf(played.select_dtypes("number")).any(axis=None)
    assert played["onset_quarter"].diff().fillna(1).gt(0).all()


def test_a_label_on_the_bass_reaches_the_melody(compose):
    score = compose("C5 D5 B4 C5", "C3:2 G2")  # the bass notes are n1 and n4
    analysis = pd.DataFrame({"ID": ["n1", "n4"], "pitch": [48, 43], "Chord": ["I", " V "]})
    table = score_table(score, annotations=analysis)
    assert words(table, "annotation_chord") == "I none V none"
    assert words(table, "annotation_next_chord") == "none V none -"
    assert words(table, "annotation_last_chord") == "I I V V"
    assert len(choose_attributes(Table(table, NOTES), None, "all").names) == len(ATTRIBUTES) + 3
    assert choose_attributes(Table(table, NOTES), None).names == [c.name for c in PAPER_ATTRIBUTES]


def test_annotations_follow_the_pass_and_fall_back_on_the_first(compose):
    score = compose("C5:2 D5")
    score.bars["signs"][0] = Sign.REPEAT_END
    analysis = pd.DataFrame({"id": ["n0-1", "n1-1", "n1-2"], "tension": [1, 2, 3]})
    table = score_table(score, annotations=analysis)
    assert table["annotation_tension"].tolist() == [1, 2, 1, 3]
    assert list(NOTES.describe(table).values())[-1].kind == "numeric"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"chord": ["I"]}, "column id"),
        ({"id": ["x9"], "chord": ["I"]}, "none of"),
        ({"id": ["n0"]}, "no column of labels"),
    ],
)
def test_useless_annotations_are_refused(compose, columns, message):
    with pytest.raises(MusicRulesError, match=message):
        score_table(compose("C5 D5"), annotations=pd.DataFrame(columns))
