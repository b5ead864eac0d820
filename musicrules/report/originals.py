"""Find the music behind a row of a table."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.collection.discovery import find_again, find_sources
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, MusicRulesWarning, ReadError
from musicrules.files.atomic import PathLike
from musicrules.files.gate import outside_run
from musicrules.files.places import Namesakes, Places, is_there
from musicrules.folk.melody import extract_melody
from musicrules.formats.headers import read_header
from musicrules.formats.registry import MUSIC_SUFFIXES, content_of
from musicrules.formats.sources import Blob, Music, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.renumbering import bar_number, renumbered
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.tune import Tune
from musicrules.model.unfolding import as_played
from musicrules.pipelines.aligning import align_files
from musicrules.tables import TABLE_SUFFIXES
from musicrules.tables.paths import PATH_COLUMNS
from musicrules.theory.bars import tune_score
from musicrules.theory.timeline import span_at

WHERE_NOW = "name the folder that holds the music with --music (in Python, music=)"
_TAKEN_TRACK = re.compile(r"took track (\d+)")
_SAME_TIME_SEC = 0.002
_NEAR_SEC = 2.0  # a beat's time lies between the strikes around it, even in a spread chord


class Passage(NamedTuple):
    """A row's performance, the rows of its score's notes to mark, and the bars that it lies in."""

    alignment: Alignment
    marked: list[int]
    bars: range


def cell(row: Any, name: object) -> str:
    """A row's text in a column; empty if either is missing."""
    return "" if pd.isna(row.get(name)) else str(row[name])


def with_music(frame: pd.DataFrame, music: PathLike | None) -> pd.DataFrame:
    """Point a table's paths to the files in the folder ``music``, or as seen from here."""
    find = _finder(music)
    columns = {}
    for name in PATH_COLUMNS:
        if name in frame:
            found = {path: find(str(path)) for path in frame[name].dropna().unique()}
            if any(path != new for path, new in found.items()):
                columns[name] = frame[name].map(found)
    return frame.assign(**columns) if columns else frame


def _finder(music: PathLike | None) -> Callable[[str], str]:
    if music is None:
        return Places(".").if_there
    with warnings.catch_warnings(action="ignore", category=MusicRulesWarning):
        sources = find_sources(music, MUSIC_SUFFIXES)
        if not sources[0].path:
            raise ReadError(str(music), sources[0].problem)
        tables = [table for table in outside_run(_tables_in, music) if table.path]
    files = Namesakes(source.source_file for source in (*sources, *tables))
    return lambda path: files.meant_by(path) or path


def _tables_in(music: PathLike) -> list[Source]:
    return find_sources(music, TABLE_SUFFIXES)


class Originals:
    """Opens the files that rows name, each once.

    Attributes
    ----------
    wanted
        The performances that have been read, or are going to be.
    """

    def __init__(self, track: int | str | None = None) -> None:
        self._track = track
        self.wanted: set[str] = set()
        self._tune: tuple[tuple[str, str], Music] | None = None
        self._aligned: dict[tuple[str, str, str, bool], Alignment] = {}
        self._scores: dict[str, Score] = {}

    def passage(self, row: Any) -> Passage:
        """Find an expression table's row: a note or, with an ``end_quarter``, a stretch."""
        source, score = cell(row, "source_file"), cell(row, "score_file")
        if not cell(row, "score_id") or not cell(row, "pass"):
            raise ReadError(source, "the table lacks its notes' score_id and pass")
        self.wanted.add(source)
        table = cell(row, "alignment_file")
        without_score = content_of(Path(source).suffix.lower()) == "match" and not is_there(score)
        # A table may have been aligned anew although it names a match file.
        for realign in (False,) if without_score else (False, True):
            if (key := (source, score, table, realign)) not in self._aligned:
                files = PerformanceFiles(_find(source), None if without_score else _find(score))
                stated = cell(row, "transcribed") == "yes"
                files = replace(
                    files, alignment=_find(table) if table else None, transcribed=stated
                )
                with warnings.catch_warnings(action="ignore", category=MusicRulesWarning):
                    whole = align_files(files, realign, self._scores).alignment
                self._aligned[key] = _numbered_as(row, whole)
            aligned = self._aligned[key]
            if found := (_find_span if cell(row, "end_quarter") else _find_note)(aligned, row):
                return found
        raise ReadError(source, "it has changed since the table was made")

    def tune(self, row: Any) -> Score:
        """Give the notation of a features table's row, on the track that its repairs name."""
        return notation(*self._music(row))

    def melody(self, row: Any) -> Tune:
        """Give the melody that the features of such a row describe."""
        music, track = self._music(row)
        return extract_melody(
            music if isinstance(music, MidiSequence) else read_score(music), track=track
        )

    def _music(self, row: Any) -> tuple[Music, int | str | None]:
        place = cell(row, "source_file"), cell(row, "file")
        if self._tune is None or self._tune[0] != place:
            self._tune = place, _find(*place).read()
        taken = _TAKEN_TRACK.search(cell(row, "repairs"))
        return self._tune[1], self._track or (int(taken[1]) if taken else None)


