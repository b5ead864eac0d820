"""Time and memory of the commands that read a table, on 1.4 million melody notes and on a tenth.

    MUSICRULES_DATA=DIR python benchmarks/large_tables.py [--suffix .csv] [--release CHECKOUT]

These commands use threads and start no workers, so the largest process is all of their memory.
With a checkout of an earlier release, both run ``rules`` on one core and on the columns it knows.
"""

import argparse
import os
import tempfile
from pathlib import Path

import pandas as pd
from archive import ROWS, real_performances, write_archive
from measuring import MUSICRULES, Run, measure, print_table

# Later jobs read what earlier ones wrote.
_JOBS = {
    "rules": "rules {table} -o rules.json",
    "subgroups": "subgroups {table} --target timing -o subgroups.json",
    "discover": "discover {table} -o findings.json",
    "report": "report findings.json {table} -o findings.html",
    "report of rules": "report rules.json {table} -o rules.html",
    "evaluate": "evaluate rules.json {table} --by performer -o counts.csv",
    "predict": "predict findings.json {table} -o predicted.parquet",
}
_FIGURES = ("Time", "CPU time", "Memory")
_SIZES = {"tenth": ROWS // 10, "whole": ROWS}


def _row(job: str, scratch: Path, table: str) -> list[str]:
    command = [*MUSICRULES, *_JOBS[job].format(table=table).split()]
    measure(command, scratch / "tenth")  # so that Numba has compiled
    tenth, whole = (measure(command, scratch / size) for size in _SIZES)
    return [job, *_cells(whole), f"{whole.cpu_seconds / tenth.cpu_seconds:.1f}"]


def _cells(run: Run) -> list[str]:
    return [f"{run.seconds:.1f} s", f"{run.cpu_seconds:.1f} s", f"{run.peak_mb:,.0f} MB"]


def _against(release: Path, real: pd.DataFrame, folder: Path, table: str) -> list[list[str]]:
    theirs, sample = {"PYTHONPATH": str(release.resolve())}, folder / "sample.csv"
    measure([*MUSICRULES, "expression", real["source_file"].iat[0], "-o", sample], folder, theirs)
    write_archive(real, folder / table, ROWS, [n for n in pd.read_csv(sample) if n in real])
    rows = []
    for name, settings in (("earlier", theirs), ("this", {})):
        measure([*MUSICRULES, "rules", sample], folder, settings)
        run = measure([*MUSICRULES, "rules", table, "-j", "1"], folder, settings)
        rows.append([name, *_cells(run)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suffix", default=".parquet", choices=[".parquet", ".csv"])
    parser.add_argument("--release", type=Path, help="compare with this checkout instead")
    options = parser.parse_args()
    real = real_performances(Path(os.environ["MUSICRULES_DATA"]).resolve())
    table = f"notes{options.suffix}"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.release:
            rows = _against(options.release, real, scratch, table)
            print_table("rules, side by side", ["Release", *_FIGURES], rows)
            return
        for size, length in _SIZES.items():
            (scratch / size).mkdir()
            write_archive(real, scratch / size / table, length)
        header = ["Job", *_FIGURES, "CPU time over a tenth's"]
        print_table("Large tables", header, (_row(job, scratch, table) for job in _JOBS))


if __name__ == "__main__":
    main()
