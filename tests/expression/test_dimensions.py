"""A new dimension is one module and one line, tried on a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.collection.downloads import CORPORA_FOLDER
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.formats.match.writer import match_text
from musicrules.model.performance import PEDAL, SUSTAIN

DAMPING = """
import numpy as np

from musicrules.expression.dimension import Dimension, ExpressiveClass


def _measure(playing):
    pedals = playing.alignment.performance.pedals
    depth = pedals["depth"][np.searchsorted(pedals["time_sec"], playing.onset_sec, "right") - 1]
    return np.where(np.isnan(playing.onset_sec), np.nan, depth)


DIMENSION = Dimension(
    name="damping",
    meaning="the use of the pedal",
    measurement="pedal_depth",
    measurement_meaning="the pedal's depth at the strike",
    unit="steps of the pedal",
    neutral=64,
    classes=(
        ExpressiveClass("wet", 1, "the pedal is deeper than 100"),
        ExpressiveClass("dry", -1, "the pedal is shallower than 20"),
    ),
    measure=_measure,
    classify=lambda playing, depth: {"wet": depth > 100, "dry": depth < 20},
    wording="the pedal is at {:.0f}".format,
)
"""

USE = """
import json
import musicrules

table = musicrules.expression_table("piece.match", jobs=1)
table.to_csv("notes.csv")
found = {}
for counter in ("competing", "opposite"):
    rules = musicrules.learn_rules(table, target="wet", counter_examples=counter, learner="rl")
    counts = rules[0].counts
    found[counter] = [counts.tp, counts.fp, counts.positives, counts.negatives]
musicrules.evaluate(rules, table).to_csv("evaluated.csv")
musicrules.write_report(rules, table, "report.html", all_rules=True)
ax = musicrules.plots.labelled_curve(table, curve="damping")
marked = {line.get_label(): len(line.get_xdata()) for line in ax.lines[1:]}
found["plot"] = [ax.get_ylabel(), marked]
everything = musicrules.learn_rules(table, learner="rl")
found["classes"] = list(everything.classes)
found["tested"] = list(everything.attributes)
found["rendered"] = list(musicrules.render("piece.match", everything).to_frame())
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dimension")


@pytest.fixture(scope="module")
def found(folder, compose, play):
    """Thirty bars in which the pedal is at 127, 0, 40 and 80 on the four beats."""
    package = folder / "musicrules"
    shutil.copytree(Path(musicrules.__file__).parent, package)
    shutil.copytree(CORPORA_FOLDER, package / "corpora", dirs_exist_ok=True)
    (package / "expression/dimensions/damping.py").write_text(DAMPING)
    registry = package / "expression/dimensions/__init__.py"
    registry.write_text(registry.read_text().replace('"articulation"', '"articulation", "damping"'))
    aligned = play(compose("C5 D5 E5 F5 " * 30), held=np.tile([0.1, 0.6], 60))
    depths = enumerate([127, 0, 40, 80] * 30)
    pedals = np.array([(max(n / 2 - 0.1, 0), SUSTAIN, depth) for n, depth in depths], PEDAL)
    aligned = replace(aligned, performance=replace(aligned.performance, pedals=pedals))
    (folder / "piece.match").write_text(match_text(aligned))
    done = subprocess.run(
        [sys.executable, "-c", USE],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_has_its_columns(found, folder):
    notes = pd.read_csv(folder / "notes.csv")
    assert notes["pedal_depth"].tolist() == [127, 0, 40, 80] * 30
    assert notes["damping"].fillna("-").tolist() == ["wet", "dry", "-", "-"] * 30


def test_it_is_learned_with_both_kinds_of_counter_example(found):
    assert found["competing"] == [30, 0, 30, 30]
    assert found["opposite"] == [30, 0, 30, 60]  # the third beats, at 40, count too


def test_it_is_a_target_by_default_and_never_a_condition(found):
    assert {"wet", "dry"} <= set(found["classes"])
    assert not {"pedal_depth", "damping"} & set(found["tested"])


def test_it_is_evaluated_reported_and_plotted(found, folder):
    assert pd.read_csv(folder / "evaluated.csv").loc[0, ["tp", "fp"]].tolist() == [30, 0]
    assert "Wet: the pedal is at 127." in (folder / "report.html").read_text(encoding="utf-8")
    assert found["plot"] == ["steps of the pedal", {"wet": 30, "dry": 30}]


def test_it_need_not_be_rendered(found):
    assert "articulation" in found["rendered"]
    assert "damping" not in found["rendered"]


def test_no_two_dimensions_share_a_column_or_a_class():
    columns = [column.name for dimension in EVERY_DIMENSION for column in dimension.columns]
    names = columns + [name for dimension in EVERY_DIMENSION for name in dimension.sides]
    assert len(set(names)) == len(names)
