"""Measure how far pianists bring out the melody that is found in the score.

Usage: python benchmarks/piano_melody_quality.py [--folds N] [--works]  (with MUSICRULES_DATA set)

`loud` is the share of melody notes at least as loud as the median of all strikes within half a
second. `time` is the share of the playing time in which a melody note is held or under two seconds
old. With --folds, each work of asap-more is also judged by weights that were fitted without it.
"""

import argparse
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import pandas as pd
from fit_melody_weights import fit, is_fitted
from piano_melodies import Work, bare, read_works, strikes

from musicrules.expression.melody import find_melody
from musicrules.expression.melody.voices import Place, Voices, melody_notes
from musicrules.expression.melody.weights import WITH_VOICES
from musicrules.model.score import Score

HEARD_FOR_SEC = 2
HARDEST = 8

Method = Callable[[Score], np.ndarray]


def leading_rows(score: Score) -> np.ndarray:
    rows = melody_notes(score, Place())
    return rows[Voices(score, score.notes[rows]).followed()]


def figures(played: pd.DataFrame, rows: np.ndarray) -> dict[str, float]:
    melody = played.iloc[rows].dropna().sort_values("onset_sec")
    heard = (melody["offset_sec"] - melody["onset_sec"]).clip(lower=HEARD_FOR_SEC)
    filled = np.minimum(np.diff(melody["onset_sec"]), heard.iloc[:-1]).sum()
    whole = played["onset_sec"].max() - played["onset_sec"].min()
    return {"loud": (melody["over_median"] >= 0).mean(), "time": filled / whole}


def measure(work: Work, methods: dict[str, Method]) -> pd.Series:
    rows = []
    for alignment in work.alignments:
        played = strikes(alignment)
        found = {name: figures(played, find(alignment.score)) for name, find in methods.items()}
        rows.append(pd.DataFrame(found).unstack())
    return pd.DataFrame(rows).mean().rename((work.corpus, work.name))


def marks_f(works: list[Work], find: Method) -> float:
    hits = total = 0
    for work in works:
        score = work.alignments[0].score
        ids = {f"{name}-{turn}" for name, turn in score.notes[find(score)][["id", "pass"]].tolist()}
        hits, total = hits + 2 * len(ids & work.marks), total + len(ids) + len(work.marks)
    return hits / total


def held_out(works: list[Work], folds: int) -> pd.DataFrame:
    more, rows = [work for work in works if work.corpus == "asap-more"], []
    for fold in range(folds):
        names = {work.name for work in more[fold::folds]}
        others = [work for work in works if is_fitted(work) and work.name not in names]
        with patch.dict(WITH_VOICES, fit(others, voices=True)):
            rows += [
                measure(work, {"held out": lambda score: find_melody(score).rows})
                for work in more[fold::folds]
            ]
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=0)
    parser.add_argument("--works", action="store_true", help="print a row for each work")
    options = parser.parse_args()
    works = read_works()
    methods = {
        "leading voice": leading_rows,
        "melody": lambda score: find_melody(score).rows,
        "without voices": lambda score: find_melody(bare(score)).rows,
    }
    table = pd.DataFrame([measure(work, methods) for work in works if not work.marks])
    if options.folds:
        table = table.join(held_out(works, options.folds))
    table = table.sort_values(("leading voice", "loud"))
    if options.works:
        print(table.round(2).to_string())
    hardest = table.groupby(level=0).head(HARDEST)
    for title, part in ("All works", table), (f"The {HARDEST} hardest", hardest):
        print(title, part.groupby(level=0).mean().round(3).to_string(), sep="\n")
    for title, fitted in ("fitted", [True]), ("held out", [False]), ("all", [True, False]):
        batik = [work for work in works if work.marks and is_fitted(work) in fitted]
        scores = ", ".join(f"{name} {marks_f(batik, find):.3f}" for name, find in methods.items())
        print(f"F against Batik's marks, {title}: {scores}")


if __name__ == "__main__":
    main()
