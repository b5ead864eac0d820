"""Rendering, against hand arithmetic."""

import json
import wave

import numpy as np
import pandas as pd
import pretty_midi
import pytest

import musicrules
from benchmarks.rendering_quality import compare, other_sonatas
from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.units.melody_rows import MELODY
from musicrules.formats.sources import Blob
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.conditions import Condition
from musicrules.rendering.payload import NOTES_PER_RULE, rendering_payload, training_notes
from musicrules.rendering.plan import nearest_mean, plan_expression

HEAD = "X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:C\n"
DUET = Blob("duet.abc", f"{HEAD}V:1\ncded|c4|\nV:2\nC,/D,/E,/F,/G,2|C,4|\n".encode())
PEAK = (Condition("dir_prev", "=", "up"), Condition("dir_next", "=", "down"))


def rule(target, conditions=PEAK, counts=None):
    return Rule(target, tuple(conditions), counts)


def test_without_rules_the_score_is_played_evenly():
    played = musicrules.render(DUET, RuleSet([])).to_frame()
    assert played["onset_sec"].tolist() == [0, 1, 2, 3, 4]
    assert played["offset_sec"].tolist() == pytest.approx([0.9, 1.9, 2.9, 3.9, 7.6])
    assert musicrules.render(DUET, RuleSet([]), tempo=120).to_frame()["onset_sec"].max() == 2


def test_a_rendering_measures_as_its_rules_ask():
    rules = RuleSet([rule("ritardando"), rule("crescendo"), rule("staccato")])
    measured = MELODY.table(musicrules.render(DUET, rules).alignment)
    peak = measured.iloc[2]
    assert peak[["tempo_ratio", "velocity_change", "articulation_ratio"]].tolist() == [1.15, 8, 0.5]
    assert measured["onset_sec"].tolist() == pytest.approx([0, 1, 2, 3.15, 3.15 + 1.15**0.5])


def test_the_accompaniment_follows_the_melody():
    second = [Condition("beat_in_bar", "=", 2)]
    rules = RuleSet([rule("ritardando", second), rule("crescendo", second)])
    notes = musicrules.render(DUET, rules).performance.notes
    end = 2.15 + 1.15**0.5 + 1.15**0.25
    bass = notes[notes["pitch"] < 60]
    assert bass["onset_sec"].tolist() == pytest.approx([0, 0.5, 1, 1.575, 2.15, end])
    assert (bass["velocity"] - bass["velocity"][0]).tolist() == [0, 0, 8, 8, 4, 1]


def test_the_more_precise_of_two_rules_decides():
    rules = [
        rule("ritardando", counts=Counts(70, 100, 30, 100)),
        rule("accelerando", counts=Counts(9, 100, 1, 100)),
    ]
    for order in (rules, rules[::-1]):
        assert musicrules.render(DUET, RuleSet(order)).plan["timing"].iloc[2] == "accelerando"


def test_the_three_nearest_covered_examples_say_how_far():
    table = pd.DataFrame(
        {
            "dir_prev": ["up"] * 5 + ["down"],
            "int_prev": [1, 2, 3, 12, 2, 2],
            "timing": ["ritardando"] * 4 + ["accelerando", "ritardando"],
            "tempo_ratio": [1.1, 1.2, 1.6, 1.9, 0.5, 1.9],
        }
    )
    rules = RuleSet([rule("ritardando", PEAK[:1])])
    rules.rendering = json.loads(json.dumps(rendering_payload(rules, table)))
    mean = (1.1 * 1.2 * 1.6) ** (1 / 3)
    melody = pd.DataFrame({"dir_prev": ["up", "down"], "int_prev": [2, 2]})
    assert plan_expression(melody, rules)["stretch"].tolist() == pytest.approx([mean, mean**0.5])
    rules.rendering = rendering_payload(rules, pd.concat([table] * 500, ignore_index=True))
    assert len(training_notes(rules, "ritardando")[1]) == NOTES_PER_RULE


