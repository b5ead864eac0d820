"""What is compared between pianists, composers or other groups."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.measures import measure_of
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.runs.habits import Compared, run_habits
from musicrules.tables.scales import Scale
from musicrules.tables.schema import Table

_OF_NOTES = ("tempo_ratio", "velocity", "articulation_ratio", "asynchrony_sec", "balance")
_OF_BEATS = ("tempo_bpm", "relative_tempo", "pedal_share")
_OF_PHRASES = ("tempo_arch", "loudness_arch", "closing_ritardando")
_TEMPO = "tempo_bpm"  # a beat of one work is not a beat of another, so only the same work will do
_RELATIVE = ("tempo_ratio", "relative_tempo")  # these average to nothing in any performance


def compare_tables(tables: Sequence[Table], column: str, options: TableOptions) -> RuleSet:
    """Find what sets each group apart. Each measurement is taken from the first table with it."""
    wanted, compared = [*_OF_NOTES, *_OF_BEATS, *_OF_PHRASES], []
    if options.target:
        wanted = _named(tables, options.target)
    for table in tables:
        known = table.frame if options.target else table.kind.describe(table.frame)
        names = [name for name in wanted if name in known and table.frame[name].notna().any()]
        wanted = [name for name in wanted if name not in names]
        if measures := [_measure(table, name) for name in names]:
            compared.append(Compared(table, measures, [_TEMPO], _RELATIVE, [_TEMPO]))
    if not compared:
        raise MusicRulesError(
            f"comparing by {column} needs performances, but there are no measurements of playing; "
            f"to tell other rows apart, use --target {column}"
        )
    return run_habits(compared, column, options)


def _named(tables: Sequence[Table], target: Names) -> list[str]:
    columns = dict.fromkeys(name for table in tables for name in table.frame)
    return find_columns(pd.DataFrame(columns=[*columns]), target)


def _measure(table: Table, name: str) -> Measure:
    measure = measure_of(table, name)
    return replace(measure, scale=Scale(ratio=True, neutral=1)) if name == _TEMPO else measure
