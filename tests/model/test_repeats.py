"""Routes and unfolding, worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import ReadError
from musicrules.model.repeats import jump_targets, notated_route, repeat_targets
from musicrules.model.score import BAR, SCORE_NOTE, Mark, Score, Sign, upbeat_leads
from musicrules.model.unfolding import as_played

SIGNS = {
    "(": Sign.REPEAT_START,
    ")": Sign.REPEAT_END,
    "$": Sign.SEGNO,
    "@": Sign.CODA,
    ">": Sign.TO_CODA,
    ".": Sign.FINE,
    "<": Sign.DA_CAPO,
    "%": Sign.DAL_SEGNO,
    "=": Sign.DOUBLE_BAR,
}


def form(text, notes=(), lengths=None):
    """One word a bar of 4/4: its letter, its signs, its ending numbers, and * to play once more."""
    words = text.split()
    bars = np.zeros(len(words), BAR)
    bars["number"] = ["".join(filter(str.isalpha, word)) for word in words]
    bars["length_tick"], bars["beats"], bars["beat_unit"] = lengths or 4, 4, 4
    bars["start_tick"] = np.cumsum(bars["length_tick"]) - bars["length_tick"]
    bars["signs"] = [sum({SIGNS.get(sign, 0) for sign in word}) for word in words]
    bars["endings"] = [sum({1 << int(n) - 1 for n in word if n.isdigit()}) for word in words]
    bars["times"] = [2 + word.count("*") for word in words]
    rows = [
        (f"n{row}", 1, onset // 4, onset, duration, pitch, 0, 1, 1, 1, marks, 0, "")
        for row, (onset, duration, pitch, marks) in enumerate(notes)
    ]
    return Score("form", 1, np.array(rows, SCORE_NOTE), bars)


@pytest.mark.parametrize(
    ("written", "played"),
    [
        ("a (b c) d", "abcbcd"),
        ("a) b c)", "aabcbc"),
        ("(a*) b", "aaab"),
        ("a (b c", "abc"),
        ("(a (b) c) d", "abbcabbcd"),
        ("(a 1b) 2c d", "abacd"),
        ("a 1b 1c) 2d e f)", "abcadefef"),
        ("(a 12b) 3c", "ababac"),
        ("(a 1b) 2c) 3d", "abacad"),
        ("(a 13b) 24c) d", "abacabacd"),
        ("(a 1b) c", "abac"),
        ("(a) 2b c", "aabc"),
        ("a 1b 2c", "abac"),
        ("(a 1b) 2c) d", "abacd"),
        ("(a (b 1c) 2d e) f", "abcbdeabcbdef"),
        ("(a (b) 1c) 2d", "abbcabbd"),
        ("(a 1b) (2c d)", "abacdcd"),
        ("(a 1b) 2c (d 1e) 2f", "abacdedf"),
        ("(a) (b). (c) (d)<", "aabbccddab"),
        ("(a 1b) 2c. (d 1e) 2f<", "abacdedfac"),
        ("(a 1b.) 2c d<", "abacdab"),
        ("a. b< c<", "abaca"),
        ("a. b< @c", "abac"),
        ("a $b c. d%", "abcdbc"),
        ("a $b> c% @(d)", "abcbdd"),
        ("a> b< c", "abac"),
        ("$a> b% c% @d", "ababcad"),
        ("a 1b< 2c", "abac"),
        ("a. b", "ab"),
        ("a b<", "abab"),
    ],
)
def test_route(written, played):
    score = form(written)
    assert "".join(score.bars["number"][notated_route(score)]) == played


def test_targets():
    score = form("(a (b) c)> d< @e")
    assert repeat_targets(score) == {1: 1, 2: 0}
    assert jump_targets(score) == {2: 4, 3: 0}


@given(st.lists(st.text("()$@.<%123", max_size=3), min_size=1, max_size=10))
def test_any_signs_give_a_route_through_every_bar_outside_the_brackets(words):
    score = form(" ".join(f"a{word}" for word in words))
    plain = np.flatnonzero(score.bars["endings"] == 0).tolist()
    assert set(plain) <= set(notated_route(score)) <= set(range(len(words)))


def test_repeats_that_multiply_are_refused():
    with pytest.raises(ReadError, match="more than 200,000 bars"):
        notated_route(form("(a " * 30 + "b) " * 30))


def played(score):
    return as_played(score).notes[["id", "pass", "onset_tick", "duration_tick"]].tolist()


def test_a_tie_runs_into_either_ending():
    notes = [(0, 4, 60, Mark.TIE_START), (4, 2, 60, Mark.TIE_STOP), (8, 1, 60, 0)]
    assert played(form("(a 1b) 2c", notes)) == [("n0", 1, 0, 6), ("n0", 2, 8, 5)]


def test_a_tie_over_a_repeat_sign_holds_only_the_second_time():
    notes = [(0, 2, 62, 0), (2, 2, 60, Mark.TIE_START), (4, 4, 60, Mark.TIE_STOP)]
    expected = [("n0", 1, 0, 2), ("n1", 1, 2, 2), ("n0", 2, 4, 2), ("n1", 2, 6, 6)]
    assert played(form("(a) b", notes)) == expected


def test_ties_from_a_grace_note_and_over_a_gap():
    through = Mark.TIE_START | Mark.TIE_STOP
    notes = [
        (0, 0, 60, Mark.GRACE | Mark.TIE_START),
        (0, 1, 60, through),
        (2, 2, 60, Mark.TIE_STOP),
    ]
    assert played(form("a", notes)) == [("n0", 1, 0, 4)]
    merged = as_played(form("a", notes))
    assert (merged.has(Mark.GRACE)[0], merged.has(Mark.ARPEGGIO)[0]) == (False, True)


@pytest.mark.parametrize(
    ("written", "lengths", "leads"),
    [
        ("a b c", [1, 4, 3], [3, 0, 0]),
        ("a b) (c d", [1, 3, 1, 4], [3, 0, 3, 0]),
        ("a= b c", [4, 2, 4], [0, 2, 0]),
        ("a 1b) 2c d", [4, 3, 3, 1], [0, 0, 0, 3]),
        ("a b 1c) 2d", [4, 3, 1, 1], [0, 0, 3, 3]),
        ("a= b=", [4, 2], [0, 0]),
    ],
)
def test_upbeats(written, lengths, leads):
    assert upbeat_leads(form(written, lengths=lengths).bars, 1).tolist() == leads
