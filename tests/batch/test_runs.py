import io
import os
import re
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from importlib import import_module
from itertools import count

import pandas as pd
import psutil
import pytest

from musicrules import MusicRulesWarning, feature_table, progress, read_table
from musicrules.batch import tabulation, workers
from musicrules.batch.chunks import split
from musicrules.batch.runner import Runner
from musicrules.collection.source import Source
from musicrules.errors import Failure

TROUBLE = """
import os, signal, time

def work(source):
    if source.file == "hangs":
        time.sleep(600)
    if source.file == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    if source.file == "raises":
        raise KeyError("oops")
    print("chatter")
    return source.file.upper()
"""
TUNES = 900


@pytest.fixture(scope="module")
def trouble(tmp_path_factory, put):
    folder = put(tmp_path_factory.mktemp("code") / "trouble.py", TROUBLE).parent
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield import_module("trouble").work


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, put):
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(TUNES):
        put(folder / f"class{number % 3}" / f"{number}.mid")
    return folder


@pytest.fixture(scope="module")
def expected(corpus):
    return feature_table(corpus, jobs=1)


def check_only_the_bad_files_are_lost(trouble, **where):
    sources = [Source(name, name) for name in ("a", "dies", "b", "hangs", "raises", "c")]
    result = Runner(timeout=1, **where).each(trouble, sources, "Reading")
    dies, hangs, raises = result.failures
    assert result.rows == ["A", "B", "C"]
    assert "its worker died" in dies.error
    assert "gave up after 1 s" in hangs.error
    assert raises == Failure("raises", "a fault in musicrules (KeyError: 'oops')")


def test_a_file_that_fails_hangs_or_kills_its_worker_costs_only_itself(trouble):
    check_only_the_bad_files_are_lost(trouble, jobs=2)


def test_a_small_job_also_loses_only_the_bad_files(trouble):
    check_only_the_bad_files_are_lost(trouble)


def test_a_lone_file_starts_no_worker_and_still_cannot_hang(trouble, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    result = Runner(timeout=0.2).each(trouble, [Source("a"), Source("hangs")], "Reading")
    assert (result.rows, [failed.file for failed in result.failures]) == (["A"], ["hangs"])


def test_two_workers_in_a_script_with_no_main_guard(corpus, expected, tmp_path, put):
    call = f"musicrules.feature_table({str(corpus)!r}, jobs=2).to_parquet('out.parquet')"
    script = put(tmp_path / "script.py", f"import musicrules\nprint('once')\n{call}\n")
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("once\n", "")
    pd.testing.assert_frame_equal(read_table(tmp_path / "out.parquet"), expected, check_exact=True)


def test_dask_gives_the_same_table_though_a_worker_is_killed(corpus, expected, trouble):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        killed = []

        def kill_a_busy_worker():
            for _ in range(6000):
                for address, worker in list(cluster.scheduler.workers.items()):
                    if worker.processing:
                        os.kill(worker.pid, signal.SIGKILL)
                        return killed.append(address)
                time.sleep(0.005)
            return None

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        table = feature_table(corpus, scheduler=cluster.scheduler_address)
        killer.join()
        assert killed
        pd.testing.assert_frame_equal(table, expected, check_exact=True)
        check_only_the_bad_files_are_lost(trouble, scheduler=cluster.scheduler_address)


def test_a_run_resumes_after_kill_9(corpus, expected, tmp_path, cli):
    output = tmp_path / "out.parquet"
    command = [sys.executable, "-m", "musicrules", "features", corpus, "-j1", "-o", output]
    with subprocess.Popen(command) as run:
        while run.poll() is None and not list(tmp_path.glob(".*.resume/[0-9a-f]*.arrow")):
            time.sleep(0.002)
        run.kill()
    assert not output.exists()
    assert "resuming" in cli("features", corpus, "-o", output).err
    pd.testing.assert_frame_equal(read_table(output), expected, check_exact=True)
    assert list(tmp_path.iterdir()) == [output]


def test_only_changed_files_and_settings_are_recomputed(tmp_path, put, midi, monkeypatch):
    paths = [put(tmp_path / "in" / f"{number:03}.mid") for number in range(6)]
    output = tmp_path / "out.csv"
    monkeypatch.setattr(tabulation, "split", lambda items: [[item] for item in items])

    def interrupted(**settings):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(tabulation, "save_table", lambda *_: 1 / 0)
            feature_table(tmp_path / "in", stream_to=output, **settings)

    interrupted(repeats=False)
    assert len(list(tmp_path.glob(".*.resume/*"))) == 6
    interrupted()
    assert len(list(tmp_path.glob(".*.resume/*"))) == 12
    times = paths[2].stat()
    put(paths[2], midi([40, 80] * 8))
    os.utime(paths[2], ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.warns(MusicRulesWarning, match="5 of 6 inputs were already done"):
        feature_table(tmp_path / "in", stream_to=output)
    assert pd.read_csv(output)["M_Range"][2] == 40


def test_a_new_file_leaves_most_chunks_as_they_were():
    sources = [Source(f"{number}.mid") for number in range(20_000)]
    before, after = split(sources), split([Source("new.mid"), *sources])
    assert [source for chunk in before for source in chunk] == sources
    assert len(before) > 50
    assert sum(chunk not in before for chunk in after) <= 3


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_the_time_left_on_a_terminal_only(terminal, monkeypatch):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.setattr(progress, "_QUIET_SEC", 0)
    monkeypatch.setattr("tqdm.std.time", count(0, 10).__next__)
    assert list(progress.track("abcd", "Reading")) == list("abcd")
    shown = sys.stderr.getvalue()
    assert re.search(r"Reading \[#{5} {15}\] 1/4, \d\d:\d\d left", shown) if terminal else not shown


def test_workers_that_read_tunes_and_notes_load_no_table_library():
    code = "import sys; from musicrules.pipelines import checking, conversion, notes, tunes; "
    loaded = subprocess.check_output(
        [sys.executable, "-c", code + "print(*sys.modules)"], text=True
    )
    assert {"pandas", "pyarrow"}.isdisjoint(loaded.split())


def test_an_early_worker_takes_the_first_task_or_is_ended():
    with workers.early_worker("colorsys", "no_such_module"):
        crew = workers.Crew()
        loaded = crew.call(partial(eval, "'colorsys' in __import__('sys').modules"), 30)
        crew.close()
    before = set(psutil.Process().children())
    with workers.early_worker():
        assert len(set(psutil.Process().children()) - before) == 1
    assert loaded and set(psutil.Process().children()) == before
