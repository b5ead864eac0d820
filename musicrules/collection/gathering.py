"""From what a user names to a list of performances, each with all the files that belong to it."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from musicrules.collection.alignment_files import (
    FoundTable,
    alignment_table,
    tables_in,
    with_alignments,
)
from musicrules.collection.discovery import find_sources
from musicrules.collection.manifest import Manifest
from musicrules.collection.pairing import pair_files
from musicrules.collection.performances import PerformanceFiles, named
from musicrules.errors import MusicRulesError, MusicRulesWarning, some, warn
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.tables.io import READABLE_SUFFIXES


class Gathered(NamedTuple):
    """The rows of the manifests are the first pieces."""

    pieces: list[PerformanceFiles]
    manifests: list[Manifest]


def gather_performances(given: list[Any], *, realign: bool, saved: bool = True) -> Gathered:
    """Pair and name the performances in files, folders and manifests.

    Unless ``realign``, each also gets its alignment table. Folders that hold nothing but such
    tables are known as such only if ``saved``.
    """
    manifests, files = [], []
    tables: list[FoundTable] = []
    for item in given:
        if not is_table(item):
            files.append(item)
        elif not isinstance(item, pd.DataFrame) and (table := alignment_table(item)):
            tables.append(table)
        else:
            manifests.append(Manifest(item, realign=realign))
    pieces = [piece for manifest in manifests for piece in manifest.pieces]
    if files or not given:
        with warnings.catch_warnings(action="ignore", category=MusicRulesWarning):  # said below
            held = {
                os.fspath(item): tables_in(item) for item in files if saved and _is_folder(item)
            }
        tables += [table for found in held.values() for table in found]
        sources = find_sources(files, MUSIC_SUFFIXES)
        sources = [source for source in sources if source.path or not held.get(source.file)]
        pieces += pair_files(sources, realign=realign)
    if realign and tables:
        names = some([table.source.file for table in tables])
        if not pieces:
            raise MusicRulesError(f"{names}: to align anew, give the scores and the recordings")
        warn(f"every piece is aligned anew, so these alignments are not used: {names}")
    if not realign:
        found = with_alignments(named(pieces), tables)
        pieces = [replace(new, name=old.name) for new, old in zip(found, pieces, strict=False)]
        pieces += found[len(pieces) :]
    return Gathered(named(pieces), manifests)


def with_defaults(
    pieces: list[PerformanceFiles], bar_offset: int, transcribed: bool | None = None
) -> list[PerformanceFiles]:
    """State these for every piece for which no manifest has."""
    if not isinstance(transcribed, bool | None):
        raise MusicRulesError(f"transcribed must be True, False or None, not {transcribed!r}")
    return [
        replace(
            piece,
            bar_offset=bar_offset if piece.bar_offset is None else piece.bar_offset,
            transcribed=transcribed if piece.transcribed is None else piece.transcribed,
        )
        for piece in pieces
    ]


def _is_folder(item: Any) -> bool:
    return isinstance(item, str | os.PathLike) and os.path.isdir(Path(item).expanduser())  # noqa: PTH112


def is_table(item: Any) -> bool:
    if isinstance(item, str | os.PathLike):
        return Path(item).suffix.lower() in READABLE_SUFFIXES and not _is_folder(item)
    return isinstance(item, pd.DataFrame)
