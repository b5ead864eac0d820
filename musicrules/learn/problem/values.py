"""Catch mistyped values in rules, which would otherwise cover nothing without a word."""

import warnings
from collections.abc import Collection

from musicrules.errors import MusicRulesError, MusicRulesWarning, some
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.data.conditions import HIGH, LOW, Condition, as_text, loosely
from musicrules.learn.data.dataset import holds_numbers
from musicrules.tables.cells import bare_key, near_miss
from musicrules.tables.motifs import Motif, with_motifs
from musicrules.tables.schema import Table

_LISTED = 12


def check_values(rules: RuleSet, table: Table) -> None:
    """Refuse a value that its attribute cannot have.

    Where an attribute's values are not fixed, one that the table lacks may be right. It gets a
    warning if the rule was typed, or if the table has it in another spelling.
    """
    frame, kind = table
    known = kind.by_name | {n: own for n in rules.attributes if (own := kind.motif_column(n))}
    columns = {loosely(name): name for name in frame}
    typed = {test for r in rules if not (r.counts or r.figures) for test in r.conditions}
    for test in dict.fromkeys(test for rule in rules for test in rule.conditions):
        name = test.attribute if test.attribute in frame else columns.get(loosely(test.attribute))
        if name is None and Motif.named(test.attribute) and test.attribute in known:
            name = test.attribute
            frame = with_motifs(frame, [name])
        if name is None or test.op not in ("=", "!="):
            continue
        fixed = known[name].values if name in known else ()
        if test.attribute in rules.thresholds:
            fixed = (HIGH, LOW)
        elif holds_numbers(frame[name]):
            continue
        if loosely(value := as_text(test.value)) in map(loosely, fixed):
            continue
        present = [as_text(cell) for cell in frame[name].dropna().unique()]
        if loosely(value) in map(loosely, present):
            continue
        if fixed:
            raise MusicRulesError(f"{test}: no such value; {_suggestion(test, fixed)}")
        if present and (test in typed or bare_key(value) in map(bare_key, present)):
            message = f"{test}: no such value in this table; {_suggestion(test, present)}"
            warnings.warn(message, MusicRulesWarning, stacklevel=4)


def _suggestion(test: Condition, values: Collection[str]) -> str:
    near = near_miss(as_text(test.value), values)
    return near or f"did you mean one of {some(list(values), _LISTED)}?"
