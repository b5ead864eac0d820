"""One clustering of each class of a table."""

from dataclasses import replace
from itertools import chain, count

import numpy as np
import pandas as pd

from musicrules import __version__
from musicrules.errors import MusicRulesError
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.core.run import Run
from musicrules.learn.core.settings import values_of
from musicrules.learn.data.conditions import Condition, as_text
from musicrules.learn.learners.subgenres.clustering import cluster_rules
from musicrules.learn.learners.subgenres.result import Subgenres
from musicrules.learn.learners.subgenres.settings import SubgenreSettings
from musicrules.learn.problem.attributes import (
    USUAL_TARGETS,
    choose_attributes,
    find_columns,
    select_columns,
)
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.problem.targets import choose_classes
from musicrules.progress import track
from musicrules.tables.cells import column_key
from musicrules.tables.schema import Table

SUBGENRE = "subgenre"


def run_subgenres(
    table: Table, options: TableOptions, settings: SubgenreSettings, by: Names
) -> Subgenres:
    """Cluster the rows of each class, first dividing them ``by`` some columns."""
    frame, kind = table
    column, classes = _classes(table, options.target)
    added = select_columns(table, options.include, to_add=True)
    nominal = select_columns(table, options.nominal)
    options = replace(options, include=added, nominal=nominal)
    unfit = [n for n in (SUBGENRE, *kind.unfit_for_clustering) if n in frame and n not in added]
    left_out = list(dict.fromkeys([*select_columns(table, options.ignore), *unfit]))
    first = [] if by in ("none", ["none"]) else find_columns(frame, by)
    used_anyway = [name for name in first if kind.columns and name not in {*kind.by_name, *added}]
    choice = choose_attributes(table, column, replace(options, ignore=[*left_out, *used_anyway]))
    if any(line.column in added for line in choice.lines):
        raise MusicRulesError("motifs are chosen by the classes, so subgenres cannot use them")
    if by is None:
        first = [name for name in kind.cluster_within if name in choice.names]
    attributes = frame[list(dict.fromkeys([*choice.names, *first]))]
    rules, chosen = [], np.any(list(classes.values()), axis=0)
    for name in track(classes, "Clustering"):
        rows = classes[name]
        scope = (Condition(column, "=", name),) if column and not rows.all() else ()
        found = cluster_rules(attributes[rows], settings, nominal=choice.nominal, by=first)
        for number, conditions in enumerate(found, 1):
            rule = Rule(f"{name} {number}", scope + conditions)
            rules.append(_counted(rule, frame[chosen], rows))
    if not rules:
        within = f" with the same {' and '.join(first)}" if first else ""
        raise MusicRulesError(f"no class has {settings.min_size} rows{within}; lower --min-size")
    own = values_of(settings) | {"by": first}
    if options.target is not None:
        own["target"] = pd.Series(options.target).map(as_text).tolist()
    run = Run(
        version=__version__,
        learner="subgenres",
        options=own,
        include=added,
        ignore=left_out,
        nominal=nominal,
        target_column=_free_name(frame),
        kind=options.kind and kind.name,
        table_kind=kind.name,
    )
    members = _members(frame[chosen], RuleSet(rules), _free_name(frame), after=column)
    result = Subgenres(rules, settings=run.stored(), members=members)
    return result.explained(choice.meanings | ({column: "the class"} if column else {}))


def _counted(rule: Rule, frame: pd.DataFrame, in_class: np.ndarray) -> Rule:
    """A subgenre is exactly what its rule covers, so the rule has no false positives."""
    size = int(rule.covers(frame).sum())
    figures = {"share_of_class": size / int(in_class.sum())}
    return replace(rule, counts=Counts(size, size, 0, len(frame) - size), figures=figures)


def _classes(table: Table, target: Names) -> tuple[str | None, dict[str, np.ndarray]]:
    """Give the column of classes, if there is one, and the rows of each class asked for."""
    frame, kind = table
    if kind.classes:
        raise MusicRulesError(
            f"subgenres are found among tunes, and this is a table of {kind.name}"
        )
    usual = [name for name in frame if column_key(name) in USUAL_TARGETS]
    if target is None and not frame[usual].notna().any(axis=None):
        return None, {SUBGENRE: np.ones(len(frame), bool)}
    column, sides = choose_classes(table, target, fewest=1)
    return column, {name: positive for name, (positive, _) in sides.items()}


def _free_name(frame: pd.DataFrame) -> str:
    """Name the new column so that it does not replace one of the user's."""
    names = chain([SUBGENRE], (f"{SUBGENRE}_{number}" for number in count(2)))
    return next(name for name in names if name not in map(column_key, frame))


def _members(frame: pd.DataFrame, rules: RuleSet, name: str, after: str | None) -> pd.DataFrame:
    covered = rules.covers(frame)
    found = pd.Series(np.array(rules.classes)[covered.argmax(axis=0)]).where(covered.any(axis=0))
    members = frame.copy()
    members.insert(frame.columns.get_loc(after) + 1 if after else 0, name, found.array)
    return members
