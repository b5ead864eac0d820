"""The tables of beats, bars and phrases, worked by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from musicrules.expression.attributes import spans
from musicrules.expression.attributes.definition import FAMILIES
from musicrules.expression.units.registry import UNITS
from musicrules.expression.units.span_rows import BARS, BEATS, PHRASES
from musicrules.model.performance import PEDAL, SUSTAIN
from musicrules.theory.metre import beat_starts


def same(values, expected):
    np.testing.assert_allclose(np.asarray(values, float), expected, atol=1e-5)


def test_every_beat_has_a_row_also_under_a_held_note(compose, play):
    score = compose("C5:1 D5:3 E5:1 F5 G5:2")
    table = BEATS.table(play(score, [1, 1.5, 3.3, 3.8, 4.8], velocities=[50, 60, 70, 80, 40]))
    assert table["score_id"].tolist()[3:5] == ["m1b4", "m2b1"]
    same(table["onset_sec"][:7], [1, 1.5, 2.1, 2.7, 3.3, 3.8, 4.8])
    same(table["tempo_bpm"], [120, 100, 100, 100, 120, 60, nan, nan])
    same(table["relative_tempo"], [1.2, 1, 1, 1, 1.2, 0.6, nan, nan])
    same(table["tempo_change"], [nan, 5 / 6, nan, nan, 1.2, 0.5, nan, nan])
    same(table["relative_loudness"], [-10, 0, nan, nan, 10, 20, -20, nan])
    same(table["loudness_change"], [nan, 10, nan, nan, nan, 10, -40, nan])
    assert table["pedal_share"].isna().all()


def test_beats_follow_the_metre_and_the_upbeat(compose):
    score = compose("C5:3 D5", metre=(6, 8))
    assert (beat_starts(score) / 48).tolist() == [0, 1.5, 3, 4.5]
    bars = score.bars.copy()
    bars["lead_tick"][0], bars["length_tick"][0], bars["start_tick"][1] = 48, 96, 96
    bars["beats"][1], bars["grouping"][1], bars["length_tick"][1] = 7, "2+2+3", 168
    assert (beat_starts(replace(score, bars=bars)) / 48).tolist() == [0.5, 2, 3, 4]


def test_a_chord_is_at_its_median_and_a_strike_out_of_order_does_not_count(compose, play):
    score = compose("C4+E4+G4:1 D4 E4 F4 G4 A4")
    same(
        BEATS.table(play(score, [1, 1.01, 1.2, 2, 9, 3, 3.5, 4]))["onset_sec"][:4],
        [1.01, 2, 2.5, 3],
    )


def test_grace_notes_do_not_move_a_beat(compose, play):
    score = compose("C5:1 E5!grace D5 C5 E5!grace D5 C5 C5", "C3:1 C3 C3 r C3 C3")
    table = BEATS.table(play(score, [0, 0, 1, 1.2, 1, 2, 2, 3, 3.2, 4, 4, 5, 5]))
    same(table["tempo_bpm"][:5], [60, 60, nan, nan, 60])


def test_a_fermata_and_a_passage_left_out_give_no_tempo(compose, play):
    held = BEATS.table(play(compose("C5:1 D5:2!fermata E5:1 F5 G5"), [0, 1, 6, 7, 8]))
    same(held["tempo_bpm"][:5], [60, nan, nan, 60, 60])
    cut = BARS.table(
        play(compose("C5:1 D5 E5 F5 " * 6), [0, 1, 2, 3, 4, *[None] * 11, *range(6, 14)])
    )
    same(cut["onset_sec"], [0, 4, nan, nan, 6, 10])
    same(cut["tempo_bpm"], [60, nan, nan, nan, 60, nan])


def test_a_bar_has_its_share_of_pedal_and_its_changes(compose, play):
    aligned = play(compose("C5:4 D5 E5 F5"))
    moves = [(0.2, 127), (1, 0), (1.2, 90), (1.5, 127), (2.5, 10)]
    pedals = np.array([(second, SUSTAIN, depth) for second, depth in moves], PEDAL)
    table = BARS.table(replace(aligned, performance=replace(aligned.performance, pedals=pedals)))
    same(table["pedal_share"], [0.8, 0.25, 0, 0])
    same(table["pedal_changes"], [2, 0, 0, 0])
    assert table["pedal_use"].tolist()[:2] == ["mostly_pedalled", "mostly_dry"]


def test_a_phrase_has_its_arches_and_its_ritardando(compose, play):
    onsets = np.cumsum([0, 1, 1, 0.5, 0.5, 0.5, 0.5, 1, 2])
    velocities = [40, 40, 70, 70, 70, 70, 50, 50, 50]
    table = PHRASES.table(play(compose("E5:1 " * 8 + "E5:4"), onsets, velocities=velocities))
    same(table.loc[0, ["tempo_arch", "loudness_arch", "closing_ritardando"]], [5 / 2, 25, 2.25])
    assert table.loc[0, "closing_tempo"] == "slowed_close"


def test_a_beat_takes_the_annotations_at_its_start(compose, play):
    labels = pd.DataFrame({"id": ["n0", "n2"], "chord": ["I", "V"]})
    table = BEATS.table(play(compose("C5:1 E5:2 D5:1")), annotations=labels)
    assert table["annotation_chord"].tolist() == ["I", "none", "none", "V"]
    assert table["annotation_last_chord"].tolist() == ["I", "I", "I", "V"]


def test_a_beat_under_an_annotated_note_does_not_repeat_its_label(compose, play):
    labels = pd.DataFrame({"id": ["n0"], "chord": ["I"]})
    table = BEATS.table(play(compose("C5:4")), annotations=labels)
    assert table["annotation_chord"].tolist() == ["I", "none", "none", "none"]


def test_a_motif_has_no_arch(compose, play):
    assert PHRASES.table(play(compose("C5:1 D5 E5")))["tempo_arch"].isna().all()


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("onsets", [[None, None], [1, None], [1, 1]])
def test_a_performance_of_next_to_nothing_keeps_its_rows(compose, play, unit, onsets):
    table = UNITS[unit].table(play(compose("C5:4 D5"), onsets))
    assert len(table) == {"beat": 8, "phrase": 1}.get(unit, 2)
    assert not np.isinf(table.select_dtypes("number")).any(axis=None)


# Two phrases in C major. The first ends at a fermata on the dominant, the second with a cadence.
RIGHT = "E5:1!staccato E5!staccato G5 E5 | D5:3!fermata r:1 | F5:1!accent A5 D5:2!trill | C5:4"
LEFT = "C3+G3:4 | G2+B3:3 r:1 | F2+A3:2 G2+B3 | C3+E3:4"
MARKINGS = [
    *(("dynamic", "p", 0, 0), ("slur", "", 2, 2), ("pedal", "", 0, 6), ("dynamic", "f", 8, 0)),
    *(("diminuendo", "", 8, 4), ("words", "rit.", 12, 0), ("tempo", "Adagio", 0, 0)),
]
WORKED = {
    "bar": {
        "global_tempo": "slow slow slow slow",
        "time_signature": "4/4 4/4 4/4 4/4",
        "repetition": "first first first first",
        "dynamic_level": [3, 3, 6, 6],
        "dynamic_change": "- equal louder equal",
        "hairpin": "none none diminuendo none",
        "tempo_mark": "none none none slower",
        "local_key": "home home home home",
        "local_mode": "major major major major",
        "cadence": "none half none perfect",
        "next_cadence": "half none perfect -",
        "onsets_per_beat": [1, 0.2, 0.8, 0.2],
        "chord_size": [1.5, 3, 2.3, 3],
        "melody_height": [1, -2, 1, -4],
        "melody_rise": [nan, -3, 3, -5],
        "staccato_share": [0.3, 0, 0, 0],
        "slurred_share": [0.5, 0, 0, 0],
        "section_progress": [0, 0.3, 0.7, 1],
        "section_position": "first inside inside last",
        "phrase_position": "first last first last",
        "phrase_progress": [0, 1, 0, 1],
        "phrase_peak": "at after at after",
        "motion_change": "- calmer busier calmer",
        "chord_root": "I V IV I",
        "chord_quality": "major major major major",
        "stress_mark": "absent absent present absent",
        "ornament": "none none trill none",
        "pedal_mark": "new held none none",
        "bar_in_phrase": [1, 2, 1, 2],
        "bars_to_phrase_end": [1, 0, 1, 0],
        "harmonic_rhythm": [1, 1, 2, 1],
    },
    "beat": {  # the first two bars
        "beat_in_bar": [1, 2, 3, 4] * 2,
        "beat_role": "downbeat other middle last downbeat other middle last",
        "beats_to_phrase_end": [7, 6, 5, 4, 3, 2, 1, 0],
        "attack": "struck struck struck struck struck held held silent",
        "phrase_peak": "before before at after after after after after",
        "harmony_change": "new unchanged unchanged unchanged new unchanged unchanged unchanged",
        "next_harmony_change": " ".join(["unchanged unchanged unchanged new"] * 2),
    },
    "phrase": {
        "cadence": "half perfect",
        "phrase_bars": [2, 2],
        "phrase_opening": "downbeat downbeat",
        "peak_place": [0.5, 0.2],
        "melody_range": [5, 9],
        "modulation": "unchanged unchanged",
        "phrase_ending": "fermata none",
        "section_position": "first last",
    },
}


@pytest.mark.parametrize(("unit", "name"), [(u, name) for u in WORKED for name in WORKED[u]])
def test_attributes_worked_by_hand(compose, unit, name):
    score = compose(RIGHT.replace("|", ""), LEFT.replace("|", ""), markings=MARKINGS)
    values, expected = UNITS[unit].unplayed(score)[name][:8], WORKED[unit][name]
    if isinstance(expected, str):
        assert " ".join(values.fillna("-")) == expected
    else:
        same(values, expected)


def test_each_attribute_has_a_worked_case():
    worked = {name for cases in WORKED.values() for name in cases}
    assert {column.name for column in FAMILIES[spans.__name__]} == worked
