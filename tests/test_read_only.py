"""The package works where neither its install nor the home folder can be written."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import musicrules
from musicrules.files.caches import private_cache

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")

CODE = """
import numpy as np
from musicrules.cli import main
try:
    main(["--version"])
except SystemExit:
    import matplotlib
    from musicrules.learn.data.overlaps import _fill
    counts = np.zeros((1, 1), int)
    _fill(np.array([[0b0111]], np.uint64), np.array([[0b1110]], np.uint64), counts)
    print(counts.item(), len(_fill.stats.cache_hits), matplotlib.get_cachedir())
"""


@pytest.fixture
def run(tmp_path):
    """Permissions don't stop root, so a file stands wherever a cache's folder would be made."""
    package, skipped = tmp_path / "site" / "musicrules", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(musicrules.__file__).parent, package, ignore=skipped)
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    environment = {"PYTHONPATH": package.parent, "HOME": f"{os.devnull}/home", "TMPDIR": tmp_path}

    def once():
        command = [sys.executable, "-P", "-c", CODE]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[-3:], done.stderr

    return once


def test_the_second_process_need_not_compile(run, tmp_path):
    plots = str(tmp_path / f"musicrules-{os.getuid()}" / "matplotlib")
    assert [run(), run()] == [(["2", "0", plots], ""), (["2", "1", plots], "")]


def test_a_folder_that_others_can_write_to_is_not_used(run, tmp_path):
    shared = tmp_path / f"musicrules-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert run()[0][:2] == ["2", "0"]
    assert not list(shared.iterdir())


def test_a_link_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "elsewhere").mkdir(0o700)
    (tmp_path / f"musicrules-{os.getuid()}").symlink_to(tmp_path / "elsewhere")
    assert private_cache("numba") is None