def notation(music: Music, track: int | str | None = None) -> Score:
    """Give a score as played or, of a MIDI file, the melody that its features describe."""
    if not isinstance(music, MidiSequence):
        return as_played(read_score(music))
    try:
        return tune_score(extract_melody(music, track=track))
    except ReadError as error:  # its advice to skip quantising gives nothing to engrave
        raise ReadError(error.file, error.cause) from None


def header_of(path: str) -> dict[str, str]:
    """Give what a file states of itself; nothing if it has moved or cannot be read."""
    try:
        source = replace(_find(path), tune=None)
        return read_header(Blob(PurePath(source.member or source.path).name, source.read_bytes()))
    except MusicRulesError:
        return {}


def _find(path: str, file: str = "") -> Source:
    if not is_there(path):
        raise ReadError(
            path or "the row", f"the file has moved; {WHERE_NOW}" if path else "it names no file"
        )
    return find_again(path, file)


def _numbered_as(row: Any, aligned: Alignment) -> Alignment:
    """Number the bars as a row does, whose table may have been made with an offset."""
    score = aligned.score
    if not cell(row, "onset_quarter"):
        return aligned
    tick = np.round([row["onset_quarter"] * score.ticks_per_quarter], 2)
    own = bar_number(score.bars["number"][span_at(score.bars["start_tick"], tick)[0]])
    if own is None or (stated := bar_number(cell(row, "bar"))) is None:
        return aligned
    return replace(aligned, score=renumbered(score, stated - own))


def _find_note(aligned: Alignment, row: Any) -> Passage | None:
    """Find a note by id and pass, provided that its pitch and its strike are still the row's."""
    notes = aligned.score.notes
    same = (notes["id"] == cell(row, "score_id")) & (notes["pass"] == row["pass"])
    found = np.flatnonzero(same & (notes["pitch"] == row.get("pitch", notes["pitch"])))
    if not len(found):
        return None
    if cell(row, "onset_sec"):
        is_unison = np.all(
            [notes[n] == notes[n][found[0]] for n in ("onset_tick", "pitch")], axis=0
        )
        matches = aligned.matches[is_unison[aligned.matches["score_row"]]]
        struck = aligned.performance.notes["onset_sec"][matches["performance_row"]]
        if not (np.abs(struck - row["onset_sec"]) < _SAME_TIME_SEC).any():
            return None
    bar = int(notes["bar"][found[0]])
    return Passage(aligned, [int(found[0])], range(bar, bar + 1))


def _find_span(aligned: Alignment, row: Any) -> Passage | None:
    """Find a stretch by its score time, provided that its bar and its time are still the row's.

    All its notes are marked or, in more than a bar, those at its two ends.
    """
    score, matches = aligned.score, aligned.matches
    if not cell(row, "onset_quarter"):
        raise ReadError(cell(row, "source_file"), "the table lacks onset_quarter")
    quarters = np.array([row["onset_quarter"], row["end_quarter"]], float)
    start, stop = (quarters * score.ticks_per_quarter).round(3)
    first, last = span_at(score.bars["start_tick"], np.array([start, stop - 1e-3])).tolist()
    if cell(row, "bar") not in ("", score.bars["number"][first]):
        return None
    ticks = score.notes["onset_tick"]
    struck = aligned.performance.notes["onset_sec"][matches["performance_row"]]
    if cell(row, "onset_sec"):
        before = struck[ticks[matches["score_row"]] <= start]
        after = struck[ticks[matches["score_row"]] >= start]
        earliest, latest = before.max(initial=-np.inf), after.min(initial=np.inf)
        if (
            not min(earliest, latest) - _NEAR_SEC
            <= row["onset_sec"]
            <= max(earliest, latest) + _NEAR_SEC
        ):
            return None
    inside = np.flatnonzero((ticks >= start) & (ticks < stop))
    if last > first and len(inside):
        inside = inside[np.isin(ticks[inside], ticks[inside[[0, -1]]])]
    return Passage(aligned, inside.tolist(), range(first, max(first, last) + 1))
