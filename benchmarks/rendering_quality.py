"""How close a rendering of Mozart's K. 331 comes to Roland Batik's performance.

The rules are learned from his other sonatas with the default settings. The rendering follows the
rules alone, not the written dynamics or dots, and is measured exactly as the pianist is.

    MUSICRULES_DATA=<folder with batik/> python benchmarks/rendering_quality.py
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import musicrules
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.table import note_table

SONATA = "kv331"
SHUFFLES = 100


def compare(table: pd.DataFrame, scores: Path) -> pd.DataFrame:
    """Correlate predicted with played values, for each movement and the whole sonata."""
    held_out = table["piece"].str.startswith(SONATA)
    rules = musicrules.learn_rules(table[~held_out], trust=False)
    pairs = {}
    for piece, played in table[held_out].groupby("piece"):
        rendering = musicrules.render(scores / f"{piece}.musicxml", rules, marks=False)
        rendered = note_table(rendering.alignment)
        pairs[piece] = played.merge(rendered, on=["score_id", "pass"], suffixes=("", "_rendered"))
    pairs["all"] = pd.concat(pairs.values())
    random = np.random.default_rng(0)
    rows = []
    for piece, notes in pairs.items():
        for dimension, column in ((d.name, d.measurement) for d in DIMENSIONS if d.shaping):
            values = notes[[column, f"{column}_rendered"]].dropna().to_numpy(float).T
            plain = np.corrcoef(values)[0, 1]
            # Halving and doubling the beat are changes of one size.
            real, predicted = np.log(values) if dimension == "timing" else values
            r = np.corrcoef(real, predicted)[0, 1]
            chance = [
                np.corrcoef(real, random.permutation(predicted))[0, 1] for _ in range(SHUFFLES)
            ]
            rows.append(
                (piece, dimension, len(real), r, plain, max(chance), int(np.sum(r > chance)))
            )
    names = ["piece", "dimension", "notes", "r", "r_without_log", "best_shuffle", "shuffles_beaten"]
    return pd.DataFrame(rows, columns=names)


if __name__ == "__main__":
    batik = Path(os.environ["MUSICRULES_DATA"]) / "batik"
    figures = compare(musicrules.expression_table(batik), batik / "scores")
    print(figures.round(3).to_string(index=False))
