"""Find the subgenres within each class of a table, and a short rule for each."""

from dataclasses import asdict, dataclass, field, replace
from html import escape
from itertools import chain, count

import numpy as np
import pandas as pd

from musicrules import __version__
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.learn.core.conditions import Condition
from musicrules.learn.core.rules import Counts, Rule, RuleSet
from musicrules.learn.learners.subgenres import SubgenreSettings, cluster_rules
from musicrules.learn.problem.attributes import choose_attributes, find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.targets import choose_classes
from musicrules.progress import track
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Table

SUBGENRE = "subgenre"


@dataclass(repr=False)
class Subgenres(RuleSet):
    """One rule for each subgenre.

    Attributes
    ----------
    members : DataFrame
        The rows of the classes that were clustered, with the column ``subgenre`` (``subgenre_2``
        if the table has one already). It is missing for a row that is in none.
    """

    members: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    def __repr__(self) -> str:
        lines = [
            f"{rule.target}: {rule.counts.tp:,} rows, {rule.figures['share_of_class']:.0%} of the "
            f"class\n  {rule.body}\n  {rule.sentence}\n"
            for rule in self
            if rule.counts
        ]
        left = self.members[self.settings["target_column"]].isna().sum()
        return "\n".join([*lines, f"Rows in no subgenre: {left:,}"])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def find_subgenres(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    *,
    by: Names = None,
    min_size: int = 20,
    min_gap: float = 4.0,
    min_explained: float = 0.04,
    max_conditions: int = 3,
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
) -> Subgenres:
    """Cluster each class's rows on their own. The data choose the number of clusters.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default every class in the column
        ``label``, ``class`` or ``target``; without such a column, the whole table is one class.
    by
        Columns whose values never share a subgenre, or ``none``. By default ``J_meter``.
    min_size, min_gap, min_explained, max_conditions
        As in `musicrules.SubgenreSettings`.
    include, ignore, nominal
        Columns to add to the attributes, to leave out, and to read as names, not amounts.

    Returns
    -------
    Subgenres
        The rules, with each row's subgenre in ``members``.
    """
    settings = SubgenreSettings(
        min_size=min_size,
        min_gap=min_gap,
        min_explained=min_explained,
        max_conditions=max_conditions,
    )
    frame, kind = opened = open_table(table)
    column, classes = _classes(opened, target)
    added = find_columns(frame, include)
    unfit = [
        name
        for name in (SUBGENRE, *kind.unfit_for_clustering)
        if name in frame and name not in added
    ]
    left_out = [*find_columns(frame, ignore), *unfit]
    choice = choose_attributes(opened, column, "paper", include, left_out, nominal)
    usual = [name for name in kind.cluster_within if name in choice.names]
    first = usual if by is None else _first_columns(frame, by)
    attributes = frame[list(dict.fromkeys([*choice.names, *first]))]
    rules, chosen = [], np.any(list(classes.values()), axis=0)
    for name in track(classes, "Clustering"):
        rows = classes[name]
        scope = (Condition(column, "=", name),) if column and not rows.all() else ()
        found = cluster_rules(attributes[rows], settings, nominal=choice.nominal, by=first)
        for number, conditions in enumerate(found, 1):
            rules.append(
                _counted(Rule(f"{name} {number}", scope + conditions), frame[chosen], rows)
            )
    if not rules:
        within = f" with the same {' and '.join(first)}" if first else ""
        raise MusicRulesError(f"no class has {min_size} rows{within}; lower --min-size")
    tested, written_to = RuleSet(rules).attributes, _free_name(frame)
    meanings = choice.meanings | ({column: "the class"} if column else {})
    run = {"version": __version__, "learner": "subgenres", **asdict(settings), "by": first}
    run |= {"include": added, "ignore": left_out, "nominal": find_columns(frame, nominal)}
    return Subgenres(
        rules,
        meanings={name: text for name, text in meanings.items() if name in tested},
        settings=run | {"target_column": written_to},
        members=_members(frame[chosen], RuleSet(rules), written_to, after=column),
    )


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


def _first_columns(frame: pd.DataFrame, by: Names) -> list[str]:
    return [] if by in ("none", ["none"]) else find_columns(frame, by)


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
