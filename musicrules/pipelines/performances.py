"""The rows of an expression table."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.alignment.summary import summarize
from musicrules.batch.result import BatchResult, Block
from musicrules.collection.performances import PerformanceFiles
from musicrules.errors import MusicRulesError, failure
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import UNITS
from musicrules.model.score import Score
from musicrules.pipelines.aligning import Aligned, align_files
from musicrules.pipelines.works import proposed_work
from musicrules.tables.frames import to_arrow, to_frame
from musicrules.tables.io import load_sheet
from musicrules.tables.values import typed_table


@dataclass(frozen=True)
class PerformanceSettings:
    expression: ExpressionSettings
    realign: bool
    unit: str = "melody"


def expression_rows(
    settings: PerformanceSettings, performances: Sequence[PerformanceFiles]
) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])
    scores: dict[str, Score] = {}

    def block(files: PerformanceFiles) -> Block:
        aligned = align_files(files, settings.realign, scores)
        result.remarks += filter(None, [aligned.remark])
        table = _note_rows(files, aligned, settings)
        result.records.append(_summary(files, aligned))
        return table

    return result.with_rows(result.attempt(block, performances))


def _score_file(aligned: Aligned) -> str:
    """The score's path, with ``#key`` if it is one of several pieces or movements in its file."""
    if aligned.score is None:
        return ""
    piece = f"#{aligned.score.tune.key}" if aligned.score.tune else ""
    return aligned.score.source_file + piece * aligned.alignment.score.name.endswith(piece)


def _note_rows(
    files: PerformanceFiles, aligned: Aligned, settings: PerformanceSettings
) -> pa.Table:
    overrides: dict[str, Any] = dict(files.overrides)
    alignment = aligned.alignment
    own = replace(settings.expression, **overrides)
    table = UNITS[settings.unit].table(alignment, own, annotations=_annotations(files))
    stated = {
        "source_file": files.source_file,
        "score_file": _score_file(aligned),
        "performer": alignment.performance.metadata.get("performer"),
    }
    notes = to_arrow(table).add_column(0, "piece", pa.repeat(files.name, len(table)))
    notes = notes.add_column(1, "work", pa.repeat(proposed_work(files, aligned), len(table)))
    for name, text in stated.items():
        notes = notes.append_column(name, pa.array([text or None] * len(table), pa.string()))
    return notes


def _annotations(files: PerformanceFiles) -> pd.DataFrame | None:
    if files.annotations is None:
        return None
    try:
        sheet = load_sheet(files.annotations.path or files.annotations.file)
        # In an analysis "V" and "v" differ on purpose, and numbers stand among other labels.
        with warnings.catch_warnings(action="ignore"):
            return to_frame(typed_table(sheet, {}))
    except MusicRulesError as error:
        raise MusicRulesError(f"its annotations {failure(files.annotations.file, error)}") from None


def _summary(files: PerformanceFiles, aligned: Aligned) -> dict[str, Any]:
    alignment, score = aligned.alignment, aligned.score
    repairs = dict.fromkeys((*alignment.score.repairs, *alignment.performance.repairs))
    return {
        "piece": files.name,
        "file": files.file,
        "score": score and score.file,
        "method": aligned.method,
        **asdict(summarize(alignment)),
        "repairs": "; ".join(repairs),
    }
