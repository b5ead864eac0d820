"""Check every note attribute against values worked out by hand from its definition.

Each file in ``cases/`` holds small scores, as arguments of the fixture ``compose``, with ``signs``
by bar number. Under ``expected`` an attribute has one value for each melody note: ``-`` is missing,
and ``?`` is left open by the definition. ``x*3`` and ``(x y)*3`` repeat, in voices too.
"""

import re
import tomllib
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

from musicrules.expression.registry import ATTRIBUTES, PAPER_ATTRIBUTES, STRUCTURAL_ATTRIBUTES
from musicrules.expression.units.melody_rows import MELODY
from musicrules.model.score import Sign

KINDS = {column.name: column.kind for column in PAPER_ATTRIBUTES + STRUCTURAL_ATTRIBUTES}
CASES = {
    f"{path.stem}.{name}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
}


def written_out(text):
    return re.sub(
        r"(\([^)]*\)|\S+)\*(\d+)", lambda found: f"{found[1].strip('()')} " * int(found[2]), text
    )


def expected_value(word, attribute):
    if word == "-" or KINDS[attribute] == "nominal":
        return word
    return round(float(Fraction(word)), 3)


@pytest.mark.parametrize("name", CASES)
def test_worked_case(compose, name):
    case = dict(CASES[name])
    voices, signs, expected = case.pop("voices"), case.pop("signs", {}), case.pop("expected")
    score = compose(*map(written_out, voices), **case)
    for bar, sign in signs.items():
        score.bars["signs"][int(bar) - 1] = Sign[sign]
    table = MELODY.unplayed(score)
    found, wanted = {}, {}
    for attribute, text in expected.items():
        pairs = zip(table[attribute], written_out(text).split(), strict=True)
        settled = [(value, word) for value, word in pairs if word != "?"]
        found[attribute] = ["-" if pd.isna(value) else value for value, _ in settled]
        wanted[attribute] = [expected_value(word, attribute) for _, word in settled]
    assert found == wanted
    for column in ATTRIBUTES:
        assert not column.values or set(table[column.name].dropna()) <= set(column.values)


def test_every_attribute_is_worked_out_for_several_of_its_values():
    values = defaultdict(set)
    for case in CASES.values():
        for attribute, text in case["expected"].items():
            values[attribute] |= set(written_out(text).split()) - {"-", "?"}
    assert [attribute for attribute in KINDS if len(values[attribute]) < 2] == []
