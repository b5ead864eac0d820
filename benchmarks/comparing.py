"""How far the findings of ``discover --compare performer`` can be trusted.

    python benchmarks/comparing.py FOLDER [--runs N] [--pianists N] [--only CHECK]

FOLDER is what ``musicrules discover vienna4x22 -o FOLDER`` wrote, or that of any other corpus in
which the same pianists play the same works.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import musicrules
from musicrules.learn import Rule

Tables = dict[str, pd.DataFrame]
KINDS = ("notes", "beats", "phrases")
SIMULATED = {"tempo_ratio": 0.08, "velocity": 5, "articulation_ratio": 0.12}
PLANTED = [
    ("tempo_ratio", "int_next >= 3", 1.1),
    ("tempo_ratio", "next_pitch_change >= 5", 1.12),
    ("velocity", "metr_strength >= 3", 6),
    ("articulation_ratio", "next_pitch_change == 0", -0.3),
    ("articulation_ratio", "pitch > 0", 0.2),
]


def compare(tables: Tables) -> list[Rule]:
    return list(musicrules.discover([*tables.values()], compare="performer"))


def difference(rule: Rule, table: pd.DataFrame) -> float:
    """Measure a rule against the others' same rows, without the package's own arithmetic."""
    values = pd.Series(rule.scale.additive(table[rule.target].to_numpy(float)), table.index)
    is_own, places = table["performer"] == rule.group, [table["work"], table["score_id"]]
    own = values - values.where(~is_own).groupby(places).transform("mean")
    return float(own[rule.covers(table)].mean())


def left_out(tables: Tables) -> None:
    agreeing = []
    for work in tables["notes"]["work"].unique():
        for rule in compare({kind: t[t["work"] != work] for kind, t in tables.items()}):
            table = tables[str(rule.kind)]
            shown = difference(rule, table[table["work"] == work]) * rule.scale.summand(rule.amount)
            if np.isfinite(shown):
                agreeing.append((rule.verdict, len(rule.conditions) > 1, shown > 0))
    found = pd.DataFrame(agreeing, columns=["verdict", "conditional", "agrees"])
    print(f"Point the same way in the work left out: {found['agrees'].sum()} of {len(found)}")
    print(found.groupby(["verdict", "conditional"])["agrees"].agg(["sum", "size"]))


def shuffled(tables: Tables, random: np.random.Generator) -> Tables:
    pieces = tables["notes"].drop_duplicates("piece").set_index("piece")
    names = pieces.groupby("work")["performer"].transform(lambda own: random.permutation(own))
    return {kind: t.assign(performer=t["piece"].map(names)) for kind, t in tables.items()}


def alike(notes: pd.DataFrame, random: np.random.Generator) -> Tables:
    """Let all play as the average does, each performance with a level and a drift of its own."""
    pieces, table = pd.factorize(notes["piece"])[0], notes.copy()
    for name, spread in SIMULATED.items():
        usual = notes.groupby(["work", "score_id"])[name].transform("mean")
        noise = lfilter([0.8], [1, -0.6], random.standard_t(5, len(notes)))
        noise = spread * (noise + random.normal(0, 0.3, pieces.max() + 1)[pieces])
        table[name] = usual * np.exp(noise) if name == "tempo_ratio" else usual + noise
    return {"notes": table.drop(columns=["asynchrony_sec", "balance"])}


def planted(notes: pd.DataFrame, runs: int, random: np.random.Generator) -> None:
    """Give each habit to one of some simulated pianists that are otherwise alike."""
    results, others = [], 0
    for _ in range(runs):
        table, owners = alike(notes, random)["notes"], []
        for name, condition, amount in PLANTED:
            owners.append(
                random.choice([n for n in notes["performer"].unique() if n not in owners])
            )
            rows = (table["performer"] == owners[-1]) & table.eval(condition)
            own = table.loc[rows, name]
            table.loc[rows, name] = own * amount if name == "tempo_ratio" else own + amount
        rules = compare({"notes": table})
        for owner, (name, condition, amount) in zip(owners, PLANTED, strict=True):
            rows = (table["performer"] == owner) & table.eval(condition)
            own = [rule for rule in rules if (rule.group, rule.target) == (owner, name)]
            same = [
                r
                for r in own
                if (r.covers(table) & rows).sum() >= 0.7 * (r.covers(table) | rows).sum()
            ]
            inside = [r.figures["amount_low"] <= amount <= r.figures["amount_high"] for r in same]
            results.append((f"{name} if {condition}", bool(same), any(inside)))
            others -= bool(same)
        others += len(rules)
    print(pd.DataFrame(results, columns=["habit", "found", "covered"]).groupby("habit").sum())
    print(f"in {runs} runs, with {others} other findings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--pianists", type=int, help="take only the first so many")
    parser.add_argument("--only", choices=["left-out", "shuffled", "alike", "planted"])
    given, random = parser.parse_args(), np.random.default_rng(0)
    tables = {kind: pd.read_parquet(given.folder / f"{kind}.parquet") for kind in KINDS}
    names = sorted(tables["notes"]["performer"].dropna().unique())[: given.pianists]
    tables = {kind: table[table["performer"].isin(names)] for kind, table in tables.items()}
    makers = {
        "shuffled": lambda: shuffled(tables, random),
        "alike": lambda: alike(tables["notes"], random),
    }
    if given.only in (None, "left-out"):
        left_out(tables)
    for name, make in makers.items():
        if given.only in (None, name):
            hits = sum(bool(compare(make())) for _ in range(given.runs))
            print(f"Runs that find anything, {name}: {hits} of {given.runs}")
    if given.only in (None, "planted"):
        planted(tables["notes"], given.runs, random)


if __name__ == "__main__":
    main()
