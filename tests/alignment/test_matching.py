from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.alignment.aligner import align_notes
from musicrules.alignment.notes.probabilities import pair_probabilities
from musicrules.alignment.summary import summarize
from musicrules.errors import MismatchError
from musicrules.model.alignment import DOUBTFUL_BELOW, Link
from musicrules.model.score import Mark, Sign

EIGHT_BARS = list(range(8))
WARPS = {
    "rubato": lambda quarter, _: quarter / 2 + 0.5 * np.sin(quarter / 2),
    "long pause": lambda quarter, _: quarter / 2 + 120 * (quarter >= 14),
    "sudden presto": lambda quarter, _: min(quarter, 16) + max(quarter - 16, 0) / 5,
    "hands apart": lambda quarter, staff: quarter / 2 + 0.3 * (staff == 2) * np.sin(quarter / 4),
}


@pytest.mark.parametrize("warp", WARPS.values(), ids=WARPS)
def test_free_timing_changes_no_match(studio, warp):
    score = studio.compose(8)
    strikes = studio.play(score, EIGHT_BARS, warp)
    assert studio.found(align_notes(score, studio.record(strikes))) == strikes


def test_stray_notes_before_the_start_are_insertions(studio):
    score = studio.compose(8)
    strikes = studio.play(score, EIGHT_BARS, lambda quarter, _: 20 + quarter / 2)
    trial = [(second - 15, pitch) for second, pitch, *_ in strikes[:3]]
    alignment = align_notes(score, studio.record([(0.5, 30), (1, 100), *trial, *strikes]))
    assert studio.found(alignment) == strikes


def test_wrong_missed_and_extra_notes(studio):
    score = studio.compose(8)
    strikes = studio.play(score, EIGHT_BARS)
    missed, wrong = strikes.pop(20), strikes.pop(40)
    alignment = align_notes(score, studio.record([*strikes, (wrong[0], 61), (9.1, 63)]))
    assert studio.found(alignment) == strikes
    deleted = alignment.links["score_row"][alignment.links["kind"] == Link.DELETION]
    assert set(alignment.score.notes["id"][deleted]) == {missed[2], wrong[2]}
    assert np.count_nonzero(alignment.links["kind"] == Link.INSERTION) == 2


def test_the_missed_one_of_repeated_notes_is_known_by_its_time(studio):
    score = studio.score_of([(at / 2, 0.5, 60, 1, 0) for at in range(16)], 2)
    strikes = studio.play(score, [0, 1])
    del strikes[6]
    assert studio.found(align_notes(score, studio.record(strikes))) == strikes


