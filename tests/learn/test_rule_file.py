import json
import os
import random
from dataclasses import replace

import pandas as pd
import pytest

from musicrules.errors import MusicRulesError, ReadError
from musicrules.learn import Condition, Counts, Rule, RuleSet
from musicrules.learn.core.rules import rules_from_json

RULES = RuleSet(
    [
        Rule(
            "jig",
            (Condition("meter", "=", "6/8"), Condition("range", "=", "H")),
            Counts(3, 4, 1, 6),
            {"p_value": 0.01},
        ),
        Rule("<b>reel</b>", (Condition("notes", ">", 0.1 + 0.2),)),
    ],
    meanings={"range": "the range in semitones"},
    thresholds={"range": 14.5},
    settings={"seed": 3},
)
TABLE = pd.DataFrame({"meter": ["6/8", "6/8", None], "range": [15, 14, 20], "notes": [1, 0, 2]})


def test_a_rule_reads_as_notation_and_as_english():
    assert str(RULES[0]) == "meter = 6/8 & range = H => jig"
    assert RULES[0].sentence == (
        "Rows whose meter is 6/8 and whose range in semitones is above 14.5 "
        "are mostly labelled jig."
    )
    assert "covers 3 of 4 (75.0%), precision 0.750; 3 for, 1 against\n    p = 0.01" in str(RULES)
    assert "<b>reel" not in RULES._repr_html_() + RULES[1]._repr_html_()


def test_rules_apply_their_thresholds_and_their_order():
    assert RULES[0].rows(TABLE).index.tolist() == [0]
    assert RULES.covers(TABLE)[1].tolist() == [True, False, True]
    assert replace(RULES, ordered=True).covers(TABLE)[1].tolist() == [False, False, True]


def test_the_file_keeps_everything():
    again = rules_from_json(RULES.to_json())
    assert again == RULES
    pd.testing.assert_frame_equal(again.to_frame(), RULES.to_frame())
    assert json.loads(RULES.to_json())["format"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"rules": [}', "line 1: not a JSON"),
        ("[]", "expected an object"),
        ('{"format": 3, "rules": []}', "later release"),
        ('{"rules": [{"conditions": []}]}', 'rule 1: "class" is missing'),
        (
            '{"rules": [{"class":"a","conditions":[{"attribute":"x", "op": "~", "value": 1}]}]}',
            "must be one of",
        ),
        (
            '{"rules": [{"class":"a","conditions":[{"attribute":"x", "op": ">", "value": NaN}]}]}',
            '"value" must be',
        ),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_place(text, message):
    with pytest.raises(ReadError, match=message):
        rules_from_json(text, "mine.json")


def test_a_mutated_file_gives_rules_or_our_error():
    draw, original, survivors = random.Random(0), RULES.to_json().split(" "), 0
    words = [*original, "null,", "[],", "{},", "true,", "-1,", "1e999,", "9" * 400 + ",", '"",']
    for _ in range(int(os.environ.get("MUSICRULES_MUTATIONS", 400))):
        tokens = original.copy()
        tokens[draw.randrange(len(tokens))] = draw.choice(words)
        try:
            rules = rules_from_json(" ".join(tokens))
            assert str(rules) and rules.to_json() and rules.covers(TABLE).shape[1] == 3
            survivors += 1
        except MusicRulesError:
            continue
    assert survivors


def test_a_typed_name_finds_its_column_and_value_in_any_case_or_composition():
    rule = Rule("a", (Condition("Re\u0301gion", "=", "Be\u0301arn"),))
    assert rule.covers(pd.DataFrame({"région": ["béarn", "Bretagne"]})).tolist() == [True, False]
