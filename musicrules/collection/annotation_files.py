"""Find the table of annotations, or of corrections of the melody, that goes with each score."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.pairing import stem_key, stem_prefixes
from musicrules.collection.performances import SCORE_STEMS, PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, ReadError, some, warn
from musicrules.tables import TABLE_SUFFIXES

Role = Literal["annotations", "melody_corrections"]


def with_tables(
    pieces: Sequence[PerformanceFiles], paths: Inputs, role: Role
) -> list[PerformanceFiles]:
    """Give each piece, as its ``role``, the table whose name starts with the stem of its score.

    Without a score the match file's stem counts, and for a score that is just called ``score`` its
    folder. One table for one score needs no such name.
    """
    what = role.replace("_", " ")
    tables = find_sources(paths, TABLE_SUFFIXES)
    for table in tables:
        if table.problem or table.member:
            raise ReadError(table.file, table.problem or f"unpack the {what} first")
    stems = [_score_name(piece.score or piece.performance) for piece in pieces]
    wanted, owned = set(stems), defaultdict(list)
    for table in tables:
        owner = stems[0] if len(tables) == len(wanted) == 1 else _owner(table, wanted)
        owned[owner].append(table)
    result = []
    for piece, stem in zip(pieces, stems, strict=True):
        found = owned.get(stem, [])
        if len(found) > 1:
            folder = (piece.score or piece.performance).folder
            found = [table for table in found if table.folder == folder] or found
        if len(found) > 1 and not getattr(piece, role):
            names = some([table.file for table in found])
            raise MusicRulesError(f"{piece.file} has several tables of {what}: {names}")
        own: dict[str, Any] = {role: getattr(piece, role) or next(iter(found), None)}
        result.append(replace(piece, **own))
    lacking = [piece.name for piece in result if not getattr(piece, role)]
    if len(lacking) == len(pieces):
        example = PurePath(stems[0]).name
        raise MusicRulesError(f"no table of {what} has a name that starts with {example!r}")
    if lacking:
        warn(f"pieces without {what}: {some(lacking, 10)}")
    used = {getattr(piece, role).path for piece in result if getattr(piece, role)}
    if unused := [table.file for table in tables if table.path not in used]:
        warn(f"tables of {what} that no piece was given: {some(unused, 10)}")
    return result


def _score_name(score: Source) -> str:
    """Give a score's stem or, if that says nothing, its folder's whole path."""
    stem = stem_key(score.source_file)
    return PurePath(score.source_file).parent.as_posix() if stem in SCORE_STEMS else stem


def _owner(table: Source, names: set[str]) -> str | None:
    stems = stem_prefixes(stem_key(table.file))
    if owner := next((stem for stem in stems if stem in names), None):
        return owner
    own, above = _words(stems[0]), set(_words(str(PurePath(table.source_file).parent)))
    fits = {}
    for folder in (name for name in names if "/" in name):
        parts = PurePath(folder).parts
        endings = (_words("/".join(parts[start:])) for start in range(len(parts)))
        # 1-1 is not of the folder 1.
        named = [
            e for e in endings if e == own[: len(e)] and not "".join(own[len(e) :][:1]).isdecimal()
        ]
        if any(named) or (stems[0] in SCORE_STEMS and table.folder == parts[-1]):
            fits[folder] = max(map(len, named), default=0), len(above & set(_words(folder)))
    best = sorted(folder for folder, fit in fits.items() if fit == max(fits.values()))
    if len(best) > 1:
        folders = some(["/".join(PurePath(folder).parts[-3:]) for folder in best])
        cause = f"its name fits several scores ({folders}); start it with their folders' names"
        raise ReadError(table.file, cause)
    return next(iter(best), None)


def _words(name: str) -> list[str]:
    """Split a name so that ``01-1`` and ``1_1`` are alike."""
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", name.casefold())]
