"""Measure the subgroups' p-values, their figures on unseen tunes, and the subgenres.

Usage: MUSICRULES_DATA=FOLDER python benchmarks/subgroup_quality.py [PART...]

The parts are chance, unseen, thresholds and subgenres.
"""

import os
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import musicrules
from musicrules.folk.features.registry import FEATURES

RUNS = 100
LEVEL = 0.05
PLANTED_SHARE = (0.09, 0.11)
COMMON_TYPE = 10  # tunes; rarer types are not scored
TYPE_SPELLINGS = {"double jig": "jig", "jigg": "jig", "slipjig": "slip jig", "slip-jig": "slip jig"}


def tunes(name: str) -> pd.DataFrame:
    folder = Path(os.environ["MUSICRULES_DATA"]) / "folk" / name
    return musicrules.feature_table(folder, labels=folder / "tunes.csv", label_column="region")


def significant(table: pd.DataFrame, labels: np.ndarray, seed: int) -> list:
    found = musicrules.find_subgroups(table.assign(label=labels), seed=seed, folds=2, jobs=1)
    return [rule for rule in found if rule.figures["p_value"] <= LEVEL]


def plant(table: pd.DataFrame, region: str, random: np.random.Generator) -> tuple:
    """Shuffle the labels, then double a region's share under a random rule that covers a tenth."""
    numbers = table[[feature.name for feature in FEATURES if feature.kind == "numeric"]]
    sides = np.vstack([(numbers > numbers.mean()).T, (numbers <= numbers.mean()).T])
    rows = np.zeros(len(table), bool)
    while not PLANTED_SHARE[0] <= rows.mean() <= PLANTED_SHARE[1]:
        rows = random.choice(sides, 2).all(axis=0)
    labels = random.permutation(table["label"].to_numpy())
    inside = labels == region
    lacking = round(2 * inside.mean() * rows.sum()) - (inside & rows).sum()
    takers = random.choice(np.flatnonzero(rows & ~inside), lacking, replace=False)
    givers = random.choice(np.flatnonzero(~rows & inside), lacking, replace=False)
    labels[givers], labels[takers] = labels[takers], region
    return labels, rows


def chance(table: pd.DataFrame) -> None:
    random = np.random.default_rng(0)
    shuffled = (random.permutation(table["label"].to_numpy()) for _ in range(RUNS))
    alarms = sum(bool(significant(table, labels, run)) for run, labels in enumerate(shuffled))
    print(f"Shuffled labels: {alarms} of {RUNS} runs report a significant rule", flush=True)
    for region in ("Ireland", "Scotland"):
        detected = recovered = 0
        for run in range(RUNS):
            labels, rows = plant(table, region, random)
            rules = [rule for rule in significant(table, labels, run) if rule.target == region]
            covers = [rule.covers(table) for rule in rules]
            detected += bool(rules)
            recovered += any((c & rows).sum() >= 0.5 * (c | rows).sum() for c in covers)
        print(
            f"Planted in {region}: {detected} of {RUNS} runs report a significant rule for it; "
            f"in {recovered} it overlaps the planted rule by half or more",
            flush=True,
        )


def unseen(table: pd.DataFrame) -> None:
    other = tunes("europa-extra")
    for options in ({}, {"exact": True}):
        found = musicrules.find_subgroups(table, max_rules=1, **options)
        here = found.to_frame()[["class", "rule", "wracc", "p(A,B|C)", "p(C|A,B)"]]
        there = musicrules.evaluate(found, other, per_rule=True)
        here["held_out_precision"] = [rule.figures["held_out_precision"] for rule in found]
        here["unseen_coverage"], here["unseen_precision"] = there["coverage"], there["precision"]
        here["unseen_class_share"] = there["positives"] / len(other)
        print(here.round(3).to_string(index=False), end="\n\n")


def thresholds(table: pd.DataFrame) -> None:
    """Give coverage less false positives, as a mean over the regions."""
    other = tunes("europa-extra")
    for most, learned in product((1, 3, None), (False, True)):
        found = musicrules.find_subgroups(table, max_rules=most, learn_thresholds=learned)
        folds, there = pd.DataFrame(found.summary).T, musicrules.evaluate(found, other)
        held_out = (folds["held_out_coverage"] - folds["held_out_fp_rate"]).mean()
        unseen = (there["coverage"] - there["fp_rate"]).mean()
        print(f"{most=}, {learned=}: {len(found)} rules, {held_out=:.3f}, {unseen=:.3f}")


def subgenres(table: pd.DataFrame) -> None:
    """Cluster each region of europa, and apply its rules to the tunes of europa-extra too."""
    collections = {"europa": table, "europa-extra": tunes("europa-extra")}
    for region in ("Ireland", "Scandinavia", "England"):
        found = musicrules.find_subgenres(table.drop(columns="type"), region)
        common = types(table[table["label"] == region]).value_counts() >= COMMON_TYPE
        for name, collection in collections.items():
            typed = types(collection).isin(common.index[common])
            scored = collection[(collection["label"] == region) & typed]
            clusters = np.arange(1, len(found) + 1) @ found.covers(scored)
            metre, ours = (
                adjusted_rand_score(types(scored), c) for c in (scored["J_meter"], clusters)
            )
            print(
                f"{region}, {len(found)} subgenres, {common.sum()} types; {len(scored)} tunes of "
                f"{name}: adjusted Rand index {ours:.3f} (time signature alone {metre:.3f})"
            )


def types(table: pd.DataFrame) -> pd.Series:
    return table["type"].str.lower().str.strip().replace(TYPE_SPELLINGS)


if __name__ == "__main__":
    parts = {"chance": chance, "unseen": unseen, "thresholds": thresholds, "subgenres": subgenres}
    europa = tunes("europa")
    for part in sys.argv[1:] or parts:
        parts[part](europa)
