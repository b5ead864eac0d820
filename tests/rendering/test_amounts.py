"""Rules with amounts, checked by measuring the rendering as a pianist's recording is measured."""

import numpy as np
import pytest

import musicrules
from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.pedals import Pedal
from musicrules.expression.units.registry import UNITS
from musicrules.formats.sources import Blob
from musicrules.learn.core.amounts import Grading, Measure
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.conditions import Condition
from musicrules.tables.scales import Scale

TUNE, BASS = "cdeg|fedf|edcB|cGEC|", "C,E,G,E,|F,A,D,F,|G,2G,,2|C,G,,C,2|"
DOWNBEAT, THIRD = Condition("beat_in_bar", "=", 1), Condition("beat_in_bar", "=", 3)


def piece(times=8):
    text = f"X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:C\nV:1\n{TUNE * times}\nV:2\n{BASS * times}\n"
    return Blob("piece.abc", text.encode())


def rule(measure, amount, *conditions, kind="notes", grading=None):
    return Rule(measure, conditions, amount=amount, kind=kind, grading=grading)


def measured(rules, unit="melody", times=8):
    rules = rules if isinstance(rules, RuleSet) else RuleSet(rules)
    return UNITS[unit].table(musicrules.render(piece(times), rules).alignment)


@pytest.mark.parametrize(
    ("unit", "measure", "amount"),
    [
        ("melody", "tempo_ratio", 1.2),
        ("melody", "velocity_change", 8),
        ("melody", "velocity", -7),
        ("melody", "articulation_ratio", -0.3),
        ("melody", "asynchrony_sec", -0.03),
        ("melody", "balance", 10),
        ("beat", "relative_tempo", 0.85),
        ("beat", "tempo_change", 1.1),
        ("beat", "relative_loudness", 6),
        ("beat", "loudness_change", -8),
    ],
)
def test_the_table_gives_an_amount_back(unit, measure, amount):
    kind = UNITS[unit].kind
    table = measured([rule(measure, amount, THIRD, kind=kind.name)], unit)
    is_ratio = "tempo" in measure
    values = np.log(table[measure]) if is_ratio else table[measure]
    covered = table["beat_in_bar"] == 3
    found = values[covered].mean() - values[~covered].mean()
    rounding = 0.5 if abs(amount) > 2 else 0  # velocities are whole numbers
    assert found == pytest.approx(np.log(amount) if is_ratio else amount, rel=0.03, abs=rounding)


@pytest.mark.parametrize(
    ("measure", "amount"), [("tempo_arch", 1.15), ("closing_ritardando", 1.2), ("loudness_arch", 8)]
)
def test_phrases_take_their_shape(measure, amount):
    phrases = measured([rule(measure, amount, kind="phrases")], "phrase")
    neutral = measure != "loudness_arch"
    assert phrases[measure].mean() - neutral == pytest.approx(amount - neutral, rel=0.1)


def test_a_graded_rule_counts_once_for_each_step():
    notes = measured([rule("velocity", 2, grading=Grading("register"))])
    assert np.polyfit(notes["register"], notes["velocity"], 1)[0] == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("conditions", [(), (DOWNBEAT,)])
def test_ratios_do_not_add_up_over_a_long_piece(conditions):
    rules = [rule("tempo_ratio", 1.1, *conditions), rule("velocity_change", 5, *conditions)]
    bars = measured(rules, "bar", times=100)
    assert bars["tempo_bpm"].dropna().between(55, 65).all()
    assert np.ptp(bars["loudness"]) < 5


def test_one_slowing_stated_for_notes_and_for_beats_is_played_once():
    twice = [
        rule("tempo_ratio", 1.25, THIRD),
        rule("tempo_change", 0.8, THIRD, kind="beats"),
    ]
    alone, both = (measured(rules)["tempo_ratio"] for rules in (twice[:1], twice))
    assert both.tolist() == pytest.approx(alone.tolist(), abs=0.02, nan_ok=True)


def test_a_written_accent_and_a_rule_about_it_are_played_once():
    score = Blob("a.abc", ("X:1\nM:4/4\nL:1/4\nK:C\n" + "cd!accent!ef|" * 8).encode())
    rules = RuleSet([rule("velocity_change", 8, THIRD)])
    velocity = musicrules.render(score, rules).to_frame()["velocity"]
    assert velocity.diff()[2::4].tolist() == [8] * 8


