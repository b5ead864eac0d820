"""The rows of an expression table."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.alignment.summary import summarize
from musicrules.batch.rows import Rows
from musicrules.collection.pieces import Piece
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, ReadError, failure
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import note_table
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.tables.frames import to_arrow
from musicrules.tables.io import load_sheet
from musicrules.tables.values import typed_table


@dataclass(frozen=True)
class PieceSettings:
    expression: ExpressionSettings
    realign: bool


def expression_rows(settings: PieceSettings, pieces: Sequence[Piece]) -> Rows:
    rows = Rows()
    rows.blocks = rows.attempt(partial(_block, settings, rows, {}), pieces)
    return rows


def _block(settings: PieceSettings, rows: Rows, scores: dict[str, Score], piece: Piece) -> pa.Table:
    if piece.problem:
        raise ReadError(piece.file, piece.problem)
    music = piece.performance.read()
    score, method = piece.score, "match file"
    if isinstance(music, Alignment) and not settings.realign:
        alignment = music
        try:
            alignment = join_score(music, _written(score, scores)) if score else music
        except MusicRulesError as error:
            rows.remarks.append(f"{piece.file} is read without its score: {error}")
            score = None
    else:
        from musicrules.alignment.aligner import align_notes  # it loads Numba

        assert score is not None
        alignment, method = align_notes(_written(score, scores), read_performance(music)), "aligned"
    overrides: dict[str, Any] = dict(piece.overrides)
    table = note_table(
        alignment, replace(settings.expression, **overrides), annotations=_annotations(piece)
    )
    rows.records.append(_summary(piece, score, alignment, method))
    stated = {
        "source_file": piece.source_file,
        "score_file": score and score.source_file,
        "performer": alignment.performance.metadata.get("performer"),
    }
    columns = {
        name: pa.array([text or None] * len(table), pa.string()) for name, text in stated.items()
    }
    notes = to_arrow(table)
    described = dict(zip(notes.column_names, notes.columns, strict=True))
    return pa.table({"piece": pa.repeat(piece.name, len(table)), **described, **columns})


def _written(source: Source, scores: dict[str, Score]) -> Score:
    """Read a score once for all of a chunk's performances of it."""
    key = f"{source.source_file} {source.file}"
    if key not in scores:
        try:
            scores[key] = read_score(source.read())
        except MusicRulesError as error:
            raise MusicRulesError(f"its score {failure(source.file, error)}") from None
    return scores[key]


def _annotations(piece: Piece) -> pd.DataFrame | None:
    if piece.annotations is None:
        return None
    try:
        sheet = load_sheet(piece.annotations.path or piece.annotations.file)
        # In an analysis "V" and "v" differ on purpose, and numbers stand among other labels.
        with warnings.catch_warnings(action="ignore"):
            return typed_table(sheet, {}).to_pandas()
    except MusicRulesError as error:
        raise MusicRulesError(f"its annotations {failure(piece.annotations.file, error)}") from None


def _summary(
    piece: Piece, score: Source | None, alignment: Alignment, method: str
) -> dict[str, Any]:
    repairs = dict.fromkeys((*alignment.score.repairs, *alignment.performance.repairs))
    return {
        "piece": piece.name,
        "file": piece.file,
        "score": score and score.file,
        "method": method,
        **asdict(summarize(alignment)),
        "repairs": "; ".join(repairs),
    }
