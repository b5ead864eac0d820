"""Time the melody table beside another commit's, which is unpacked in a folder (Linux and macOS).

    MUSICRULES_DATA=DIR python benchmarks/expression_speed.py FOLDER [--only TEXT] [--runs 3]

Each figure is the other commit's least time over ours, by the wall clock and in CPU time. Python's
is that of the call, with new workers and without the caller's imports.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from measuring import MUSICRULES, measure, print_table
from takes import FORMS, write_romantic

_HERE = Path(__file__).resolve().parents[1]
_CALL = """
import os, time, musicrules
from musicrules import expression_table
started, used = time.perf_counter(), sum(os.times()[:4])
expression_table({folder!r}, jobs={jobs})
seconds = time.perf_counter() - started
import atexit; atexit._run_exitfuncs()  # a worker's time is counted once it has ended
print(seconds, sum(os.times()[:4]) - used)
"""


def _copy(folder: Path, scores: list[Path], matches: list[Path], recordings: list[Path]) -> None:
    for form, files in zip(FORMS, (matches, matches + scores, recordings + scores), strict=True):
        (folder / form / "files").mkdir(parents=True)  # so deep that no other score is near
        for file in files:
            shutil.copy(file, folder / form / "files")


def write_corpora(data: Path, scratch: Path) -> Iterator[Path]:
    vienna, batik = data / "vienna4x22", data / "batik"
    takes = (
        [file for file in sorted((vienna / kind).glob("*_p??.*")) if int(file.stem[-2:]) <= 10]
        for kind in ("match", "midi")
    )
    _copy(scratch / "Vienna, 4 x 10", list(vienna.glob("musicxml/*")), *takes)
    write_romantic(data, scratch / "Romantic, 6 x 10", 10)
    movements = (sorted((batik / kind).iterdir())[::3] for kind in ("scores", "match", "midi"))
    _copy(scratch / "Batik, 12 x 1", *movements)
    return (corpus / form for corpus in sorted(scratch.iterdir()) for form in FORMS)


def _times(commit: Path, folder: Path, jobs: int) -> list[float]:
    settings = {"PYTHONPATH": str(commit)}
    command = [*MUSICRULES, "expression", folder, "-j", str(jobs), "-o", "table.parquet"]
    run = measure(command, folder.parent, settings)
    call = [sys.executable, "-c", _CALL.format(folder=str(folder), jobs=jobs)]
    printed = measure(call, folder.parent, settings).printed
    return [run.seconds, run.cpu_seconds, *map(float, printed.split())]


def _row(name: str, other: Path, folder: Path, jobs: int, runs: int) -> list[str]:
    every = [[_times(commit, folder, jobs) for commit in (other, _HERE)] for _ in range(runs)]
    theirs, ours = np.min(every, axis=0)
    ratios = (f"{wall:.1f} / {cpu:.1f}" for wall, cpu in (theirs / ours).reshape(2, 2))
    return [name, f"{ours[0]:.2f} s", *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--only", default="", help="just the rows that contain this text")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = write_corpora(Path(os.environ["MUSICRULES_DATA"]), Path(scratch))
        cases = {f"{f.parent.name}, {f.name}, -j {j}": (f, j) for f, j in product(folders, (1, 2))}
        rows = (
            _row(name, options.other.resolve(), *case, options.runs)
            for name, case in cases.items()
            if options.only in name
        )
        print_table("The melody table", ["Input", "Our command", "Command", "Python"], rows)


if __name__ == "__main__":
    main()
