"""The rows of an expression table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.performances import PerformanceFiles
from musicrules.errors import MusicRulesError, failure
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import UNITS
from musicrules.model.score import Score
from musicrules.pipelines.aligning import Aligned, align_files
from musicrules.pipelines.works import proposed_work, stated_columns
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
        result.records.append(aligned.summary())
        return table

    return result.with_rows(result.attempt(block, performances))


def rows_by_unit(
    units: Sequence[str], settings: PerformanceSettings, performances: Sequence[PerformanceFiles]
) -> BatchResult[list[dict[str, pa.Table]]]:
    """Align each performance once for several units. It fails only if it lacks the first."""
    result = BatchResult[list[dict[str, pa.Table]]]([])
    scores: dict[str, Score] = {}

    def tables(files: PerformanceFiles) -> dict[str, pa.Table]:
        aligned, found = align_files(files, settings.realign, scores), {}
        result.remarks += filter(None, [aligned.remark])
        for unit in units:
            try:
                found[unit] = _note_rows(files, aligned, replace(settings, unit=unit))
            except MusicRulesError as error:
                if not found:
                    raise
                result.remarks.append(f"no rows for {unit}s: {error}")
        return found

    return result.with_rows(result.attempt(tables, performances))


def _note_rows(
    files: PerformanceFiles, aligned: Aligned, settings: PerformanceSettings
) -> pa.Table:
    overrides: dict[str, Any] = dict(files.overrides)
    alignment = aligned.alignment
    own = replace(settings.expression, **overrides)
    table = UNITS[settings.unit].table(alignment, own, annotations=_annotations(files))
    notes = to_arrow(table).add_column(0, "piece", pa.repeat(files.name, len(table)))
    notes = notes.add_column(1, "work", pa.repeat(proposed_work(aligned), len(table)))
    for name, text in stated_columns(aligned).items():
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
