import io

import numpy as np
import pandas as pd
import pytest

from musicrules.errors import MusicRulesError
from musicrules.expression.classes import class_rows
from musicrules.expression.settings import ExpressionSettings, label_settings
from musicrules.expression.units.melody_rows import MELODY

SCALE = "C5 D5 E5 F5 G5 A5"


def labels(table, column):
    return " ".join(table[column].fillna("-"))


def test_timing_compares_beat_periods_not_lengths(compose, play):
    score = compose("C5:1 D5:1/2 E5:2 F5:1 G5")
    table = MELODY.table(play(score, [0, 0.5, 0.8, 1.8, 2.305]))
    np.testing.assert_allclose(table["tempo_ratio"], [np.nan, 1.2, 5 / 6, 1.01, np.nan], 1e-5)
    assert labels(table, "timing") == "- ritardando accelerando - -"


def test_a_change_of_exactly_the_threshold_has_no_label(compose, play):
    table = MELODY.table(play(compose("C5 D5 E5 F5"), [0.1, 0.6, 1.11, 1.61]))
    assert labels(table, "timing") == "- - - -"


def test_running_tempo_drops_a_mere_return_to_tempo(compose, play):
    alignment = play(compose(SCALE), np.cumsum([0, 1, 1, 0.5, 0.7, 1.2]))
    assert labels(MELODY.table(alignment), "timing") == "- - accelerando ritardando ritardando -"
    table = MELODY.table(alignment, ExpressionSettings(running_tempo=20))
    assert labels(table, "timing") == "- - accelerando - ritardando -"


def test_dynamics_need_the_right_side_of_the_mean(compose, play):
    alignment = play(compose(SCALE), velocities=[40, 50, 80, 70, 55, 65])  # the mean is 60
    assert labels(MELODY.table(alignment), "dynamics") == "- - crescendo - diminuendo crescendo"
    table = MELODY.table(alignment, ExpressionSettings(velocity_threshold=10))
    assert labels(table, "dynamics") == "- - crescendo - diminuendo -"


def test_articulation_leaves_out_the_rest_and_ornaments(compose, play):
    score = compose("C5 r D5 E5 F5 G5!trill A5")
    table = MELODY.table(play(score, held=np.array([0.5, 0.39, 0.4, 0.51, 0.05, 0.5])))
    assert labels(table, "articulation") == "portato staccato portato legato - -"


@pytest.mark.parametrize(
    "fault", [{"confidence": [1, 1, 0.3, 1, 1, 1]}, {"onsets": [0, 0.5, None, 1.5, 2, 2.5]}]
)
def test_a_doubtful_or_missed_note_spoils_its_neighbours(compose, play, fault):
    table = MELODY.table(play(compose(SCALE), **fault))
    assert table["tempo_ratio"].notna().tolist() == [0, 0, 0, 0, 1, 0]
    assert table["velocity_change"].notna().tolist() == [0, 1, 0, 0, 1, 1]
    assert labels(table, "articulation") == "staccato - - staccato staccato -"


def test_a_piece_with_no_sure_match_has_no_labels(compose, play):
    table = MELODY.table(play(compose(SCALE), confidence=0.1))
    assert table[["timing", "dynamics", "articulation"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("voices", "markings"),
    [
        (["C5 D5 E5!fermata F5 G5 A5"], []),
        ([SCALE, "r C3:2!fermata"], []),
        (["C5 D5 E5 r F5 G5 A5"], [("fermata", "", 3, 1)]),
        (["r C5 D5 E5 F5 G5 A5"], [("fermata", "", 4, 0)]),
        (["r C5 D5 E5 F5 G5 A5"], [("words", "Var. I", 4, 0)]),
    ],
)
def test_no_timing_at_a_fermata_or_section_break(compose, play, voices, markings):
    table = MELODY.table(play(compose(*voices, markings=markings)))
    assert table["tempo_ratio"].notna().tolist() == [0, 1, 0, 0, 1, 0]


def test_a_melody_note_shares_the_strike_of_its_unison(compose, play):
    table = MELODY.table(play(compose("C4 D4", "C4 B3"), [None, 0.25, 1, 1.1]))
    assert table["onset_sec"].tolist() == [0.25, 1]


def test_label_settings_survive_csv(compose, play):
    settings = ExpressionSettings(timing_threshold=0.035, running_tempo=12, staccato_below=0.7)
    saved = MELODY.table(play(compose(SCALE)), settings).to_csv()
    assert ExpressionSettings(**label_settings(pd.read_csv(io.StringIO(saved)))) == settings


def test_tables_with_different_labels_are_not_mixed(compose, play):
    alignment = play(compose(SCALE))
    tables = [MELODY.table(alignment, ExpressionSettings(running_tempo=count)) for count in (0, 20)]
    with pytest.raises(MusicRulesError, match="different settings"):
        label_settings(pd.concat(tables))


@pytest.mark.parametrize(
    "setting",
    [
        {"timing_threshold": -0.1},
        {"timing_threshold": float("nan")},
        {"legato_above": "1"},
        {"running_tempo": 2.5},
        {"staccato_below": 1.2},
        {"global_tempo": "medium"},
        {"global_tempo": 120},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(MusicRulesError, match=next(iter(setting))):
        ExpressionSettings(**setting)


@pytest.mark.parametrize(
    ("name", "choice", "against"),
    [
        ("crescendo", "competing", [0, 1, 0, 0]),
        ("crescendo", "opposite", [0, 1, 1, 0]),
        ("diminuendo", "opposite", [1, 0, 0, 0]),
        ("legato", "competing", [0, 1, 1, 0]),
        ("legato", "opposite", [0, 1, 1, 0]),
    ],
)
def test_counter_examples(name, choice, against):
    table = pd.DataFrame(
        {
            "dynamics": ["crescendo", "diminuendo", None, None],
            "velocity_change": [5, -5, -1, 0],
            "articulation": ["legato", "portato", "staccato", None],
        }
    )
    assert class_rows(table, name, choice)[1].tolist() == against


def test_a_tune_picked_out_of_a_figure_has_no_rests_and_no_articulation(compose, play):
    right = " ".join(f"{name}5:1/6 G4 C5 E4 G4 C5" for name in "EFGEAGFDEGFEDED") + " C5:1"
    table = MELODY.table(play(compose(right, "C3:1/6 G3 C4 E4 C4 G3 " * 15)))
    assert table["duration_quarter"].tolist() == [1] * 16
    assert (table["rest_after"] == 0).all()
    assert table["articulation_ratio"].isna().all()


def test_a_rest_in_the_tune_stays_one_over_an_accompaniment(compose, play):
    table = MELODY.table(play(compose("C5:1/2 r D5:1 E5:2", "C3:1/2 G3 E3 G3 C3 G3 E3 G3")))
    assert table["duration_quarter"].tolist() == [0.5, 1, 2]
    assert table["rest_after"].tolist() == [0.5, 0, 0]
