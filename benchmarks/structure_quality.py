"""Measure melody, keys, chords, cadences and phrases against the annotations of Batik's corpus.

Usage: python benchmarks/structure_quality.py   (with MUSICRULES_DATA set)

The weights for keys, chords and cadences were set on the sonatas up to K. 284, so the later six
are reported apart. A cadence counts within a beat, and a phrase's last note within a bar.
"""

import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from musicrules.expression.melody import find_melody
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_music, read_score
from musicrules.model.score import Score
from musicrules.theory.harmony import Harmony, analyse_harmony
from musicrules.theory.keys import MAJOR_SCALE
from musicrules.theory.line import Line
from musicrules.theory.phrases import HALF, find_phrases
from musicrules.theory.timeline import span_at

NATURAL_MINOR = (0, 2, 3, 5, 7, 8, 10)
NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii")
NUMERAL = re.compile(r"([#b]*)([iIvV]+)")


def step_key(key: int, numeral: str) -> int:
    """The key or triad that a Roman numeral names within a key."""
    signs, letters = NUMERAL.match(numeral).groups()
    step = (NATURAL_MINOR if key >= 12 else MAJOR_SCALE)[NUMERALS.index(letters.lower())]
    return (key + step + signs.count("#") - signs.count("b")) % 12 + 12 * letters.islower()


def annotated_key(home: str, local: str) -> int:
    tonic = (
        MAJOR_SCALE["cdefgab".index(home[0].lower())] + home[1:].count("#") - home[1:].count("b")
    )
    return step_key(tonic % 12 + 12 * home[0].islower(), local)


def annotated_root(key: int, chord: str, numeral: str) -> int:
    """The root's pitch class; -1 for an augmented sixth chord, which has no agreed root."""
    if not NUMERAL.match(chord):
        return -1
    for applied in reversed(chord.split("/")[1:]):
        key = step_key(key, applied)
    return step_key(key, numeral) % 12


def read_labels(path: Path, score: Score) -> pd.DataFrame:
    """The annotated rows, each with its ``tick``, ``key`` and ``root``."""
    labels = pd.read_csv(path, dtype=str).dropna(subset="label")
    ticks = {
        f"{name}-{turn}": tick
        for name, turn, tick in score.notes[["id", "pass", "onset_tick"]].tolist()
    }
    labels = labels.assign(tick=labels["id"].map(ticks)).dropna(subset="tick").sort_values("tick")
    return with_keys_and_roots(labels)


def with_keys_and_roots(labels: pd.DataFrame) -> pd.DataFrame:
    held = ["globalkey", "localkey", "chord", "numeral"]
    labels[held] = labels[held].ffill().bfill()
    labels["key"] = list(map(annotated_key, labels["globalkey"], labels["localkey"]))
    labels["root"] = list(map(annotated_root, labels["key"], labels["chord"], labels["numeral"]))
    return labels


def tally(name: str, hits: int, found: int, annotated: int) -> Counter:
    return Counter({(name, "hits"): hits, (name, "found"): found, (name, "annotated"): annotated})


def harmony_counts(harmony: Harmony, labels: pd.DataFrame, line: Line) -> Counter:
    """Count the melody notes whose key and root are the annotated ones."""
    frame = span_at(harmony.start_tick, line.onset)
    truth = labels.iloc[span_at(labels["tick"].to_numpy(), line.onset)]
    keys = (harmony.key[frame] == truth["key"]).sum()
    roots = (harmony.chord[frame] % 12 == truth["root"]).sum()
    rooted = (truth["root"] >= 0).sum()
    return tally("local key", keys, len(line), len(line)) + tally(
        "chord root", roots, rooted, rooted
    )


def event_counts(
    name: str, line: Line, found: np.ndarray, ticks: pd.Series, reach: np.ndarray
) -> Counter:
    """Pair the marked melody notes with annotated ticks within their reach, each at most once."""
    waiting = ticks.unique().tolist()
    for onset, limit in zip(line.onset[found], reach[found], strict=True):
        near = [tick for tick in waiting if abs(tick - onset) <= limit]
        if near:
            waiting.remove(near[0])
    return tally(name, ticks.nunique() - len(waiting), found.sum(), ticks.nunique())


def measure(batik: Path, piece: str, marks: pd.Series) -> Counter:
    written = read_score(batik / "scores" / f"{piece}.musicxml")
    score = join_score(read_music(batik / "match" / f"{piece}.match"), written).score
    line = Line(score, find_melody(score).rows)
    melody = {f"{name}-{turn}" for name, turn in line.notes[["id", "pass"]].tolist()}
    labels = read_labels(batik / "score_parts_annotated" / f"{piece}_spart_annotated.csv", score)
    found = tally("melody", len(melody & set(marks)), len(melody), len(marks))
    return found + structure_counts(line, labels)


def structure_counts(line: Line, labels: pd.DataFrame) -> Counter:
    harmony = analyse_harmony(line.score)
    cadence, is_last = find_phrases(line, harmony)
    authentic = labels["tick"][labels["cadence"].isin(["PAC", "IAC"])]
    half = labels["tick"][labels["cadence"] == "HC"]
    ends = labels["tick"][labels["phraseend"].isin(["}", "}{"])]
    return (
        harmony_counts(harmony, labels, line)
        + event_counts("authentic cadence", line, cadence > HALF, authentic, line.beat_length)
        + event_counts("half cadence", line, cadence == HALF, half, line.beat_length)
        + event_counts("phrase end", line, is_last, ends, line.bar_length)
    )


def scores(counts: Counter) -> pd.DataFrame:
    table = pd.Series(counts).unstack(fill_value=0)
    precision, recall = table["hits"] / table["found"], table["hits"] / table["annotated"]
    f_score = 2 * precision * recall / (precision + recall)
    return pd.DataFrame({"precision": precision, "recall": recall, "F": f_score})


def main() -> None:
    batik = Path(os.environ["MUSICRULES_DATA"]) / "batik"
    early, late = Counter(), Counter()
    for piece, marks in pd.read_csv(batik / "melody_marks.csv").groupby("piece")["score_id"]:
        (early if piece < "kv3" else late).update(measure(batik, piece, marks))
    parts = {"K. 279-284": early, "K. 330-533": late, "all": early + late}
    table = pd.concat({name: scores(part) for name, part in parts.items()}, axis=1)
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
