"""Turn a collection into clean MIDI files."""

import os
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import find_sources
from musicrules.collection.source import Source
from musicrules.files.gate import note_inputs, one_run, outside_run
from musicrules.folk.melody import CLEAN_MARK
from musicrules.pipelines.converted import COLUMNS, Conversion, is_converted
from musicrules.pipelines.tunes import HEADER_COLUMNS, TuneSettings, read_tune

if TYPE_CHECKING:
    import pandas as pd


def convert(
    given: list[Any], folder: Path, settings: TuneSettings, runner: Runner
) -> "BatchResult[pd.DataFrame]":
    """Write the tunes as they come, then their account, and give the rows that are new to it."""
    import pandas as pd  # workers load this module, and need neither pandas nor Arrow

    from musicrules.pipelines.conversion_folder import ConversionFolder

    with one_run():
        # Earlier output that is found here is no input, so the run must not hear of it.
        sources = _without_earlier_output(outside_run(find_sources, given), given, folder)
        note_inputs(source.path for source in sources)
        with closing(ConversionFolder(folder, sources)) as filled:
            work = partial(_convert_tune, settings)
            result = runner.each(work, sources, "Converting", filled.add)
    return result.with_rows(pd.DataFrame(result.rows, columns=COLUMNS))


def _convert_tune(settings: TuneSettings, source: Source) -> Conversion:
    from musicrules.formats.midi.writer import tune_bytes  # mido is slow to import

    tune = read_tune(source, settings)
    marked = replace(tune, metadata={"title": CLEAN_MARK + tune.metadata.get("title", "")})
    header = {key: tune.metadata.get(key) or None for key in HEADER_COLUMNS}
    account = {**header, "notes": len(tune.notes), "repairs": "; ".join(tune.repairs) or None}
    return Conversion(source.file, tune_bytes(marked), account)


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
        if not (
            os.path.realpath(source.path).startswith(inside) and is_converted(Path(source.path))
        )
    ]
    return kept or sources
