"""The piano works on which the melody is fitted and measured, and how loud each note is."""

import os
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_music, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import Detail, Mark, Score

NEAR_SEC = 0.5


class Work(NamedTuple):
    corpus: str
    name: str
    written: Score
    alignments: list[Alignment]
    marks: set[str]  # Batik's melody notes, as "n3-1"


def read_works() -> list[Work]:
    data = Path(os.environ["MUSICRULES_DATA"])
    marks = pd.read_csv(data / "batik/melody_marks.csv").groupby("piece")["score_id"].agg(set)
    works = []

    def add(corpus: str, name: str, score: Path, matches: list[Path]) -> None:
        written = read_score(score)
        alignments = [join_score(read_music(match), written) for match in sorted(matches)]
        works.append(Work(corpus, name, written, alignments, marks.get(name, set())))

    for corpus in "asap-more", "asap":
        for score in sorted((data / corpus).rglob("*score.musicxml")):
            name = score.parent.relative_to(data / corpus).as_posix()
            add(corpus, name, score, [*score.parent.glob("*.match")])
    for corpus, folder in ("vienna4x22", "musicxml"), ("batik", "scores"):
        for score in sorted((data / corpus / folder).glob("*.musicxml")):
            add(corpus, score.stem, score, [*(data / corpus).glob(f"match/{score.stem}*.match")])
    return works


def bare(score: Score) -> Score:
    """The score as a MIDI file of one track would give it."""
    notes = score.notes.copy()
    notes["part"], notes["staff"], notes["voice"], notes["marks"] = 1, 0, 0, 0
    notes["duration_tick"][score.has(Mark.HIDDEN)] = 0
    return replace(score, notes=notes, written=None, untold=Detail.ALL)


def strikes(alignment: Alignment) -> pd.DataFrame:
    """Each score note's times, and its velocity less the median and the greatest around it."""
    played, matches = alignment.performance.notes, alignment.matches
    ordered = np.sort(played[["onset_sec", "velocity"]], order="onset_sec")
    own = played[matches["performance_row"]]
    starts = np.searchsorted(ordered["onset_sec"], own["onset_sec"] - NEAR_SEC)
    stops = np.searchsorted(ordered["onset_sec"], own["onset_sec"] + NEAR_SEC, "right")
    velocities = ordered["velocity"].tolist()
    near = [velocities[start:stop] for start, stop in zip(starts, stops, strict=True)]
    table = pd.DataFrame(
        {
            "onset_sec": own["onset_sec"],
            "offset_sec": own["offset_sec"],
            "over_median": own["velocity"] - np.array([median(each) for each in near]),
            "over_loudest": own["velocity"] - np.array([max(each) for each in near]),
        },
        index=matches["score_row"],
    ).reindex(range(len(alignment.score.notes)))
    # Two voices in unison share their one strike.
    sounding = alignment.score.notes["duration_tick"] > 0
    return table.fillna(table.groupby([alignment.score.unison_key, sounding]).transform("first"))
