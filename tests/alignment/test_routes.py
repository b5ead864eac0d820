from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.alignment.aligner import Aligner, align_notes
from musicrules.errors import MismatchError, ReadError
from musicrules.model.score import Sign
from musicrules.model.unfolding import unfold


def bars(*stretches):
    return [bar for first, last in stretches for bar in range(first, last + 1)]


TWO_HALVES = {"signs": {7: Sign.REPEAT_END, 8: Sign.REPEAT_START, 15: Sign.REPEAT_END}}
ENDINGS = {"signs": {7: Sign.REPEAT_END}, "endings": {6: 1, 7: 1, 8: 2}}
MINUET = {"signs": {3: Sign.REPEAT_END, 7: Sign.FINE, 15: Sign.DA_CAPO}}
CODA = {"signs": {2: Sign.SEGNO, 5: Sign.TO_CODA, 11: Sign.DAL_SEGNO, 12: Sign.CODA}}
ROUTES = {
    "both repeats": (TWO_HALVES, [(0, 7), (0, 15), (8, 15)]),
    "first repeat only": (TWO_HALVES, [(0, 7), (0, 15)]),
    "no repeats": (TWO_HALVES, [(0, 15)]),
    "three times": (TWO_HALVES, [(0, 7), (0, 7), (0, 15)]),
    "endings": (ENDINGS, [(0, 7), (0, 5), (8, 15)]),
    "second ending only": (ENDINGS, [(0, 5), (8, 15)]),
    "da capo": (MINUET, [(0, 3), (0, 15), (0, 7)]),
    "da capo with its repeat": (MINUET, [(0, 3), (0, 15), (0, 3), (0, 7)]),
    "dal segno al coda": (CODA, [(0, 11), (2, 5), (12, 15)]),
    "play order": ({"play_order": tuple(bars((8, 9), (0, 7), (8, 9)))}, [(8, 9), (0, 9)]),
    "signs missing": ({}, [(0, 7), (0, 15), (8, 15)]),
    "start sign missing": ({"signs": {15: Sign.REPEAT_END}}, [(0, 15), (8, 15)]),
    "da capo missing": ({}, [(0, 15), (0, 7)]),
    "a cut": ({}, [(0, 3), (11, 15)]),
    "only the start": (TWO_HALVES, [(0, 4)]),
    "only the middle": (TWO_HALVES, [(9, 11)]),
}


@pytest.mark.parametrize(("form", "stretches"), ROUTES.values(), ids=ROUTES)
def test_the_route_played_is_found(studio, form, stretches):
    score, route = studio.compose(16, **form), bars(*stretches)
    strikes = studio.play(score, route)
    alignment = align_notes(score, studio.record(strikes))
    assert list(alignment.score.route) == route
    assert studio.found(alignment) == strikes


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 100))
def test_any_choice_among_many_repeats_is_found(studio, taken, seed):
    signs = dict.fromkeys(range(1, 2 * len(taken), 2), Sign.REPEAT_END)
    score = studio.compose(2 * len(taken), seed, signs=signs)
    route = bars(
        *[(2 * at, 2 * at + 1) for at, twice in enumerate(taken) for _ in range(1 + twice)]
    )
    assert list(align_notes(score, studio.record(studio.play(score, route))).score.route) == route


def test_a_written_out_reprise_is_no_leap_even_if_played_like_the_opening(studio):
    opening = studio.random_notes(8)
    reprise = [(on + 64, long, pitch + (on % 4 == 3), *rest) for on, long, pitch, *rest in opening]
    middle = [(on + 32, *rest) for on, *rest in studio.random_notes(8, seed=1)]
    score = studio.score_of(opening + middle + reprise, 24)
    take = studio.record(studio.play(score, bars((0, 15), (0, 7))))
    assert list(align_notes(score, take).score.route) == bars((0, 23))


