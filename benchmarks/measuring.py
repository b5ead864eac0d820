"""Run a program and measure it (Linux and macOS), and print Markdown tables."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MUSICRULES = (sys.executable, "-m", "musicrules")


class Run(NamedTuple):
    """Wall time, the peak memory of the largest process, what was printed, and CPU time."""

    seconds: float
    peak_mb: float
    printed: str
    cpu_seconds: float


def measure(command: Sequence[Any], folder: Path, settings: Mapping[str, str] | None = None) -> Run:
    """Run to the end. Status 1, some inputs failed, is part of ordinary work."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(settings or {})}
    # A child's peak memory starts at its parent's, so a small process does the launching.
    launcher = [sys.executable, Path(__file__).resolve(), *command]
    done = subprocess.run(launcher, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise RuntimeError(f"{command[:5]} failed:\n{done.stderr[-2000:]}")
    seconds, peak_mb, cpu_seconds = map(float, done.stderr.split()[-3:])
    return Run(seconds, peak_mb, done.stdout, cpu_seconds)


def _launch(command: list[str]) -> None:
    started = time.perf_counter()
    status = subprocess.call(command)
    seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    per_mb = 2**20 if sys.platform == "darwin" else 2**10
    print(f"\n{seconds} {used.ru_maxrss / per_mb} {used.ru_utime + used.ru_stime}", file=sys.stderr)
    sys.exit(status)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    _launch(sys.argv[1:])
