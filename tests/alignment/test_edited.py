"""The route and the links come back from a table, whatever the order of its rows."""

from hypothesis import given
from hypothesis import strategies as st

from musicrules.alignment.route.visits import Visit, route_of_visits
from musicrules.model.score import Sign


def bars(score, visits):
    return [visit.bar for visit in route_of_visits(score, visits)]


def timed(route):
    return [Visit(bar, route[: at + 1].count(bar), at, 12) for at, bar in enumerate(route)]


@given(st.lists(st.integers(0, 5), min_size=1, max_size=20), st.randoms())
def test_any_route_comes_back(studio, route, random):
    visits = timed(route)
    random.shuffle(visits)
    assert bars(studio.compose(6), visits) == route


def test_one_wrong_match_makes_no_leap(studio):
    visits = timed([0, 1, 2, 3, 4])
    visits[3] = Visit(3, 1, 0.5, 1)
    assert bars(studio.compose(5), visits) == [0, 1, 2, 3, 4]


def test_rests_and_missed_bars_are_on_the_route_and_an_unplayed_repeat_is_not(studio):
    notes = [note for note in studio.random_notes(5) if note[0] // 4 != 2]
    score = studio.score_of(notes, 5, signs={2: Sign.REPEAT_END})
    assert bars(score, timed([0, 1, 0, 1, 3, 4])) == [0, 1, 2, 0, 1, 2, 3, 4]
    missed = [Visit(0, 2), Visit(1, 2), Visit(3, 1)]
    assert bars(score, timed([0, 1, 4]) + missed) == [0, 1, 2, 3, 4]
