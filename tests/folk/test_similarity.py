import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules import MusicRulesError
from musicrules.folk.similarity import neighbours
from musicrules.folk.similarity.aligning import most_similarity, similarities
from musicrules.folk.similarity.fingerprint import fingerprint
from musicrules.folk.similarity.lines import lines_of
from musicrules.folk.similarity.variants import find_duplicates
from musicrules.model.tune import TUNE_NOTE, Tune

FIRST = "GAB cBA|Bdg fed|ecA BGE|FAd D3"
SECOND = "GBd ceg|fdB cAF|GEC B,DF|G2A G3"
OTHER = "E2e d2B|A3 c3|e2a g2e|d3 B3|c2A E2A|B2G D3|E2c B2G|A6"


def tune(pitches, lengths=1):
    notes = np.zeros(len(pitches), TUNE_NOTE)
    notes["pitch"], notes["duration_tick"] = pitches, 240 * np.asarray(lengths)
    notes["onset_tick"] = np.cumsum(notes["duration_tick"]) - notes["duration_tick"]
    return Tune("", 480, notes)


def similarity(*pair):
    lines = lines_of([fingerprint(own) for own in pair])
    both = similarities(lines, np.array([0, 1]), np.array([1, 0]))
    assert both[0] == both[1] <= most_similarity(*lines.size)
    return both[0]


@pytest.fixture
def book(tmp_path, put):
    bodies = [
        f"L:1/8\nM:6/8\nK:G\n|:{FIRST}:|:{SECOND}:|",
        f"L:1/8\nM:6/8\nK:Am\n{OTHER}|]",
        f"L:1/4\nM:6/4\nK:G transpose=-5\n{FIRST}|{SECOND}|]",
        f"L:1/8\nM:6/8\nK:G\n{FIRST}|{SECOND.replace('ceg', 'c2e')}|]",
    ]
    return put(tmp_path / "b.abc", "\n\n".join(f"X:{x}\n{b}" for x, b in enumerate(bodies, 1)))


def test_one_wrong_note_costs_45_of_the_72_that_a_pair_of_notes_spans():
    pitches = [60, 62, 64, 65, 67, 65, 64, 62, 59, 60]
    changed = [*pitches[:4], 69, *pitches[5:]]
    assert similarity(tune(pitches), tune(changed)) == pytest.approx(1 - 45 / 720, abs=1e-4)


notes = st.lists(st.tuples(st.integers(55, 79), st.integers(1, 4)), min_size=12, max_size=60)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(notes, notes, st.integers(-12, 12))
def test_key_note_values_and_writing_out_twice_change_nothing(own, other, shift):
    pitches, lengths = np.array(own).T
    plain, third = tune(pitches, lengths), tune(*np.array(other).T)
    assert similarity(plain, tune(np.tile(pitches + shift, 2), np.tile(2 * lengths, 2))) == 1
    assert 0 <= similarity(plain, third) == similarity(tune(pitches + shift, lengths), third) <= 1


def test_a_very_long_tune_does_not_overflow():
    pitches = np.random.default_rng(0).integers(50, 80, 5000)
    changed = pitches + (np.arange(5000) == 100)
    assert 0.99 < similarity(tune(pitches), tune(changed)) < 1


def test_the_nearest_of_each_tune(book, cli, tmp_path):
    assert cli("similar", book, "--top", 2, "-o", tmp_path / "near.csv").status == 0
    table = pd.read_csv(tmp_path / "near.csv")
    assert table.columns[:4].tolist() == ["file", "other_file", "rank", "similarity"]
    assert table["rank"].tolist() == [1, 2] * 4
    assert table["other_file"][:2].tolist() == ["b.abc#3", "b.abc#4"]
    assert table["similarity"][0] == 1 > table["similarity"][1] > 0.8 > 0.5 > table["similarity"][2]
    assert len(musicrules.similar(book, top=99)) == 4 * 3


