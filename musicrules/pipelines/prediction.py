"""From what a user names, tables or music, to the kind of rows that a rule set speaks of."""

from dataclasses import replace
from typing import Any

import pandas as pd

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.batch.tabulation import Recipe, tabulate
from musicrules.collection.discovery import find_sources
from musicrules.collection.gathering import is_table
from musicrules.collection.melody_files import read_corrections
from musicrules.errors import MusicRulesError, some
from musicrules.expression.units.registry import UNITS
from musicrules.files.atomic import PathLike
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.kinds import KINDS
from musicrules.learn.core.rules import RuleSet
from musicrules.pipelines.expression import tabulate_performances
from musicrules.pipelines.performances import PerformanceSettings
from musicrules.pipelines.scores import is_played, score_rows
from musicrules.tables.cells import column_key
from musicrules.tables.schema import Table, TableKind

_MANIFEST_WORDS = ("performance", "recording", "match", "midi")


def unit_of(rules: RuleSet, wanted: str | None) -> str | None:
    """Choose the unit of the rows to make of piano music; None if the rules are for tunes."""
    kinds = _kinds_of(rules)
    units = [name for name, unit in UNITS.items() if unit.kind in kinds]
    if not kinds:
        raise MusicRulesError(
            f"the rules test {some(rules.attributes) or 'nothing'}, which musicrules does not "
            "compute from music; give a table"
        )
    if wanted and wanted not in units and (not units or any(m.kind for m in rules.measures)):
        spoken_of = " and ".join(units) or "tune"
        raise MusicRulesError(f"there are no rules for the unit {wanted}, only for {spoken_of}")
    return wanted or next(iter(units), None)


def _kinds_of(rules: RuleSet) -> list[TableKind]:
    """List the kinds that the rules name, and the one that knows most of what the others test."""
    named = {each.kind for each in (*rules.measures, *rules)}
    loose = [rule for rule in rules if rule.kind is None]
    tested = {*RuleSet(loose).attributes, *(rule.measure for rule in loose if rule.measure)}
    known = [len(kind.describe(pd.DataFrame(columns=list(tested)))) for kind in KINDS]
    if max(known):
        named.add(KINDS[known.index(max(known))].name)
    return [kind for kind in KINDS if kind.name in named]


def is_manifest(table: Table, rules: RuleSet) -> bool:
    """Tell a list of performances from a table of rows to predict."""
    frame, kind = table
    if kind.columns or any(name in frame for name in rules.attributes):
        return False
    return any(word in column_key(name) for name in frame for word in _MANIFEST_WORDS)


def piano_rows(
    given: list[Any], settings: PerformanceSettings, runner: Runner, corrections: PathLike | None
) -> BatchResult[pd.DataFrame]:
    """Give the rows of the performances among some files or, if there are none, of the scores."""
    if not any(map(is_table, given)):
        sources = find_sources(given, MUSIC_SUFFIXES)
        if not any(map(is_played, sources)):
            if corrections is not None:
                if len(sources) > 1:
                    raise MusicRulesError("melody corrections need one score, or recordings")
                melody = replace(
                    settings.expression, corrected_melody=read_corrections(corrections)
                )
                settings = replace(settings, expression=melody)
            return tabulate(Recipe("Scores", score_rows, settings), sources, runner, None)
    return tabulate_performances(
        given, None, settings, runner, None, melody_corrections=corrections
    )
