"""Each tune's nearest, by the openings of the melodies as a features table spells them."""

from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.folk.motifs.lines import DEGREES, typed_length
from musicrules.folk.similarity.fingerprint import FREE, NOTE, Fingerprint
from musicrules.report.subject import Sheet, grouped
from musicrules.tables.motifs import PHRASE_END

MAX_FAMILIES, MAX_VARIANTS = 6, 4
MAX_TUNES, NEAREST, _OPENING_NOTES = 5000, 3, 40
_TICKS_A_BEAT, _CANDIDATES = 48, 60
_LINES = ["melody_degrees", "melody_intervals", "melody_rhythm"]


class Melody(NamedTuple):
    """A table's row, with its first notes' semitones from the final and lengths in ticks."""

    row: int
    pitches: np.ndarray
    ticks: np.ndarray


def variant_families(sheet: Sheet) -> list[np.ndarray]:
    """Give the rows of the largest groups of variants."""
    if "variant_group" not in sheet.frame:
        return []
    groups = sheet.frame.groupby("variant_group", observed=True).indices.values()
    families = [np.asarray(rows) for rows in groups if len(rows) > 1]
    return sorted(families, key=len, reverse=True)[:MAX_FAMILIES]


def neighbourhoods(sheet: Sheet, labels: pd.Series | None) -> list[dict[str, Any]]:
    """Give each tune's name, opening and nearest, as places in this list. Its variants lead."""
    families, names = grouped(sheet.column("variant_group"))
    families = np.where(families < len(names), families, ~np.arange(len(families)))
    melodies = _melodies(sheet.frame, families)
    if len(melodies) < 2:
        return []
    rows = np.array([melody.row for melody in melodies])
    found = _nearest(melodies).tolist()
    members = pd.Series(families[rows]).groupby(families[rows]).indices
    titles, files = sheet.tune_names
    classes = [""] * len(families) if labels is None else labels.astype(object).fillna("").tolist()
    tunes = []
    for at, (row, pitches, ticks) in enumerate(melodies):
        kin = [other for other in members[families[row]][: NEAREST + 1].tolist() if other != at]
        others = sorted(
            dict.fromkeys(found[at] + kin), key=lambda o: families[rows[o]] != families[row]
        )
        tunes.append(
            {"title": titles[row], "file": files[row], "label": classes[row]}
            | {"nearest": others[:NEAREST], "variants": min(len(kin), NEAREST)}
            | {"pitches": pitches.tolist(), "ticks": ticks.tolist()}
        )
    return tunes


def _nearest(melodies: list[Melody]) -> np.ndarray:
    """Align each opening with those that share most rare runs of three degrees with it.

    The search of `similar` is more thorough, but would take longer than the rest of the report.
    """
    from musicrules.folk.similarity.aligning import similarities  # it loads Numba
    from musicrules.folk.similarity.lines import lines_of

    count, wanted = len(melodies), min(_CANDIDATES, len(melodies) - 1)
    holds = np.zeros((count, len(DEGREES) ** 3), np.float32)
    for at, melody in enumerate(melodies):
        moving = melody.pitches[np.diff(melody.pitches, prepend=99) != 0] % 12
        holds[at, 144 * moving[:-2] + 12 * moving[1:-1] + moving[2:]] = 1
    holds = holds[:, holds.sum(axis=0) > 1]
    holds *= np.log1p(count / holds.sum(axis=0))
    holds /= np.linalg.norm(holds, axis=1, keepdims=True).clip(1e-9)
    shared = holds @ holds.T
    np.fill_diagonal(shared, -1)
    others = np.array([np.sort(row.argpartition(-wanted)[-wanted:]) for row in shared])
    lines, own = lines_of([*map(_fingerprint, melodies)]), np.repeat(np.arange(count), wanted)
    scores = similarities(lines, own, others.ravel(), 1).reshape(others.shape)
    return np.take_along_axis(others, np.argsort(-scores, axis=1, kind="stable")[:, :NEAREST], 1)


def _melodies(frame: pd.DataFrame, families: np.ndarray) -> list[Melody]:
    """Of too many tunes, those with variants are kept, and others at random."""
    if not set(_LINES) <= set(frame):
        return []
    _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
    chances = np.random.default_rng(0).random(len(sizes)) + (sizes == 1)
    rows = np.sort(chances[family].argsort(kind="stable")[:MAX_TUNES])
    spelt = frame[_LINES].iloc[rows].set_axis(rows).dropna().astype(str)
    return [melody for line in spelt.itertuples() if (melody := _melody(*line))]


def _melody(row: int, degrees: str, intervals: str, rhythm: str) -> Melody | None:
    """The intervals were rounded one by one, so they give only the octave of each degree."""
    try:
        classes = np.array([DEGREES.index(word) for word in _words(degrees)])
        moves = np.array([0, *map(int, _words(intervals)[: _OPENING_NOTES - 1])])
        ticks = np.array([*map(_ticks, _words(rhythm))])
    except (ValueError, MusicRulesError):  # somebody has edited the cell
        return None
    if not len(classes) == len(moves) == len(ticks):
        return None
    steps = np.diff(classes, prepend=classes[0])
    pitches = classes[0] + (steps + 12 * np.round((moves - steps) / 12).astype(int)).cumsum()
    octave = (int(np.median(pitches)) + 3) // 12
    return Melody(row, (pitches - 12 * octave).clip(-48, 48), ticks)


def _words(line: str) -> list[str]:
    return line.replace(PHRASE_END, "").split(maxsplit=_OPENING_NOTES)[:_OPENING_NOTES]


@cache
def _ticks(word: str) -> int:
    return max(round(_TICKS_A_BEAT * (typed_length(word) if word != "0" else Fraction())), 1)


def _fingerprint(melody: Melody) -> Fingerprint:
    """The lines have no bars, so long notes stand in for the strong ones."""
    notes = np.zeros(len(melody.ticks), NOTE)
    notes["span_tick"], notes["pitch"] = melody.ticks, melody.pitches + 60
    notes["accent"] = FREE
    return Fingerprint(b"", notes)
