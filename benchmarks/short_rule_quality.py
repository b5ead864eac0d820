"""How well the short class rules of `discover` predict, and how often they show in noise.

Needs MUSICRULES_DATA. Every figure comes from `discover` and `predict`, so chance's rules are out.

    python benchmarks/short_rule_quality.py [folk] [tables] [noise]
"""

import os
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold

import musicrules

DATA = Path(os.environ["MUSICRULES_DATA"])
TABLES = ("vote", "breast-cancer", "credit-g", "soybean", "mushroom", "adult")
NOISE_RUNS, NOISE_ROWS = 40, 200
Split = tuple[pd.DataFrame, pd.DataFrame]


@cache
def tunes(name: str) -> pd.DataFrame:
    return musicrules.feature_table(DATA / "folk" / name)


def five_folds(table: pd.DataFrame) -> Iterator[Split]:
    for training, test in StratifiedKFold(5, shuffle=True, random_state=0).split(
        table, table.label
    ):
        yield table.iloc[training], table.iloc[test]


def score(title: str, splits: list[Split], **options: Any) -> None:
    """Print the mean recall over the classes. A row without a prediction counts as wrong."""
    start = time.process_time()
    found = [musicrules.discover(training, **options) for training, _ in splits]
    seconds = (time.process_time() - start) / len(splits)
    truth = pd.concat(test["label"] for _, test in splits)
    predicted = pd.concat(
        musicrules.predict(rules, test.drop(columns="label"))["predicted_label"]
        for rules, (_, test) in zip(found, splits, strict=True)
    )
    recall = recall_score(truth, predicted.fillna(""), labels=truth.unique(), average="macro")
    rules = [rule for each in found for rule in each]
    print(
        f"{title}: mean recall {recall:.3f}, {len(rules) / len(found):.0f} rules "
        f"of {np.mean([len(rule.conditions) for rule in rules]):.1f} conditions and "
        f"{np.mean([len(rule.sentence.split()) for rule in rules]):.0f} words, "
        f"{np.mean([rule.verdict == 'solid' for rule in rules]):.0%} solid, {seconds:.1f} s",
        flush=True,
    )


def folk() -> None:
    score("makams", [*five_folds(tunes("makam"))])
    score("europa to europa-extra", [(tunes("europa"), tunes("europa-extra"))])
    score("families", [*five_folds(tunes("families"))])
    score("families, variants apart", [*five_folds(tunes("families"))], split_by="rows")


def tables() -> None:
    for name in TABLES:
        table = pd.read_csv(DATA / "tables" / f"{name}.csv").rename(columns={"class": "label"})
        folds = table.pop("fold")
        score(name, [(table[folds != fold], table[folds == fold]) for fold in folds.unique()])


def noise() -> None:
    """Deal three classes at random to samples of real tunes, with their motifs."""
    least, finding = [], 0
    for seed in range(NOISE_RUNS):
        labels = np.random.default_rng(seed).choice([*"abc"], NOISE_ROWS, p=[0.6, 0.3, 0.1])
        table = tunes("europa-extra").sample(NOISE_ROWS, random_state=seed).assign(label=labels)
        rules = musicrules.learn_rules(table, learner="short", attributes="musical", folds=2)
        least.append(min((rule.figures["p_value"] for rule in rules), default=1))
        finding += least[-1] <= 0.05 and bool(musicrules.discover(table))
    for level in (0.05, 0.01):
        print(f"noise: p <= {level} in {np.sum(np.array(least) <= level)} of {NOISE_RUNS} runs")
    print(f"noise: discover finds something in {finding} of {NOISE_RUNS} runs")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (folk, tables, noise)}
    for name in sys.argv[1:] or parts:
        parts[name]()
