"""A passage to see and hear in a notebook."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd

from musicrules.api.align import AlignmentResult
from musicrules.errors import MusicRulesError, ReadError
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.files.atomic import PathLike
from musicrules.formats.sources import MusicLike, read_music
from musicrules.model.alignment import Alignment
from musicrules.rendering.result import Rendering
from musicrules.report.bars import Bars, bar_range, opening_bars
from musicrules.report.excerpts import WIDE, Excerpt, make_excerpt
from musicrules.report.names import tidy
from musicrules.report.originals import Originals, cell, notation, with_music
from musicrules.report.passages import PlayedPassage, tune_excerpt


def excerpt(
    source: MusicLike | Rendering | AlignmentResult | pd.DataFrame | pd.Series | Mapping[str, Any],
    bars: Bars = None,
    *,
    track: int | str | None = None,
    music: PathLike | None = None,
) -> Excerpt:
    """Engrave a few bars. In a notebook they show with a button that plays them.

    Parameters
    ----------
    source
        A row of an expression table, for the bars around its notes, which are marked; a row of
        a features table; what `align` or `render` gives; or a score, tune or match file.
    bars
        The first and the last bar, such as ``(5, 8)``. By default the opening bars.
    track
        The melody's track in a MIDI file, by name or by number from 1.
    music
        The folder or zip archive that holds a row's music, if the row no longer finds it.

    Returns
    -------
    Excerpt
        It sounds as performed where there is a performance, and otherwise as written.
    """
    player = ""
    if isinstance(source, pd.DataFrame):
        if len(source) != 1:
            raise MusicRulesError("an excerpt is of one row, such as table.iloc[0]")
        source = source.iloc[0]
    if isinstance(source, pd.Series | Mapping):
        source = with_music(pd.DataFrame([dict(source)], dtype=object), music).iloc[0]
        originals, is_note = Originals(track), "score_id" in source
        if bars is None and is_note:
            return PlayedPassage(originals, source, EVERY_DIMENSION).excerpt(WIDE)
        if bars is None:
            return tune_excerpt(originals, source, cell(source, "label"), WIDE)
        player = cell(source, "performer")
        source = originals.passage(source).alignment if is_note else originals.tune(source)
    piece = read_music(getattr(source, "alignment", source))
    if not isinstance(piece, Alignment):
        piece = notation(piece, track)
    score = piece.score if isinstance(piece, Alignment) else piece
    if not len(score.notes):
        raise ReadError(score.name, "it has no notes to engrave")
    numbers = score.bars["number"]
    shown = opening_bars(score) if bars is None else bar_range(numbers, bars)
    name = score.metadata.get("title") or tidy(PurePath(score.name).name)
    span = " to ".join(dict.fromkeys(numbers[[shown[0], shown[-1]]]))
    return make_excerpt(
        piece, shown, f"{name}, bar{'s' * (len(shown) > 1)} {span}", player, width=WIDE
    )
