"""Whether planted amounts are found, and whether their 95% intervals cover the truth.

    python benchmarks/planted_amounts.py TABLE [--runs N] [--works N]

TABLE is a melody table. Each run draws some of its works and keeps their attributes. Each
measurement is replaced by one planted rule and by noise that lingers from note to note. The works
differ in their average, and by a fifth in the rule's amount.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import musicrules
from musicrules import Rule, RuleSet
from musicrules.learn.core.amounts import Grading
from musicrules.learn.core.notation import read_rule

# Each has its conditions, its grading, its amount, and the noise. Only some are familiar.
PLANTED = {
    "tempo_ratio": ("dir_next = same", None, 1.1, 0.1),
    "velocity_change": ("", "register", 0.3, 6),
    "articulation_ratio": ("int_next > 4 & dir_next = up", None, -0.15, 0.15),
    "pedal": ("duration_beats >= 0.5", None, 8, 15),
    "asynchrony_sec": ("dynamic_level >= 6", "pitch_change", 0.001, 0.015),
    "balance": ("", "local_height", 0.4, 6),
}
SAME_ROWS = 0.95  # the correlation of a found rule's steps with the planted one's


def planted_rule(name: str) -> Rule:
    body, per, amount, _ = PLANTED[name]
    conditions = read_rule(body).conditions if body else ()
    return Rule(name, conditions, amount=amount, grading=Grading(per) if per else None)


def steps_of(rule: Rule, table: pd.DataFrame) -> np.ndarray:
    return rule.term.steps(RuleSet([rule]).encode(table))


def simulated(notes: pd.DataFrame, works: int, random: np.random.Generator) -> pd.DataFrame:
    table = notes[notes["work"].isin(random.choice(notes["work"].unique(), works, replace=False))]
    work, measured = pd.factorize(table["work"])[0], {}
    for name, (*_, amount, spread) in PLANTED.items():
        is_ratio = name == "tempo_ratio"
        amounts = (np.log(amount) if is_ratio else amount) * random.normal(1, 0.2, works)
        noise = lfilter([0.95], [1, -0.3], random.normal(size=len(table)))
        noise += random.normal(0, 0.2, works)[work]
        values = amounts[work] * steps_of(planted_rule(name), table) + spread * noise
        measured[name] = np.exp(values) if is_ratio else values
    return table.assign(**measured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--works", type=int, default=10)
    given = parser.parse_args()
    notes, counts = musicrules.read_table(given.table), Counter[tuple[str, str]]()
    for run in range(given.runs):
        table = simulated(notes, given.works, np.random.default_rng(run))
        found = musicrules.learn_amounts(table, list(PLANTED), trust=False, jobs=1)
        for name in PLANTED:
            truth = planted_rule(name)
            meant = steps_of(truth, table)
            for rule in (rule for rule in found if rule.measure == name):
                is_it = np.corrcoef(steps_of(rule, table), meant)[0, 1] >= SAME_ROWS
                counts[name, "found" if is_it else "others"] += 1
                low, high = rule.figures["amount_low"], rule.figures["amount_high"]
                counts[name, "covered"] += is_it and low <= PLANTED[name][2] <= high
            tested = musicrules.evaluate(RuleSet([truth]), table, measure=name).iloc[0]
            is_inside = tested["effect_low"] <= truth.amount <= tested["effect_high"]
            counts[name, "by evaluate"] += is_inside
    for name in PLANTED:
        said = (
            f"{what} {counts[name, what]}" for what in ("found", "covered", "by evaluate", "others")
        )
        print(f"{planted_rule(name)}: {', '.join(said)} in {given.runs} runs")


if __name__ == "__main__":
    main()
