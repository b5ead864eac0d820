"""Invented scores, and recordings of them whose right alignment is known."""

from types import SimpleNamespace

import numpy as np
import pytest

from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import BAR, SCORE_NOTE, Score

QUARTER = 24
SCALE = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79]


def score_of(notes, bar_count, signs=None, endings=None, **more):
    """Make a score in 4/4 from (quarter, quarters long, pitch, staff, marks); ids count from n0."""
    bars = np.zeros(bar_count, BAR)
    bars["number"] = [str(row + 1) for row in range(bar_count)]
    bars["start_tick"], bars["length_tick"] = 4 * QUARTER * np.arange(bar_count), 4 * QUARTER
    bars["beats"], bars["beat_unit"], bars["times"], bars["mode"] = 4, 4, 2, ""
    for column, values in (("signs", signs), ("endings", endings)):
        for row, value in (values or {}).items():
            bars[column][row] = value
    rows = [
        (f"n{at}", 1, on // 4, on * QUARTER, long * QUARTER, key, 0, 1, line, line, marks, 0, "")
        for at, (on, long, key, line, marks) in enumerate(sorted(notes, key=lambda n: n[0]))
    ]
    return Score("piece.musicxml", QUARTER, np.array(rows, SCORE_NOTE), bars, **more)


def random_notes(bar_count, seed=0):
    """Eighth notes in C major over a bass in quarters."""
    random = np.random.default_rng(seed)
    tune = [(at / 2, 0.5, random.choice(SCALE), 1, 0) for at in range(8 * bar_count)]
    return tune + [(at, 1, random.choice(SCALE) - 24, 2, 0) for at in range(4 * bar_count)]


def compose(bar_count, seed=0, **more):
    return score_of(random_notes(bar_count, seed), bar_count, **more)


def play(score, route, warp=lambda quarter, staff: quarter / 2):
    """List (second, pitch, score id, pass) along a route of bars."""
    strikes, random = [], np.random.default_rng(1)
    for place, bar in enumerate(route):
        for note in score.notes[score.notes["bar"] == bar]:
            quarter = note["onset_tick"] / QUARTER + 4 * (place - bar)
            second = 1 + warp(quarter, note["staff"]) + random.normal(0, 0.008)
            strikes.append((second, note["pitch"], note["id"], route[: place + 1].count(bar)))
    return sorted(strikes)


def record(strikes):
    """Make a performance from strikes that start with (second, pitch)."""
    notes = [(second, second + 0.2, pitch, 64) for second, pitch, *_ in sorted(strikes)]
    return Performance("take.mid", np.array(notes, PERFORMED_NOTE))


def found(alignment):
    """List an alignment's matches in the form that ``play`` gives."""
    played = alignment.performance.notes[alignment.matches["performance_row"]]
    written = alignment.score.notes[alignment.matches["score_row"]]
    columns = (played["onset_sec"], played["pitch"], written["id"], written["pass"])
    return sorted(zip(*columns, strict=True))


@pytest.fixture(scope="session")
def studio():
    tools = (score_of, random_notes, compose, play, record, found)
    return SimpleNamespace(**{tool.__name__: tool for tool in tools})
