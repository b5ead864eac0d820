"""Write a collection as clean, quantised, monophonic MIDI files."""

import os
import re
from collections import Counter
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from musicrules.api.tables import write_table
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.runner import each, run_batch
from musicrules.collection.discovery import as_list, find_sources
from musicrules.collection.source import Source
from musicrules.errors import Failure, MusicRulesError, failure, report_failures
from musicrules.files.atomic import PathLike, check_output, write_bytes
from musicrules.folk.melody import CLEAN_MARK
from musicrules.pipelines.tune_jobs import convert_tune
from musicrules.pipelines.tunes import TuneSettings

ACCOUNT = "converted.csv"

_COLUMNS = ("file", "source", "title", "origin", "type", "notes", "repairs")
_UNSAFE = re.compile(r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$')


def convert_tunes(
    paths: Any,
    output: PathLike,
    *,
    track: int | str | None = None,
    repeats: bool = True,
    file_tempo: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Write each tune's melody as a MIDI file with the same features as its source.

    Parameters
    ----------
    output
        The folder to fill. It gets the inputs' folder structure, and the returned table as
        ``converted.csv``. Only files from an earlier conversion are ever replaced.
    paths, track, repeats, file_tempo, jobs, scheduler, timeout
        As for :func:`musicrules.feature_table`.

    Returns
    -------
    DataFrame
        One row a new ``file``, with its ``source``, header fields, ``notes`` and ``repairs``.
        ``attrs["failures"]`` lists the inputs that failed, which also raise a warning.
    """
    folder, given = Path(output).expanduser(), as_list(paths)
    check_output(folder / ACCOUNT)
    sources = _without_earlier_output(find_sources(given), given, folder)
    names = _file_names(sources)
    _check_targets([folder / name for name in (*names, ACCOUNT)], sources)
    work = each(partial(convert_tune, TuneSettings(track, True, repeats, file_tempo)))
    results = run_batch(
        work, sources, description="Converting", jobs=jobs, scheduler=scheduler, timeout=timeout
    )
    rows, failures = [], []
    for source, name, result in zip(sources, names, results, strict=True):
        if isinstance(result, Failure):
            failures.append(result)
            continue
        try:
            write_bytes(folder / name, result.midi)
            rows.append({"file": name, "source": source.file, **result.account})
        except (OSError, MusicRulesError) as error:
            failures.append(failure(source.file, error))
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    if rows:
        write_table(frame, folder / ACCOUNT)
    report_failures(failures, any_result=bool(rows))
    frame.attrs["failures"] = failures
    return frame


def _without_earlier_output(sources: list[Source], given: list[Any], folder: Path) -> list[Source]:
    """If the output folder lies within an input folder, what was converted into it is no input."""
    inputs = {
        Path(path).expanduser().resolve() for path in given if isinstance(path, str | os.PathLike)
    }
    if inputs.isdisjoint(folder.resolve().parents):
        return sources
    inside = f"{folder.resolve()}{os.sep}"
    kept = [
        source
        for source in sources
        if not (os.path.realpath(source.path).startswith(inside) and _is_ours(Path(source.path)))
    ]
    return kept or sources


def _file_names(sources: list[Source]) -> list[str]:
    """Keep the folders, and so the labels. An archive becomes a folder, and a book a prefix."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    names = []
    for source in sources:
        file, key = source.file, ""
        if source.tune:
            file, key = source.file.rpartition("#")[0], f"_{source.tune.key}"
        *folders, last = file.split("/")
        parts = [re.sub(r"(?i)\.zip$", "", part) for part in folders if part]
        parts.append(PurePosixPath(last).stem[:100] + key[:20])
        name = stem = "/".join(_UNSAFE.sub("_", part) or "_" for part in parts)
        while name.casefold() in taken:
            uses[stem] += 1
            name = f"{stem}-{uses[stem] + 1}"
        taken.add(name.casefold())
        names.append(f"{name}.mid")
    return names


def _check_targets(targets: list[Path], sources: list[Source]) -> None:
    existing = [target for target in targets if os.path.lexists(target)]
    inputs = {os.path.realpath(source.path) for source in sources} if existing else set()
    for target in existing:
        if os.path.realpath(target) in inputs:
            raise MusicRulesError(f"{target}: this is also an input; choose another folder")
        if not _is_ours(target):
            raise MusicRulesError(f"{target}: convert did not write this; choose another folder")


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(100)
    return CLEAN_MARK.encode() in opening or ",".join(_COLUMNS).encode() in opening
