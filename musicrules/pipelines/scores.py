"""The rows of scores that nobody has played: their attributes alone."""

from collections.abc import Sequence

import pyarrow as pa

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError
from musicrules.expression.units.registry import UNITS
from musicrules.formats.sources import read_score
from musicrules.model.alignment import Alignment
from musicrules.pipelines.performances import PerformanceSettings
from musicrules.tables.frames import to_arrow


def is_played(source: Source) -> bool:
    """Tell a recording or a match file from a score, which may be quantised MIDI."""
    if source.music is None and source.holds != "sequence":
        return source.holds in ("recording", "match")
    try:
        music = source.read()
    except MusicRulesError:
        return False  # it is reported when its rows are made
    try:
        return isinstance(music, Alignment) or read_score(music) is None
    except MusicRulesError:
        return True


def score_rows(
    settings: PerformanceSettings, sources: Sequence[Source]
) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])

    def block(source: Source) -> Block:
        rows = to_arrow(
            UNITS[settings.unit].unplayed(read_score(source.read()), settings.expression)
        )
        rows = rows.add_column(0, "piece", pa.repeat(source.file, len(rows)))
        return rows.append_column(
            "score_file", pa.array([source.source_file or None] * len(rows), pa.string())
        )

    return result.with_rows(result.attempt(block, sources))
