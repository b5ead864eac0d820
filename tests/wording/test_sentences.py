import json
import pickle

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.learn import CN2SD, Condition
from musicrules.learn.core.amounts import Grading, Measure
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule, RuleSet, rules_from_json
from musicrules.learn.core.sentences import glosses
from musicrules.tables.scales import Scale


def conditions(text):
    tests = (test.split(" ", 2) for test in text.split(" & ") if test)
    return tuple(
        Condition(name, op, float(value) if value.strip("-.0123456789") == "" else value)
        for name, op, value in tests
    )


@pytest.mark.parametrize(
    ("body", "target", "expected"),
    [
        ("abstract_duration_context = equal-longer", "ritardando",
         "The second of two equal notes is lengthened before a longer note."),
        ("int_next <= 0", "staccato", "A note that is repeated is released early."),
        ("dir_next = up & int_next > 7", "staccato",
         "A note is released early before a leap up of more than a fifth."),
        ("dir_next != up & dir_next != same & abstract_int_next = step", "legato",
         "A note overlaps the next before a step down."),
        ("next_pitch_change > 0 & int_next <= 2 & next_duration_ratio > 1", "crescendo",
         "A note is played louder before a step up to a longer note."),
        ("beat_in_bar >= 3", "diminuendo", "A note is played softer from the third beat on."),
        ("metr_strength > 1 & metr_position != downbeat", "accelerando",
         "A note is shortened (hurried) on a beat other than the first."),
        ("duration_quarter > 0.33", "ritardando",
         "A note at least as long as a triplet eighth note is lengthened."),
        ("duration_quarter > 0.333", "ritardando",
         "A note longer than a triplet eighth note is lengthened."),
        ("time_signature = 3/4 & note_value = dotted & rest_after > 0", "staccato",
         "In 3/4 time, a dotted note is released early before a rest."),
        ("annotation_next_cadence_type = PAC", "ritardando",
         "A note is lengthened when the next note's annotated cadence type is PAC."),
        ("beat_role = last & beats_to_phrase_end >= 1", "slowing",
         "The last beat of a bar slows down if it does not end a phrase."),
        ("M_TripleMeter = 1 & J_hasmeterchanges = 0", "Scandinavia",
         "Tunes in simple triple time throughout are from Scandinavia."),
        ("M_Range > 7 & M_Range <= 12", "song",
         "Tunes that span a minor sixth to an octave are songs."),
        ("lowest_note > -5 & mode = dorian & metre = triple", "song",
         "Tunes in triple time and the Dorian mode that reach less than a fourth below the final "
         "are songs."),
        ("strength_gain > -4", "ritardando",
         "A note that is not metrically weaker than the one before by four steps is lengthened."),
        ("notes_per_second >= 8 & note_value = dotted", "staccato",
         "A dotted, fast note (eight or more notes a second) is released early."),
        ("prev_notes_per_second > 5 & dir_prev = down", "staccato",
         "A note is released early after a fall from a fast note (six or more a second)."),
        ("register <= 3", "staccato",
         "A note that is not high (up to a minor third above mid-range) is released early."),
        ("register <= -12", "staccato",
         "A very low note (at least an octave below mid-range) is released early."),
        ("dir_prev = up & rest_after > 0 & doubling >= 2", "staccato",
         "After a rise, a note is released early before a rest, "
         "when the melody hand plays at least three notes at once."),
        ("beat_in_bar > 2.656", "staccato",
         "A note is released early from late in the second beat on."),
        ("performer = Ann & pitch > 72 & int_next = 0", "staccato",
         "In the playing of Ann, a note that is above C5 and repeated is released early."),
        ("bar_in_phrase = 2 & chord_root = V", "slowing",
         "The second bar of a phrase slows down if it starts over a chord on the dominant."),
        ("closing_degrees(2) = absent", "song",
         "Tunes that do not end with the degree 2 are songs."),
        ("petalWidth > 0.8 & petalWidth <= 1.75 & leaf_colour != red & leaf_colour != blue", "b",
         "Rows whose petal width is above 0.8 but at most 1.75 "
         "and whose leaf colour is not red or blue are labelled b."),
        ("mode = car", "late", "Rows whose mode is car are labelled late."),
    ],
)  # fmt: skip
def test_conditions_are_said_together(body, target, expected):
    assert Rule(target, conditions(body)).sentence == expected


def test_high_and_low_are_said_by_their_limits_and_a_dependence_is_named():
    rule = Rule("France", conditions("M_MostCommonPitchClass = L"))
    assert RuleSet([rule], thresholds={"M_MostCommonPitchClass": 5.559})[0].sentence == (
        "Tunes whose commonest note is one from C up to F are from France. "
        "This depends on the transcription's key."
    )
    assert Rule("a", conditions("J_dotted = H")).sentence.startswith(
        "Tunes whose share of dotted notes is high are"
    )


@pytest.mark.parametrize(
    ("target", "tp", "fp", "neither", "expected"),
    [
        ("reel", 9, 0, 0, "are reels."),
        ("reel", 9, 8, 0, "are mostly reels."),
        ("reel", 9, 9, 0, "are unusually often reels."),
        ("reel", 2, 18, 0, "are sometimes reels."),
        ("ritardando", 8, 2, 2, "is lengthened"),
        ("ritardando", 8, 2, 4, "is mostly lengthened"),
        ("ritardando", 8, 2, 10, "is often lengthened"),
        ("ritardando", 8, 2, 90, "is sometimes lengthened"),
    ],
)
def test_a_class_is_said_as_firmly_as_the_counts_allow(target, tp, fp, neither, expected):
    body = "J_dotted > 0" if target == "reel" else "rest_after > 0"
    rule = Rule(target, conditions(body), Counts(tp, 10, fp, 90), {"neither": neither})
    assert expected in rule.sentence


