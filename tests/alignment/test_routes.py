from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.alignment.aligner import align_notes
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
