"""How close a rendering of Mozart's K. 331 comes to Roland Batik's performance.

The rules are learned from his other sonatas with the default settings. The rendering is measured
exactly as the pianist is.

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
from musicrules.learn.core.joining import joined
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
    """Correlate rendered with played values over the whole sonata, for each one that varies."""
    pieces = [name for name in tables["melody"]["piece"].unique() if name.startswith(SONATA)]
    rendered = {
        name: musicrules.render(scores / f"{name}.musicxml", rules, marks=marks).alignment
        for name in pieces
    }
    random, rows = np.random.default_rng(0), []
    for unit in MEASURES.keys() & tables.keys():
        ours = pd.concat(UNITS[unit].table(rendered[name]).assign(piece=name) for name in pieces)
        pairs = tables[unit].merge(ours, on=["piece", "score_id", "pass"], suffixes=("", "_ours"))
        for name in MEASURES[unit]:
            values = pairs[[name, f"{name}_ours"]].dropna().to_numpy(float).T
            if not values.size or values[1].std() < 1e-4:
                continue
            # Halving and doubling the beat are changes of one size.
            real, played = np.log(values) if "tempo" in name else values
            shuffled = (random.permutation(played) for _ in range(SHUFFLES))
            chance = max(np.corrcoef(real, each)[0, 1] for each in shuffled)
            rows.append((name, len(real), np.corrcoef(real, played)[0, 1], chance))
    return pd.DataFrame(rows, columns=["measure", "rows", "r", "best_shuffle"]).set_index("measure")


if __name__ == "__main__":
    warnings.simplefilter("ignore", MusicRulesWarning)
    batik = Path(os.environ["MUSICRULES_DATA"]) / "batik"
    tables = {unit: musicrules.expression_table(batik, unit=unit) for unit in (*MEASURES, "phrase")}
    classes = musicrules.learn_rules(other_sonatas(tables["melody"]), trust=False)
    amounts = [musicrules.learn_amounts(other_sonatas(table)) for table in tables.values()]
    trials = {
        "classes": (classes, False),
        "amounts for notes": (amounts[0], False),
        "with beats and phrases": (joined(amounts), False),
        "and the written signs": (joined(amounts), True),
    }
    figures = {
        name: compare(tables, rules, batik / "scores", marks=marks)
        for name, (rules, marks) in trials.items()
    }
    print(pd.DataFrame({name: own["r"] for name, own in figures.items()}).round(2).to_string())
    print(f"best shuffle: {max(own['best_shuffle'].max() for own in figures.values()):.2f}")
