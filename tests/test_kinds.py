"""A table's kind decides what may become a condition."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning
from musicrules.api.tables import open_table
from musicrules.expression.registry import PAPER_ATTRIBUTES
from musicrules.learn.problem.options import TableOptions
from musicrules.learn.problem.posing import pose_problem
from musicrules.tables.recognition import recognise
from musicrules.tables.schema import Column, Table, TableKind

FILES = Path(__file__).parent / "released/files"
NOTES = pd.read_parquet(FILES / "notes.parquet")
TUNES = pd.read_parquet(FILES / "tunes.parquet")
LABELS = ["timing", "dynamics", "articulation"]
MEASUREMENTS = ["velocity", "tempo_ratio", "velocity_change", "articulation_ratio", "confidence"]
IDENTIFIERS = ["piece", "bar", "onset_sec", "pitch"]
ATTRIBUTES = ["metr_strength", "int_next", "duration_beats", "mode", "beat_in_bar"]
LEARNERS = [musicrules.learn_rules, musicrules.find_subgroups]


def summed(table, label, how, spell):
    numbers = list(table.select_dtypes("number"))
    groups = table.groupby([NOTES["bar"].rename("Bar"), label])
    return groups.agg(**{spell(name, how): (name, how) for name in numbers}).reset_index()


def merged(table, label):
    both = table.drop(columns=label)
    return both.merge(both, left_index=True, right_index=True).join(table[label])


def dummies(table, label):
    return pd.get_dummies(table).join(table[label])


def two_levels(table, label):
    numbers = table.select_dtypes("number")
    return numbers.groupby([NOTES["bar"], table[label]]).agg(["mean", "max"]).reset_index()


CHANGES = {
    "cut": lambda table, label: table,
    "sorted": lambda table, label: table.sort_values(label).reset_index(),
    "summed": lambda table, label: summed(table, label, "sum", lambda name, how: name),
    "suffix": lambda table, label: summed(table, label, "mean", "{}_{}".format),
    "prefix": lambda table, label: summed(table, label, "median", "{1} {0}".format),
    "camel": lambda table, label: summed(table, label, "max", lambda n, how: how + n.title()),
    "capitals": lambda table, label: table.rename(columns=str.upper),
    "merged": merged,
    "dummies": dummies,
    "two levels": two_levels,
}


@pytest.mark.parametrize("learn", LEARNERS)
@settings(max_examples=80)
@given(
    label=st.sampled_from(LABELS),
    measurement=st.sampled_from(MEASUREMENTS),
    others=st.lists(st.sampled_from(LABELS + MEASUREMENTS + IDENTIFIERS + ATTRIBUTES), max_size=6),
    change=st.sampled_from(list(CHANGES)),
)
def test_no_measurement_label_or_identifier_becomes_a_condition(
    learn, label, measurement, others, change
):
    table = CHANGES[change](NOTES[list(dict.fromkeys([label, measurement, *others]))], label)
    assert open_table(table).kind.name == "notes"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MusicRulesWarning)
        try:
            tested = learn(table, target=label, trust=False, jobs=1).attributes
        except MusicRulesError as error:
            assert "no attributes to learn from" in str(error)
            assert change not in ("cut", "sorted", "capitals") or not set(others) & set(ATTRIBUTES)
        else:
            assert set(tested) <= set(others) & set(ATTRIBUTES)


def test_a_cut_table_in_a_file_does_not_learn_its_label(tmp_path, cli):
    kept = ["piece", "metr_strength", "int_next", "dir_next", "abstract_duration_context", "timing"]
    NOTES[kept].to_csv(tmp_path / "cut.csv", index=False)
    result = cli("rules", tmp_path / "cut.csv", "--target", "ritardando", "--no-trust")
    assert (result.status, result.err) == (0, "")
    assert "abstract_duration_context" in result.out
    assert "timing" not in result.out


@pytest.mark.parametrize(
    "table",
    [
        NOTES[["performer", "velocity"]].reset_index(),
        NOTES[["piece", "tempo_ratio"]].assign(era="late", hall="large"),
        NOTES.groupby("timing")["velocity"].agg(["mean", "std"]).reset_index(),
        NOTES.groupby("bar")[["timing", "velocity"]].sum().assign(notes=1),
        pd.crosstab(NOTES["piece"], NOTES["timing"]).reset_index(),
    ],
)
def test_notes_are_recognised_from_little(table):
    assert open_table(table).kind.name == "notes"


@pytest.mark.parametrize("own", [["mine"], ["label"], ["label", "hall", "era", "take", "mood"]])
@pytest.mark.parametrize(
    "kept",
    [
        ["velocity", "pitch"],
        ["velocity", "piece", "mode"],
        ["confidence", "bar"],
        ["tempo_ratio"],
        ["timing"],
        ["articulation", "velocity"],
    ],
)
def test_a_users_columns_do_not_let_a_measurement_or_label_in(kept, own):
    table = NOTES[kept].assign(**dict.fromkeys(["tag", *own], np.arange(len(NOTES)) % 2))
    options = TableOptions(target=own[0], include="tag")
    with warnings.catch_warnings(action="ignore"):
        names = pose_problem(open_table(table), options).choice.names
    assert set(names).isdisjoint(LABELS + MEASUREMENTS)


def test_a_doubtful_table_keeps_its_other_columns_and_says_what_it_withholds():
    table = NOTES[["pitch", "velocity"]].assign(hall="large", label=NOTES["velocity"] > 60)
    with pytest.warns(MusicRulesWarning, match="columns not used: velocity.*--include"):
        assert pose_problem(open_table(table), TableOptions()).choice.names == ["pitch", "hall"]
    for options in ({"include": "velocity"}, {"kind": "other"}):
        rules = musicrules.learn_rules(table, ignore="pitch", trust=False, **options)
        assert rules.attributes == ["velocity"]


@pytest.mark.parametrize("learn", LEARNERS)
def test_a_measurement_counts_when_it_is_included(learn):
    table = NOTES[["timing", "tempo_ratio"]].dropna()
    rules = learn(table, target="ritardando", include="tempo_ratio", trust=False)
    assert list(rules.attributes) == ["tempo_ratio"]


@pytest.mark.parametrize(
    "columns",
    [
        {"velocity": [1, 2]},
        {"range": [1, 2], "velocity": [1, 2], "mass": [1, 2]},
        {"pitch": [1, 2], "velocity": [1, 2], "onset_sec": [1, 2], "mode": ["a", "b"]},
        {"timing": ["early", "late"], "velocity": [1, 2]},
        {"Amount of Staccato": [1, 2], "Pitch Variability": [1, 2], "Range": [1, 2]},
        {"articulation": ["legato", "staccato"], "velocity": [1, 2], "bow": [1, 2], "arm": [1, 2]},
        {"velocity": [50, 70], "mass": [1, 2], "road": ["wet", "dry"]},
        {"angular_velocity": [50, 70], "pitch": [1, 2]},
        {"piece": ["a", "b"], "tempo_bpm": [80, 120], "loudness": [-9, -5], "mode": ["a", "b"]},
        {"title": ["a", "b"], "type": ["c", "d"], "origin": ["e", "f"]},
    ],
)
def test_an_unrelated_table_keeps_all_its_columns(columns):
    table = open_table(pd.DataFrame(columns | {"label": ["a", "b"]}))
    assert pose_problem(table, TableOptions()).choice.names == list(columns)


@pytest.mark.parametrize("learn", LEARNERS)
@pytest.mark.parametrize("features", [1, 7, 8, 150])
def test_a_users_column_is_named_as_unused_until_it_is_asked_for(learn, features):
    table = TUNES[["label", *TUNES.columns[5 : 5 + features]]]
    table = table.assign(mine=(table["label"] == "hill") * 1)
    with pytest.warns(MusicRulesWarning, match="columns not used: mine") as notes:
        assert "mine" not in learn(table, trust=False).attributes
    assert len(notes) == 1
    with warnings.catch_warnings(action="error"):
        learn(table, ignore="mine", trust=False)
        alone = {"include": "mine", "ignore": list(table.columns[1:-1])}
        assert list(learn(table, **alone, trust=False).attributes) == ["mine"]


@pytest.mark.parametrize("table", [NOTES, TUNES, TUNES.assign(source="a book", transcriber=None)])
def test_our_own_tables_give_no_note(table):
    with warnings.catch_warnings(action="error"):
        names = pose_problem(open_table(table), TableOptions()).choice.names
    assert len(names) == (len(PAPER_ATTRIBUTES) if table is NOTES else 150)


def test_the_user_can_name_the_kind():
    table = NOTES[["timing", "tempo_ratio"]]
    rules = musicrules.learn_rules(table, target="timing", kind="other", trust=False)
    assert list(rules.attributes) == ["tempo_ratio"]
    assert rules.settings["kind"] == "other"
    with pytest.raises(MusicRulesError, match=r"choose from notes, all-notes, .*, tunes, other"):
        musicrules.evaluate(rules, table, kind="songs")


def test_a_further_kind_needs_only_its_description():
    bars = TableKind(
        name="bars",
        unit="bar",
        columns=(
            Column("chords", "numeric", "attribute", "the number of chords"),
            Column("pedal_share", "numeric", "measurement", "the share of time under pedal"),
        ),
        hallmarks=["pedal_share"],
        resampling_units=lambda frame: pd.Series(np.arange(len(frame)) // 2),
    )
    frame = pd.DataFrame({"chords": [1, 2, 3, 4], "pedal_share": 0.5, "class": list("abab")})
    problem = pose_problem(Table(frame, recognise(list(frame), [bars])), TableOptions())
    assert problem.choice.names == ["chords"]
    assert problem.tasks["a"].groups.tolist() == [0, 0, 1, 1]
