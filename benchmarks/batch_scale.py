"""Measure how ``features`` scales, and that it resumes after ``kill -9`` (Linux).

    python benchmarks/batch_scale.py [--files 100000] [--suffix .parquet]

It generates MIDI files in a temporary folder, and runs a tenth of them and then all. Memory is the
peak of the summed resident sizes of the command and its workers.
"""

import argparse
import random
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from measuring import MUSICRULES

_TICKS = 96
_FOLDERS = 10


@dataclass
class Run:
    wall_sec: float = 0.0
    cpu_sec: float = 0.0
    peak_mb: float = 0.0

    def __str__(self) -> str:
        return f"{self.wall_sec:.1f} s, {self.cpu_sec:.1f} s of CPU, {self.peak_mb:.0f} MB"


def random_tune(seed: int) -> bytes:
    chance, pitch, events = random.Random(seed), 67, bytearray()
    for _ in range(chance.randrange(60, 180)):
        pitch = min(max(pitch + chance.randrange(-4, 5), 55), 84)
        length = chance.choice((_TICKS // 4, _TICKS // 2, _TICKS // 2, _TICKS))
        events += bytes([0, 0x90, pitch, 80, length, 0x80, pitch, 0])
    track = b"\x00\xff\x58\x04\x04\x02\x18\x08" + events + b"\x00\xff\x2f\x00"
    header = struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, _TICKS, b"MTrk", len(track))
    return header + track


def generate(corpus: Path, files: int) -> None:
    for folder in range(_FOLDERS):
        (corpus / str(folder)).mkdir(parents=True)
    for number in range(files):
        (corpus / str(number % _FOLDERS) / f"{number}.mid").write_bytes(random_tune(number))


def watch(arguments: list[Any], kill_after_cpu_sec: float = float("inf")) -> Run:
    run, started = Run(), time.monotonic()
    command = psutil.Popen([*MUSICRULES, *arguments], stdout=subprocess.DEVNULL)
    used: dict[int, float] = {}
    while command.poll() is None:
        try:
            family = [command, *command.children()]
            run.peak_mb = max(run.peak_mb, sum(p.memory_info().rss for p in family) / 2**20)
            used |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
        except psutil.NoSuchProcess:
            continue
        if sum(used.values()) > kill_after_cpu_sec:
            command.kill()
        with suppress(psutil.TimeoutExpired):
            command.wait(0.2)
    if command.returncode > 0:
        sys.exit(command.returncode)
    run.wall_sec, run.cpu_sec = time.monotonic() - started, sum(used.values())
    return run


def features(corpus: Path, output: Path, kill_after_cpu_sec: float = float("inf")) -> Run:
    return watch(["features", corpus, "-o", output], kill_after_cpu_sec)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--suffix", default=".parquet")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        unbroken, resumed = (Path(scratch, name + options.suffix) for name in ("a", "b"))
        generate(corpus, options.files)
        tenth, whole = features(corpus / "0", unbroken), features(corpus, unbroken)
        print(f"{options.files // _FOLDERS:,} files: {tenth}\n{options.files:,} files: {whole}")
        wall, cpu = whole.wall_sec / tenth.wall_sec, whole.cpu_sec / tenth.cpu_sec
        print(f"ratio: {wall:.1f} in time, {cpu:.1f} in CPU")
        print(f"killed halfway: {features(corpus, resumed, whole.cpu_sec / 2)}")
        print(f"rerun: {features(corpus, resumed)}")
        identical = unbroken.read_bytes() == resumed.read_bytes()
        print(f"the resumed table is {'identical' if identical else 'DIFFERENT'}")
    sys.exit(not identical)


if __name__ == "__main__":
    main()