def test_written_dynamics_shrink_to_what_the_rules_say_of_them():
    score = Blob("a.abc", ("X:1\nM:4/4\nL:1/4\nK:C\n" + "!p!cdef|!f!gfed|" * 8).encode())
    forte = Condition("dynamic_level", ">=", 6)
    steps = [
        np.ptp(musicrules.render(score, RuleSet([own])).to_frame()["velocity"])
        for own in (rule("relative_loudness", 10, forte, kind="beats"), rule("balance", 5))
    ]
    assert steps == [10, 26]


def test_a_beat_rule_does_not_inflate_the_rule_for_its_notes():
    """The first rule sets the third beat 8 above the rest. Adding 4 there makes its 16 a 21."""
    rules = [rule("velocity_change", 16, THIRD), rule("relative_loudness", 12, THIRD, kind="beats")]
    notes = measured(rules)
    means = notes["velocity_change"].groupby(notes["beat_in_bar"] == 3).mean()
    assert means[True] - means[False] == pytest.approx(16, abs=3)


def test_a_small_amount_of_pedal_stays_small():
    rules = RuleSet(
        [rule("pedal_share", 0.1, Condition("section_progress", ">", 0.5), kind="beats")],
        measures=[Measure("pedal_share", "beats", 0.4)],
    )
    beats = measured(rules, "beat")
    means = beats["pedal_share"].groupby(beats["section_progress"] > 0.5).mean()
    assert means.tolist() == pytest.approx([0.4, 0.5], abs=0.03)


def test_baselines_are_played_and_the_lead_leaves_the_melody_in_time():
    lead = Measure("asynchrony_sec", "notes", -0.025)
    notes = measured(RuleSet([], measures=[lead, Measure("balance", "notes", 20)]))
    assert set(notes["asynchrony_sec"].dropna()) == {-0.025}
    assert set(notes["balance"].dropna()) == {20}
    assert set(notes["tempo_ratio"].dropna()) == {1}


def test_a_ratio_that_was_learned_by_adding_is_still_a_ratio():
    added = Measure("tempo_ratio", None, 1.0, Scale())
    notes = measured(RuleSet([rule("tempo_ratio", 0.2, THIRD, kind=None)], measures=[added]))
    means = np.log(notes["tempo_ratio"]).groupby(notes["beat_in_bar"] == 3).mean()
    assert np.exp(means[True] - means[False]) == pytest.approx(1.2, abs=0.01)


@pytest.mark.parametrize("share", [0.3, 0.6])
def test_the_pedal_is_down_for_about_the_share_that_is_asked(share):
    beats = measured(RuleSet([], measures=[Measure("pedal_share", "beats", share)]), "beat")
    assert beats["pedal_share"].mean() == pytest.approx(share, abs=0.05)


def test_the_pedal_changes_with_the_harmony():
    score = Blob("a.abc", b"X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:C\n[CEG][CEG][B,DG][B,DG]|[CEG]4|\n")
    played = musicrules.render(score, RuleSet([Rule("pedalled", ())])).performance
    down, up = Pedal(played).presses()
    assert (down, up) == (pytest.approx([0.09, 2.09, 4.09]), pytest.approx([2.01, 4.01, 8.01]))


@pytest.mark.parametrize(
    "other",
    [
        rule("sounding_ratio", 0.2, THIRD),
        rule("tempo_ratio", 1.2, THIRD, kind="all-notes"),
        Rule("slowing", (THIRD,)),
    ],
)
def test_rules_that_cannot_be_played_are_named(other):
    with pytest.warns(MusicRulesWarning, match=rf"{other.target}.* cannot be played \(1 of 2\)"):
        musicrules.render(piece(1), RuleSet([rule("balance", 5), other]))
    with pytest.raises(MusicRulesError, match=f"these rules are for {other.target}"):
        musicrules.render(piece(1), RuleSet([other]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("music", ["c", "{d}c", "c|{d}", "z4|!trill!c/16|", TUNE])
@pytest.mark.parametrize("amount", [1e-9, 1e9])
def test_any_amounts_give_a_playable_result(music, amount):
    rules = [
        rule(own.measurement, amount, *conditions, kind=UNITS[unit].kind.name)
        for unit in ("melody", "beat", "phrase")
        for own in UNITS[unit].dimensions
        for conditions in ((), (Condition("global_tempo", "=", "fast"),))
        if own.measurement != "sounding_ratio"
    ]
    score = Blob("a.abc", f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n".encode())
    played = musicrules.render(score, RuleSet(rules)).performance
    notes = played.notes
    assert ((notes["onset_sec"] >= 0) & (notes["offset_sec"] > notes["onset_sec"])).all()
    assert notes["offset_sec"].max() < 100
    assert played.pedals["depth"][-1:].sum() == 0
