"""From whatever a user names, music, manifests or tables, to the tables that `discover` studies."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from musicrules.api.features import feature_table
from musicrules.api.tables import open_table
from musicrules.batch.result import BatchResult, publish
from musicrules.batch.runner import Runner
from musicrules.collection.alignment_files import alignment_table
from musicrules.collection.discovery import find_sources
from musicrules.collection.gathering import is_table
from musicrules.collection.telling import holds_performances, listed_files, tables_beside
from musicrules.errors import MusicRulesError, warn
from musicrules.expression.settings import ExpressionSettings
from musicrules.folk.kind import TUNES
from musicrules.folk.own_features import refuse_for_tables
from musicrules.pipelines.expression import tabulate_units
from musicrules.pipelines.performances import PerformanceSettings
from musicrules.tables.cells import column_key
from musicrules.tables.compact import joined_frames
from musicrules.tables.schema import OTHER, Table

_UNITS = ("melody", "beat", "phrase")
_PERFORMANCES = "performances"
_MOST_NUMBERS = 2  # columns in a list of tunes; with more, the table describes them by itself


def read_material(
    given: list[Any], kind: str | None, labelling: dict[str, Any], runner: Runner
) -> BatchResult[list[Table]]:
    """Give one table for each kind of row, with the inputs that failed."""
    if not given:
        raise MusicRulesError("no files were given")
    kind = kind and column_key(kind)
    lists, music = ([item for item in given if is_table(item) == side] for side in (True, False))
    if kind == _PERFORMANCES or any(map(_is_alignment, lists)):
        return _performances(given, labelling, runner)
    if not music:
        tables = [open_table(item, kind) for item in lists]
        named = [_files_of(item, table) for item, table in zip(lists, tables, strict=True)]
        if kind or not all(named):
            refuse_for_tables(labelling["features"])
            return BatchResult(_by_kind(tables))
        if any(len(columns) > 1 for columns in named):
            return _performances(given, labelling, runner)
        music = [file for (column,) in named for file in column]
    if kind not in (None, TUNES.name):
        raise MusicRulesError(f"music files are {_PERFORMANCES} or tunes, not {kind}")
    if kind is None and holds_performances(music):
        return _performances(given, labelling, runner)
    return _tunes(music, lists, labelling, runner)


def _is_alignment(item: Any) -> bool:
    return not isinstance(item, pd.DataFrame) and alignment_table(item) is not None


def _files_of(item: Any, table: Table) -> list[list[Path]]:
    """Give the files that a table lists, column by column, unless it is itself to be studied."""
    if table.kind.columns:
        return []
    folder = Path() if isinstance(item, pd.DataFrame) else Path(item).expanduser().parent
    columns = listed_files(table.frame, folder)
    # A list of tunes may also cite the books that they came from.
    at_hand = [own for own in columns if any(Path(str(f).partition("#")[0]).exists() for f in own)]
    if len(at_hand) != 1:
        return columns if len(columns) > 1 else []
    is_list = table.frame.select_dtypes("number").shape[1] <= _MOST_NUMBERS
    return at_hand if is_list or at_hand[0][0].suffix.lower() == ".match" else []


def _by_kind(tables: list[Table]) -> list[Table]:
    """Join the tables of one kind. Several kinds go together only if all are of performances."""
    named = {table.kind.name: table.kind for table in tables}
    if len(named) > 1 and not named.keys().isdisjoint({OTHER.name, TUNES.name}):
        names = " and ".join(named)
        raise MusicRulesError(f"these tables are of the kinds {names}; give one kind at a time")
    joined = []
    for name, kind in named.items():
        own = [table for table in tables if table.kind.name == name]
        if withheld := tuple(column for table in own for column in table.kind.withheld):
            kind = replace(kind, withheld=withheld)
        joined.append(Table(joined_frames([table.frame for table in own]), kind))
    return sorted(joined, key=lambda table: -len(table.frame))


def _performances(
    given: list[Any], labelling: dict[str, Any], runner: Runner
) -> BatchResult[list[Table]]:
    if any(value is not None for value in labelling.values()):
        raise MusicRulesError(
            "these are performances, and labels, tracks and features are for tunes; describe them "
            "in the columns of a manifest, or give --kind tunes"
        )
    result = tabulate_units(given, _UNITS, PerformanceSettings(ExpressionSettings(), False), runner)
    publish(result.with_rows(pd.DataFrame()), "discover")
    return result


def _tunes(
    music: list[Any], lists: list[Any], labelling: dict[str, Any], runner: Runner
) -> BatchResult[list[Table]]:
    if len(lists) + (labelling["labels"] is not None) > 1:
        raise MusicRulesError("tunes take one table of labels, and several were given")
    if lists:
        labelling = labelling | {"labels": lists[0]}
    elif all(labelling[name] is None for name in ("labels", "label_field", "label_level")):
        labelling = labelling | {"labels": _labels_beside(music)}
    frame = feature_table(music, **labelling, **vars(runner))
    return BatchResult([Table(frame, TUNES)], list(frame.attrs["failures"]))


def _labels_beside(music: list[Any]) -> Path | None:
    """Where no folders sort the tunes, find the one table beside them that can."""
    if not (beside := tables_beside(music)):
        return None
    with warnings.catch_warnings(action="ignore"):  # said when the files are read
        if len({source.folder for source in find_sources(music)}) > 1:
            return None
    if len(beside) > 1:
        return None
    warn(f"the labels are taken from {beside[0]}")
    return beside[0]
