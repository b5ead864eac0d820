from musicrules import Condition, Rule, RuleSet
from musicrules.pipelines.findings import _weighed


def amount(measure, value, explained, stability=1.0, low=9):
    figures = {"explained": explained, "stability": stability, "verdict": "solid"}
    figures |= {"amount_low": low, "amount_high": 20 - low}
    return Rule(measure, (Condition("dir_next", "=", value),), figures=figures, amount=10)


def marks(*rules):
    weighed = _weighed(RuleSet(rules), asides=["pedal"])
    return ["minor" if "minor" in rule.figures else rule.verdict for rule in weighed]


def test_a_rule_that_the_folds_lack_is_listed_only_for_want_of_a_better():
    unsteady = amount("velocity_change", "up", 0.1, stability=0.6)
    assert marks(unsteady, amount("velocity_change", "down", 0.05)) == ["minor", "solid"]
    assert marks(unsteady) != ["minor"]
    assert marks(amount("pedal", "up", 0.1, stability=0.6)) == ["minor"]


def test_a_further_measurement_needs_two_percent_and_is_solid_only_clear_of_it():
    # At the weak end the last two explain 0.03 * 0.7² = 1.5% and 0.03 * 0.9² = 2.4%.
    rules = [amount("pedal", "same", 0.015), amount("pedal", "up", 0.03, low=7)]
    assert marks(*rules, amount("pedal", "down", 0.03)) == ["minor", "tentative", "solid"]
