"""RIPPER's accuracy and size beside JRip's, on the tables in $MUSICRULES_DATA/tables.

Each figure is the mean over the table's five given folds and five seeds. JRip comes from the Weka
that against_peers.py times.
"""

import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from against_peers import jrip_command
from measuring import measure

from musicrules.learn import Ripper

SEEDS = range(5)
LARGE = ("adult", "noisy41k")  # JRip is slow on these, and gets one seed
TABLES = ("vote", "credit-g", "breast-cancer", "soybean", "mushroom", *LARGE)


def our_figures(path: Path) -> dict[str, float]:
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    folds, labels = table.pop("fold"), table.pop("class")
    right, sizes, seconds = 0, [], []
    for seed in SEEDS:
        for fold in folds.unique():
            test = folds == fold
            training, known = table[~test], labels[~test]
            started = time.process_time()
            model = Ripper(random_state=seed).fit(training, known)
            seconds.append(time.process_time() - started)
            right += (model.predict(table[test]) == labels[test]).sum()
            sizes.append(len(model.rules_))
    accuracy = right / len(table) / len(SEEDS)
    return {"accuracy": accuracy, "rules": np.mean(sizes), "fit_cpu_s": np.median(seconds)}


def jrip_figures(path: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            *jrip_command(path, Path(scratch)),
            "1" if path.stem in LARGE else str(len(SEEDS)),
        ]
        return json.loads(measure(command, Path(scratch)).printed.splitlines()[-1])


def main() -> None:
    folder = Path(os.environ["MUSICRULES_DATA"]) / "tables"
    ours, jrip = (
        pd.DataFrame({name: figures(folder / f"{name}.csv") for name in TABLES}).T
        for figures in (our_figures, jrip_figures)
    )
    both = ours.join(jrip.add_prefix("jrip_"))
    both["holds"] = (both["accuracy"] >= both["jrip_accuracy"] - 0.015) & (
        both["rules"] <= 1.3 * both["jrip_rules"] + 1
    )
    print(both.round(4).to_string())


if __name__ == "__main__":
    main()