def test_an_amount_has_its_unit_its_interval_and_its_works():
    figures = {"amount_low": 0.86, "amount_high": 0.9, "works": 12, "works_holding": 11}
    rules = RuleSet(
        [
            Rule("tempo_ratio", conditions("ornament = trill"), None, figures, amount=0.88),
            Rule("velocity_change", (), amount=0.31, grading=Grading("register")),
            Rule("asynchrony_sec", conditions("metr_strength >= 4"), amount=-0.0152),
        ],
        measures=[Measure("tempo_ratio", scale=Scale(ratio=True))],
    )
    assert rules[0].sentence == "A note with a trill or turn is shortened (hurried)."
    assert rules.to_frame()["extent"][0] == "By about 12% (10 to 14), in 11 of 12 pieces."
    assert "is shortened (hurried). By about 12% (10 to 14), in 11 of 12 pieces.\n" in str(rules)
    assert rules[1].sentence == "The higher a note lies, the louder it is played."
    assert rules[1].extent == "By about 0.31 velocity units per semitone."
    assert rules[2].extent == "By about 15 ms."


@pytest.mark.parametrize(
    ("grading", "body", "expected"),
    [
        (Grading("metr_strength"), "", "By about 46% from weakest place to downbeat."),
        (Grading("metr_strength", high=2), "",
         "By about 21% from weakest place to downbeat."),
        (Grading("metr_strength"), "metr_strength >= 2",
         "By about 10% for each step up in metrical weight."),
        (Grading("span_ratio", 1), "", "By about 10% from equal length to twice as long."),
        (Grading("span_ratio", 1, doubling=True), "",
         "By about 10% per doubling of the ratio."),
        (Grading("span_ratio", 2, 2, 16, doubling=True), "",
         "By about 10% per doubling of the ratio beyond 2:1."),
    ],
)  # fmt: skip
def test_a_graded_amount_is_said_over_a_range_that_people_know(grading, body, expected):
    """1.1 to the fourth is 1.46, and squared 1.21."""
    rule = Rule("tempo_ratio", conditions(body), amount=1.1, grading=grading, scale=Scale(True))
    assert rule.extent == expected


def test_a_graded_rule_names_its_row_before_it_speaks_of_it():
    rule = Rule("articulation_ratio", (), amount=-0.1, grading=Grading("int_next"))
    assert rule.sentence == "A note is released earlier, the wider the interval to the next note."


def test_plain_words_are_explained_once():
    rules = [Rule("tempo_ratio", conditions(f"register >= {n}"), amount=1.1) for n in (3, 5)]
    timing, register = glosses(rules)
    assert "about timing" in timing
    assert "median pitch" in register


@pytest.mark.parametrize(
    ("amount", "low", "high", "expected"),
    [
        (4, -1, 9, "(\N{MINUS SIGN}1 to 9), but perhaps not at all."),
        (-4, -9, 1, "(\N{MINUS SIGN}1 to 9), but perhaps not at all."),
        (-4, -7, -1, "(1 to 7)."),
    ],
)
def test_an_interval_that_includes_no_change_is_said_to(amount, low, high, expected):
    figures = {"amount_low": low, "amount_high": high}
    rule = Rule("velocity_change", conditions("int_next = 0"), None, figures, amount=amount)
    assert rule.extent.endswith(expected)


def test_an_estimator_a_pickle_and_a_file_speak_alike():
    tunes = pd.DataFrame({"M_Range": [7, 12, 19, 24] * 5})
    rules = CN2SD().fit(tunes, np.where(tunes["M_Range"] > 12, "reel", "song")).rules_
    said = [rule.sentence for rule in rules]
    assert said[0] == "Tunes that span at least a major tenth are reels."
    assert [rule.sentence for rule in pickle.loads(pickle.dumps(rules))] == said
    assert [rule.sentence for rule in rules_from_json(rules.to_json())] == said


def test_another_table_with_one_of_our_names_is_not_taken_for_music():
    table = pd.DataFrame({"phrase_bars": [1, 9] * 10, "Final grade": ["pass", "fail"] * 10})
    rules = musicrules.find_subgroups(table, "Final grade", kind="other", trust=False)
    assert json.loads(rules.to_json())["settings"]["table_kind"] == "other"
    assert rules[0].sentence == (
        "Rows whose value for phrase bars is above 5 have fail as their final grade."
    )


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([12, 13, 14, 2, 3, 4], "Rows whose colour is red have a higher weight. By about 10 ("),
        ([1, 9, 8, 2, 9, 4], "The table does not show that rows whose colour is red have a higher"),
    ],
)
def test_a_typed_hypothesis_is_stated_only_if_the_table_bears_it_out(weights, expected):
    table = pd.DataFrame({"colour": ["red"] * 3 + ["blue"] * 3, "weight": weights})
    found = musicrules.evaluate("colour = red", table, measure="weight")
    assert found.attrs["sentence"].startswith(expected)
