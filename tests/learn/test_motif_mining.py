"""Motifs as conditions: what is mined, and that choosing by the labels fools no figure."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import Condition, MusicRulesError, Rule, RuleSet, TableOptions
from musicrules.api.tables import open_table
from musicrules.learn.data.bitsets import unpack
from musicrules.learn.data.mining import recurring_motifs
from musicrules.learn.problem.posing import pose_problem
from musicrules.tables.motifs import PLACES, Line, Motif, with_motifs

PLANTED = "degrees(5 b7 2 6)"
ALL = {"attributes": "all", "kind": "tunes"}


def collection(size=200, seed=0, planted=True):
    """Random walks over seven degrees, in which each northern tune has one motif."""
    random = np.random.default_rng(seed)
    labels, lines = random.permutation(np.resize(["north", "south"], size)), []
    for label in labels:
        words = random.choice(["1", "2", "b3", "4", "5", "6", "b7"], 40).tolist()
        if planted and label == "north":
            at = random.integers(30)
            words[at : at + 4] = Motif.named(PLANTED).words
        lines.append(" ".join(words))
    return pd.DataFrame({"label": labels, "M_Range": random.random(size), "melody_degrees": lines})


def holds(motif, words, phrase_ends):
    size = len(motif.words)
    starts = [at for at in range(len(words)) if tuple(words[at : at + size]) == motif.words]
    allowed = {
        "anywhere": starts,
        "opening": [0],
        "cadence": [end - size + 1 for end in (*phrase_ends, len(words) - 1)],
        "closing": [len(words) - size],
    }
    return not set(starts).isdisjoint(allowed[motif.place])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from(["1", "+1", "1/1"]), st.booleans()), max_size=7),
        min_size=10,
        max_size=70,
    )
)
def test_mining_and_matching_agree_with_brute_force(rows):
    lines = [" ".join(word + "," * ends for word, ends in row) for row in rows]
    plain = [([w for w, _ in row], [at for at, (_, end) in enumerate(row) if end]) for row in rows]
    runs = {tuple(w[at : at + n]) for w, _ in plain for n in (2, 3) for at in range(len(w) - n + 1)}
    every = [Motif("rhythm", run, place) for run in runs for place in PLACES]
    truth = {motif: [holds(motif, *row) for row in plain] for motif in every}
    frame = with_motifs(pd.DataFrame({"melody_rhythm": lines}), map(str, every))
    assert {motif: (frame[str(motif)] == "present").tolist() for motif in every} == truth
    mined = {
        motif: unpack(own, len(rows)).tolist()
        for motifs, bits in recurring_motifs(
            frame["melody_rhythm"], Line("rhythm", range(2, 4), str, str)
        )
        for motif, own in zip(motifs, bits, strict=True)
    }
    assert mined == {m: has for m, has in truth.items() if 4 <= sum(has) <= len(rows) - 4}


@pytest.mark.parametrize("learn", [musicrules.find_subgroups, musicrules.learn_rules])
def test_a_planted_motif_is_found_and_applies_to_other_tunes(learn, tmp_path):
    found = learn(collection(), "north", **ALL)
    assert found[0].conditions[0] == Condition(PLANTED, "=", "present")
    assert found[0].verdict == "solid"
    assert "5 \N{MUSIC FLAT SIGN}7 2 6" in found[0].sentence.replace("\N{EN DASH}", " ")
    musicrules.save_rules(found, tmp_path / "rules.json")
    musicrules.write_table(collection(seed=1), tmp_path / "other.csv")
    counts = musicrules.evaluate(tmp_path / "rules.json", tmp_path / "other.csv", per_rule=True)
    assert counts["coverage"][0] > 0.9
    assert counts["precision"][0] > 0.9
    page = musicrules.write_report(
        tmp_path / "rules.json", tmp_path / "other.csv", tmp_path / "r.html", examples=0
    )
    assert PLANTED in page.read_text(encoding="utf-8")


def test_the_papers_attributes_bring_no_motifs_unless_they_are_included():
    tunes = collection()
    usual = {"kind": "tunes", "trust": False}
    assert set(musicrules.find_subgroups(tunes, **usual).attributes) <= {"M_Range"}
    assert PLANTED in musicrules.find_subgroups(tunes, include="motifs", **usual).attributes
    own = musicrules.find_subgroups(tunes, include="degrees(5 b7 2)", **usual)
    assert set(own.attributes) - {"M_Range"} == {"degrees(5 b7 2)"}
    without = musicrules.find_subgroups(tunes, ignore="motifs", trust=False, **ALL)
    assert set(without.attributes) <= {"M_Range"}


def test_a_folds_motifs_do_not_depend_on_the_test_rows_labels():
    tunes = collection(planted=False)
    training = np.arange(len(tunes)) < 150
    swapped = tunes["label"].map({"north": "south", "south": "north"})
    problems = [
        pose_problem(open_table(frame, "tunes"), TableOptions(attributes="all"))
        for frame in (tunes, tunes.assign(label=tunes["label"].where(training, swapped)))
    ]
    assert problems[0].choice.names != problems[1].choice.names
    first, second = (problem.learning_from(training).choice.names for problem in problems)
    assert first == second


@pytest.mark.parametrize("learn", [musicrules.find_subgroups, musicrules.learn_rules])
def test_noise_stays_noise(learn):
    runs = [learn(collection(120, seed, False), "north", shuffles=39, **ALL) for seed in range(10)]
    assert all(len(rules) for rules in runs)
    assert sum(bool(rules.findings()) for rules in runs) <= 2
    assert np.mean([rules.summary["north"]["held_out_precision"] for rules in runs]) < 0.56


def test_the_order_of_the_rows_changes_nothing():
    tunes = collection()
    first, second = (musicrules.find_subgroups(t, **ALL).to_frame() for t in (tunes, tunes[::-1]))
    pd.testing.assert_frame_equal(first, second)


def test_a_tune_without_a_line_neither_has_a_motif_nor_lacks_it():
    tunes = pd.DataFrame({"melody_degrees": ["3 2 1", None, "1 2 3"]})
    covered = [
        Rule("a", (Condition("degrees(3 2)", "=", value),)).covers(tunes).tolist()
        for value in ("present", "absent")
    ]
    assert covered == [[True, False, False], [False, False, True]]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("degrees(5 b5)", "present", r"write this motif as degrees\(5 #4\)"),
        ("degrees(5 x)", "present", "'x' is no degree"),
        ("degrees(5 4)", "presnt", "did you mean 'present'"),
        ("rhythm(1 1)", "present", "no column melody_rhythm"),
    ],
)
def test_a_mistyped_motif_is_refused(name, value, message):
    rules = RuleSet([Rule("north", (Condition(name, "=", value),))])
    with pytest.raises(MusicRulesError, match=message):
        musicrules.evaluate(rules, collection(20), kind="tunes")


@pytest.mark.parametrize("learn", [musicrules.find_subgroups, musicrules.learn_rules])
@pytest.mark.parametrize("line", [None, "1", "3 2 1"])
@pytest.mark.parametrize("ignore", [(), "M_*"])
def test_lines_without_a_telling_motif_give_no_rule_on_one(learn, line, ignore):
    found = learn(collection(30).assign(melody_degrees=line), ignore=ignore, shuffles=19, **ALL)
    assert set(found.attributes) <= {"M_Range"}


def test_subgenres_say_that_they_take_no_motifs():
    with pytest.raises(MusicRulesError, match="cannot use them"):
        musicrules.find_subgenres(collection(), include="motifs")
