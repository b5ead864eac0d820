"""Which column of a table holds the class, and which columns a learner may test."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from musicrules.api.tables import find_column, is_own_table, known_columns
from musicrules.errors import MusicRulesError
from musicrules.expression.classes import is_expression_table
from musicrules.learn.core.dataset import holds_numbers
from musicrules.tables.cells import column_key

ATTRIBUTE_SETS = ("paper", "all")
Names = str | Iterable[str] | None
USUAL_TARGETS = ("label", "class", "target")
_MOSTLY = 0.9


class Choice(NamedTuple):
    """The attributes of a table, those of them that are nominal, and what they mean."""

    names: list[str]
    nominal: list[str]
    meanings: dict[str, str]


def find_columns(frame: pd.DataFrame, given: Names) -> list[str]:
    """Find the columns that a user named, one by one or with commas between them."""
    found = []
    for name in [given] if isinstance(given, str) else given or ():
        parts = [name] if name in frame else [part for part in name.split(",") if part.strip()]
        found += [find_column(frame, part) for part in parts]
    return list(dict.fromkeys(found))


def choose_target(frame: pd.DataFrame, given: str | None = None) -> str:
    """Find the column of classes: the one given, else ``label``, ``class`` or ``target``."""
    if given is not None:
        return find_column(frame, given)
    by_key = {column_key(name): name for name in frame.columns}
    for usual in USUAL_TARGETS:
        if usual in by_key:
            return by_key[usual]
    raise MusicRulesError("the table has no column label or class; name one with --target")


def choose_attributes(
    frame: pd.DataFrame,
    target: str | None,
    attributes: str = "paper",
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
) -> Choice:
    """Choose the columns that may become conditions.

    In a features or expression table they are those that the registries list, so identifiers,
    metadata and measurements stay out. In any other table they are all but the target.

    Parameters
    ----------
    target
        The column of classes, which is never an attribute.
    attributes
        For an expression table, ``paper`` or ``all``.
    include, ignore
        Columns to add and to leave out.
    nominal
        Columns whose numbers are names, not amounts.
    """
    if attributes not in ATTRIBUTE_SETS:
        raise MusicRulesError(f"attributes must be paper or all, not {attributes!r}")
    own = is_own_table(frame.columns)
    known = known_columns() if own else {}
    if own and is_expression_table(frame):
        from musicrules.expression.registry import attribute_columns

        listed = {column.name: column for column in attribute_columns(frame, attributes)}
        known, usual = known | listed, list(listed)
    elif own:
        usual = [name for name in frame if name in known and known[name].role == "attribute"]
    else:
        usual = list(frame.columns)
    added, left_out = find_columns(frame, include), {target, *find_columns(frame, ignore)}
    if target in added:
        raise MusicRulesError(f"{target} is the target, so it cannot be an attribute too")
    names = [name for name in dict.fromkeys(usual + added) if name not in left_out]
    if not names:
        raise MusicRulesError("the table has no attributes to learn from")
    named = find_columns(frame, nominal)
    nominals = [n for n in names if n in named or (n in known and known[n].kind != "numeric")]
    for name in names:
        if name not in nominals and name not in known:
            _check_stray_text(name, frame[name])
    return Choice(names, nominals, {name: known[name].meaning for name in names if name in known})


def _check_stray_text(name: str, column: pd.Series) -> None:
    """Refuse a column of numbers in which a stray word would make every value a category."""
    if holds_numbers(column):
        return
    values = pd.Series(column.dropna().unique()).astype(str)
    words = values[pd.to_numeric(values, errors="coerce").isna()]
    if 0 < len(words) <= (1 - _MOSTLY) * len(values):
        raise MusicRulesError(
            f"the column {name} holds numbers and the text {words.iloc[0]!r}; "
            "empty those cells, or name the column with --nominal or --ignore"
        )