def test_the_nearest_to_one_tune_inside_or_outside(book, put, tmp_path):
    for name in ("b.abc#1", f"{book}#1"):
        found = musicrules.similar(book, to=name)
        assert found["other_file"].tolist() == ["b.abc#3", "b.abc#4", "b.abc#2"]
    namesake = put(tmp_path / "new/b.abc", f"X:1\nL:1/8\nM:6/8\nK:Am\n{OTHER}|]")
    found = musicrules.similar(book, to=namesake)
    assert (len(found), found["other_file"][0], found["similarity"][0]) == (4, "b.abc#2", 1)
    with pytest.raises(MusicRulesError, match=r"absent\.mid"):
        musicrules.similar(book, to=tmp_path / "absent.mid")
    with pytest.raises(MusicRulesError, match="two tunes"):
        musicrules.similar(namesake)


def test_a_book_is_named_as_in_the_table_without_its_tunes_numbers(book, put, tmp_path):
    put(tmp_path / "new/one.abc", f"X:1\nL:1/8\nM:6/8\nK:Am\n{OTHER}|]")
    found = musicrules.similar(tmp_path, to="new/one.abc", top=1)
    assert found[["file", "other_file"]].to_numpy().tolist() == [["new/one.abc#1", "b.abc#2"]]
    found = musicrules.similar(tmp_path, to="b.abc", top=1)
    assert found["file"].tolist() == [f"b.abc#{number}" for number in (1, 2, 3, 4)]


def test_a_tune_is_still_a_variant_of_its_first_two_thirds():
    pitches = np.random.default_rng(0).integers(58, 63, 40)
    (found,) = find_duplicates([fingerprint(tune(pitches)), fingerprint(tune(pitches[:25]))])
    assert found.similarity < most_similarity(np.array(40), np.array(25)) == round(50 / 65, 4)


def test_families_check_and_features_agree(book):
    families = musicrules.tune_families(book)
    assert families[["file", "family", "family_size"]].to_numpy().tolist() == [
        *([f"b.abc#{number}", 1, 3] for number in (1, 3, 4)),
        ["b.abc#2", 2, 1],
    ]
    assert musicrules.feature_table(book)["variant_group"].factorize()[0].tolist() == [0, 1, 0, 0]
    for least, files in ((0.1, [2, 3, 4]), (0.7, [3, 4]), (1, [3])):
        found = musicrules.check_corpus(book, similarity=least).query("finding == 'near_duplicate'")
        assert found["file"].tolist() == [f"b.abc#{number}" for number in files]


def test_the_index_finds_what_all_pairs_find_whatever_the_threads(monkeypatch):
    chance = np.random.default_rng(0)
    stems = 65 + np.cumsum(chance.integers(-2, 3, (150, 20)), axis=1)
    changes = chance.integers(-2, 3, (1200, 20)) * (chance.random((1200, 20)) < 0.2)
    lines = lines_of([fingerprint(tune(own)) for own in stems.repeat(8, axis=0) + changes])
    for name, value in {"_CANDIDATES": 50, "_POOL_TUNES": 600, "_CELL_TUNES": 40}.items():
        monkeypatch.setattr(neighbours, name, value)
    found = neighbours.nearest(lines, 5, threads=2)
    true = neighbours.nearest_to(lines, np.arange(200), np.arange(1200), 5)
    assert (found.tunes[:200] == true.tunes).mean() > 0.95
    assert (found.tunes == neighbours.nearest(lines, 5).tunes).all()


def test_dutch_tune_families(data):
    table = musicrules.similar(data / "folk/families", top=200)
    same = (table["label"] == table["other_label"]).to_numpy(bool).reshape(194, 193)
    precision = (same.cumsum(axis=1) / np.arange(1, 194) * same).sum(axis=1) / same.sum(axis=1)
    assert same[:, 0].mean() >= 0.97
    assert precision.mean() >= 0.8
