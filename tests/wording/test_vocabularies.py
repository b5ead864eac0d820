import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.kinds import KINDS
from musicrules.learn import Condition
from musicrules.learn.core.amounts import Grading
from musicrules.learn.core.rules import Rule
from musicrules.vocabularies import VOCABULARIES
from musicrules.wording.allowed import COMPARISONS, Allowed, UnsayableError

ATTRIBUTES = [(kind, own) for kind in KINDS for own in kind.columns if own.role == "attribute"]
LIMITS = (-3, -1, 0, 0.25, 0.34, 0.5, 0.7, 1, 1.5, 2, 2.656, 3, 4, 7, 8, 12)
UNFIT = re.compile(
    r"does not (\w+ly |\w+[^s]s )|\(most|"
    r"_|[{}*]|\(e?s\)|  |\b(\w+) \1\b|\.\d{4}|\.0\b|(shorter|equal|longer|up|down)-"
)


def said(kind, *tests):
    """The phrases, or None for conditions that no row can meet, which are given plainly."""
    words = VOCABULARIES[kind.name]
    by_name = {name: Allowed(t[1:] for t in tests if t[0] == name) for name, _, _ in tests}
    try:
        return words.attributes[tests[0][0]].say(by_name, plural=words.plural)
    except UnsayableError:
        return None


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_everything_has_its_words(kind):
    words = VOCABULARIES[kind.name]
    names = {
        role: {c.name for c in kind.columns if c.role == role}
        for role in ("attribute", "measurement")
    }
    assert names["attribute"] - words.attributes.keys() == set()
    assert names["measurement"] - words.measures.keys() == set()
    classes = {name for own in EVERY_DIMENSION if own.name in kind.by_name for name in own.sides}
    assert classes - words.classes.keys() == set()


def test_every_value_has_words_of_its_own():
    for kind, column in ATTRIBUTES:
        phrases = [said(kind, (column.name, "=", value)) for value in column.values]
        assert all(phrases), column.name
        assert len({tuple(own) for own in phrases}) == len(phrases), column.name


def test_every_number_of_a_performance_can_grade_a_rule():
    for kind, column in ATTRIBUTES:
        if column.kind == "numeric" and kind.classes:
            more, per, *_ = VOCABULARIES[kind.name].attributes[column.name].slope(column.name)
            assert all((more, per)), column


def test_no_sentence_holds_a_name_a_code_or_a_long_decimal():
    for kind, column in ATTRIBUTES:
        numbers = product(COMPARISONS, LIMITS if column.kind == "numeric" else ())
        for op, value in [*numbers, *product(("=", "!="), column.values)]:
            test = Condition(column.name, op, value)
            if said(kind, test) is not None:
                assert not UNFIT.search(Rule("x", (test,), kind=kind.name).sentence), test


def test_the_two_sides_of_a_limit_are_never_said_alike():
    for (kind, column), limit in product(ATTRIBUTES, LIMITS):
        if column.kind == "numeric":
            low, high = (said(kind, (column.name, op, limit)) for op in ("<=", ">"))
            assert low != high, (column.name, limit)


def test_different_sets_of_intervals_are_never_said_alike():
    views = {
        "int_next": abs,
        "next_pitch_change": int,
        "dir_next": lambda move: "up" if move > 0 else "down" if move else "same",
    }
    sizes = [("int_next", op, size) for op in ("<=", ">", "!=") for size in range(13)]
    others = [("next_pitch_change", op, move) for op in ("<=", ">") for move in range(-8, 9)]
    others += product(["dir_next"], ("=", "!="), ("up", "same", "down"))
    meant = {}
    for tests in product(sizes, others):
        moves = [
            m for m in range(-20, 21) if all(COMPARISONS[op](views[n](m), v) for n, op, v in tests)
        ]
        if moves:
            assert meant.setdefault(tuple(said(KINDS[0], *tests)), moves) == moves, tests


@given(st.sampled_from(KINDS), st.data())
def test_any_typed_rule_gets_a_sentence(kind, data):
    columns = st.sampled_from([column for own, column in ATTRIBUTES if own is kind])
    odd = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from(
        ["", "H", "{x}", "nan", "inf"]
    )
    tests = tuple(
        Condition(
            column.name,
            data.draw(st.sampled_from(list(COMPARISONS))),
            data.draw(st.sampled_from(column.values or LIMITS) | odd),
        )
        for column in data.draw(st.lists(columns, max_size=4))
    )
    grading = data.draw(st.none() | columns.map(lambda column: Grading(column.name)))
    amount = data.draw(st.floats(-9, 9) if grading else st.none() | st.floats(-9, 9))
    sentence = Rule("x", tests, amount=amount, grading=grading, kind=kind.name).sentence
    assert sentence[0].isupper()
    assert sentence.endswith(".")
