"""Which column of a table holds the class, and which columns a learner may test."""

import warnings
from fnmatch import fnmatchcase
from typing import NamedTuple

import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning, some
from musicrules.learn.data.dataset import as_numbers, holds_numbers, require_groups
from musicrules.learn.problem.options import ROWS, Names, TableOptions
from musicrules.tables.cells import bare_key, column_key, match_column
from musicrules.tables.motifs import Line, with_motifs
from musicrules.tables.schema import USUAL_TARGETS, Table

_MOSTLY = 0.9
_SHOWN = 50
_LARGEST_CODE, _MOST_CODES = 99, 30  # beyond these, whole numbers are amounts such as years or ages


class Choice(NamedTuple):
    """The attributes of a table, those that are nominal, their meanings, and the lines to mine."""

    names: list[str]
    nominal: list[str]
    meanings: dict[str, str]
    lines: list[Line]


def find_column(frame: pd.DataFrame, name: str) -> str:
    """Find the column that a user named, whatever its letter case and spaces.

    Examples
    --------
    >>> find_column(pd.DataFrame(columns=["Tune Type"]), "tune_type")
    'Tune Type'
    """
    return match_column(list(frame.columns), name)


def find_columns(frame: pd.DataFrame, given: Names) -> list[str]:
    """Find the columns that a user named, one by one or with commas between them."""
    return list(dict.fromkeys(find_column(frame, name) for name in _one_by_one(frame, given)))


def select_columns(table: Table, given: Names, *, to_add: bool = False) -> list[str]:
    """Find columns by name, by a pattern such as ``J_*``, or by the name of a group of them.

    With ``to_add``, a pattern passes over what the kind knows to be no attribute, such as a title.
    """
    frame, kind = table
    groups = {bare_key(name): members for name, members in kind.column_groups.items()}
    keys, found = {column_key(name) for name in frame}, []
    for name in _one_by_one(frame, given):
        key = column_key(name)
        if key not in keys and bare_key(name) in groups and "*" not in name:
            matching = [column for column in frame if column in groups[bare_key(name)]]
        elif key not in keys and not set(name).isdisjoint("*?"):
            known = kind.describe(frame).items() if to_add else ()
            unfit = {n for n, column in known if column.role not in ("attribute", "line")}
            matching = [c for c in frame if fnmatchcase(column_key(c), key) and c not in unfit]
        else:
            matching = [find_column(frame, name)]
        if not matching and (to_add or bare_key(name) not in groups):
            raise MusicRulesError(f"no {'attribute' if to_add else 'column'} matches {name!r}")
        found += matching
    return list(dict.fromkeys(found))


def with_included_motifs(table: Table, include: Names) -> Table:
    """Give a column to each motif that the user has named as an attribute."""
    names = _one_by_one(table.frame, include) if table.kind.lines else []
    return table._replace(frame=with_motifs(table.frame, names))


def _one_by_one(frame: pd.DataFrame, given: Names) -> list[str]:
    names = [given] if isinstance(given, str) else given or ()
    parts = ([name] if name in frame else filter(str.strip, name.split(",")) for name in names)
    return [part for own in parts for part in own]


def check_grouping(frame: pd.DataFrame, given: str | None) -> None:
    """Refuse a column, named to group the rows by, that is missing or empty."""
    if given is not None:
        require_groups(frame, [find_column(frame, str(given))])


def find_target_column(frame: pd.DataFrame, given: str | None = None) -> str:
    """Find the column of classes: the one given, else ``label``, ``class`` or ``target``."""
    if given is not None:
        return find_column(frame, given)
    by_key = {column_key(name): name for name in frame.columns}
    for usual in USUAL_TARGETS:
        if usual in by_key:
            return by_key[usual]
    raise MusicRulesError("the table has no column label or class; name one with --target")


