"""Each unit from files to rules, reports, excerpts and plots."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import musicrules
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError
from musicrules.expression.classes import CLASSES
from musicrules.expression.described import describe
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import UNITS
from musicrules.formats.match.writer import match_text
from musicrules.kinds import KINDS
from musicrules.learn.problem.targets import own_classes
from musicrules.model.performance import PEDAL, SUSTAIN

TARGETS = {
    "melody": ("pedalled", "pedal"),
    "note": ("brought_out", "balance"),
    "beat": ("played_loud", "dynamics"),
    "bar": ("played_loud", "dynamics"),
    "phrase": ("played_loud", "relative_loudness"),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory, compose, play):
    """Phrases of two bars, in turn high and loud and low and soft, with a pedal for the high."""
    right = "G5:1 A5 B5 C6 B5:4!fermata E4:1 F4 G4 A4 G4:4!fermata "
    score = compose(right * 12, "C3:4 G2 C3 G2 " * 12)
    pitch = score.notes["pitch"]
    aligned = play(score, score.onset_quarter / 2 + 1, velocities=np.where(pitch > 72, 90, 50))
    moves = [(0.9 + 4 * n, SUSTAIN, 127 * (1 - n % 2)) for n in range(24)]
    performance = replace(aligned.performance, pedals=np.array(moves, PEDAL))
    path = tmp_path_factory.mktemp("units") / "piece.match"
    path.write_text(match_text(replace(aligned, performance=performance)))
    return {unit: musicrules.expression_table(path, unit=unit, jobs=1) for unit in UNITS}


@pytest.mark.parametrize("unit", UNITS)
def test_a_unit_is_learned_evaluated_reported_and_plotted(tables, tmp_path, unit):
    target, curve = TARGETS[unit]
    musicrules.write_table(tables[unit], path := tmp_path / "rows.csv")
    table, kind = open_table(path)
    assert kind is UNITS[unit].kind
    rules = musicrules.learn_rules(path, target=target, learner="rl", attributes="all")
    assert rules[0].counts.tp > 5
    assert musicrules.evaluate(rules, path)["tp"].iloc[0] == rules[0].counts.tp
    musicrules.write_report(rules, path, tmp_path / "report.html", all_rules=True)
    caption = target.replace("_", " ").capitalize()
    assert f"{caption}: " in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert musicrules.excerpt(table.iloc[0]).title.startswith("Piece, bar 1")
    assert len(musicrules.plots.labelled_curve(table, curve=curve).lines[0].get_xdata()) == len(
        table
    )


def test_the_melody_keeps_the_papers_classes_unless_others_are_named(tables):
    opened = open_table(tables["melody"])
    assert own_classes(opened) == list(CLASSES)
    assert len(CLASSES) == 6
    assert own_classes(opened, "pedalling") == ["pedalled", "unpedalled"]


@pytest.mark.parametrize("unit", UNITS)
def test_no_cut_makes_a_measurement_or_a_label_an_attribute(tables, unit):
    for dimension in UNITS[unit].dimensions:
        table = tables[unit]
        if table[dimension.name].isna().all():
            continue
        for kept in ([], ["global_tempo"], ["piece", "bar"]):
            cut = table[[dimension.measurement, dimension.name, *kept]].assign(mine=1)
            known = open_table(cut).kind.describe(cut)
            assert known[dimension.measurement].role == "measurement"
            assert known[dimension.name].role == "label"


def test_no_name_is_an_attribute_in_one_kind_and_played_in_another():
    for one, other in combinations(KINDS, 2):
        for name in one.by_name.keys() & other.by_name.keys():
            roles = {one.by_name[name].role, other.by_name[name].role}
            assert len(roles) == 1 or not roles & {"measurement", "label"}, name


def test_a_score_is_described_once_and_a_changed_one_anew(compose):
    settings = ExpressionSettings()
    first = describe(compose("C5 D5 E5"), settings)
    assert describe(compose("C5 D5 E5"), settings).melody is first.melody
    assert describe(compose("C5 D5 F5"), settings).melody is not first.melody


def test_an_unknown_unit_is_refused():
    with pytest.raises(
        MusicRulesError, match="one of melody, note, beat, bar, phrase, not 'chord'"
    ):
        musicrules.expression_table("anything", unit="chord")
