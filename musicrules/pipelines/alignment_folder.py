"""Align a collection, and save each alignment as a table that can be corrected by hand."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from musicrules.alignment.table import link_table
from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.alignment_files import ALIGNMENT_MARK
from musicrules.collection.gathering import gather_performances, with_defaults
from musicrules.collection.listing import on_disk
from musicrules.collection.performances import PerformanceFiles
from musicrules.files.atomic import PathLike, check_output
from musicrules.files.folders import OutputFolder, digest
from musicrules.pipelines.aligning import align_files
from musicrules.tables import TABLE_SUFFIXES
from musicrules.tables.frames import to_arrow
from musicrules.tables.io import save_table

_UNFIT = re.compile(r'[<>:"|?*\\\x00-\x1f]|^[. ]+|[. ]+$')  # in a file's name, on some system


class _Done(NamedTuple):
    file: str
    summary: dict[str, Any]
    table: pa.Table | None  # None if the one that is there stays


def fill_folder(
    given: list[Any], output: PathLike, bar_offset: int, runner: Runner
) -> BatchResult[pd.DataFrame]:
    """Give a row a performance. A table that is not as it was written is kept, and summed up."""
    gathered = gather_performances(given, realign=True, saved=False)
    pieces = with_defaults(gathered.pieces, bar_offset)
    folder, names = OutputFolder(output), _table_names(pieces)
    for at, piece in enumerate(pieces):
        if edited := _edited(folder, names[piece.name]):
            names[piece.name] = edited
            path = (folder.path / edited).absolute()  # a worker may have started elsewhere
            pieces[at] = replace(piece, alignment=on_disk(edited, str(path)))
        else:
            check_output(folder.path / names[piece.name])
    try:
        result = runner.each(_align, pieces, "Performances", partial(_save, folder, names))
    finally:
        folder.save()
    return result.with_rows(pd.DataFrame(result.rows))


def _table_names(pieces: list[PerformanceFiles]) -> dict[str, str]:
    """Name each piece's table: within the folder, and apart also where letter case is lost."""
    names, seen = {}, Counter[str]()
    for piece in pieces:
        name = "/".join(_UNFIT.sub("_", part) or "_" for part in piece.name.split("/"))
        while seen[name.casefold()]:
            name += "_"
        seen[name.casefold()] += 1
        names[piece.name] = f"{name}{ALIGNMENT_MARK}.csv"
    return names


def _edited(folder: OutputFolder, name: str) -> str | None:
    """Find a table of this name that is the user's work, also if saved in another format."""
    for suffix in TABLE_SUFFIXES:
        saved = Path(name).with_suffix(suffix).as_posix()
        if (folder.path / saved).exists() and not folder.is_untouched(saved):
            return saved
    return None


def _align(files: PerformanceFiles) -> _Done:
    aligned = align_files(files, True, {})
    if files.alignment:
        return _Done(files.file, aligned.summary(), None)
    table = to_arrow(link_table(aligned.alignment))
    for name, path in ("source_file", files.source_file), ("score_file", aligned.score_file):
        table = table.append_column(name, pa.repeat(path, len(table)))
    return _Done(files.file, aligned.summary(), table)


def _save(folder: OutputFolder, names: dict[str, str], done: _Done) -> dict[str, Any]:
    name = names[done.summary["piece"]]
    # A long run leaves time to edit a table before its turn comes.
    is_kept = done.table is None or bool(_edited(folder, name))
    if done.table is not None and not is_kept:
        save_table([done.table], folder.path / name)
        folder.files[name] = {"sha256": digest(folder.path / name)}
    return done.summary | {"alignment": name, "kept": is_kept}
