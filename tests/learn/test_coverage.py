import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import MusicRulesError
from musicrules.learn import Condition
from musicrules.learn.data.bitsets import count, pack, transposed, unpack
from musicrules.learn.data.conditions import simplify, subsumes
from musicrules.learn.data.dataset import MAX_BINS, Dataset

OPS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
tests = st.builds(Condition, st.just("a"), st.sampled_from(list(OPS)), st.integers(0, 4))


@given(st.lists(st.none() | st.integers(0, 4), min_size=1), st.lists(tests, max_size=3))
def test_coverage_is_that_of_a_plain_loop(values, conditions):
    data = Dataset(pd.DataFrame({"a": pd.array(values, "Int64")}))
    expected = [
        all(value is not None and OPS[op](value, limit) for _, op, limit in conditions)
        for value in values
    ]
    assert data.mask(conditions).tolist() == expected
    assert data.mask(simplify(conditions)).tolist() == expected
    assert count(data.bits(conditions)) == sum(expected)


def test_one_test_subsumes_another_exactly_when_it_covers_its_values():
    data = Dataset(pd.DataFrame({"a": np.arange(-1, 4, 0.5)}))
    every = [Condition("a", op, limit) for op in OPS for limit in range(3)]
    for general in every:
        for specific in every:
            within = not (data.mask([specific]) & ~data.mask([general])).any()
            assert subsumes((general,), (specific,)) == within, (general, specific)


@given(st.lists(st.booleans()))
def test_bitsets_round_trip(marks):
    assert unpack(pack(np.array(marks, bool)), len(marks)).tolist() == marks


@pytest.mark.parametrize(
    ("column", "value", "expected"),
    [
        (["1", "2", None], 1, [True, False, False]),
        ([1.0, 2.0, None], "1", [True, False, False]),
        (["TRUE", "FALSE", ""], "True", [True, False, False]),
        (["H", "h", None], "h", [False, True, False]),
        ([np.nan] * 3, "major", [False] * 3),
        (pd.Categorical([1, 2, None]), 2, [False, True, False]),
    ],
)
def test_values_match_however_a_spreadsheet_typed_them(column, value, expected):
    data = Dataset(pd.DataFrame({"a": column}))
    assert data.mask([Condition("a", "=", value)]).tolist() == expected


def test_a_test_of_the_wrong_kind_is_refused():
    data = Dataset(pd.DataFrame({"range": ["H", "L"]}))
    with pytest.raises(MusicRulesError, match="range <= 3: the column holds text"):
        data.mask([Condition("range", "<=", 3)])
    with pytest.raises(MusicRulesError, match="did you mean 'range'"):
        data.mask([Condition("Rang", "=", "H")])


@pytest.mark.parametrize("strict", [True, False])
def test_wide_bins_cover_what_their_conditions_say(strict):
    data = Dataset(pd.DataFrame({"a": [np.nan, *range(2 * MAX_BINS + 2)]}))
    cells, top = data.bins.cells[:, 0], data.bins.starts[1] - 2
    for first, last in [(0, 0), (0, 17), (0, top), (17, top), (top, top)]:
        condition = data.bins.condition(0, first, last, strict=strict)
        assert (data.mask([condition]) == ((cells >= first) & (cells <= last))).all()


@given(st.sampled_from([0, 1, 7, 64, 65, 300]), st.sampled_from([0, 1, 63, 64, 130, 70_000]))
def test_bitsets_are_transposed(rows, columns):
    masks = np.random.default_rng(0).integers(2, size=(min(rows, 2**21 // (columns + 1)), columns))
    assert np.array_equal(transposed(pack(masks), columns), pack(masks.T))
