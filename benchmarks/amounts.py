"""How well rules with amounts predict works that they have not seen, and whether they come back.

    python benchmarks/amounts.py TABLE [--together N] [--trees]

TABLE is a melody table. Its works go to three folds in name order. With ``--together 5``, works
whose names share their first five letters stay together, as the movements of Batik's sonatas do.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import musicrules
from musicrules.expression.kind import NOTES
from musicrules.learn.trust.amounts import SAME_RULE

MEASURES = ["tempo_ratio", "velocity_change", "articulation_ratio"]


def additive(name: str, values: pd.Series) -> np.ndarray:
    scale = NOTES.by_name[name].scale
    assert scale
    return scale.additive(values.to_numpy(float))


def by_rules(table: pd.DataFrame, name: str, test: np.ndarray) -> np.ndarray:
    rules = musicrules.learn_amounts(table[~test], name, trust=False)
    return additive(name, musicrules.predict(rules, table[test])[f"predicted_{name}"])


def by_trees(table: pd.DataFrame, name: str, test: np.ndarray) -> np.ndarray:
    known = [c for c in NOTES.describe(table).values() if c.role == "attribute"]
    known = [column for column in known if table[column.name].notna().any()]
    values = table[[c.name for c in known]].astype(
        {c.name: "category" for c in known if c.kind != "numeric"}
    )
    outcome = additive(name, table[name])
    training = ~test & np.isfinite(outcome)
    trees = HistGradientBoostingRegressor(max_iter=120, early_stopping=False)
    with threadpool_limits(1):
        return np.asarray(trees.fit(values[training], outcome[training]).predict(values[test]))


def coming_back(table: pd.DataFrame, name: str, works: np.ndarray, divisions: int) -> float:
    """Give the share of the rules that a half finds again: every second work, then at random."""

    def changes(rows: np.ndarray) -> list[np.ndarray]:
        rules = musicrules.learn_amounts(table[rows], name, trust=False)
        data = rules.encode(table)
        return [rule.scale.summand(rule.amount) * rule.term.steps(data) for rule in rules]

    count, random = works.max() + 1, np.random.default_rng(0)
    orders = [np.arange(count), *(random.permutation(count) for _ in range(divisions - 1))]
    whole = changes(works >= 0)
    halves = [changes(order[works] % 2 == half) for order in orders for half in (0, 1)]
    found = [
        any(np.corrcoef(one, other)[0, 1] >= SAME_RULE for other in half)
        for half in halves
        for one in whole
    ]
    return float(np.mean(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--together", type=int)
    parser.add_argument("--trees", action="store_true")
    parser.add_argument("--divisions", type=int, default=3)
    given = parser.parse_args()
    table = musicrules.read_table(given.table)
    works = pd.factorize(table["work"].str[: given.together], sort=True)[0]
    for name in MEASURES:
        outcome = pd.Series(additive(name, table[name]))
        for method in [by_rules, by_trees][: 1 + given.trees]:
            predicted = np.zeros(len(table))
            for test in (works % 3 == fold for fold in range(3)):
                predicted[test] = method(table, name, test)
            print(f"{name} {method.__name__}: r = {outcome.corr(pd.Series(predicted)):.3f}")
        if given.divisions:
            share = coming_back(table, name, works, given.divisions)
            print(f"{name}: {share:.0%} come back", flush=True)
    start = time.process_time()
    musicrules.learn_amounts(table, MEASURES)
    print(f"with verdicts: {time.process_time() - start:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
