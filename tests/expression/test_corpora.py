import pandas as pd
import pytest

from musicrules import expression_table
from musicrules.expression.classes import CLASSES, class_rows
from musicrules.expression.registry import PAPER_ATTRIBUTES
from musicrules.expression.units.melody_rows import MELODY
from musicrules.formats.sources import read_music


@pytest.fixture(scope="module")
def batik(data):
    return expression_table(data / "batik", jobs=1)


def test_melody_agrees_with_the_corpus_marks(data, batik):
    marks = pd.read_csv(data / "batik" / "melody_marks.csv")
    ours = batik["piece"] + batik["score_id"] + "-" + batik["pass"].astype(str)
    hits = ours.isin(marks["piece"] + marks["score_id"]).sum()
    assert 44_000 <= len(batik) <= 47_000
    assert 2 * hits / (len(batik) + len(marks)) >= 0.965


def test_class_shares(batik):
    shares = [(batik[column] == name).mean() for name, column in CLASSES.items()]
    assert shares == pytest.approx([0.44, 0.44, 0.30, 0.28, 0.58, 0.19], abs=0.03)


@pytest.mark.parametrize("counter_examples", ["competing", "opposite"])
def test_the_papers_rule_tl2_holds(batik, counter_examples):
    covered = (batik["abstract_duration_context"] == "equal-longer") & (batik["metr_strength"] <= 1)
    positive, negative = class_rows(batik, "ritardando", counter_examples)
    assert 0.13 <= covered[positive].mean() <= 0.18
    assert covered[positive].sum() / covered[positive | negative].sum() >= 0.76


@pytest.mark.parametrize("piece", ["kv284_3", "kv331_1"])
def test_variations_get_their_own_tempo_with_or_without_the_score(data, batik, piece):
    joined = batik[batik["piece"] == piece]
    alone = MELODY.table(read_music(data / "batik" / "match" / f"{piece}.match"))
    for table in joined, alone:
        *_, adagio, allegro = (notes for _, notes in table.groupby("section"))
        assert set(adagio["global_tempo"]) == {"slow"}
        assert adagio["beat_period_sec"].median() > 2
        assert set(allegro["global_tempo"]) == {"fast"}
    names = [column.name for column in PAPER_ATTRIBUTES]
    both = joined.dropna(subset="onset_sec").merge(alone, on="onset_sec", suffixes=("", "2"))
    assert len(both) > 0.98 * len(joined)
    twins = [f"{name}2" for name in names]
    same = both[names].to_numpy(object, na_value="") == both[twins].to_numpy(object, na_value="")
    assert same.mean(axis=0).min() > 0.99


def test_chopin_melodies_are_the_size_of_the_papers(data):
    folder = data / "vienna4x22" / "match"
    table = expression_table(sorted(folder.glob("Chopin*_p01.match")), jobs=1)
    assert 22 * len(table) == pytest.approx(6088, rel=0.05)


def test_our_own_alignment_gives_the_same_labels(data, batik):
    folder = data / "batik"
    files = [folder / "scores" / "kv331_1.musicxml", folder / "midi" / "kv331_1.mid"]
    ours = expression_table(files, realign=True, jobs=1)
    both = batik.merge(ours, on=["piece", "score_id", "pass"], suffixes=("", "2"))
    assert len(both) > 0.999 * len(ours)
    for label in "timing", "dynamics", "articulation":
        assert (both[label].fillna("") == both[f"{label}2"].fillna("")).mean() >= 0.99
