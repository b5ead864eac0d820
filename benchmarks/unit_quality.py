"""Check the note and beat tables against mido, partitura and ASAP's beat times.

python benchmarks/unit_quality.py [asap] [realigned] [vienna] [partitura]
"""

import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
import pandas as pd
from measuring import print_table

import musicrules
from musicrules.expression.units.note_rows import ALL_NOTES
from musicrules.expression.units.span_rows import BEATS
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_music, read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.performance import SUSTAIN
from musicrules.model.score import Score

DATA = Path(os.environ["MUSICRULES_DATA"])
NEAR_SEC = 0.05
SAME_SEC = 0.002  # a match file rounds its times to ticks


def by_mido(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Give the seconds of each strike, and the second and depth of each sustain message."""
    now, strikes, pedal = 0.0, [], [(-1.0, 0)]
    for message in mido.MidiFile(path):
        now += message.time
        if message.type == "note_on" and message.velocity:
            strikes.append(now)
        elif message.is_cc(SUSTAIN):
            pedal.append((now, message.value))
    return np.array(strikes), np.array(pedal)


def pedal_agreement(notes: pd.DataFrame, pedal: np.ndarray) -> np.ndarray:
    """A depth agrees if mido has it at the strike, give or take the rounding of the times."""
    known = notes.dropna(subset="pedal")
    first, last = (
        np.searchsorted(pedal[:, 0], known["onset_sec"] + shift, "right") - 1
        for shift in (-SAME_SEC, SAME_SEC)
    )
    rows = zip(known["pedal"], first, last, strict=True)
    return np.array([depth in pedal[start : stop + 1, 1] for depth, start, stop in rows], bool)


def beats_near(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Mark the beats of the coarser level that have one of the other level near them."""
    coarse, fine = (ours, theirs) if len(ours) < 0.75 * len(theirs) else (theirs, ours)
    return np.abs(coarse[:, None] - fine[~np.isnan(fine)]).min(axis=1) <= NEAR_SEC


def asap_rows(realign: bool) -> Iterator[list[str]]:
    folder, counts, scores = DATA / "asap-more", [], {}
    for row in pd.read_csv(folder / "metadata.csv").itertuples():
        if row.xml_score not in scores:
            scores = {row.xml_score: read_score(folder / row.xml_score)}
        score, midi = scores[row.xml_score], folder / row.midi_performance
        aligned = aligned_with(score, midi if realign else folder / row.match_file)
        notes, beats = ALL_NOTES.table(aligned), BEATS.table(aligned)
        strikes, pedal = by_mido(midi)
        listed = len(notes.dropna(subset="onset_sec").drop_duplicates(["onset_sec", "pitch"]))
        agrees = pedal_agreement(notes, pedal)
        stated = np.loadtxt(folder / row.performance_annotations, usecols=0)
        near = beats_near(beats["onset_sec"].to_numpy(), stated)
        counts.append([[listed, agrees.sum(), near.sum()], [len(strikes), len(agrees), len(near)]])
        yield [row.midi_performance, *shares(np.array(counts[-1]))]
    yield ["All", *shares(np.sum(counts, axis=0))]


def aligned_with(score: Score, path: Path) -> Alignment:
    music = read_music(path)
    if isinstance(music, Alignment):
        return join_score(music, score)
    return musicrules.align(score, read_performance(music)).alignment


def shares(counts: np.ndarray) -> list[str]:
    return [f"{part / whole:.2%}" if whole else "no pedal" for part, whole in counts.T]


def vienna_rows() -> Iterator[list[str]]:
    table = musicrules.expression_table(DATA / "vienna4x22", jobs=1)
    for work, notes in table.groupby("work"):
        lead_ms, balance = -1000 * notes["asynchrony_sec"].median(), notes["balance"].median()
        yield [str(work), f"{lead_ms:.1f}", f"{balance:.1f}"]


def partitura_rows() -> Iterator[list[str]]:
    import partitura
    from partitura.musicanalysis import make_performance_features

    paths = sorted((DATA / "vienna4x22/match").glob("*_p01.match"))
    for path in (*paths, DATA / "batik/match/kv280_1.match"):
        performance, alignment, score = partitura.load_match(path, create_score=True)
        part = performance[0]  # its ramp would mix in the soft pedal
        part.controls = [control for control in part.controls if control["number"] == SUSTAIN]
        wanted = ["asynchrony_feature", "pedal_feature"]
        features = make_performance_features(score, performance, alignment, wanted)
        aligned = read_music(path)
        shown = agreement(aligned, ALL_NOTES.table(aligned), pd.DataFrame(features))
        yield [path.stem, *(f"{share:.2%}" for share in shown)]


def agreement(aligned: Alignment, notes: pd.DataFrame, theirs: pd.DataFrame) -> list[float]:
    """Its ``delta`` is a chord's spread. It ramps the pedal between messages, where we hold it."""
    theirs = theirs.filter(like=".").assign(score_id=theirs["id"].str.removesuffix("-1"))
    both = notes[notes["pass"] == 1].merge(theirs)
    chords = both.groupby("onset_quarter")["asynchrony_sec"]
    size = chords.transform("size")
    spread = (chords.transform("max") - chords.transform("min")) * (size - 1) / size
    same_spread = (spread - both["asynchrony_feature.delta"]).abs() < SAME_SEC
    moves = aligned.performance.pedals[aligned.performance.pedals["pedal"] == SUSTAIN]
    rests = np.interp(both["onset_sec"], moves["time_sec"], moves["depth"]) == both["pedal"]
    same_depth = (both["pedal"] - both["pedal_feature.onset_value"]).abs() < 0.5
    return [same_spread[chords.transform("count") == size].mean(), same_depth[rests].mean()]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chosen = sys.argv[1:] or ["asap", "realigned", "vienna", "partitura"]
    header = ["Performance", "Strikes with a row", "Pedal as in mido", "Beats within 50 ms"]
    if "asap" in chosen:
        print_table("ASAP's match files", header, asap_rows(realign=False))
    if "realigned" in chosen:
        print_table("ASAP, aligned anew", header, asap_rows(realign=True))
    if "vienna" in chosen:
        print_table("The melody, medians", ["Work", "Lead in ms", "Balance"], vienna_rows())
    if "partitura" in chosen:
        header = ["Performance", "Same spread", "Same resting pedal"]
        print_table("Against partitura", header, partitura_rows())
