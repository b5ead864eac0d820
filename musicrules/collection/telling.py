"""Tell from the files themselves whether a collection holds performances or tunes."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from musicrules.collection.alignment_files import tables_in
from musicrules.collection.discovery import find_sources
from musicrules.collection.pairing import pair_files, stem_key, stem_prefixes
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.formats.sources import read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.tables.io import READABLE_SUFFIXES

_LOOKED_AT = 15  # MIDI files, spread over the collection
_CHORD_SEC = 0.04
_PIANO_CHORDS, _PIANO_RANGE, _PIANO_VELOCITIES = 0.1, 30, 20

_Item = TypeVar("_Item")


def holds_performances(given: list[Any]) -> bool:
    """Tell recordings with their scores from tunes, refusing piano recordings without a score."""
    with warnings.catch_warnings(action="ignore"):  # whatever reads the files says it
        sources = find_sources(given, MUSIC_SUFFIXES)
        if not any(source.path or source.music is not None for source in sources):
            return any(map(tables_in, _folders(given)))
        if any(map(_is_performance, sources)):
            return True
        midi = [source for source in sources if _is_midi(source)]
        sample = _spread(midi)
        played = list(filter(_is_played, sample))
        # Without notation, pairing reads every file to find the scores.
        could_pair = midi and (len(midi) < len(sources) or 4 * len(played) >= len(sample))
        pieces = _spread(_paired(sources)) if could_pair else []
    if 2 * sum(map(_is_take, pieces)) > len(pieces):
        return True
    if 2 * sum(map(_is_piano_playing, played)) <= len(sample):
        return False
    if any(piece.score for piece in pieces):
        return True
    raise MusicRulesError(
        f"{played[0].file} seems to be a piano recording, but no score goes with it; give the "
        "scores too, or --kind tunes to study such files as tunes"
    )


def _spread(items: list[_Item]) -> list[_Item]:
    return items[:: len(items) // _LOOKED_AT + 1]


def _paired(sources: list[Source]) -> list[PerformanceFiles]:
    try:
        return pair_files(sources, realign=False)
    except MusicRulesError:  # all are scores
        return []


def _is_performance(source: Source) -> bool:
    return source.holds in ("match", "recording") or isinstance(source.music, Alignment)


def _is_take(piece: PerformanceFiles) -> bool:
    """Tell a recording of a score from a tune that only lies beside one, or is its export."""
    take, score = piece.performance, piece.score
    if score is None:
        return False
    is_named_after = stem_key(score.file) in stem_prefixes(stem_key(take.file))
    is_filed_apart = is_named_after and score.folder != take.folder
    return is_filed_apart or _is_played(take) or _is_piano_playing(take)


def _is_midi(source: Source) -> bool:
    if source.music is not None:
        return not isinstance(source.music, Score)
    return source.holds == "sequence" and not source.problem


def _is_played(source: Source) -> bool:
    """A MIDI file that is readable, and not on a grid."""
    try:
        music = source.read()
    except MusicRulesError:
        return False
    try:
        read_score(music)
    except MusicRulesError:
        return True
    return False


def _is_piano_playing(source: Source) -> bool:
    """It has chords, the range of two hands, and a touch that varies."""
    try:
        notes = read_performance(source.read()).notes
    except MusicRulesError:
        return False
    return bool(
        len(np.unique(notes["velocity"])) >= _PIANO_VELOCITIES
        and np.ptp(notes["pitch"]) >= _PIANO_RANGE
        and (np.diff(notes["onset_sec"]) < _CHORD_SEC).mean() >= _PIANO_CHORDS
    )


def listed_files(frame: pd.DataFrame, folder: Path) -> list[list[Path]]:
    """Give the music files in each column of a table that names some, as seen from ``folder``."""
    found = []
    for _, cells in frame.items():
        names = cells.dropna() if cells.dtype.kind == "O" else cells[:0]
        if len(names) and any(map(_names_music, names[:_LOOKED_AT])):
            spelt = (name.strip().replace("\\", "/") for name in names if _names_music(name))
            found.append([folder / Path(name).expanduser() for name in spelt])
    return found


def _names_music(cell: object) -> bool:
    return isinstance(cell, str) and any(
        name.strip().lower().endswith(MUSIC_SUFFIXES) for name in (cell, cell.partition("#")[0])
    )


def tables_beside(given: Sequence[Any]) -> list[Path]:
    """List the tables that lie directly in the folders given."""
    files = (file for folder in _folders(given) for file in sorted(folder.iterdir()))
    return [f for f in files if f.suffix.lower() in READABLE_SUFFIXES and f.name[0] not in ".~"]


def _folders(given: Sequence[Any]) -> list[Path]:
    paths = (Path(item).expanduser() for item in given if isinstance(item, str | Path))
    return [path for path in paths if path.is_dir()]
