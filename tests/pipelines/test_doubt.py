import pytest

from musicrules import Rule
from musicrules.learn import RuleSet
from musicrules.pipelines.findings import _is_beyond_doubt


@pytest.mark.parametrize(
    ("p_values", "passes"),
    [
        ({"a": 0.01}, True),
        ({"a": 0.02, "b": 0.02, "c": 0.02}, True),
        ({"a": 0.02, "b": 0.02, "c": 0.03}, False),
    ],
)
def test_one_lucky_shuffle_does_not_silence_three_classes(p_values, passes):
    rules = [Rule(name, (), figures={"p_value": p}) for name, p in p_values.items()]
    assert _is_beyond_doubt(RuleSet(2 * rules)) == passes
