"""Find the music behind a row of a table."""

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
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.unfolding import as_played
from musicrules.theory.bars import tune_score

_SAME_TIME_SEC = 0.002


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
        return tune_score(extract_melody(music, track=track))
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

    return align_notes(read_score(_read(score)), read_performance(music))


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
