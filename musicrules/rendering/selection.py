"""Which rules can be played, and on which unit's table. The others are always named."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning, some
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.expression.units.registry import UNITS
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.rendering.payload import RENDERED_CLASSES
from musicrules.rendering.pedal import PEDAL_MEASURES
from musicrules.rendering.phrasing import GESTURES

_PLAYED = {*(own.measurement for own in DIMENSIONS if own.shaping), *GESTURES, *PEDAL_MEASURES}
_PLAYED_UNITS = ("melody", "beat", "bar", "phrase")  # from fine to coarse
_NAMED = 6


def by_unit(rules: RuleSet, units: Sequence[str] = _PLAYED_UNITS) -> dict[str, RuleSet]:
    """Give the melody's rules, and those of each other unit that has any, from fine to coarse."""
    homes = {(own.name, own.kind): _home(own, rules, units) for own in rules.measures}

    def home(rule: Rule) -> str | None:
        if rule.measure:
            return homes.get((rule.measure, rule.kind))
        is_melodic = rule.kind in (None, UNITS["melody"].kind.name)
        return "melody" if is_melodic and rule.target in RENDERED_CLASSES else None

    if left_out := [rule for rule in rules if not home(rule)]:
        names = some(list(dict.fromkeys(map(_target, left_out))), _NAMED)
        if len(left_out) == len(rules) and not any(homes.values()):
            raise MusicRulesError(
                f"these rules are for {names}; rendering needs rules with amounts for melody "
                f"notes, beats, bars or phrases, or rules for any of {', '.join(RENDERED_CLASSES)}"
            )
        message = f"rules for {names} cannot be played ({len(left_out)} of {len(rules)})"
        warnings.warn(message, MusicRulesWarning, stacklevel=3)
    return {
        unit: replace(
            rules,
            rules=[rule for rule in rules if home(rule) == unit],
            measures=[own for own in rules.measures if homes[own.name, own.kind] == unit],
        )
        for unit in units
        if unit == "melody" or unit in homes.values()
    }


def _target(rule: Rule) -> str:
    return rule.target + " in every voice" * (rule.kind == UNITS["note"].kind.name)


def _home(measure: Measure, rules: RuleSet, units: Sequence[str]) -> str | None:
    """Of the units that have the measure, the first that also has most of what its rules test."""
    tested = {name for rule in rules.for_measure(measure) for name in rule.term.attributes}
    kinds = {unit: UNITS[unit].kind for unit in units if measure.name in _PLAYED}
    fitting = [
        unit
        for unit, kind in kinds.items()
        if measure.kind in (None, kind.name) and measure.name in kind.by_name
    ]
    return min(fitting, key=lambda unit: len(tested - kinds[unit].by_name.keys()), default=None)


def completed(table: pd.DataFrame, rules: RuleSet, rows: str = "notes") -> pd.DataFrame:
    """Give a score's table empty columns for the annotations that rules test, with a warning."""
    absent = [name for name in rules.attributes if name not in table]
    for name in absent:
        if not name.startswith(ANNOTATION_PREFIX):
            raise MusicRulesError(
                f"the rules test {name}, which is no attribute of a score's {rows}"
            )
    if absent:
        message = f"rules that test {', '.join(absent)} are not used: the score has no annotations"
        warnings.warn(message, MusicRulesWarning, stacklevel=3)
    return table.assign(**dict.fromkeys(absent, np.nan))
