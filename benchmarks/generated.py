"""Seeded inputs of any size: piano pieces with a recording, and tables with planted rules."""

from pathlib import Path

import numpy as np
import pandas as pd

from musicrules.formats.midi.writer import performance_bytes
from musicrules.model.performance import PERFORMED_NOTE, Performance

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_RHYTHMS = [(1, 1, 1, 1), (2, 2), (2, 1, 1), (1, 1, 2), (3, 1), (4,)]  # sixteenths in a beat


def _note(degree: int, sixteenths: int, staff: int) -> str:
    pitch = f"<step>{'CDEFGAB'[degree % 7]}</step><octave>{degree // 7}</octave>"
    place = f"<voice>{staff}</voice><staff>{staff}</staff>"
    return f"<note><pitch>{pitch}</pitch><duration>{sixteenths}</duration>{place}</note>"


def write_piece(stem: Path, bars: int, seed: int = 0) -> None:
    """Write STEM.musicxml and STEM.mid: two hands, about 18 notes a bar, played with rubato."""
    random = np.random.default_rng(seed)
    measures, notes, degree = [], [], 35
    for bar in range(bars):
        right, at = "", 16 * bar
        for length in (length for k in random.integers(6, size=4) for length in _RHYTHMS[k]):
            degree = int(np.clip(degree + random.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3]), 29, 42))
            right += _note(degree, length, 1)
            notes.append((at, length, degree))
            at += length
        bass = (random.integers(16, 23) + np.tile([0, 4, 2, 4], 2)).tolist()
        notes += [(16 * bar + 2 * k, 2, low) for k, low in enumerate(bass)]
        left = "".join(_note(low, 2, 2) for low in bass)
        head = "<attributes><divisions>4</divisions><time><beats>4</beats><beat-type>4</beat-type></time></attributes>"  # noqa: E501
        body = f"{head * (bar == 0)}{right}<backup><duration>16</duration></backup>{left}"
        measures.append(f'<measure number="{bar + 1}">{body}</measure>')
    parts = '<part-list><score-part id="P"><part-name>Piano</part-name></score-part></part-list>'
    score = f'<score-partwise>{parts}<part id="P">{"".join(measures)}</part></score-partwise>'
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".musicxml").write_text(score)
    stem.with_suffix(".mid").write_bytes(performance_bytes(_played(np.array(notes), random)))


def _played(notes: np.ndarray, random: np.random.Generator) -> Performance:
    starts, lengths, degrees = notes.T
    steps = np.arange(starts.max() + 1)
    rubato = (1 + 0.2 * np.sin(steps / 20)) * random.lognormal(0, 0.05, len(steps))
    # Two habits for the learners to find: upbeat sixteenths are held back, and eighths are short.
    spans = 0.13 * rubato * np.where(steps % 4 == 3, 1.15, 1)
    held = random.uniform(0.7, 1.1, len(notes)) - 0.3 * (lengths == 2)
    played = np.empty(len(notes), PERFORMED_NOTE)
    played["onset_sec"] = (1 + np.cumsum(spans) - spans)[starts] + random.normal(
        0, 0.008, len(notes)
    )
    played["offset_sec"] = played["onset_sec"] + 0.13 * lengths * held
    played["pitch"] = 12 * (degrees // 7 + 1) + _SCALE[degrees % 7]
    played["velocity"] = random.normal(degrees + 30, 6)
    return Performance("generated", played[random.random(len(notes)) > 0.01])


def write_table(path: Path, rows: int, columns: int, seed: int = 0) -> None:
    """Write a CSV table, a third numeric, whose class follows three noisy rules."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            f"a{k}": random.choice(list("pqrs"), rows)
            if k % 3
            else random.normal(size=rows).round(2)
            for k in range(columns)
        }
    )
    planted = table.eval("(a0 > 0.5 & a1 == 'p') | (a2 == 'q' & a4 == 'r') | (a3 < -1 & a6 > 0)")
    table["class"] = np.where(random.random(rows) < np.where(planted, 0.9, 0.1), "yes", "no")
    table.to_csv(path, index=False)
