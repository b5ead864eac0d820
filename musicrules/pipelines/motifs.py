"""The rows of a table of a motif's occurrences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from musicrules.batch.result import BatchResult, Block
from musicrules.batch.tabulation import Tables
from musicrules.collection.source import Source
from musicrules.folk.motifs.query import Query
from musicrules.folk.motifs.search import first_notes, written_places
from musicrules.pipelines.tunes import TuneSettings, read_tune

_NOWHERE = [(-1, "", np.nan)]  # a tune without the motif still gives a row, since it was read


def occurrence_rows(
    settings: tuple[TuneSettings, Query], sources: Sequence[Source]
) -> BatchResult[list[Block]]:
    reading, query = settings
    result = BatchResult[list[Block]]([])
    read = result.attempt(lambda source: (source, read_tune(source, reading)), sources)
    if read:
        found = first_notes([tune for _, tune in read], query)
        rows = [
            (source.file, tune.metadata.get("title") or None, bar, beat, note + 1)
            for (source, tune), notes in zip(read, found, strict=True)
            for note, bar, beat in (written_places(tune, notes) if len(notes) else _NOWHERE)
        ]
        file, title, bar, beat, note = map(list, zip(*rows, strict=True))
        numbers = {"beat": np.array(beat), "note": np.array(note)}
        result.rows.append({"file": file, "title": title, "bar": bar, **numbers})
    return result


def only_occurrences(tables: Tables) -> Iterator[pa.Table]:
    return (table.filter(table["note"].to_numpy() > 0) for table in tables())
