"""Read the tables in which a user corrects the melody, and give each piece its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from musicrules.collection.annotation_files import with_tables
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.user_tables import TableLike, UserTable, whole_number
from musicrules.errors import MusicRulesError, ReadError, failure, some, warn
from musicrules.expression.melody.corrections import Correction
from musicrules.expression.melody.voices import Place
from musicrules.tables import EMPTY_SIGNS

_HEADERS = {
    "id": ("id", "score_id", "note_id"),
    "bars": ("bars", "bar", "from_bar", "measures", "measure"),
    "to_bar": ("to_bar",),
    "part": ("part",),
    "staff": ("staff",),
    "voice": ("voice",),
    "pass": ("pass",),
    "melody": ("melody", "is_melody", "action"),
}
_REMARKS = ("comment", "comments", "remark", "remarks")
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x", "add"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0", "remove"), False)
_BARS = re.compile(r"(\d{1,9})(?:\s*(?:[-\N{EN DASH}\N{EM DASH}]|to)\s*(\d{1,9}))?")


def read_corrections(source: TableLike) -> tuple[Correction, ...]:
    """Read a table whose rows each name a note, or bars with a staff or voice."""
    table = UserTable(source, "the melody's corrections")
    columns = {role: table.first_of(names) for role, names in _HEADERS.items()}
    unknown = [name for name in table.cells if name not in (*columns.values(), *_REMARKS)]
    # An unknown column may be the one that says which rows remove notes.
    if unknown and not columns["melody"]:
        known = "id, bars, part, staff, voice, pass, melody and comment"
        raise ReadError(table.name, f"unknown column {unknown[0]!r}; corrections can have {known}")
    if unknown:
        warn(f"these columns of {table.name} are not used: {some(unknown)}")
    for name in "work", "piece":
        if len(set(table.cells.get(name, ()))) > 1:
            raise ReadError(table.name, f"its rows are of more than one {name}; give each a table")
    corrections = []
    for position, row in enumerate(table.rows):
        typed = {role: table.cells[name][position] for role, name in columns.items() if name}
        cells = {
            role: whole_number(cell.strip()) if cell and cell not in EMPTY_SIGNS else ""
            for role, cell in typed.items()
        }
        try:
            corrections.append(_correction(cells, f"{Path(table.name).name}, row {row}"))
        except MusicRulesError as error:
            raise table.error(position, str(error)) from None
    return tuple(corrections)


def _correction(cells: dict[str, str], origin: str) -> Correction:
    answer = cells.get("melody", "yes").lower()
    if answer not in _ANSWERS:
        raise MusicRulesError(f"melody must be yes or no, not {answer!r}")
    is_melody, turn = _ANSWERS[answer], _count(cells, "pass") or 0
    if cells.get("id"):
        return Correction(origin, is_melody, cells["id"], turn=turn)
    place = Place(cells.get("part") or None, _count(cells, "staff"), _count(cells, "voice"))
    bars = _bars(cells.get("bars", ""), cells.get("to_bar", ""))
    if not any(place) and (is_melody or not bars):
        raise MusicRulesError("give a note's id, or bars with the part, staff or voice")
    return Correction(origin, is_melody, "", bars, place, turn)


def _count(cells: dict[str, str], name: str) -> int | None:
    text = cells.get(name)
    if text and not re.fullmatch("0*[1-9][0-9]{0,3}", text):
        raise MusicRulesError(f"{name} must be a number from 1, not {text!r}")
    return int(text) if text else None


def _bars(text: str, last: str) -> tuple[tuple[int, int], ...]:
    text += f"-{last}" if last else ""
    ranges = []
    for entry in re.split("[,;]", text) if text else ():
        found = _BARS.fullmatch(entry.strip())
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise MusicRulesError(
                f"bars must be such as 5 or 5-12, not {text!r}; "
                "if a spreadsheet makes dates of them, write 5 to 12"
            )
        ranges.append((int(found[1]), int(found[2] or found[1])))
    return tuple(ranges)


def with_melody_corrections(
    pieces: Sequence[PerformanceFiles], given: Any
) -> list[PerformanceFiles]:
    """Read each piece's corrections into its settings: its manifest's, else those ``given``.

    They are thus part of its stamp. A table that cannot be read fails only its own pieces.
    """
    common = read_corrections(given) if isinstance(given, pd.DataFrame) else ()
    if given is not None and not common:
        pieces = with_tables(pieces, given, "melody_corrections")
    if given is not None:
        _refuse_namesakes(pieces, common=bool(common))
    read = cache(read_corrections)

    def corrected(piece: PerformanceFiles) -> PerformanceFiles:
        table = piece.melody_corrections
        try:
            rows = read(table.path or table.file) if table else common
        except MusicRulesError as error:
            assert table is not None
            problem = f"its melody's corrections {failure(table.file, error)}"
            return replace(piece, problem=piece.problem or problem)
        stated = (*piece.overrides, ("corrected_melody", rows))
        return replace(piece, overrides=stated) if rows else piece

    return [corrected(piece) for piece in pieces]


def _refuse_namesakes(pieces: Sequence[PerformanceFiles], *, common: bool) -> None:
    """Ids and bar numbers fit any score, so one table must not reach two by their name alone."""
    first_of: dict[str | None, PerformanceFiles] = {}
    for piece in pieces:
        table, score = piece.melody_corrections, piece.score
        if score and (table or common):
            other = first_of.setdefault(table.path if table else None, piece).score
            if other and other.size != score.size:
                raise MusicRulesError(
                    f"one table of corrections would go to {other.file} and {score.file}; "
                    "name each score's table in a manifest"
                )
