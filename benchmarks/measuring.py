"""Run a program and measure it (Linux and macOS), and print Markdown tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MUSICRULES = (sys.executable, "-m", "musicrules")


class Run(NamedTuple):
    """Wall time, the peak memory of the largest process, and what was printed."""

    seconds: float
    peak_mb: float
    printed: str


def measure(command: Sequence[Any], folder: Path, settings: Mapping[str, str] | None = None) -> Run:
    """Run to the end. Status 1, some inputs failed, is part of ordinary work."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(settings or {})}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=out, stderr=err
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        complaints = err.read()
        if child.returncode not in (0, 1) or "Traceback" in complaints:
            raise RuntimeError(f"{command[:5]} failed:\n{complaints[-2000:]}")
        per_mb = 2**20 if sys.platform == "darwin" else 2**10
        return Run(seconds, usage.ru_maxrss / per_mb, out.read())


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
