import pandas as pd

from musicrules import Condition, Counts, Rule, RuleSet
from musicrules.learn.core.amounts import Measure
from musicrules.pipelines.ranking import ranked
from musicrules.tables.scales import Scale


def amount(measure, test, size, explained, kind="notes", verdict="solid"):
    figures = {"explained": explained, "verdict": verdict}
    return Rule(measure, (Condition(*test.split()),), figures=figures, amount=size, kind=kind)


def test_solid_rules_lead_and_dimensions_alternate():
    rules = [
        amount("velocity_change", "dir_prev = up", 3, 0.10),
        amount("velocity_change", "dir_next = up", 3, 0.09),
        amount("articulation_ratio", "abstract_int_next = leap", -0.2, 0.07),
        amount("pedal", "abstract_int_prev = step", 9, 0.5, verdict="tentative"),
    ]
    assert ranked(RuleSet(rules), {}) == [rules[at] for at in (0, 2, 1, 3)]


def test_obeying_a_mark_is_no_news():
    obeyed = amount("velocity_change", "dynamic_change = louder", 9, 0.2)
    habit = amount("velocity_change", "dir_prev = up", 3, 0.05)
    assert ranked(RuleSet([obeyed, habit]), {}) == [habit, obeyed]


def test_the_rebound_of_a_lengthened_note_is_listed_only_without_its_cause():
    cause = amount("tempo_ratio", "abstract_duration_context = equal-longer", 0.1, 0.02)
    rebound = amount("tempo_ratio", "span_ratio > 2", -0.1, 0.05)
    first, second = ranked(RuleSet([rebound, cause]), {})
    assert (first, first.figures["rank"], second.figures.get("rank")) == (cause, 1, None)
    assert second.figures["minor"] == 1
    assert ranked(RuleSet([rebound]), {})[0].figures["rank"] == 1


def test_every_class_has_its_turn():
    hits = [("reel", 45), ("reel", 40), ("jig", 10)]
    rules = [Rule(name, (Condition("x", "<", tp),), Counts(tp, 50, 1, 50)) for name, tp in hits]
    assert [rule.target for rule in ranked(RuleSet(rules), {})] == ["reel", "jig", "reel"]


def test_a_slower_beat_repeats_its_lengthened_notes_and_a_faster_one_does_not():
    beats = pd.DataFrame({"piece": "a", "onset_quarter": range(8), "hairpin": list("xyyy" * 2)})
    notes = beats.loc[beats.index.repeat(2)].assign(onset_quarter=[n / 2 for n in range(16)])
    ratio = Scale(ratio=True)
    measures = [
        Measure("tempo_ratio", "notes", 1, ratio),
        Measure("relative_tempo", "beats", 1, ratio),
    ]
    for tempo, figure in (0.9, {"same_as": 1}), (1.1, {"rank": 2}):
        rules = [
            amount("relative_tempo", "hairpin = x", tempo, 0.01, "beats"),
            amount("tempo_ratio", "hairpin = x", 1.1, 0.2),
        ]
        first, second = ranked(RuleSet(rules, measures=measures), {"notes": notes, "beats": beats})
        assert (first.kind, first.figures["rank"]) == ("notes", 1)
        assert figure.items() <= second.figures.items()
