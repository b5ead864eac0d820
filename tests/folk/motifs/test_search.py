"""The search for a typed motif, and the lines from which rules read the same motifs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import Condition, MusicRulesError, Rule
from musicrules.folk.motifs.lines import BETWEEN_NOTES
from musicrules.folk.motifs.query import Query
from musicrules.folk.motifs.search import first_notes
from musicrules.folk.motifs.spelling import line_columns
from musicrules.folk.musical.outline import Outline
from musicrules.model.sequence import METRE, TEMPO
from musicrules.model.tune import TUNE_NOTE, Tune
from musicrules.tables.motifs import PLACES, Motif, with_motifs

# An upbeat, two bars that are repeated, and two more. The final is G.
WALTZ = "X:1\nT:Waltz\nM:3/4\nL:1/4\nK:G\nD|:G>AB|d2D:|c>de|BAG|]\n"
JIG = "X:1\nM:6/8\nL:1/8\nK:F\nccc FGA|ABc F3|]\n"


@pytest.fixture(scope="module")
def tunes(tmp_path_factory, put):
    folder = tmp_path_factory.mktemp("tunes")
    put(folder / "a/waltz.abc", WALTZ)
    put(folder / "b/jig.abc", JIG)
    return folder


def found(tunes, *name, **typed):
    rows = musicrules.find_motif(tunes, *name, jobs=1, **typed)
    return [(row.file[0], row.bar, round(row.beat, 2)) for row in rows.itertuples()]


@pytest.mark.parametrize(
    ("typed", "places"),
    [
        ({"notes": "C D E"}, [("a", "1", 1), ("a", "3", 1), ("b", "1", 2)]),
        ({"intervals": [2, 2]}, [("a", "1", 1), ("a", "3", 1), ("b", "1", 2)]),
        ({"notes": "eb, f, g", "rhythm": "3:1:2"}, [("a", "1", 1), ("a", "3", 1)]),
        ({"notes": "G4 G3"}, [("a", "2", 1)]),
        ({"notes": "G G"}, [("a", "2", 1), ("b", "1", 1), ("b", "1", 1.33), ("b", "1", 2.67)]),
        ({"degrees": "1 2 3"}, [("a", "1", 1), ("b", "1", 2)]),
        ({"degrees": "5 1", "at": "opening"}, [("a", "0", 3)]),
        ({"degrees": "5 8", "at": "closing"}, [("b", "2", 1.67)]),
        ({"intervals": "-2 \N{MINUS SIGN}2", "at": "cadence"}, [("a", "4", 1)]),
        ({"rhythm": "0.75 0.25 1/2"}, [("a", "1", 1), ("a", "3", 1)]),
        ({"degrees": "b2"}, []),
    ],
)
def test_hand_worked_places(tunes, typed, places):
    assert found(tunes, **typed) == places


def test_a_motif_is_found_by_the_name_that_a_rule_gives_it(tunes):
    assert found(tunes, "closing_degrees(3 2 1)") == [("a", "4", 1)]
    assert found(tunes, "rhythm(1/3 1)") == [("b", "2", 1.67)]
    assert found(tunes, "proportions(3:1 2:4)") == [("a", "1", 1), ("a", "3", 1)]


def test_a_mined_rhythm_does_not_depend_on_how_the_beat_is_written(tmp_path, put):
    """The same dotted tunes in 2/4 and in 4/4, whose beat is twice as long."""
    random = np.random.default_rng(0)
    bodies = [" ".join(random.choice(["C>D", "E>F", "G2", "A>G"], 16)) for _ in range(30)]
    for label, metre in ("two", "2/4"), ("four", "4/4"):
        book = (f"X:{n}\nM:{metre}\nL:1/8\nK:C\n{body} C4|\n" for n, body in enumerate(bodies))
        put(tmp_path / label / "book.abc", "\n".join(book))
    table = musicrules.feature_table(tmp_path, jobs=1).filter(regex="label|melody_(rhy|prop)")
    told = Rule("two", (Condition("rhythm(3/4 1/4)", "=", "present"),)).covers(table)
    assert told.tolist() == (table["label"] == "two").tolist()
    options = {"learner": "short", "attributes": "musical", "kind": "tunes", "trust": False}
    assert not musicrules.learn_rules(table, **options)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".xlsx", ".arff"])
def test_a_stored_table_has_the_lines(tunes, tmp_path, suffix):
    musicrules.feature_table(tunes, stream_to=tmp_path / f"tunes{suffix}", jobs=1)
    table = musicrules.read_table(tmp_path / f"tunes{suffix}")
    lines = table.filter(like="melody_").replace(",", "", regex=True)
    assert lines.iloc[1].tolist() == [
        "5 5 5 1 2 3 3 4 5 1",
        "0 0 -7 +2 +2 0 +1 +2 -7",
        "1:1 " * 8 + "1:3",
        "1/3 " * 9 + "1",
    ]
    rule = Rule("a", (Condition("opening_intervals(+5 +2)", "=", "present"),))
    assert rule.covers(table).tolist() == [True, False]


def test_the_command_prints_the_places_and_features_prints_no_lines(tunes, cli, tmp_path):
    run = cli("motif", tunes, "--intervals", "-2 -2")
    assert run.out.splitlines()[1].split() == ["a/waltz.abc#1", "Waltz", "4", "1", "15"]
    assert (run.status, run.err) == (0, "Found at 1 place in 1 tune.\n")
    run = cli("motif", tunes, "--degrees", "b2", "-o", tmp_path / "none.csv")
    assert (run.status, list(pd.read_csv(tmp_path / "none.csv"))[:3]) == (
        0,
        ["file", "title", "bar"],
    )
    assert "melody_" not in cli("features", tunes).out


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({}, "give the motif's"),
        ({"notes": "C D", "degrees": "1 2"}, "either notes or degrees"),
        ({"notes": "C H"}, "'H' is no note"),
        ({"notes": "C4 D"}, "an octave with every note"),
        ({"notes": "C"}, "two notes or more"),
        ({"intervals": "up"}, "'up' is no interval"),
        ({"rhythm": "1 0"}, "'0' is no length"),
        ({"rhythm": "1 1/0"}, "'1/0' is no length"),
        ({"degrees": "1 2 3 4", "rhythm": "1 2"}, "has 4 notes, but its rhythm has 2"),
        ({"degrees": "1 " * 65}, "1 to 64 notes"),
        ({"degrees": "1", "at": "middle"}, "at must be one of"),
        ({"motif": "proportions(3 1)"}, "'3' is no proportion"),
        ({"motif": "5 4 3"}, "no motif's name"),
    ],
)
def test_a_mistyped_motif_is_refused(tunes, typed, message):
    with pytest.raises(MusicRulesError, match=message):
        musicrules.find_motif(tunes, **typed)


@st.composite
def melodies(draw):
    note = st.tuples(
        st.integers(60, 67), st.sampled_from([0, 0, 0.25, -0.5]), st.sampled_from([1, 2, 3, 4, 8])
    )
    pitches, detunes, lengths = np.array(draw(st.lists(note, min_size=6, max_size=40))).T
    notes = np.zeros(len(pitches), TUNE_NOTE)
    notes["pitch"], notes["detune"], notes["duration_tick"] = pitches, detunes, 120 * lengths
    notes["onset_tick"] = notes["duration_tick"].cumsum() - notes["duration_tick"]
    metre = draw(st.sampled_from([(2, 4, ""), (3, 4, ""), (6, 8, ""), (7, 8, "2+2+3"), (0, 0, "")]))
    return Tune("tune", 480, notes, np.array([(0, *metre)], METRE))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(melodies(), st.integers(-12, 12), st.sampled_from([0.5, 1, 2]), st.integers(1, 3))
def test_no_transcribers_choice_changes_a_line(tune, semitones, factor, times):
    notes, metres = np.tile(tune.notes, times), tune.metres.copy()
    whole_bars = 20_160 * 3  # of every metre here, and longer than any of the tunes
    notes["onset_tick"] += np.repeat(np.arange(times) * whole_bars, len(tune.notes))
    notes["pitch"] += semitones
    for name in ("onset_tick", "duration_tick"):
        notes[name] = notes[name] * factor
    metres["beat_unit"] = metres["beat_unit"] / factor
    other = replace(tune, notes=notes, metres=metres, tempos=np.array([(0, 0.3)], TEMPO))
    for first, second in line_columns(Outline([tune, other])).values():
        assert first == second


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(melodies(), min_size=2, max_size=5), st.integers(0, 40))
def test_the_search_finds_a_motif_in_the_tunes_that_a_rule_finds_it_in(tunes, start):
    table = pd.DataFrame(line_columns(Outline(tunes)))
    for column, lines in table.items():
        line, words = column.removeprefix("melody_"), lines[0].replace(",", "").split()
        for run in (words[:2], words[-2:], words[start % (len(words) - 1) :][:2]):
            for motif in (Motif(line, tuple(run), place) for place in PLACES):
                query = Query(2 + (line in BETWEEN_NOTES), motif.place, line, motif.words)
                present = with_motifs(table, [str(motif)])[str(motif)] == "present"
                assert [len(own) > 0 for own in first_notes(tunes, query)] == present.tolist()
