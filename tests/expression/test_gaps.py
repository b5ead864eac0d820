import numpy as np
import pandas as pd
import pytest

from musicrules.expression.works import timeline


def melody(spans, rest=0.0):
    """Notes that each take one of these spans, of which the share ``rest`` is silent."""
    span = pd.Series(spans, dtype=float)
    ratio = span / span.shift()
    return pd.DataFrame(
        {
            "piece": "a",
            "score_id": [f"n{number}" for number in span.index],
            "pass": 1,
            "onset_quarter": span.cumsum() - span,
            "duration_quarter": span * (1 - rest),
            "duration_beats": 2 * span * (1 - rest),
            "rest_after": 2 * span * rest,
            "span_ratio": ratio,
            "next_span_ratio": ratio.shift(-1),
            "prev_span_ratio": ratio.shift(),
        }
    )


def places(notes):
    return timeline(notes)["place"].tolist()


@pytest.mark.parametrize("rest", [0, 0.75])
def test_dropped_notes_keep_their_places(rest):
    notes = melody([1, 0.25, 2, 0.5, 3, 1, 0.25, 4, 1.5, 2, *[0.5] * 9], rest)
    kept = [0, 2, 5, 9, 10, 18]
    assert places(notes) == list(range(19))
    assert places(notes.iloc[kept]) == kept
    assert places(notes.iloc[kept[::-1]]) == kept[::-1]


def test_a_repeat_is_no_gap_and_stands_in_for_a_dropped_first_time():
    notes = melody([1] * 10)
    notes["score_id"] = list("abcdabcdef")
    notes["pass"] = [1] * 4 + [2] * 4 + [1] * 2
    assert places(notes) == [0, 1, 2, 3, 0, 1, 2, 3, 4, 5]
    assert places(notes.drop(1)) == [0, 2, 3, 0, 1, 2, 3, 4, 5]


def test_without_lengths_the_shortest_step_nearby_tells():
    kept = [0, 1, 4, 5, 7]
    assert places(melody([0.5] * 8).loc[kept, ["piece", "onset_quarter"]]) == kept


def test_phrases_of_any_length_leave_no_gap():
    phrases = pd.DataFrame({"onset_quarter": [0, 4, 20], "end_quarter": [4, 20, 22]})
    assert places(phrases) == [0, 1, 2]


@pytest.mark.parametrize("time", [np.nan, np.inf, 1e300, "late"])
def test_a_time_that_is_none_is_survived(time):
    notes = melody([1] * 4).assign(onset_quarter=[0, 1, 2, time], **{"pass": [1, 1, 2, 2]})
    assert places(notes)[:3] == [0, 1, 2]
    assert places(notes)[3] < 300
