"""A manifest: a table with one row a performance, which names its files and describes it."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from musicrules.collection.discovery import find_sources
from musicrules.collection.pairing import ScoreFinder, with_problem
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.collection.user_tables import TableLike, UserTable, whole_number
from musicrules.errors import ReadError
from musicrules.files.places import shareable
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.tables import EMPTY_SIGNS
from musicrules.tables.io import READABLE_SUFFIXES

_HEADERS = {
    "score": ("score", "score_file", "score_path", "xml_score", "musicxml"),
    "performance": (
        *("performance", "performance_file", "performance_path", "midi_performance"),
        *("recording", "midi", "midi_file", "file", "path"),
    ),
    "match": (
        "match",
        "match_file",
        "match_path",
    ),
    "alignment": ("alignment", "alignment_file", "note_alignments", "note_alignment"),
    "annotations": ("annotations",),
    "melody_corrections": ("melody_corrections",),
    "piece": ("piece",),
    "bar_offset": ("bar_offset",),
    "transcribed": ("transcribed",),
}
_SETTINGS = ("melody_part", "melody_staff", "melody_voice", "global_tempo")
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


class Manifest:
    """``pieces`` has one piece a row. Paths are relative to the manifest's own folder."""

    def __init__(self, table: TableLike, *, realign: bool) -> None:
        self._table = UserTable(table, "the manifest")
        given_here = isinstance(table, pd.DataFrame)
        self._folder = Path() if given_here else Path(table).expanduser().parent
        self._columns = {role: self._table.first_of(names) for role, names in _HEADERS.items()}
        if not any(self._columns[role] for role in ("performance", "match", "alignment")):
            found = ", ".join(self._table.cells)
            cause = f"a manifest needs columns score and performance, or match; this has {found}"
            raise ReadError(self._table.name, cause)
        self._finder = ScoreFinder()
        self.pieces = [
            with_problem(self._piece(row, realign), realign=realign)
            for row in range(len(self._table.rows))
        ]

    def metadata(self) -> pa.Table:
        """Give the other columns, in the order of ``pieces``."""
        rows = range(len(self.pieces))
        columns = self._table.metadata(rows, without=(*self._columns.values(), *_SETTINGS))
        return pa.table({"piece": [piece.name for piece in self.pieces], **columns})

    def _piece(self, row: int, realign: bool) -> PerformanceFiles:
        score, recording, match, annotations = (
            self._source(row, role) for role in ("score", "performance", "match", "annotations")
        )
        place = f"{Path(self._table.name).name}, row {self._table.rows[row]}"
        table = self._source(row, "alignment")
        if table and table.suffix not in READABLE_SUFFIXES:
            match, table = match or table, None
        if table and table.problem and self._columns["alignment"] == "note_alignments":
            table = None  # ASAP's list also names files that were never made or not fetched
        performance = (recording or match) if realign else (match or recording)
        performance = performance or Source(place, problem="it names no performance")
        if score is None and (match or performance).holds == "match":
            score = self._finder.for_match(match or performance)
        stated = {name: whole_number(self._cell(row, name) or "") for name in _SETTINGS}
        overrides = tuple(
            (name, int(text) if text.isdecimal() else text) for name, text in stated.items() if text
        )
        name = self._cell(row, self._columns["piece"]) or ""
        piece = PerformanceFiles(performance, score, name, annotations, overrides)
        piece = replace(piece, melody_corrections=self._source(row, "melody_corrections"))
        if not realign:
            at_hand = recording if match and recording and not recording.problem else None
            piece = replace(piece, recording=at_hand, alignment=table)
        return replace(piece, bar_offset=self._offset(row), transcribed=self._transcribed(row))

    def _offset(self, row: int) -> int | None:
        cell = (self._cell(row, "bar_offset") or "").replace("\N{MINUS SIGN}", "-")
        found = re.fullmatch(r"([-+]?\d{1,9})([.,]0+)?", cell)
        if cell and not found:
            raise self._table.error(row, f"bar_offset must be a whole number, not {cell!r}")
        return int(found[1]) if found else None

    def _transcribed(self, row: int) -> bool | None:
        cell = whole_number(self._cell(row, "transcribed") or "").lower()
        if cell and cell not in _YES + _NO:
            raise self._table.error(row, f"transcribed must be yes, no or empty, not {cell!r}")
        return cell in _YES if cell else None

    def _cell(self, row: int, column: str | None) -> str | None:
        cell = self._table.cells[column][row] if column in self._table.cells else None
        return None if cell in EMPTY_SIGNS else cell

    def _source(self, row: int, role: str) -> Source | None:
        typed = self._cell(row, self._columns[role])
        if not typed:
            return None
        name = shareable(typed, kept=2)
        path = _as_on_disk(self._folder / Path(typed.replace("\\", "/")).expanduser())
        found = find_sources(path, MUSIC_SUFFIXES)
        if len(found) > 1:
            return Source(name, problem=f"this is {len(found)} pieces, and one is needed")
        return replace(found[0], file=name)


def _as_on_disk(path: Path) -> Path:
    """Allow for another letter case or form of accents, as Windows and macOS would."""
    with suppress(OSError):
        if not path.exists() and path.name:
            folder = _as_on_disk(path.parent)
            alike = [entry for entry in folder.iterdir() if _key(entry) == _key(path)]
            return alike[0] if len(alike) == 1 else folder / path.name
    return path


def _key(path: Path) -> str:
    return unicodedata.normalize("NFC", path.name).casefold()
