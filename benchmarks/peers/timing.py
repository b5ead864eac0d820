"""Time one job in this process: ``SCRIPT JOB FILE...`` prints its seconds and its result.

A job takes the files and returns the work to be timed, so that set-up is left out. The work runs
once on the first file to warm up, unless it is slow. Quick work is timed five times, and the
median leaves out a first run in which Numba compiles. The clock is the wall's, on one core, so that
the time of any worker processes counts.
"""

import json
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

Work = Callable[[], Any]


def main(jobs: dict[str, Any], *, slow: tuple[str, ...] = ()) -> None:
    warnings.simplefilter("ignore")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    name, *files = sys.argv[1:]
    if name not in slow:
        jobs[name](files[:1])()
    work, times = jobs[name](files), []
    while len(times) < 5 and sum(times) < 6:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    result = [list(rows) for rows in result] if isinstance(result, list) else float(result)
    print(json.dumps({"seconds": statistics.median(times), "result": result}))


def training_table(path: str) -> tuple[Any, Any, Any, Any]:
    """Split one of the public tables into folds 1 to 4 for training and fold 0 for testing."""
    import pandas as pd

    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    test, labels = table.pop("fold") == 0, table.pop("class")
    return table[~test], labels[~test], table[test], labels[test]


def nominal_table(path: str) -> tuple[Any, Any]:
    """Read a table of H/L features and its labels."""
    import pandas as pd

    table = pd.read_csv(path, dtype=str)
    return table.drop(columns="label"), table["label"]
