import os
import random
import struct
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
    if not folder or not Path(folder).is_dir():
        pytest.skip("MUSICRULES_DATA names no folder")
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


def _midi(pitches):
    """A one-track file of quarter notes, at 96 ticks a quarter."""
    events = b"".join(bytes([0, 0x90, pitch, 80, 96, 0x80, pitch, 0]) for pitch in pitches)
    track = events + b"\x00\xff\x2f\x00"
    return (
        b"MThd"
        + struct.pack(">IHHH", 6, 0, 1, 96)
        + b"MTrk"
        + struct.pack(">I", len(track))
        + track
    )


@pytest.fixture(scope="session")
def midi():
    return _midi


@pytest.fixture(scope="session")
def put():
    """Write a file, with its folders: the given content, or a tune that its name decides."""

    def write(path, content=None):
        if content is None:
            content = _midi(random.Random(path.name).choices(range(60, 75), k=16))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
