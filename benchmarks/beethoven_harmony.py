"""Measure keys, chords and cadences against DCML's analyses of two Beethoven movements.

Usage: python benchmarks/beethoven_harmony.py   (with MUSICRULES_DATA set)

The labels are by Hentschel and colleagues (DCMLab/beethoven_piano_sonatas), and the scores are
ASAP's. The measures are those of structure_quality.py, over each bar once. No weight was set on
these pieces.
"""

import os
from collections import Counter
from pathlib import Path

import pandas as pd
from structure_quality import scores, structure_counts, with_keys_and_roots

from musicrules.expression.bar_places import PLACE_COLUMNS, locate_rows
from musicrules.expression.melody import find_melody
from musicrules.formats.sources import read_score
from musicrules.model.unfolding import as_played
from musicrules.theory.line import Line

PIECES = {"op. 2 no. 1": ("01-1", "1-1"), "op. 31 no. 2": ("17-1", "17-1")}


def measure(data: Path, analysis: str, folder: str) -> Counter:
    file = data / "asap-more/Beethoven/Piano_Sonatas" / folder / "xml_score.musicxml"
    score = as_played(read_score(file), repeats=False)
    table = pd.read_csv(data / "dcml" / f"{analysis}.harmonies.tsv", sep="\t", dtype=str)
    cells = {name: table[name].fillna("").tolist() for name in PLACE_COLUMNS if name in table}
    places = locate_rows(score, cells)
    print(f"{analysis}: {len(places.row)} of {len(table)} placed, {places.on_note.sum()} on a note")
    labels = with_keys_and_roots(table.iloc[places.row].assign(tick=places.tick))
    return structure_counts(Line(score, find_melody(score).rows), labels)


def main() -> None:
    data = Path(os.environ["MUSICRULES_DATA"])
    counts = {name: measure(data, *files) for name, files in PIECES.items()}
    counts["both"] = sum(counts.values(), Counter())
    table = pd.concat({name: scores(part) for name, part in counts.items()}, axis=1)
    table["both", "annotated"] = pd.Series(counts["both"]).unstack()["annotated"]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
