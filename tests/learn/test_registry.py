"""A learner is declared once, for the estimator, the functions and the command."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, RipperSettings, cross_validate, learn_rules
from musicrules.api.keywords import LearnerKeywords, SubgroupKeywords
from musicrules.learn import CN2SD, PLCG, Ripper, RuleSearch, SequentialCovering
from musicrules.learn.core.settings import settings_of
from musicrules.learn.learners.registry import LEARNERS

NEW_LEARNER = """
from dataclasses import dataclass

from musicrules.learn.data.conditions import Condition
from musicrules.learn.core.settings import setting
from musicrules.learn.learners.learner import Learner


@dataclass(kw_only=True, eq=False)
class GuessSettings(Learner):
    name = "guess"
    most_beats: int = setting(2, "N", "the longest bar", (1, 12))

    def learn(self, task, context):
        return [(Condition("beats", "<=", self.most_beats),)]
"""


@pytest.fixture
def dances():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"beats": [2, 3, 4] * 60, "noise": random.integers(9, size=180)})
    is_waltz = (frame["beats"] == 3) ^ (random.random(180) < 0.1)
    return frame.assign(label=np.where(is_waltz, "waltz", "march"))


def test_a_new_learner_is_one_module_and_one_line(dances, tmp_path):
    skipped = shutil.ignore_patterns("corpora")
    shutil.copytree(Path(musicrules.__file__).parent, tmp_path / "musicrules", ignore=skipped)
    learners = tmp_path / "musicrules/learn/learners"
    (learners / "guess.py").write_text(NEW_LEARNER)
    registry = (learners / "registry.py").read_text()
    registry = registry.replace('Settings",\n)', 'Settings",\n    "guess:GuessSettings",\n)')
    (learners / "registry.py").write_text(registry)
    dances.to_csv(tmp_path / "t.csv", index=False)

    def rules(*arguments):
        command = [sys.executable, "-m", "musicrules", "rules", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "guess: the longest bar (2)." in rules("--help").stdout
    options = ["t.csv", "--target", "waltz", "--learner", "guess", "--most-beats"]
    assert "beats <= 3 => waltz" in rules(*options, "3", "--no-trust", "-o", "r.json").stdout
    assert json.loads((tmp_path / "r.json").read_text())["settings"]["most_beats"] == 3
    assert "most_beats must be a number from 1 to 12" in rules(*options, "13").stderr


def test_the_command_line_starts_without_the_heavy_libraries():
    script = (
        "import sys, musicrules.cli.commands.rules, musicrules.cli.commands.subgroups\n"
        "import musicrules.cli.commands.subgenres\n"
        "assert not {'numpy', 'pandas'} & set(sys.modules)\n"
        "musicrules.load_rules, musicrules.find_subgroups, musicrules.RipperSettings\n"
        "assert not {'numba', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("name", "options", "estimator"),
    [
        ("rl", {"min_precision": 0.6}, SequentialCovering(min_precision=0.6)),
        ("ripper", {"min_positives": 5, "seed": 3}, Ripper(min_positives=5, random_state=3)),
        ("search", {"beam_width": 2, "target": "waltz"}, RuleSearch(beam_width=2, target="waltz")),
        ("plcg", {"nominal": "beats"}, PLCG(nominal=["beats"])),
        ("plcg-ripper", {"pruning": 2, "partition": 2}, PLCG(Ripper(pruning=2), partition=2)),
        (
            "plcg-both",
            {"rl_precision": 0.8, "min_precision": 0.6},
            PLCG([SequentialCovering(min_precision=0.8), Ripper()], min_precision=0.6),
        ),
    ],
)
def test_a_name_and_an_estimator_give_the_same_rule_file(dances, name, options, estimator):
    by_name = learn_rules(dances, learner=name, trust=False, **options)
    by_estimator = learn_rules(dances, learner=estimator, trust=False)
    assert by_name and by_name.to_json() == by_estimator.to_json()
    assert all(
        by_name.settings[key] == options[key] for key in options if key in by_name.run.options
    )
    assert not hasattr(estimator, "rules_")


def test_a_keyword_overrides_settings_without_changing_them(dances):
    settings = RipperSettings(pruning=1000, optimizations=1)
    assert not learn_rules(dances, "waltz", settings, trust=False)
    rules = learn_rules(dances, "waltz", settings, trust=False, pruning=1)
    assert rules and rules.run.options == {"pruning": 1, "optimizations": 1}
    assert settings.pruning == 1000


def test_one_learner_is_compared_with_itself(dances):
    scores = cross_validate(dances, "waltz", [Ripper(), RipperSettings(pruning=1000)])
    assert scores["learner"].tolist() == ["ripper", "ripper (2)"]
    assert scores["tp"][0] > scores["tp"][1]
    with pytest.raises(MusicRulesError, match="differ in seed"):
        cross_validate(dances, "waltz", [Ripper(), Ripper(random_state=1)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prunning": 2}, "there is no option prunning"),
        ({"learner": Ripper(pruning=-1)}, "pruning must be"),
        ({"learner": "search", "max_rules": 2.5}, "whole number"),
        ({"learner": CN2SD()}, "is no learner"),
        ({"learner": PLCG(RuleSearch())}, "needs fit"),
    ],
)
def test_what_cannot_be_run_is_refused(dances, options, cause):
    with pytest.raises(MusicRulesError, match=cause):
        learn_rules(dances, **options)


def test_the_typed_keywords_are_real_options_and_show_in_the_signature():
    table = set(vars(musicrules.TableOptions()))
    learners = {name for settings in LEARNERS.values() for name in settings_of(settings)}
    assert set(LearnerKeywords.__annotations__) <= table | learners
    search = set(settings_of(musicrules.SubgroupSettings))
    assert search <= set(SubgroupKeywords.__annotations__) <= table | search
    assert inspect.signature(learn_rules).parameters["folds"].default == 5
    assert inspect.signature(musicrules.find_subgroups).parameters["beam_width"].default == 100


def test_a_function_among_the_settings_is_named_in_the_rule_file(dances):
    def first(tree, min_precision, min_coverage):
        return [0]

    rules = learn_rules(dances, "waltz", PLCG(selection=first), trust=False)
    assert len(rules) == 1 and json.loads(rules.to_json())["settings"]["selection"] == "first"
