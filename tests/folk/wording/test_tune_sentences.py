"""What sentences make of the features, motifs and classes of tunes."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from music21.pitch import Pitch

from musicrules import Condition, Rule
from musicrules.folk.motifs.speaking import of_intervals
from musicrules.folk.wording.classes import predicate
from musicrules.learn import RuleSet
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.findings import statement

DASH = "\N{EN DASH}"


def said(*tests):
    sentence = Rule("reel", tuple(Condition(*test) for test in tests), kind="tunes").sentence
    return sentence.removeprefix("Tunes ").removesuffix(" are reels.").replace(DASH, "-")


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (("wide_leaps", "<=", 0), "with no leaps beyond a fifth"),
        (("triplets", ">", 0), "with triplets"),
        (("semitones", "<=", 0.03), "with few semitone steps (at most 3% of intervals)"),
        (("snaps", ">", 0.02), "with some Scotch snaps (over 2% of note pairs)"),
        (("J_dotted", ">", 0.3), "with frequent dotted notes (over 30% of notes)"),
        (("steps", "<=", 0.7), "with steps making up at most 70% of intervals"),
        (("share_tritone", "<=", 0), "that never use the tritone above the final"),
        (("share_final", ">", 0.25), "that dwell on the final (over 25% of their time)"),
        (("share_final", "<=", 0.15), "that use the final for at most 15% of their time"),
        (("share_pentatonic", "<=", 0.85),
         "that are not pentatonic (at least 15% of their time is off any such scale)"),
        (("tessitura", ">", -2),
         "that lie on average above the final or less than a tone below it"),
        (("tessitura", "<=", 0), "that lie on average no higher than the final"),
        (("fifth_cents", "<", 700), "with a narrow fifth (usually under 700 cents)"),
        (("seventh_cents", ">=", 1100), "with a major seventh (usually at least 1,100 cents)"),
        (("third_cents", ">", 300), "with a third wider than minor (usually over 300 cents)"),
        (("third_cents", ">", 290), "whose usual third measures over 290 cents"),
        (("rhythmic_contrast", "<=", 20),
         "with an even rhythm (successive note lengths differ by at most 20% on average)"),
    ],
)  # fmt: skip
def test_features(test, words):
    assert said(test) == words


@pytest.mark.parametrize(
    ("motif", "words"),
    [
        ("intervals(-3 -2 -2)", "with the falling figure G-E-D-C (in any key)"),
        ("intervals(+9 -2)", "with the figure F-high D-C (in any key)"),
        ("opening_intervals(+5)", "that open with a rise of a fourth"),
        ("intervals(+14 0)", "with a rise of a major ninth, then a repeat"),
        ("closing_intervals(0 0)", "that end with the same note three times running"),
        ("cadence_degrees(4 2)", "that end a phrase with the degrees 4-2 from the final"),
        ("proportions(3:1 1:2)", "with the dotted rhythm long-short-medium (3:1:2)"),
        ("proportions(1:1 2:3)", "with the rhythm short-short-long (2:2:3)"),
        ("proportions(1:1 1:1)", "that have three even notes running"),
        ("rhythm(3/4 1/4)", "with the dotted rhythm long-short (3:1) lasting one beat"),
        ("rhythm(1/6 1/6)", "with two even notes lasting a third of a beat"),
    ],
)
def test_motifs(motif, words):
    assert said((motif, "=", "present")) == words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-12, 12), min_size=2, max_size=6).filter(any))
def test_the_notes_of_a_figure_give_back_its_intervals(moves):
    way, figure = re.fullmatch(
        r"the (\w*) ?figure (.*) \(.*", of_intervals([*map(str, moves)])
    ).groups()
    names = figure.translate(str.maketrans("\N{MUSIC FLAT SIGN}\N{MUSIC SHARP SIGN}", "-#"))
    read = []
    for before, note in pairwise(name.split() for name in names.split(DASH)):
        up = (Pitch(note[-1]).pitchClass - Pitch(before[-1]).pitchClass) % 12
        if way == "rising" or note[0] == "high":
            read.append(up or 12)
        else:
            read.append(up - 12 if way or note[0] == "low" or up > 6 else up)
    assert read == moves


def test_the_final_is_named_once():
    assert said(("first_cadence", "=", "fourth below"), ("highest_note", "<=", 7)) == (
        "that reach at most a fifth above the final and end their first phrase on the fourth below"
    )
    tests = ("tessitura", ">", 0), ("share_fifth", ">", 0), ("degrees(5 1)", "=", "present")
    assert said(*tests) == (
        "that lie on average above the final, use the fifth and have the degrees 5-1"
    )


@pytest.mark.parametrize(
    ("name", "column", "others", "words"),
    [
        ("SE Europe", "label", ["England", "Provence"], "are from SE Europe"),
        ("Provence", "label", ["England", "France"], "are from Provence"),
        ("Netherlands", None, [], "are from the Netherlands"),
        ("Europa, Mitteleuropa, Elsass", "label", [], "are from Europa, Mitteleuropa, Elsass"),
        ("Irish", "label", ["Shetland"], "are Irish"),
        ("Dalarna", "home_region", [], "are from Dalarna"),
        ("Hüzzam", "label", ["Rast"], "are in makam Hüzzam"),
        ("slip jig", "label", ["reel"], "are slip jigs"),
        ("Marches", "label", ["Reels"], "are Marches"),
        ("lullaby", "genre", [], "are lullabies"),
        ("horo", "label", ["reel", "jig"], "are of the type “horo”"),
        ("other", "label", ["reel", "jig"], "are in the group “other”"),
        ("March", "label", ["April", "May"], "are in the group “March”"),
        ("Halewijn", "tune_family", [], "are in the family “Halewijn”"),
        ("民歌", "label", [], "are in the group “民歌”"),
        ("France", "singer", [], None),
    ],
)
def test_classes(name, column, others, words):
    assert predicate(name, column, [name, *others]) == words


def test_a_finding_names_its_class_in_the_counts():
    rule = Rule(
        "SE_Europe",
        (Condition("metre", "=", "2+2+3"),),
        Counts(tp=30, positives=120, fp=10, negatives=480),
    )
    assert statement(RuleSet([rule], settings={"table_kind": "tunes"})[0]) == (
        "Tunes in 2+2+3 time are mostly from SE Europe.",
        "30 of 40 such tunes (75%, against 20% of all). They are 25% of the tunes from SE Europe.",
    )
