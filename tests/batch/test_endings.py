"""A run ends, and can be resumed, whatever happens to its parent, its workers or the machine."""

import errno
import os
import subprocess
import sys
import time
import zipfile
from importlib import import_module

import pandas as pd
import psutil
import pytest

from musicrules import MusicRulesError, MusicRulesWarning
from musicrules.batch import runner, tabulation
from musicrules.batch.runner import Runner
from musicrules.collection.source import Source

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")

WORK = """
import os, re, resource, time
from pathlib import Path
import numpy as np
from musicrules.batch.result import BatchResult
from musicrules.errors import ReadError

def spin(source):
    Path(source.path).write_text(str(os.getpid()))
    re.match("(a+)+$", "a" * 99 + "b")  # never lets go of the GIL

def rows(folder, sources):
    def row(source):
        with open(f"{folder}/tried", "a") as log:
            print(source.file, file=log)
        if source.file == "damaged":
            raise ReadError(source.file, "no music")
        if source.file == "greedy":
            bytes(2**60)
        if not Path(folder, "mended").exists():
            if source.file == "slow":
                time.sleep(600)
            if source.file == "dies":
                os._exit(9)
            if source.file == "unreadable":
                source.read_bytes()
            if source.file == "starved":
                size = int(Path("/proc/self/statm").read_text().split()[0]) * 4096
                resource.setrlimit(resource.RLIMIT_AS, (size + 2**25,) * 2)
                bytes(2**26)
        return {"file": source.file, "pitch": np.array([60])}

    result = BatchResult([])
    return result.with_rows(result.attempt(row, sources))
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory, put):
    folder = put(tmp_path_factory.mktemp("code") / "ending.py", WORK).parent
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield import_module("ending")


@pytest.fixture
def tabulate(work, tmp_path, monkeypatch):
    """Make out.csv from inputs of these names, each in a chunk of its own."""
    monkeypatch.setattr(tabulation, "split", lambda items: [[item] for item in items])

    def run(*names, **where):
        recipe = tabulation.Recipe("Reading", work.rows, str(tmp_path))
        sources = [Source(name, str(tmp_path / name)) for name in names]
        return tabulation.tabulate(recipe, sources, Runner(**where), tmp_path / "out.csv")

    return run


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_busy_workers_end_when_their_parent_is_killed(work, tmp_path):
    marks = [tmp_path / "a", tmp_path / "b"]
    code = (
        "import sys, ending; from musicrules.batch.runner import Runner;"
        "from musicrules.collection.source import Source;"
        "sources = [Source(path, path, size=2**21) for path in sys.argv[1:]];"
        "Runner(jobs=2).each(ending.spin, sources, '')"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code, *marks], env=environment) as parent:
        eventually(lambda: all(mark.exists() and mark.read_text() for mark in marks))
        workers = [psutil.Process(int(mark.read_text())) for mark in marks]
        parent.kill()

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(has_ended, workers)))


def test_a_resumed_run_retries_what_may_now_succeed(tabulate, tmp_path, monkeypatch):
    names = ["a", "slow", "dies", "unreadable", "damaged"]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(tabulation, "save_table", lambda *_: 1 / 0)
        tabulate(*names, timeout=1)
    (tmp_path / "mended").touch()
    (tmp_path / "tried").unlink()
    with pytest.warns(MusicRulesWarning, match="2 of 5 inputs were already done"):
        result = tabulate(*names)
    assert result.failures == [("damaged", "no music")]
    assert (tmp_path / "tried").read_text().split() == names[1:4]
    assert pd.read_csv(tmp_path / "out.csv")["file"].tolist() == names[:4]


def test_a_users_file_among_the_parts_stays(tabulate, tmp_path, put):
    own = put(tmp_path / ".out.csv.resume" / "mine.arrow", "mine")
    tabulate("a")
    assert list(own.parent.iterdir()) == [own]


def test_a_cluster_without_workers_gives_up_and_resumes(tabulate, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(runner, "_NEXT_WORKER_SEC", 1)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        store = tabulation.Spool.put

        def store_and_lose_the_worker(*arguments):
            store(*arguments)
            cluster.scale(0)

        with monkeypatch.context() as patch, pytest.raises(MusicRulesError, match="no worker"):
            patch.setattr(tabulation.Spool, "put", store_and_lose_the_worker)
            tabulate("a", "slow", scheduler=cluster.scheduler_address)
    (tmp_path / "mended").touch()
    with pytest.warns(MusicRulesWarning, match="1 of 2 inputs were already done"):
        tabulate("a", "slow")
    assert pd.read_csv(tmp_path / "out.csv")["file"].tolist() == ["a", "slow"]


def test_a_worker_short_of_memory_stops_the_run_and_keeps_its_parts(tabulate, tmp_path):
    with pytest.raises(MusicRulesError, match="there is not enough memory"):
        tabulate("starved", "a", jobs=2)
    assert not (tmp_path / "out.csv").exists()


def test_a_file_that_no_memory_would_hold_fails_alone(tabulate):
    result = tabulate("greedy", "a")
    assert result.failures == [("greedy", "it needs more memory than there is")]


def limited(limit, size, *arguments):
    command = [sys.executable, "-m", "musicrules", *map(str, arguments)]
    # Under a limit on files' size, Python would leave its compiled modules cut short.
    script = f'ulimit {limit} {size} && PYTHONDONTWRITEBYTECODE=1 exec "$@"'
    return subprocess.run(["bash", "-c", script, "-", *command], capture_output=True, text=True)


@pytest.mark.parametrize("megabytes", [60, 150, 250])
def test_lack_of_memory_is_one_line(megabytes, tmp_path, put):
    put(tmp_path / "in" / "a.mid")
    put(tmp_path / "in" / "b.mid")
    run = limited("-v", megabytes * 1024, "features", tmp_path / "in", "-o", tmp_path / "f.csv")
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
    assert "not enough memory" in run.stderr


@pytest.mark.parametrize(
    ("name", "kilobytes"), [("notes.csv", 8), ("notes.xlsx", 1000), ("clean", 8)]
)
def test_a_failed_write_is_one_line_that_names_the_file(name, kilobytes, tmp_path, put, midi):
    for stem in "ab":
        put(tmp_path / "in" / f"{stem}.mid", midi([60, 62] * 2000))
    command = "convert" if name == "clean" else "notes"
    run = limited("-f", kilobytes, command, tmp_path / "in", "-o", tmp_path / name)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
    assert name in run.stderr
    assert os.strerror(errno.EFBIG) in run.stderr


def test_a_workbook_that_lacks_room_for_its_last_bytes_is_not_kept(tmp_path, put, midi, cli):
    tune, book = put(tmp_path / "a.mid", midi([60, 62] * 200)), tmp_path / "notes.xlsx"
    cli("notes", tune, "-o", book)
    earlier = book.read_bytes()
    with zipfile.ZipFile(book) as archive:
        size = archive.getinfo("xl/worksheets/sheet1.xml").file_size
    run = limited("-f", (size - 1) // 1024, "notes", tune, "-o", book)
    assert (run.returncode, book.read_bytes() == earlier) == (2, True)
