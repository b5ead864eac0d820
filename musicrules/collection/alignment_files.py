"""Find the alignment tables that go with performances, so that a correction needs no option."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from musicrules.collection.asap import recording_stem
from musicrules.collection.discovery import find_again, find_sources
from musicrules.collection.link_lists import AlignmentTable
from musicrules.collection.listing import folder_files, on_disk
from musicrules.collection.pairing import ScoreFinder, stem_key, with_problem
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, some, warn
from musicrules.files.gate import note_inputs, outside_run
from musicrules.formats.registry import FORMAT_OF
from musicrules.tables import TABLE_SUFFIXES

ALIGNMENT_MARK = ".alignment"
"""What stands before the extension of a table that ``align`` saved in a folder."""


class FoundTable(NamedTuple):
    """An alignment table, and the paths of the files that it says it is of."""

    source: Source
    recording: str = ""
    score: str = ""


def alignment_table(path: Any, name: str = "") -> FoundTable | None:
    """Look into a table; None if it is no alignment, and its name does not say that it is one."""
    path = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 (as in discovery)
    source, stem = on_disk(name or path.name, str(path)), recording_stem(path)
    try:
        table = outside_run(lambda file: AlignmentTable(file, source.file), path)
        if table.is_alignment and not stem:
            return FoundTable(source, *map(table.stated_file, ("source_file", "score_file")))
    except MusicRulesError:
        pass  # reading it for its links will say why
    if stem:
        takes = (Path(f"{stem}{suffix}") for suffix in FORMAT_OF)
        return FoundTable(source, str(next(filter(Path.is_file, takes), "")))
    return FoundTable(source) if _is_marked(path) else None


def tables_in(folder: Any) -> list[FoundTable]:
    """List the tables below a folder that are named as ``align`` names them."""
    root = os.path.abspath(Path(folder).expanduser())  # noqa: PTH100
    files = sorted(folder_files(root), key=lambda source: source.file)
    found = (alignment_table(file.path, file.file) for file in files if _is_marked(Path(file.path)))
    return list(filter(None, found))


def with_alignments(
    pieces: Sequence[PerformanceFiles], tables: Sequence[FoundTable]
) -> list[PerformanceFiles]:
    """Give each piece its table: a manifest's, one of ``tables``, or one beside its recording.

    A table of a recording that is not among the pieces brings that recording in.
    """
    result, owned = list(pieces), defaultdict(list)
    owners: dict[str, list[int]] = defaultdict(list)
    for at, piece in enumerate(pieces):
        files = [file.source_file for file in (piece.performance, piece.recording) if file]
        names = {piece.name.casefold(), *map(stem_key, files)}
        for key in {*map(os.path.realpath, filter(None, files)), *names}:
            owners[key].append(at)
    for table in {table.source.path: table for table in tables}.values():
        place = table.recording and os.path.realpath(table.recording)
        if place and place not in owners and Path(place).is_file():
            owners[place].append(len(result))
            result.append(_stated_piece(table))
        named = next(filter(None, map(owners.get, filter(None, (place, *_names(table))))), [])
        named = named or [0] * (len(pieces) == len(tables) == 1)
        if len(named) == 1 or place in owners:
            for at in named:
                owned[at].append(table.source)
        else:
            cause = "its recording was not found; give the score's and the recording's paths too"
            result.append(PerformanceFiles(table.source, problem=cause))
    result = [_with_table(piece, owned[at]) for at, piece in enumerate(result)]
    note_inputs(piece.alignment.path for piece in result if piece.alignment)
    return result


def _is_marked(path: Path) -> bool:
    is_table = path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith(("~$", "."))
    return is_table and path.stem.lower().endswith(ALIGNMENT_MARK)


def _names(table: FoundTable) -> list[str]:
    """What the piece of a table may be called, for recordings that have moved."""
    name = str(Path(table.source.file).with_suffix("").as_posix()).casefold()
    name = name.removesuffix(ALIGNMENT_MARK)
    return [name, stem_key(table.recording), name.rpartition("/")[2]]


def _stated_piece(table: FoundTable) -> PerformanceFiles:
    recording = find_again(table.recording)
    if table.score:
        return PerformanceFiles(recording, find_sources(table.score)[0])
    return with_problem(
        PerformanceFiles(recording, ScoreFinder().for_match(recording)), realign=True
    )


def _with_table(piece: PerformanceFiles, given: list[Source]) -> PerformanceFiles:
    """Take the user's own table before the one that came with ASAP."""
    if piece.problem or (piece.alignment and not _is_asap(piece.alignment)):
        return piece
    beside = [] if given else list(_beside(filter(None, (piece.recording, piece.performance))))
    tables = list({table.path: table for table in given or beside}.values())
    tables = [table for table in tables if not _is_asap(table)] or tables
    if len(tables) > 1:
        names = some([table.file for table in tables])
        return replace(piece, problem=f"it has several alignment tables, so keep one: {names}")
    if tables and piece.score is None:
        warn(f"{tables[0].file} is not used, since the score of {piece.file} was not found")
        return piece
    if given and tables and _is_asap(tables[0]):  # asked for by name, so the match file has no say
        piece = replace(piece, performance=piece.recording or piece.performance, recording=None)
    return replace(piece, alignment=tables[0]) if tables else piece


def _is_asap(table: Source) -> bool:
    return recording_stem(Path(table.path)) is not None


def _beside(takes: Iterable[Source]) -> Iterator[Source]:
    for take in takes:
        if take.path and not take.member:
            path, shown = Path(take.path), take.file.rpartition("/")
            own = [f"{path.stem}{m}{s}" for m in (ALIGNMENT_MARK, "") for s in TABLE_SUFFIXES]
            for name in (*own, f"{path.stem}_note_alignments/note_alignment.tsv"):
                with suppress(OSError):
                    file, called = path.parent / name, shown[0] + shown[1] + name
                    if file.is_file() and (name not in own or alignment_table(file)):
                        yield on_disk(called, str(file))
