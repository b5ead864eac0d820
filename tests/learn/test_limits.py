"""A printed threshold, typed again, covers the same rows; and no condition is idle."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules.learn import CN2SD, PLCG, Condition, Ripper, Rule, RuleSearch, SequentialCovering
from musicrules.learn.core.rules import rules_from_json
from musicrules.learn.data.conditions import COMPARISONS
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.limits import short_limit

OPS = st.sampled_from(["<=", ">", ">="])


@st.composite
def columns(draw):
    width = draw(st.sampled_from([32, 64]))
    anything = st.floats(-(2.0**100), 2.0**100, width=width)
    crowded = st.integers(0, 50).map(lambda step: 1e7 + step / 10)
    tenths = st.integers(-30, 30).map(lambda step: step / 10)
    values = st.lists(draw(st.sampled_from([anything, crowded, tenths])), min_size=2, max_size=30)
    return pd.DataFrame({"x": np.array(draw(values), f"float{width}")})


def typed_again(rule):
    """The limit as the notation has it, which the sentence must have too."""
    _, op, number = rule.body.split()
    assert f" {number} are labelled" in rule.sentence
    return op, float(number)


@given(columns(), OPS, st.data())
def test_a_limit_typed_again_covers_the_same_rows(table, op, data):
    value = data.draw(st.sampled_from(table["x"].tolist()))
    meant = COMPARISONS[op](table["x"].astype(float), value).tolist()
    rule = Rule("a", Dataset(table).rounded((Condition("x", op, value),)))
    op, number = typed_again(rule)
    assert COMPARISONS[op](table["x"], number).tolist() == meant
    assert Rule("a", (Condition("x", op, number),)).covers(table).tolist() == meant
    as_saved = [float(text) for text in table.to_csv(index=False).split()[1:]]
    assert [COMPARISONS[op](value, number) for value in as_saved] == meant


@given(columns())
def test_a_limit_between_high_and_low_typed_again_covers_the_same_rows(table):
    mean = np.clip(table["x"].astype(float).mean(), table["x"].min(), table["x"].max())
    high = (table["x"] > float(mean)).to_numpy()
    for rule in CN2SD().fit(table, high).rules_:
        number = float(re.search(r"(?:above|at most) (\S+)", rule.sentence)[1])
        assert (table["x"] > number).tolist() == high.tolist()
        assert rule.covers(table).tolist() == (high == (rule.target == "True")).tolist()


@given(st.floats(allow_nan=False, allow_infinity=False), OPS)
def test_a_stored_limit_is_printed_in_full(value, op):
    stored = musicrules.RuleSet([Rule("a", (Condition("x", op, value),))]).to_json()
    assert typed_again(rules_from_json(stored)[0]) == (op, value)


@pytest.mark.parametrize(
    ("levels", "op", "limit"),
    [
        ([0.7245071, 0.7391], "<=", 0.73),
        ([0.375, 0.5], ">", 0.375),
        ([1851, 1852], "<=", 1851),
        ([10000000.6, 10000001.7], "<=", 10000001),
        ([2 / 3, 1], "<=", 0.7),
        ([0.5, 2 / 3], ">=", 0.6),
    ],
)
def test_limits_are_short(levels, op, limit):
    assert short_limit(np.array(levels, float), op, levels[op == ">="]) == limit


def test_a_condition_that_changes_nothing_goes():
    data = Dataset(pd.DataFrame({"beats": [2, 3, 4], "metre": ["duple", "triple", "duple"]}))
    triple, few = Condition("metre", "=", "triple"), Condition("beats", "<=", 3)
    assert data.tidy((few, triple)) == (triple,)
    assert data.tidy((few, duple := Condition("metre", "=", "duple"))) == (few, duple)


@pytest.mark.parametrize(
    "model",
    [SequentialCovering(), Ripper(ordered=False), PLCG(), RuleSearch(), CN2SD(max_conditions=4)],
    ids=lambda model: type(model).__name__,
)
def test_no_learner_gives_an_idle_condition_or_a_long_limit(model):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((300, 3)), columns=list("abc"))
    table["near_a"] = table["a"] + random.normal(0, 0.05, 300)
    rules = model.fit(table, table["a"] + table["b"] + random.normal(0, 0.2, 300) > 1.2).rules_
    assert any(len(rule.conditions) > 1 for rule in rules)
    for rule in rules:
        for test in rule.conditions:
            others = tuple(other for other in rule.conditions if other != test)
            wider = Rule("", others, thresholds=rules.thresholds)
            assert wider.covers(table).sum() > rule.covers(table).sum()
            assert len(str(test.value)) <= len("0.123456")
