"""Tell from the files themselves whether a collection holds performances or tunes."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from musicrules.collection.alignment_files import tables_in
from musicrules.collection.discovery import find_sources
from musicrules.collection.pairing import pair_files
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


def holds_performances(given: list[Any]) -> bool:
    """Tell recordings with their scores from tunes, refusing piano recordings without a score."""
    with warnings.catch_warnings(action="ignore"):  # whatever reads the files says it
        sources = find_sources(given, MUSIC_SUFFIXES)
        if any(
            s.holds in ("match", "recording") or isinstance(s.music, Alignment) for s in sources
        ):
            return True
        midi = [source for source in sources if _is_midi(source)]
        if not midi:
            return not any(s.path or s.music for s in sources) and any(
                map(tables_in, _folders(given))
            )
        sample = midi[:: -(-len(midi) // _LOOKED_AT)]
        played = [source for source in sample if _is_played(source)]
        if not played:
            return False
        paired = {p.file for p in pair_files(sources, realign=False) if p.score}
    if 2 * sum(source.file in paired for source in played) > len(played):
        return 4 * len(played) >= len(sample) or any(map(_is_piano_playing, played))
    if 2 * sum(map(_is_piano_playing, played)) <= len(sample):
        return False
    if paired:
        return True
    raise MusicRulesError(
        f"{played[0].file} and its like are piano recordings, but no score goes with them; give "
        "the scores too, or --kind tunes to study their melodies as tunes"
    )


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
