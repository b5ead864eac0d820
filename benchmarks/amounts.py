"""How well `discover` predicts works that it has not seen, and whether its findings come back.

    python benchmarks/amounts.py FOLDER [--together N] [--trees] [--divisions N]

FOLDER is what ``discover -o FOLDER`` wrote for some performances. The works go to three folds in
name order. With ``--together 5``, works whose names share their first five letters stay together,
as the movements of Batik's sonatas do.

A finding comes back if `discover`, on half of the works alone, has a finding about the same
measurement and the same attributes, whose changes correlate with its own by 2/3 on all the rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import musicrules
from musicrules import Rule, RuleSet
from musicrules.expression.kind import NOTES
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.trust.amounts import SAME_RULE
from musicrules.pipelines.ranking import CHIEF

_SEED = 29
Tables = dict[str, pd.DataFrame]


def additive(name: str, values: pd.Series) -> np.ndarray:
    scale = NOTES.by_name[name].scale
    assert scale
    return scale.additive(values.to_numpy(float))


def by_rules(table: pd.DataFrame, test: np.ndarray) -> list[np.ndarray]:
    rules = musicrules.discover(table[~test], target=CHIEF, jobs=1)
    predicted = musicrules.predict(rules, table[test])
    return [additive(name, predicted[f"predicted_{name}"]) for name in CHIEF]


def by_trees(table: pd.DataFrame, test: np.ndarray) -> list[np.ndarray]:
    known = [c for c in NOTES.describe(table).values() if c.role == "attribute"]
    known = [column for column in known if table[column.name].notna().any()]
    values = table[[c.name for c in known]].astype(
        {c.name: "category" for c in known if c.kind != "numeric"}
    )
    predicted = []
    for outcome in (additive(name, table[name]) for name in CHIEF):
        training = ~test & np.isfinite(outcome)
        trees = HistGradientBoostingRegressor(max_iter=120, early_stopping=False)
        with threadpool_limits(1):
            predicted.append(trees.fit(values[training], outcome[training]).predict(values[test]))
    return predicted


def comes_back(rule: Rule, others: list[Rule], tables: Tables) -> bool:
    def changes(each: Rule) -> np.ndarray:
        steps = each.term.steps(RuleSet([each]).encode(tables[str(each.kind)]))
        return np.asarray(each.scale.summand(each.amount) * steps)

    return any(
        (other.target, other.kind) == (rule.target, rule.kind)
        and set(other.term.attributes) == set(rule.term.attributes)
        and np.corrcoef(changes(rule), changes(other))[0, 1] >= SAME_RULE
        for other in others
    )


def report_halves(tables: Tables, together: int | None, divisions: int) -> None:
    def found(names: np.ndarray) -> musicrules.Findings:
        parts = [t[t["work"].str[:together].isin(names)] for t in tables.values()]
        return musicrules.discover(parts, jobs=1)

    def major(rules: RuleSet) -> list[Rule]:
        return [rule for rule in rules if MINOR not in rule.figures]

    names = np.unique(tables["notes"]["work"].str[:together])
    whole, random = found(names), np.random.default_rng(_SEED)
    pairs = [[*map(found, np.array_split(random.permutation(names), 2))] for _ in range(divisions)]
    for what, rules, kept in ("findings", whole.ranked, major), ("rules", [*whole], list):
        back = np.array(
            [[[comes_back(r, kept(half), tables) for half in two] for two in pairs] for r in rules]
        )
        both = back.all(axis=2).mean(axis=0)
        print(
            f"Of {len(rules)} {what}, {back.mean():.0%} come back in a half, and "
            f"{both.mean():.0%} in both ({both.min():.0%} to {both.max():.0%})."
        )
        for rule, share in zip(rules, back.mean(axis=(1, 2)), strict=True):
            if kept is major:
                print(f"  {share:4.0%} {rule}")
    across = [
        comes_back(rule, major(other), tables)
        for two in pairs
        for one, other in (two, two[::-1])
        for rule in one.ranked
    ]
    print(f"Of one half's findings, {np.mean(across):.0%} come back in the other.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--together", type=int)
    parser.add_argument("--trees", action="store_true")
    parser.add_argument("--divisions", type=int, default=5)
    given = parser.parse_args()
    kinds = ("notes", "beats", "phrases")
    tables = {kind: musicrules.read_table(given.folder / f"{kind}.parquet") for kind in kinds}
    notes = tables["notes"]
    works = pd.factorize(notes["work"].str[: given.together], sort=True)[0]
    for method in [by_rules, by_trees][: 1 + given.trees]:
        predicted = np.zeros((len(CHIEF), len(notes)))
        for test in (works % 3 == fold for fold in range(3)):
            predicted[:, test] = method(notes, test)
        for name, own in zip(CHIEF, predicted, strict=True):
            r = pd.Series(additive(name, notes[name])).corr(pd.Series(own))
            print(f"{name} {method.__name__}: r = {r:.3f}", flush=True)
    if given.divisions:
        report_halves(tables, given.together, given.divisions)


if __name__ == "__main__":
    main()