def test_examples_as_near_as_the_third_count_too():
    examples = pd.DataFrame({"contour": ["a"] * 4 + ["b"]})
    amounts = np.array([1.0, 2, 3, 6, 50])
    assert nearest_mean(examples[:1], examples, amounts).tolist() == [3]


def test_graces_come_early_and_no_key_is_struck_while_down():
    score = Blob("a.abc", f"{HEAD}V:1\ncc{{d}}cc|\nV:2\nc4|\n".encode())
    notes = musicrules.render(score, RuleSet([rule("legato", [])])).performance.notes
    assert notes["onset_sec"].tolist() == pytest.approx([0, 1, 1.94, 2, 3])
    same_key = notes[notes["pitch"] == 72]
    assert (same_key["offset_sec"][:-1] < same_key["onset_sec"][1:]).all()


def test_written_marks_can_be_left_out():
    score = Blob("a.abc", f"{HEAD}.cdef|\n".encode())
    held = [musicrules.render(score, RuleSet([]), marks=on).to_frame() for on in (True, False)]
    assert [played["offset_sec"][0] for played in held] == [0.5, 0.9]


def test_the_command_writes_midi_audio_and_tables(cli, tmp_path):
    score, rules = tmp_path / DUET.name, tmp_path / "rules.json"
    score.write_bytes(DUET.data)
    rules.write_text(RuleSet([rule("ritardando")]).to_json())
    for name in ("a.mid", "a.wav", "a.csv"):
        assert cli("render", score, "--rules", rules, "-o", tmp_path / name).status == 0
    notes = pretty_midi.PrettyMIDI(str(tmp_path / "a.mid")).instruments[0].notes
    assert (len(notes), max(note.start for note in notes)) == (11, pytest.approx(4.222, abs=0.002))
    with wave.open(str(tmp_path / "a.wav")) as audio:
        first_second = np.frombuffer(audio.readframes(audio.getframerate()), np.int16)
    assert np.abs(np.fft.rfft(first_second)).argmax() == 523  # C5
    assert pd.read_csv(tmp_path / "a.csv")["timing"].count() == 1
    assert cli("render", score, "--rules", rules, "-o", tmp_path / "a.mp3").status == 2


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        (RuleSet([rule("Ireland")]), {}, "these rules are for Ireland"),
        (RuleSet([rule("legato", [Condition("velocity", ">", 1)])]), {}, "test velocity"),
        (RuleSet([rule("legato")], rendering={"classes": {"legato": 1}}), {}, "damaged"),
        (RuleSet([rule("legato")], rendering={"format": 2}), {}, "later release"),
        (RuleSet([]), {"tempo": 0}, "the tempo must be"),
    ],
)
def test_faults_are_named(rules, options, message):
    with pytest.raises(MusicRulesError, match=message):
        musicrules.render(DUET, rules, **options)


def test_rules_on_annotations_are_passed_over():
    rules = RuleSet([rule("legato", [Condition("annotation_cadence", "=", "PAC")])])
    with pytest.warns(MusicRulesWarning, match="annotation_cadence"):
        assert musicrules.render(DUET, rules).plan["articulation"].count() == 0


def test_rules_from_other_sonatas_predict_k331(data):
    notes = musicrules.expression_table(data / "batik", jobs=1)
    classes = musicrules.learn_rules(other_sonatas(notes), trust=False)
    measures = ["tempo_ratio", "velocity_change", "articulation_ratio"]
    amounts = musicrules.learn_amounts(other_sonatas(notes), measures, trust=False)
    by_classes, by_amounts = (
        compare({"melody": notes}, rules, data / "batik/scores").loc[measures]
        for rules in (classes, amounts)
    )
    assert (by_classes["r"] > by_classes["best_shuffle"]).all()
    assert (by_amounts["r"] > [0.5, 0.4, 0.45]).all()
