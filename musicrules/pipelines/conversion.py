"""Fill a folder with clean MIDI files, replacing only those of an earlier conversion."""

import os
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import find_sources
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import check_output, write_bytes
from musicrules.folk.melody import CLEAN_MARK
from musicrules.pipelines.tunes import HEADER_COLUMNS, TuneSettings, read_tune

if TYPE_CHECKING:
    import pandas as pd

ACCOUNT = "converted.csv"

_COLUMNS = ("file", "source", "title", "origin", "type", "notes", "repairs")
_UNSAFE = re.compile(r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$')


class _Conversion(NamedTuple):
    file: str
    midi: bytes
    account: dict[str, str | int | None]


def convert(
    given: list[Any], folder: Path, settings: TuneSettings, runner: Runner
) -> "BatchResult[pd.DataFrame]":
    """Write the tunes as they come, and give the rows of ``ACCOUNT``."""
    import pandas as pd  # workers load this module, and need no pandas

    check_output(folder / ACCOUNT)
    sources = _without_earlier_output(find_sources(given), given, folder)
    names = dict(zip((source.file for source in sources), _file_names(sources), strict=True))
    _check_targets([folder / name for name in (*names.values(), ACCOUNT)], sources)

    def write(tune: _Conversion) -> dict[str, Any]:
        write_bytes(folder / names[tune.file], tune.midi)
        return {"file": names[tune.file], "source": tune.file, **tune.account}

    result = runner.each(partial(_convert_tune, settings), sources, "Converting", write)
    return result.with_rows(pd.DataFrame(result.rows, columns=_COLUMNS))


def _convert_tune(settings: TuneSettings, source: Source) -> _Conversion:
    from musicrules.formats.midi.writer import tune_bytes  # mido is slow to import

    tune = read_tune(source, settings)
    marked = replace(tune, metadata={"title": CLEAN_MARK + tune.metadata.get("title", "")})
    header = {key: tune.metadata.get(key) or None for key in HEADER_COLUMNS}
    account = {**header, "notes": len(tune.notes), "repairs": "; ".join(tune.repairs) or None}
    return _Conversion(source.file, tune_bytes(marked), account)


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
        if source.tune and source.tune.key:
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