def choose_attributes(table: Table, target_column: str | None, options: TableOptions) -> Choice:
    """Choose the columns that may become conditions.

    They are the attributes that the table's kind knows, so identifiers, metadata, measurements
    and labels stay out under any name. A user's own column may be made from those, or give the
    class away, so it stays out too, with a note. In a table of no known kind, all columns count
    but those that it withholds. The column of classes is never an attribute.
    """
    frame, kind = table
    check_grouping(frame, None if options.split_by == ROWS else options.split_by)
    named = select_columns(table, options.nominal)
    if target_column and target_column not in named and "=" not in str(options.target):
        _check_classes(target_column, frame[target_column])
    known = kind.describe(frame)
    usual = _usual_attributes(table, options.attributes)
    added = select_columns(table, options.include, to_add=True)
    left_out = {target_column, *select_columns(table, options.ignore)}
    if target_column and column_key(target_column) in map(
        column_key, _one_by_one(frame, options.include)
    ):
        raise MusicRulesError(f"{target_column} is the target, so cannot be an attribute too")
    names = [name for name in dict.fromkeys(usual + added) if name not in left_out]
    lines = [line for line in kind.lines if line.column in names]
    names = [name for name in names if name not in {line.column for line in lines}]
    unused = [name for name in frame if name not in {*known, *names, *left_out}]
    reason = f"In a table of {kind.name} only the known attributes count; add others"
    if kind.withheld:
        reason = "A performance's measurements and labels may give the class away; add them"
    note = (
        f"columns not used: {some(unused, _SHOWN)}. {reason} with --include, or all with "
        "--kind other"
    )
    if not names and not lines:
        cause = "the table has no attributes to learn from"
        if len(_usual_attributes(table, "all")) > len(usual):
            cause += " without --attributes all"
        elif kind.columns:
            cause += " (measurements, labels and identifiers count only with --include)"
        raise MusicRulesError(f"{cause}; {note}" if unused else cause)
    if unused:
        warnings.warn(note, MusicRulesWarning, stacklevel=4)
    nominals = [n for n in names if n in named or (n in known and known[n].kind != "numeric")]
    for name in names:
        if name not in nominals and name not in known:
            _check_stray_text(name, frame[name])
    meanings = {name: known[name].subject for name in names if name in known}
    return Choice(names, nominals, meanings, lines)


def _usual_attributes(table: Table, chosen: str) -> list[str]:
    frame, kind = table
    offered = [*(kind.attribute_sets or ["paper"]), "all"]
    if chosen not in offered:
        raise MusicRulesError(f"attributes must be {' or '.join(offered)}, not {chosen!r}")
    if not kind.columns:
        return [name for name in frame.columns if name not in kind.withheld]
    every = [name for name, column in kind.describe(frame).items() if column.role == "attribute"]
    lines = [line.column for line in kind.lines if line.column in frame and chosen != "paper"]
    wanted = kind.attribute_sets.get(chosen, every)
    return [name for name in every if name in wanted or name.startswith(kind.own_prefixes)] + lines


def holds_amounts(name: str, column: pd.Series) -> bool:
    """Tell a column of amounts from one of classes, which may be coded as numbers."""
    if not holds_numbers(column):
        return False
    values = pd.unique(as_numbers(column.dropna()))
    are_small = len(values) <= _MOST_CODES and (abs(values) <= _LARGEST_CODE).all()
    are_codes = (values == values.round()).all() and (
        are_small or column_key(name) in ("label", "class")
    )
    return len(values) > 2 and not are_codes


def _check_classes(name: str, column: pd.Series) -> None:
    """Refuse a target of amounts, of which each would become a class."""
    if holds_amounts(name, column):
        values = pd.unique(as_numbers(column.dropna()))
        raise MusicRulesError(
            f"the target {name} holds numbers ({len(values):,} different ones, from "
            f"{values.min():g} to {values.max():g}), not classes; group them into a column of "
            f"classes, or give --nominal {name} to make each a class"
        )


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
