"""How close a rendering of Mozart's K. 331 comes to Roland Batik's performance.

The rules are learned from his other sonatas with the default settings. The rendering is measured
exactly as the pianist is. ``spread`` is its standard deviation over his, and ``amounts`` how much
of the rules it shows over how much he does.

    MUSICRULES_DATA=<folder with batik/> python benchmarks/rendering_quality.py
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import musicrules
from musicrules.errors import MusicRulesWarning
from musicrules.expression.units.registry import UNITS
from musicrules.learn.core.prediction import summed_amounts
from musicrules.learn.core.rules import RuleSet

SONATA = "kv331"
SHUFFLES = 100
MEASURES = {
    "melody": ("tempo_ratio", "velocity_change", "articulation_ratio", "asynchrony_sec", "balance"),
    "beat": ("relative_tempo", "relative_loudness", "pedal_share"),
}


def other_sonatas(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["piece"].str.startswith(SONATA)]


def compare(
    tables: dict[str, pd.DataFrame], rules: RuleSet, scores: Path, *, marks: bool = False
) -> pd.DataFrame:
    """Set rendered against played values over the whole sonata, for each one that varies."""
    pieces = [name for name in tables["melody"]["piece"].unique() if name.startswith(SONATA)]
    rendered = {
        name: musicrules.render(scores / f"{name}.musicxml", rules, marks=marks).alignment
        for name in pieces
    }
    random, rows = np.random.default_rng(0), {}
    for unit in [unit for unit in MEASURES if unit in tables]:
        ours = pd.concat(UNITS[unit].table(rendered[name]).assign(piece=name) for name in pieces)
        pairs = tables[unit].merge(ours, on=["piece", "score_id", "pass"], suffixes=("", "_ours"))
        for name in MEASURES[unit]:
            both = pairs.dropna(subset=[name, f"{name}_ours"])
            scale = UNITS[unit].kind.by_name[name].scale
            real, played = (
                scale.additive(both[name + end].to_numpy(float)) for end in ("", "_ours")
            )
            if not len(both) or played.std() < 1e-4:
                continue
            shuffled = (random.permutation(played) for _ in range(SHUFFLES))
            rows[name] = {
                "r": np.corrcoef(real, played)[0, 1],
                "spread": played.std() / real.std(),
                "amounts": amounts_against(
                    real, played, both, rules.of_kind(UNITS[unit].kind.name), name
                ),
                "best_shuffle": max(np.corrcoef(real, each)[0, 1] for each in shuffled),
            }
    return pd.DataFrame(rows).T


def amounts_against(
    real: np.ndarray, played: np.ndarray, rows: pd.DataFrame, rules: RuleSet, name: str
) -> float:
    """Give the rendering's slope along what the rules predict, over the pianist's own slope."""
    for measure in rules.measures:
        if measure.name == name and (own := rules.for_measure(measure)):
            predicted = summed_amounts(measure, own, rules.encode(rows))
            return np.cov(played, predicted)[0, 1] / np.cov(real, predicted)[0, 1]
    return np.nan


if __name__ == "__main__":
    warnings.simplefilter("ignore", MusicRulesWarning)
    batik = Path(os.environ["MUSICRULES_DATA"]) / "batik"
    tables = {unit: musicrules.expression_table(batik, unit=unit) for unit in (*MEASURES, "phrase")}
    found = musicrules.discover([other_sonatas(table) for table in tables.values()])
    trials = {
        "classes": (musicrules.learn_rules(other_sonatas(tables["melody"]), trust=False), False),
        "findings for notes": (found.of_kind("notes"), False),
        "all findings": (found, False),
        "and the written signs": (found, True),
    }
    for name, (rules, marks) in trials.items():
        print(name, compare(tables, rules, batik / "scores", marks=marks).round(2), "", sep="\n")
