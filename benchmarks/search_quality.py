"""Compare the rule search with PLCG, both on all attributes, and with the paper's Table 2.

Usage: python benchmarks/search_quality.py   (with MUSICRULES_DATA set; it takes some minutes)

Each search gets the paper's number of rules and false-positive rate, and four conditions a rule.
Counter-examples are the opposite ones, as in the paper's tables.
"""

import os
import time
from pathlib import Path

import pandas as pd

import musicrules
from musicrules.learn.core.rules import RuleSet
from musicrules.studies.widmer.published import RULES, TABLE_2

PAPER = pd.DataFrame(
    {
        "coverage": {name: row.tp / row.positives for name, row in TABLE_2.items()},
        "fp_rate": {name: row.fp / row.negatives for name, row in TABLE_2.items()},
    }
).round(4)
COUNTS = ["tp", "positives", "fp", "negatives"]
SHARED = {"counter_examples": "opposite", "trust": False, "jobs": 1}


def search(table: pd.DataFrame, name: str) -> RuleSet:
    limits = {"max_rules": RULES[name], "max_fp_rate": PAPER["fp_rate"][name]}
    return musicrules.learn_rules(
        table, name, "search", attributes="all", max_conditions=4, **limits, **SHARED
    )


def plcg(table: pd.DataFrame, name: str) -> RuleSet:
    return musicrules.learn_rules(table, name, "plcg", attributes="all", **SHARED)


def counts(rules: RuleSet, table: pd.DataFrame) -> pd.Series:
    return musicrules.evaluate(rules, table)[COUNTS].sum()


def rates(counted: dict[str, pd.Series]) -> pd.DataFrame:
    tp, positives, fp, negatives = (pd.DataFrame(counted).loc[name] for name in COUNTS)
    return pd.DataFrame({"coverage": tp / positives, "fp_rate": fp / negatives})


def show(title: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """Print a table. One rule set beats another if its coverage less its error rate is higher."""
    ratio = ours / PAPER
    margin = ours["coverage"] - ours["fp_rate"] - theirs["coverage"] + theirs["fp_rate"]
    table = pd.concat({"search %": ours * 100, "over paper": ratio, "PLCG %": theirs * 100}, axis=1)
    print(f"\n{title}\n{table.round(2).to_string()}")
    print(f"Geometric mean of the coverage ratios: {ratio['coverage'].prod() ** (1 / 6):.2f}")
    print(f"The search beats PLCG in {(margin > 0).sum()} classes")


def main() -> None:
    data = Path(os.environ["MUSICRULES_DATA"])
    batik = musicrules.expression_table(data / "batik", jobs=1)
    vienna = musicrules.expression_table(data / "vienna4x22" / "match", jobs=1)
    learned, slowest = [], 0.0
    for learn in (search, plcg):
        learned.append({})
        for name in PAPER.index:
            start = time.process_time()
            learned[-1][name] = learn(batik, name)
            slowest = max(slowest, time.process_time() - start)
    for rules in learned[0].values():
        print(*rules, sep="\n")
    print(f"The slowest run took {slowest:.1f} s of CPU")
    tests = {
        "Batik, training": batik,
        "Vienna, all four excerpts": vienna,
        "Vienna, Chopin": vienna[vienna["piece"].str.startswith("Chopin")],
    }
    for title, table in tests.items():
        show(title, *(rates({n: counts(r, table) for n, r in sets.items()}) for sets in learned))
    sonata = batik["piece"].str.partition("_")[0]
    folds = [(batik[sonata != one], batik[sonata == one]) for one in sonata.unique()]
    pooled = (
        {
            name: sum(counts(learn(train, name), test) for train, test in folds)
            for name in PAPER.index
        }
        for learn in (search, plcg)
    )
    show("Batik, each sonata held out in turn", *map(rates, pooled))


if __name__ == "__main__":
    main()