def moved(notes, bars_on=0, steps=0, within=range(10_000)):
    """Shift notes in time, and transpose the tune in some of their bars."""
    return [
        (on + 4 * bars_on, long, pitch + steps * (on // 4 in within and staff == 1), staff, marks)
        for on, long, pitch, staff, marks in notes
    ]


@pytest.mark.parametrize("steps", [-12, 1], ids=["no 8va sign", "other notes"])
def test_a_fault_in_the_opening_does_not_move_the_start_to_its_reprise(studio, steps):
    opening, middle = studio.random_notes(48), moved(studio.random_notes(24, seed=1), 48)
    rest = middle + moved(opening, 72)
    take = studio.record(studio.play(studio.score_of(opening + rest, 120), bars((0, 119))))
    score = studio.score_of(moved(opening, 0, steps, range(10, 20)) + rest, 120)
    alignment = align_notes(score, take)
    assert list(alignment.score.route) == bars((0, 119))
    assert len(alignment.matches) >= len(take.notes) - 80


def test_a_cut_does_not_move_the_start_to_its_reprise(studio):
    opening, middle = studio.random_notes(48), moved(studio.random_notes(24, seed=1), 48)
    rest, route = middle + moved(opening, 72), bars((0, 39), (60, 119))
    take = studio.record(studio.play(studio.score_of(opening + rest, 120), route))
    score = studio.score_of(moved(opening, 0, 1, range(10, 20)) + rest, 120)
    assert list(align_notes(score, take).score.route) == route


def test_a_long_passage_in_another_octave_is_no_leap_to_its_model(studio):
    theme = studio.random_notes(60)
    first = theme + moved(studio.random_notes(8, seed=1), 60)
    take = studio.record(
        studio.play(studio.score_of(first + moved(theme, 68), 128), bars((0, 127)))
    )
    alignment = align_notes(studio.score_of(first + moved(theme, 68, 12), 128), take)
    assert list(alignment.score.route) == bars((0, 127))
    written = alignment.score.notes[alignment.matches["score_row"]]
    assert (written["staff"] == 2).sum() == 4 * 128


def test_misprints_after_an_unwritten_cadenza_are_no_leap_to_a_like_passage(studio):
    theme = studio.random_notes(16, seed=1)
    rest = [
        note
        for note in studio.random_notes(60)
        if note[0] // 4 not in (*range(9, 26), *range(40, 56))
    ]
    rest += moved(theme, 40)
    cadenza = [(36 + at / 24, 1 / 24, 80 + at * 7 % 24, 1, 0) for at in range(96)]
    full = studio.score_of(rest + cadenza + moved(theme, 10), 60)
    take = studio.record(studio.play(full, bars((0, 59)), lambda quarter, _: quarter))
    score = studio.score_of(rest + moved(theme, 10, 1, range(0, 16, 3)), 60)
    assert list(align_notes(score, take).score.route) == bars((0, 59))


@pytest.mark.parametrize(
    "played",
    [[(0, 9), (20, 79), (70, 99)], [(0, 49), (0, 49)], [(0, 19), (10, 39), (30, 99)], [(50, 99)]],
    ids=["a cut, later a repeat as long", "a half twice", "two repeats", "the second half"],
)
def test_long_leaps_that_were_played_stay(studio, played):
    score, route = studio.compose(100), bars(*played)
    assert list(align_notes(score, studio.record(studio.play(score, route))).score.route) == route


def test_one_aligner_serves_recordings_of_different_routes(studio):
    score = studio.compose(16, **TWO_HALVES)
    aligner = Aligner(score)
    for stretches in [(0, 15)], [(0, 7), (0, 15)], [(0, 3), (11, 15)], [(0, 15)]:
        strikes = studio.play(score, bars(*stretches))
        assert studio.found(aligner.align(studio.record(strikes))) == strikes


@pytest.mark.parametrize("played", [[(0, 9), (8, 23)], [(0, 7), (16, 19), (8, 23)]])
def test_a_stumble_or_a_slip_of_memory_adds_no_pass(studio, played):
    score = studio.compose(24)
    alignment = align_notes(score, studio.record(studio.play(score, bars(*played))))
    assert list(alignment.score.route) == bars((0, 23))
    assert len(alignment.matches) == len(score.notes)


@pytest.mark.parametrize("tries", [[(0, 4)], [(0, 5), (0, 3)]])
def test_a_false_start_adds_no_pass(studio, tries):
    score, route = studio.compose(16, signs={7: Sign.REPEAT_END}), bars((0, 7), (0, 15))
    alignment = align_notes(score, studio.record(studio.play(score, bars(*tries) + route)))
    assert list(alignment.score.route) == route
    assert len(alignment.matches) == len(alignment.score.notes)


def test_bars_of_rests_stay_in_the_route(studio):
    notes = [note for note in studio.random_notes(12) if note[0] // 4 not in (0, 5, 6, 11)]
    score, route = studio.score_of(notes, 12, {5: Sign.REPEAT_END}), bars((0, 5), (0, 11))
    assert list(align_notes(score, studio.record(studio.play(score, route))).score.route) == route


@pytest.mark.parametrize("played", [[(0, 7), (0, 15)], [(0, 15)], [(0, 7), (0, 15), (8, 15)]])
def test_an_unfolded_score_takes_another_route(studio, played):
    written = studio.compose(16)
    strikes = studio.play(written, bars(*played))
    alignment = align_notes(unfold(written, bars((0, 7), (0, 15))), studio.record(strikes))
    assert list(alignment.score.route) == bars(*played)
    assert studio.found(alignment) == strikes


def test_one_movement_is_found_in_a_recording_of_several(studio):
    score, other = studio.compose(12), studio.compose(40, seed=5)
    strikes = studio.play(score, bars((0, 11)), lambda quarter, _: 90 + quarter / 2)
    take = studio.record(studio.play(other, bars((0, 39))) + strikes)
    assert studio.found(align_notes(score, take)) == strikes


@pytest.mark.parametrize("length", [2, 8, 64])
def test_another_piece_in_the_same_key_and_rhythm_is_refused(studio, length):
    take = studio.record(studio.play(studio.compose(length, seed=1), bars((0, length - 1))))
    with pytest.raises(MismatchError, match=r"take\.mid is not a recording of piece\.musicxml"):
        align_notes(studio.compose(64), take)


def test_no_notes_is_an_error_that_names_the_file(studio):
    score = studio.compose(2)
    with pytest.raises(ReadError, match=r"take\.mid: it has no notes"):
        align_notes(score, studio.record([]))
    with pytest.raises(ReadError, match=r"piece\.musicxml: it has no notes"):
        align_notes(replace(score, notes=score.notes[:0]), studio.record([(0, 60)]))
