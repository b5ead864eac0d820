from collections import Counter
from dataclasses import replace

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
from musicrules.expression.units.melody_rows import MELODY
from musicrules.learn.problem.attributes import choose_attributes
from musicrules.learn.problem.options import TableOptions
from musicrules.model.score import Detail, Sign
from musicrules.tables.schema import Table

ATTRIBUTES = [column.name for column in PAPER_ATTRIBUTES + STRUCTURAL_ATTRIBUTES]


def words(table, column):
    return " ".join(table[column].fillna("-"))


def test_the_registry_has_the_papers_counts_and_no_name_twice():
    assert Counter(column.kind for column in PAPER_ATTRIBUTES) == {"numeric": 10, "nominal": 19}
    assert len({column.name for column in COLUMNS}) == len(COLUMNS)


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
    table = MELODY.unplayed(compose(f"C5:{length} " * len(strengths), metre=metre))
    assert table["metr_strength"].tolist() == strengths


def test_an_additive_metre_has_a_beat_for_each_group(compose):
    score = compose("A4:1 B4 C5 D5:3/2 E5:1 D5 C5:1/2 B4 A4 G4 A4", metre=(9, 8))
    score.bars["grouping"] = "2+2+2+3"
    table = MELODY.unplayed(score)
    assert table["beat_in_bar"].round(2).tolist() == [1, 2, 3, 4, 1, 2, 3, 3.5, 4, 4.33, 4.67]
    assert table["metr_strength"].tolist() == [4, 2, 2, 2, 4, 2, 2, 1, 2, 1, 1]
    assert set(table["syncopation"]) == {"regular"}
    assert set(table["time_signature"]) == {"2+2+2+3/8"}


def test_free_metre_has_no_strong_beats(compose):
    score = compose("A4:1/2 B4:1 C5:3/2 D5:1")
    score.bars["beats"] = 0
    table = MELODY.unplayed(score)
    assert table[["beat_in_bar", "metr_strength", "syncopation"]].isna().all(axis=None)


def test_what_a_source_cannot_tell_is_missing(compose):
    score = compose("A4:1!staccato B4 C5 D5")
    listed = MELODY.unplayed(replace(score, untold=Detail.DIRECTIONS))
    assert listed[["hairpin", "tempo_mark", "stress_mark", "link_next"]].isna().all(axis=None)
    assert words(listed, "articulation_mark") == "staccato none none none"
    played = MELODY.unplayed(replace(score, untold=Detail.ALL))
    assert played[["articulation_mark", "ornament", "grace_notes"]].isna().all(axis=None)
    assert words(MELODY.unplayed(score), "hairpin") == "none none none none"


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
    played = MELODY.table(play(score, random.cumsum(), random, 127 * random))
    written = [name for name in ATTRIBUTES if not name.startswith("global_")]
    pd.testing.assert_frame_equal(played[written], MELODY.unplayed(score)[written])
    assert not np.isinf(played.select_dtypes("number")).any(axis=None)
    assert played["onset_quarter"].diff().fillna(1).gt(0).all()


def test_a_label_on_the_bass_reaches_the_melody(compose):
    score = compose("C5 D5 B4 C5", "C3:2 G2")  # the bass notes are n1 and n4
    analysis = pd.DataFrame({"ID": ["n1", "n4"], "pitch": [48, 43], "Chord": ["I", " V "]})
    table = MELODY.unplayed(score, annotations=analysis)
    assert words(table, "annotation_chord") == "I none V none"
    assert words(table, "annotation_next_chord") == "none V none -"
    assert words(table, "annotation_last_chord") == "I I V V"
    every = choose_attributes(Table(table, NOTES), None, TableOptions(attributes="all"))
    usual = choose_attributes(Table(table, NOTES), None, TableOptions())
    assert len(every.names) == len(ATTRIBUTES) + 3
    assert usual.names == [c.name for c in PAPER_ATTRIBUTES]


def test_annotations_follow_the_pass_and_fall_back_on_the_first(compose):
    score = compose("C5:2 D5")
    score.bars["signs"][0] = Sign.REPEAT_END
    analysis = pd.DataFrame({"id": ["n0-1", "n1-1", "n1-2"], "tension": [1, 2, 3]})
    table = MELODY.unplayed(score, annotations=analysis)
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
        MELODY.unplayed(compose("C5 D5"), annotations=pd.DataFrame(columns))
