"""The rows of expression tables, as a worker makes them: without pandas, which loads slowly."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.performances import PerformanceFiles
from musicrules.errors import MusicRulesError, failure
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import Performed
from musicrules.expression.units.registry import UNITS
from musicrules.model.score import Score
from musicrules.pipelines.aligning import align_files
from musicrules.pipelines.works import proposed_work, stated_columns
from musicrules.tables.columns import Columns

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class PerformanceSettings:
    expression: ExpressionSettings
    realign: bool
    unit: str = "melody"


def expression_rows(
    settings: PerformanceSettings, performances: Sequence[PerformanceFiles]
) -> BatchResult[list[Block]]:
    result = rows_by_unit([settings.unit], settings, performances)
    return result.with_rows([own[settings.unit] for own in result.rows])


def rows_by_unit(
    units: Sequence[str], settings: PerformanceSettings, performances: Sequence[PerformanceFiles]
) -> BatchResult[list[dict[str, Columns]]]:
    """Align each performance once for several units. It fails only if it lacks the first."""
    result = BatchResult[list[dict[str, Columns]]]([])
    scores: dict[str, Score] = {}

    def tables(files: PerformanceFiles) -> dict[str, Columns]:
        aligned, found = align_files(files, settings.realign, scores), dict[str, Columns]()
        result.remarks += filter(None, [aligned.remark])
        overrides: dict[str, Any] = dict(files.overrides)
        annotations = _annotations(files)
        performed = Performed(aligned.alignment, replace(settings.expression, **overrides))
        names, stated = (
            {"piece": files.name, "work": proposed_work(aligned)},
            stated_columns(aligned),
        )
        for unit in units:
            try:
                found[unit] = names | UNITS[unit].columns(performed, annotations) | stated
            except MusicRulesError as error:
                if not found:
                    raise
                result.remarks.append(f"no rows for {unit}s: {error}")
        result.records.append(aligned.summary())
        return found

    return result.with_rows(result.attempt(tables, performances))


def _annotations(files: PerformanceFiles) -> "pd.DataFrame | None":
    if files.annotations is None:
        return None
    from musicrules.tables.frames import to_frame
    from musicrules.tables.io import load_sheet
    from musicrules.tables.values import typed_table

    try:
        sheet = load_sheet(files.annotations.path or files.annotations.file)
        # In an analysis "V" and "v" differ on purpose, and numbers stand among other labels.
        with warnings.catch_warnings(action="ignore"):
            return to_frame(typed_table(sheet, {}))
    except MusicRulesError as error:
        raise MusicRulesError(f"its annotations {failure(files.annotations.file, error)}") from None
