import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from musicrules.cli import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora; tests that need it skip without it."""
    folder = os.environ.get("MUSICRULES_DATA")
    if not folder:
        pytest.skip("MUSICRULES_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def cli(capsys):
    """Run a command in this process, giving its ``status``, ``out`` and ``err``."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=printed.out, err=printed.err)

    return run
