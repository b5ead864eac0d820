"""Measure how often `rules` and `subgroups` find something in labels that mean nothing.

Usage: MUSICRULES_DATA=FOLDER python benchmarks/calibration.py [RUNS] [CASE...]

The cases on notes need the folder ``asap-more``, or another corpus named by CORPUS. The exit
status is 1 if a case misses a limit.
"""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import print_table

import musicrules

RUNS = 200
LEVEL, MOST_ALARMS, MOST_GAIN = 0.05, 0.08, 0.02
NOTES_A_PIECE = (60, 400)
COMMANDS = {
    # Lax limits, so that chance rules are there to be judged.
    "rules": partial(musicrules.learn_rules, min_precision=0.6, rl_precision=0.75),
    "subgroups": musicrules.find_subgroups,
}
Random = np.random.Generator


@cache
def works() -> list[pd.DataFrame]:
    corpus = Path(os.environ["MUSICRULES_DATA"]) / os.environ.get("CORPUS", "asap-more")
    return with_dynamics(musicrules.expression_table(corpus, jobs=1))


def with_dynamics(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Give the works whose shortest excerpt has both classes to lend."""
    found = (notes for _, notes in table.groupby("work"))
    return [notes for notes in found if notes["dynamics"].head(NOTES_A_PIECE[0]).nunique() == 2]


def noise(random: Random, rows: int = 400) -> pd.DataFrame:
    table = pd.DataFrame(random.normal(size=(rows, 20))).add_prefix("x")
    return table.assign(label=random.choice(list("abc"), rows, p=[0.5, 0.35, 0.15]))


def copies(random: Random) -> pd.DataFrame:
    table = noise(random, 200)
    return table.loc[table.index.repeat(random.integers(1, 5, len(table)))]


def excerpts(random: Random, count: int) -> Iterator[pd.DataFrame]:
    """Give the openings of some works, long and short, in all their performances."""
    for number in random.choice(len(works()), count, replace=False):
        yield works()[number].groupby("piece").head(random.integers(*NOTES_A_PIECE))


def by_piece(random: Random) -> pd.DataFrame:
    classes = random.permutation(["crescendo", "diminuendo"] * 3)
    pairs = zip(excerpts(random, len(classes)), classes, strict=True)
    return pd.concat(notes.assign(dynamics=name) for notes, name in pairs)


def borrowed(random: Random, count: int) -> pd.DataFrame:
    """Give each performance the dynamics of another work, note for note."""
    chosen = []
    for notes in excerpts(random, count):
        others = [other for other in works() if other["work"].iloc[0] != notes["work"].iloc[0]]
        lender = others[random.integers(len(others))]["dynamics"].to_numpy()
        chosen.append(
            notes.assign(dynamics=lender.take(notes.groupby("piece").cumcount(), mode="wrap"))
        )
    return pd.concat(chosen)


def periodic(random: Random) -> pd.DataFrame:
    """Repeat a short pattern of labels through four works, and drop a third of the notes."""
    chosen = []
    for notes in excerpts(random, 4):
        pattern = random.permutation(["crescendo", "diminuendo"] * random.integers(2, 5))
        labels = pattern.take(notes.groupby("piece").cumcount(), mode="wrap")
        chosen.append(notes.assign(dynamics=labels)[random.random(len(notes)) > 1 / 3])
    return pd.concat(chosen)


CASES: dict[str, Callable[[Random], pd.DataFrame]] = {
    "noise": noise,
    "copies": copies,
    "by-piece": by_piece,
    "borrowed-4": partial(borrowed, count=4),
    "borrowed-1": partial(borrowed, count=1),
    "borrowed-dropna": lambda random: borrowed(random, 4).dropna(subset="dynamics"),
    "periodic-dropna": periodic,
}


def one_run(command: str, case: str, seed: int) -> tuple[bool, bool, list[float], list[float]]:
    """Tell if there is a rule, and a significant one; give the held-out gains over the shares."""
    table = CASES[case](np.random.default_rng(seed))
    target = "label" if "label" in table else "dynamics"
    rules = COMMANDS[command](table, target, seed=seed, jobs=1)
    shares = table[target].value_counts(normalize=True)
    of_classes, of_rules = (
        [figures.get("held_out_precision", np.nan) - shares[name] for name, figures in pairs]
        for pairs in (rules.summary.items(), [(rule.target, rule.figures) for rule in rules])
    )
    return bool(rules), any(r.figures["p_value"] <= LEVEL for r in rules), of_classes, of_rules


def main(runs: int, cases: list[str]) -> int:
    missed = []

    def line(case: str, command: str) -> list[str]:
        found, alarms, *gains = zip(*(one_run(command, case, s) for s in range(runs)), strict=True)
        of_classes, of_rules = (pd.Series(np.concatenate(each)).dropna() for each in gains)
        too_good = of_classes.mean() > MOST_GAIN or of_rules.mean() > MOST_GAIN
        missed.append(np.mean(alarms) > MOST_ALARMS or too_good)
        means = [f"{g.mean():+.3f}" if len(g) else "none given" for g in (of_classes, of_rules)]
        return [case, command, str(sum(found)), f"{np.mean(alarms):.1%}", *means]

    header = ["Case", "Command", "Runs with rules", "With p ≤ 0.05", "Gain, class", "Gain, rule"]
    print_table(f"{runs} runs a case", header, (line(c, name) for c in cases for name in COMMANDS))
    return any(missed)


if __name__ == "__main__":
    warnings.simplefilter("ignore", musicrules.MusicRulesWarning)
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else RUNS, sys.argv[2:] or list(CASES)))
