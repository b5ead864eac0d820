import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import musicrules
from musicrules import MusicRulesError, plots
from musicrules.learn import Counts, Rule, RuleSet
from musicrules.model.alignment import Link


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()


def points(ax, label):
    (line,) = [line for line in ax.lines if line.get_label() == label]
    return line.get_xydata().round(3).tolist()


def test_curves_are_in_bars_and_musical_units(performed, ax):
    assert plots.tempo(performed(), bars=(3, 1), ax=ax) is ax
    assert ax.lines[0].get_ydata() == pytest.approx([100] * 12)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["3", "4", "1"]


def test_labels_and_rules_are_marked_on_their_notes(performed, leap_rules, ax):
    table = performed()
    plots.articulation(table, ax=ax)
    assert points(ax, "staccato") == [[25, 0.25]]
    plots.against_rules(table, leap_rules, curve="articulation", ax=ax)
    assert points(ax, "as a rule says") == [[25, 0.25]]
    assert [x for x, _ in points(ax, "not as it says")] == [9]


def test_pianists_are_compared_note_against_note(performed, ax):
    table = performed()
    once = table[table["pass"] == 1].assign(piece="no repeat", velocity=40.0)
    plots.pianists(pd.concat([once, table]), curve="dynamics", ax=ax)
    expected = [40] * 16 + [np.nan] * 16
    assert [y for _, y in points(ax, "no repeat")] == pytest.approx(expected, nan_ok=True)
    with pytest.raises(MusicRulesError, match="not of one score"):
        plots.pianists(pd.concat([table, once.assign(pitch=30)]), ax=ax)
    with pytest.raises(MusicRulesError, match="name one of the table's pieces: no repeat, pianist"):
        plots.dynamics(pd.concat([once, table]), ax=ax)


def test_an_alignment_shades_its_doubtful_bar(performed, ax):
    row = performed().iloc[0]
    result = musicrules.align(row["score_file"], row["source_file"])
    links = result.alignment.links
    links["confidence"][links["score_row"] == 5] = 0.1
    links["kind"][links["score_row"] == 2] = Link.DELETION
    plots.alignment(result, ax=ax)
    (shade,) = ax.collections[0].get_paths()
    assert shade.get_extents().intervalx.tolist() == [4, 8]
    assert points(ax, "not played") == [[2, 67]]


@pytest.mark.parametrize(
    ("plot", "point"), [("roc", [0.1, 0.6]), ("coverage_precision", [0.6, 0.75])]
)
def test_a_rule_stands_at_its_counts(plot, point, ax):
    getattr(plots, plot)(RuleSet([Rule("a", (), Counts(30, 50, 10, 100))]), ax=ax)
    assert points(ax, "a") == [point]


def test_the_tree_names_the_selected_rule(ax):
    table = pd.DataFrame({"x": [0, 1, 2, 3] * 20, "label": ["low", "low", "high", "high"] * 20})
    plots.rule_tree(musicrules.rule_tree(table, "high"), ax=ax)
    assert " ".join(ax.lines[-1].get_label().split()) == "x > 1 (precision 1.00)"
    assert ax.lines[-1].get_xdata().tolist() == [1]


def test_distributions_give_quartiles_or_shares(ax):
    table = pd.DataFrame({"n": range(5), "metre": list("aaaab"), "label": "x"})
    plots.distribution(table, "n", ax=ax)
    plots.distribution(table, "metre", ax=ax)
    spans = [(bar.get_x(), bar.get_width()) for bar in ax.patches]
    assert np.round(spans, 6).tolist() == [[1, 2], [0, 0.8], [0.8, 0.2]]
