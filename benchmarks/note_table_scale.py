"""Make a note table of millions of rows: unbroken, after ``kill -9``, and on Dask (Linux).

    MUSICRULES_DATA=DIR python benchmarks/note_table_scale.py [--notes 4000000] [--form midi+score]

Ten takes of each of six long works are linked into as many folders as it takes, each with scores
of its own. Memory is the peak of the summed resident sizes of the command and its workers; on
Dask, of the command alone.
"""

import argparse
import filecmp
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from batch_scale import watch
from distributed import LocalCluster
from takes import FORMS, write_romantic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=4_000_000)
    parser.add_argument("--form", choices=FORMS, default=FORMS[-1])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        notes = write_romantic(Path(os.environ["MUSICRULES_DATA"]), scratch / "takes", 10)
        for number in range(-(-options.notes // notes)):
            source, copy = scratch / "takes" / options.form, scratch / "corpus" / f"{number:03}"
            shutil.copytree(source, copy, copy_function=os.link)
        unbroken, resumed, on_dask = (scratch / f"{name}.parquet" for name in "abc")
        command = ["expression", scratch / "corpus", "--unit", "note", "-o"]
        whole = watch([*command, unbroken])
        print(f"{pq.read_metadata(unbroken).num_rows:,} notes: {whole}", flush=True)
        print(f"killed: {watch([*command, resumed], whole.cpu_sec / 2)}", flush=True)
        print(f"rerun: {watch([*command, resumed])}", flush=True)
        cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
        with cluster:
            print(f"Dask: {watch([*command, on_dask, '--scheduler', cluster.scheduler_address])}")
        identical = [filecmp.cmp(unbroken, other, shallow=False) for other in (resumed, on_dask)]
        print("identical after the kill: {}; on Dask: {}".format(*identical))
    sys.exit(not all(identical))


if __name__ == "__main__":
    main()
