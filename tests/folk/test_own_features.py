import importlib
import os
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning, feature_table
from musicrules.batch import tabulation

SCRIPT = """
import sys
from musicrules.folk.own_features import OwnFeatures
LEAST = int(sys.argv[1])
def wide(step): return abs(step) >= LEAST
def leaps(tune): return tune.metre in {"2/4", "3/4", "6/8"} and sum(map(wide, tune.intervals))
print(OwnFeatures.pack([leaps]).digest)
"""


@pytest.fixture
def tunes(tmp_path, put, midi):
    put(tmp_path / "tunes/North/a.mid", midi([60, 62, 64, 62]))
    put(tmp_path / "tunes/South/b.mid", midi([60, 67, 64, 72, 60]))
    return tmp_path / "tunes"


def test_a_tune_as_an_object(tmp_path, put):
    book = put(tmp_path / "a.abc", "X:1\nT:Air\nO:Wales\nM:3/4\nL:1/4\nK:G\nD|G2 ^/A|B3/2 A/ G|]")
    (tune,) = musicrules.read_tunes(book, label_field="origin")
    assert (repr(tune), tune.label) == ("<FolkTune a.abc#1 'Air': 6 notes, 3/4>", "Wales")
    assert tune.exact_pitches.tolist() == [62, 67, 69.5, 71, 69, 67]
    assert (tune.final, tune.degrees[0], tune.intervals[0]) == (67, 7, 5)
    assert tune.durations.tolist() == [1, 2, 1, 1.5, 0.5, 1]
    assert tune.notes["bar"].tolist() == [0, 1, 1, 2, 2, 2]
    assert tune.notes["offset_quarter"].tolist() == [2, 0, 2, 0, 1.5, 2]


def test_closures_run_in_workers_and_on_a_cluster(tunes):
    least = 5
    own = {
        "leaps": lambda tune: (abs(tune.intervals) >= least).sum(),
        "closed": lambda tune: tune.pitches[0] == tune.final,
        "long": lambda tune: len(tune) if len(tune) > 4 else None,
    }
    table = feature_table(tunes, features=own, jobs=2)
    assert table["my_leaps"].tolist() == [0, 3]
    assert table["my_closed"].tolist() == ["no", "yes"]
    assert table["my_long"].fillna(-1).tolist() == [-1, 5]
    assert feature_table(tunes, features=own, discretize=True)["my_leaps"].tolist() == ["L", "H"]
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = feature_table(tunes, features=own, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(remote, table)


@pytest.mark.parametrize("options", [{}, {"attributes": "musical"}])
def test_learners_use_it_from_a_saved_table(tmp_path, put, options):
    for number in range(40):
        put(tmp_path / "tunes" / "ab"[number % 2] / f"{number}.mid")
    own = {"planted": lambda tune: tune.file.startswith("a")}
    feature_table(tmp_path / "tunes", features=own, stream_to=tmp_path / "t.csv")
    rules = musicrules.learn_rules(tmp_path / "t.csv", learner="ripper", **options)
    assert {c.attribute for rule in rules for c in rule.conditions} == {"my_planted"}


def test_a_failure_names_the_feature_and_costs_one_tune(tunes):
    def fifth(tune):
        return tune.pitches[4]

    with pytest.warns(MusicRulesWarning):
        table = feature_table(tunes, features=[fifth])
    line = fifth.__code__.co_firstlineno + 1
    assert table["my_fifth"].tolist() == [60]
    assert f"my_fifth failed in line {line} of fifth (IndexE" in table.attrs["failures"][0].error
    lock = threading.Lock()
    for own, message in (
        ({"all": lambda tune: tune.pitches}, "my_all gave a value of type ndarray"),
        ([lambda tune: 1], "needs a name"),
        ({"locked": lambda tune: lock.locked()}, "my_locked uses something that cannot be sent"),
    ):
        with pytest.raises(MusicRulesError, match=message):
            feature_table(tunes, features=own)


def test_the_digest_follows_the_code_and_not_the_process():
    def digest(least, seed, script=SCRIPT):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", script, least], env=environment)

    first = digest("5", "1")
    assert first == digest("5", "2", f"\n\n{SCRIPT}")
    assert digest("4", "1") != first != digest("5", "1", SCRIPT.replace(">=", ">"))


def test_a_resumed_run_notices_an_edited_module(tunes, tmp_path, put, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.syspath_prepend(put(tmp_path / "mine.py", "def size(tune): return 1").parent)
    mine, output = importlib.import_module("mine"), tmp_path / "t.csv"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tabulation, "_deliver", interrupt)
        feature_table(tunes, features=[mine.size], stream_to=output)
    put(tmp_path / "mine.py", "def size(tune): return len(tune)")
    feature_table(tunes, features=[importlib.reload(mine).size], stream_to=output)
    assert pd.read_csv(output)["my_size"].tolist() == [4, 5]


def test_a_feature_passes_through_discover_a_rule_file_and_predict(tmp_path, put):
    """Only the header tells these classes apart."""
    random = np.random.default_rng(0)
    for label in "North", "South":
        bodies = ("".join(random.choice([*"CDEFGAB"], 24)) for _ in range(20))
        book = (f"X:{n}\nT:{label}ern\nM:4/4\nK:C\n{body}\n" for n, body in enumerate(bodies))
        put(tmp_path / "tunes" / label / "book.abc", "\n".join(book))
    folder, file = tmp_path / "tunes", tmp_path / "rules.json"
    own = {"features": {"first_letter": lambda tune: tune.title[0]}, "jobs": 1}
    found = musicrules.discover(folder, file, **own)
    assert found.for_class("North")[0].sentence.startswith(
        "Tunes whose value for first letter is N"
    )
    predicted = musicrules.predict(file, folder, **own)
    assert predicted["predicted_label"].tolist() == ["North"] * 20 + ["South"] * 20
    with pytest.raises(MusicRulesError, match="test my_first_letter, of your own making"):
        musicrules.predict(file, folder)
    for call in musicrules.discover, partial(musicrules.predict, file):
        with pytest.raises(MusicRulesError, match="need the tunes' files"):
            call(found.tables["tunes"], **own)
