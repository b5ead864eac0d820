"""The rows of scores that nobody has played: their attributes alone."""

from collections.abc import Sequence

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError
from musicrules.expression.table import Sectioned
from musicrules.expression.units.registry import UNITS
from musicrules.formats.sources import read_score
from musicrules.model.alignment import Alignment
from musicrules.model.unfolding import as_played
from musicrules.pipelines.performances import PerformanceSettings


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
        piece = Sectioned(as_played(read_score(source.read())), settings.expression)
        columns = UNITS[settings.unit].columns(piece)
        return {"piece": source.file, **columns, "score_file": source.source_file or None}

    return result.with_rows(result.attempt(block, sources))
