"""Find the table of annotations that goes with each score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.pairing import stem_key, stem_prefixes
from musicrules.collection.performances import PerformanceFiles
from musicrules.errors import MusicRulesError, ReadError, some, warn
from musicrules.tables import TABLE_SUFFIXES


def with_annotations(pieces: Sequence[PerformanceFiles], paths: Inputs) -> list[PerformanceFiles]:
    """Give each piece the table whose name starts with the stem of its score.

    Without a score the match file's stem counts. One table for one score needs no such name.
    """
    tables = find_sources(paths, TABLE_SUFFIXES)
    for table in tables:
        if table.problem or table.member:
            raise ReadError(table.file, table.problem or "unpack the annotations first")
    stems = [stem_key((piece.score or piece.performance).source_file) for piece in pieces]
    wanted, owned = set(stems), defaultdict(list)
    for table in tables:
        owner = next((stem for stem in stem_prefixes(stem_key(table.file)) if stem in wanted), None)
        owned[stems[0] if len(tables) == len(wanted) == 1 else owner].append(table)
    result = []
    for piece, stem in zip(pieces, stems, strict=True):
        found = owned.get(stem, [])
        if len(found) > 1:
            folder = (piece.score or piece.performance).folder
            found = [table for table in found if table.folder == folder] or found
        if len(found) > 1 and not piece.annotations:
            names = some([table.file for table in found])
            raise MusicRulesError(f"{piece.file} has several tables of annotations: {names}")
        result.append(replace(piece, annotations=piece.annotations or next(iter(found), None)))
    lacking = [piece.name for piece in result if not piece.annotations]
    if len(lacking) == len(pieces):
        raise MusicRulesError(f"no table of annotations has a name that starts with {stems[0]!r}")
    if lacking:
        warn(f"pieces without annotations: {some(lacking, 10)}")
    used = {piece.annotations.path for piece in result if piece.annotations}
    if unused := [table.file for table in tables if table.path not in used]:
        warn(f"tables of annotations that no piece was given: {some(unused, 10)}")
    return result
