"""Find the music behind a row of a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from musicrules.collection.discovery import MUSIC_SUFFIXES, find_again
from musicrules.errors import MismatchError, ReadError
from musicrules.folk.melody import extract_melody
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import Music, read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import BAR, SCORE_NOTE, Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.tune import Tune
from musicrules.model.unfolding import as_played
from musicrules.report.engraving.pitches import respelled

_SAME_TIME_SEC = 0.002
_MOST_TUNE_BARS = 2000


def cell(row: Any, name: object) -> str:
    """A row's text in a column; empty if either is missing."""
    return "" if pd.isna(row.get(name)) else str(row[name])


def is_there(path: str) -> bool:
    """Tell whether a path names a music file that exists, or one within an archive that does."""
    try:
        places = (Path(path), *Path(path).parents)
        return places[0].suffix.lower() in MUSIC_SUFFIXES and any(p.is_file() for p in places)
    except (OSError, ValueError):
        return False


class Originals:
    """Opens the files that rows name, each once."""

    def __init__(self, track: int | str | None = None) -> None:
        self._track = track
        self._alignments: dict[tuple[str, str, bool], Alignment] = {}

    def note(self, row: Any) -> tuple[Alignment, int]:
        """Give the performance of an expression table's row, and the row of its score's notes."""
        source, score = cell(row, "source_file"), cell(row, "score_file")
        if not cell(row, "score_id") or not cell(row, "pass"):
            raise ReadError(source, "the table lacks its notes' score_id and pass")
        score = score if is_there(score) or not source.lower().endswith(".match") else ""
        # A table may have been aligned anew although it names a match file.
        for realign in (False, True) if score else (False,):
            if (source, score, realign) not in self._alignments:
                self._alignments[source, score, realign] = _aligned(source, score, realign)
            aligned = self._alignments[source, score, realign]
            if (found := _find_note(aligned, row)) is not None:
                return aligned, found
        raise ReadError(source, "it has changed since the table was made")

    def tune(self, row: Any) -> Score:
        """Give the notation of a features table's row."""
        return notation(_read(cell(row, "source_file"), cell(row, "file")), self._track)


def notation(music: Music, track: int | str | None = None) -> Score:
    """Give a score as played or, of a MIDI file, the melody that its features describe."""
    if not isinstance(music, MidiSequence):
        return as_played(read_score(music))
    try:
        return respelled(_tune_score(extract_melody(music, track=track)))
    except ReadError as error:  # its advice to skip quantising gives nothing to engrave
        raise ReadError(error.file, error.cause.partition("; --no-quantize")[0]) from None


def _read(path: str, file: str = "") -> Music:
    if not is_there(path):
        raise ReadError(path or "the row", "the file has moved" if path else "it names no file")
    return find_again(path, file).read()


def _aligned(source: str, score: str, realign: bool) -> Alignment:
    music = _read(source)
    if isinstance(music, Alignment) and not realign:
        try:
            return join_score(music, read_score(_read(score))) if score else music
        except MismatchError:
            return music
    from musicrules.alignment.aligner import align_notes  # it loads Numba

    written = _read(score)
    aligned = align_notes(read_score(written), read_performance(music))
    from_midi = isinstance(written, MidiSequence)
    return replace(aligned, score=respelled(aligned.score)) if from_midi else aligned


def _find_note(aligned: Alignment, row: Any) -> int | None:
    """Find a note by id and pass, provided that its pitch and its strike are still the row's."""
    notes = aligned.score.notes
    same = (notes["id"] == cell(row, "score_id")) & (notes["pass"] == row["pass"])
    found = np.flatnonzero(same & (notes["pitch"] == row.get("pitch", notes["pitch"])))
    if not len(found):
        return None
    if cell(row, "onset_sec"):
        place = notes[["onset_tick", "pitch"]]
        matches = aligned.matches[place[aligned.matches["score_row"]] == place[found[0]]]
        struck = aligned.performance.notes["onset_sec"][matches["performance_row"]]
        if not (np.abs(struck - row["onset_sec"]) < _SAME_TIME_SEC).any():
            return None
    return int(found[0])


def _tune_score(tune: Tune) -> Score:
    """Put bar lines to a melody, numbered from 0 if it has an upbeat."""
    end = int((tune.notes["onset_tick"] + tune.notes["duration_tick"])[-1])
    metres, keys = tune.metres.tolist() or [(0, 4, 4)], tune.keys.tolist()
    rows: list[tuple[Any, ...]] = []
    start, lead = 0, tune.lead_tick
    while start < end and len(rows) < _MOST_TUNE_BARS:
        _, beats, unit = max((m for m in metres if m[0] <= start), default=metres[0])
        full = max(4 * tune.ticks_per_quarter * beats // unit - lead, 1)
        length = min([full, *(tick - start for tick, *_ in metres if tick > start)])
        _, fifths, minor = max((k for k in keys if k[0] <= start), default=(0, 0, False))
        number, mode = (
            str(len(rows) + (not tune.lead_tick)),
            "minor" if minor else "" if keys else None,
        )
        rows.append((number, start, length, lead, beats, unit, fifths, mode, 0, 0, 0))
        start, lead = start + length, 0
    bars, heard = np.array(rows, BAR), tune.notes[tune.notes["onset_tick"] < start]
    notes = np.zeros(len(heard), SCORE_NOTE)
    for name in ("onset_tick", "duration_tick", "pitch"):
        notes[name] = heard[name]
    notes["id"] = [f"n{number + 1}" for number in range(len(notes))]
    notes["bar"] = np.searchsorted(bars["start_tick"], notes["onset_tick"], "right") - 1
    for name in ("pass", "part", "staff", "voice"):
        notes[name] = 1
    route = tuple(range(len(bars)))
    return Score(
        tune.name, tune.ticks_per_quarter, notes, bars, route=route, metadata=tune.metadata
    )