def test_a_repeated_chord_is_matched_in_time_and_not_at_its_first_strike(studio):
    def chord(quarter, long):
        return [(quarter, long, pitch, 1, 0) for pitch in (85, 87, 90, 94)]

    plain = [note for note in studio.random_notes(6) if note[0] // 4 not in (2, 3)]
    score = studio.score_of(plain + [note for at in range(8, 16, 2) for note in chord(at, 2)], 6)
    strikes = studio.play(score, list(range(6)))
    extra = [(5.4, pitch) for _, _, pitch, *_ in chord(0, 0)]
    assert studio.found(align_notes(score, studio.record(strikes + extra))) == strikes


def around(studio, written, played):
    """Align a third bar of ``written`` and ``played`` notes (at second 5) between plain ones."""
    plain = [note for note in studio.random_notes(5) if note[0] // 4 != 2 or note[3] == 2]
    strikes = studio.play(studio.score_of(plain, 5), list(range(5)))
    take = studio.record([strike[:2] for strike in strikes] + played)
    alignment = align_notes(studio.score_of(plain + written, 5), take)
    links = alignment.links[np.argsort(alignment.links["performance_row"])][-len(take.notes) :]
    return [Link(kind).name[0] for kind in links["kind"][take.notes["pitch"] > 80]]


@pytest.mark.parametrize(
    ("mark", "pitches", "kinds"),
    [
        (Mark.TRILL, [86, 84] * 6, "M" + "O" * 11),
        (Mark.TRILL, [84, 86] * 6, "M" + "O" * 11),
        (Mark.TURN, [86, 84, 83, 84], "OMOO"),
        (Mark.MORDENT, [84, 83, 84], "MOO"),
        (Mark.TREMOLO, [84] * 12, "M" + "O" * 11),
        (0, [84, 83, 84], "MII"),
    ],
)
def test_an_ornament_has_one_match(studio, mark, pitches, kinds):
    played = [(5 + at / 10, pitch) for at, pitch in enumerate(pitches)]
    assert "".join(around(studio, [(8, 4, 84, 1, mark)], played)) == kinds


def test_the_note_before_an_ornament_takes_none_of_its_strikes(studio):
    written = [(8, 0.75, 90, 1, 0), (8.75, 0.25, 86, 1, 0), (9, 3, 84, 1, Mark.MORDENT)]
    played = [(5, 90), (5.27, 86), (5.33, 84), (5.39, 86), (5.45, 84)]
    assert "".join(around(studio, written, played)) == "MMMOO"


def test_a_tremolo_between_two_notes(studio):
    written = [(8, 2, 84, 1, Mark.TREMOLO), (10, 2, 96, 1, Mark.TREMOLO)]
    kinds = around(studio, written, [(5 + at / 10, 84 + 12 * (at % 2)) for at in range(20)])
    assert sorted(kinds) == ["M"] * 2 + ["O"] * 18


def test_a_glissando_and_a_cadenza_of_grace_notes(studio):
    run = [*range(81, 105), *range(105, 81, -1)]
    played = [(5 + at / 25, pitch) for at, pitch in enumerate(run)]
    assert around(studio, [(8, 4, 81, 1, 0)], played) == ["M"] + ["I"] * 47
    assert around(studio, [(11.75, 0, pitch, 1, Mark.GRACE) for pitch in run], played) == ["M"] * 48


@pytest.mark.parametrize("start", [4.7, 5.0], ids=["before the beat", "on the beat"])
def test_grace_notes(studio, start):
    written = [(8, 0, pitch, 1, Mark.GRACE) for pitch in (84, 86, 88)] + [(8, 4, 84, 1, 0)]
    played = [(start + at / 10, pitch) for at, pitch in enumerate((84, 86, 88, 84))]
    assert around(studio, written, played) == ["M"] * 4


def test_a_slow_arpeggio(studio):
    pitches = (84, 88, 91, 96, 100)
    played = [(5 + at / 6, pitch) for at, pitch in enumerate(pitches)]
    assert around(studio, [(8, 4, p, 1, Mark.ARPEGGIO) for p in pitches], played) == ["M"] * 5


def test_a_unison_is_matched_in_the_upper_staff_and_counts_as_played(studio):
    tune = [(at, 1, 60 + at, 1, 0) for at in range(8)]
    strikes = studio.play(studio.score_of(tune, 2), [0, 1])
    alignment = align_notes(studio.score_of([(0, 4, 60, 2, 0), *tune], 2), studio.record(strikes))
    assert set(alignment.score.notes["staff"][alignment.matches["score_row"]]) == {1}
    assert summarize(alignment).score_matched == 1


def test_a_bar_of_other_notes_is_doubtful_and_the_rest_is_not(studio):
    score = studio.compose(12, signs={11: Sign.REPEAT_END})
    strikes = studio.play(score, 2 * list(range(12)))
    kept = [strike for strike in strikes if not 32.9 < strike[0] < 34.9]
    other = [(33 + at / 8, pitch) for at, pitch in enumerate(range(60, 76))]
    alignment = align_notes(score, studio.record(kept + other))
    summary = summarize(alignment)
    assert (summary.route, summary.doubtful_bars) == ("1-12, 1-12", "5 (pass 2)")
    trusted = alignment.matches["confidence"] >= DOUBTFUL_BELOW
    assert len(kept) <= trusted.sum() < len(alignment.matches)


MARKS = st.sampled_from([0, 0, Mark.GRACE, Mark.TRILL, Mark.TREMOLO, Mark.HIDDEN, Mark.TIE_START])
NOTES = st.tuples(
    st.integers(0, 15), st.integers(0, 5), st.integers(60, 64), st.integers(1, 2), MARKS
)


@given(
    st.lists(NOTES, min_size=1, max_size=40),
    st.dictionaries(st.integers(0, 3), st.integers(0, 511)),
    st.dictionaries(st.integers(0, 3), st.integers(0, 3)),
    st.lists(st.integers(0, 3), min_size=1, max_size=8),
)
def test_every_note_has_one_link_whatever_the_score(studio, notes, signs, endings, route):
    score = studio.score_of(notes, 4, signs, endings)
    take = studio.record([(0, 60), *studio.play(score, route)])
    try:
        alignment = align_notes(score, take)
    except MismatchError:
        return
    links = alignment.links
    written = links["score_row"][np.isin(links["kind"], (Link.MATCH, Link.DELETION))]
    assert sorted(written) == list(range(len(alignment.score.notes)))
    played = links["performance_row"][links["kind"] != Link.DELETION]
    assert sorted(played) == list(range(len(take.notes)))
    assert ((links["confidence"] >= 0) & (links["confidence"] <= 1)).all()
    assert 0 <= summarize(alignment).score_matched <= 1


@given(st.lists(st.integers(0, 4), min_size=1, max_size=4), st.integers(0, 100))
def test_pair_probabilities_agree_with_listing_every_matching(steps, seed):
    first = np.cumsum(steps)
    odds = np.random.default_rng(seed).normal(0, 3, (len(first), 3))
    sums, total = np.zeros_like(odds), 0.0
    for size in range(len(first) + 1):
        for pairs in combinations(np.ndindex(odds.shape), size):
            places = np.array([(row, first[row] + k) for row, k in pairs]).reshape(-1, 2)
            if (np.diff(places, axis=0) > 0).all():
                weight = np.exp(sum(odds[pair] for pair in pairs))
                total += weight
                for pair in pairs:
                    sums[pair] += weight
    assert pair_probabilities(first, np.exp(odds)) == pytest.approx(sums / total)
