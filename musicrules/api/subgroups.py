"""Find the subgroups of each class of a table, with the figures that say how far to trust them."""

import warnings
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from musicrules import __version__
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError, MusicRulesWarning, require_whole
from musicrules.files.atomic import PathLike
from musicrules.learn.learners.subgroups.discovery import Discovery, Subgroups, with_limits
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.problem.attributes import choose_attributes, find_column, find_columns
from musicrules.learn.problem.options import ROWS, Names, TableOptions
from musicrules.learn.problem.posing import Problem, pose_problem, with_group_figures
from musicrules.learn.problem.targets import choose_classes, column_sides
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.chance import p_values
from musicrules.learn.trust.resampling import intervals
from musicrules.learn.trust.validation import Fold, counterpart_figures, held_out_figures
from musicrules.progress import progress
from musicrules.tables.schema import Table


def find_subgroups(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    *,
    attributes: str = "paper",
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
    trust: bool = True,
    shuffles: int = 99,
    folds: int = 5,
    split_by: str | None = None,
    group: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **search: Any,
) -> Subgroups:
    """Find short rules that pick out rows in which a class is unusually common.

    By default this is CN2-SD as Taminau et al. (2009) set it. Numeric columns become H (above
    their mean) and L.

    Parameters
    ----------
    target
        A column of classes, some classes, or ``COLUMN=CLASS``. By default every class in the column
        ``label``, ``class`` or ``target``. Rows without a class take no part.
    attributes, include, ignore, nominal, folds, split_by, seed
        As in `musicrules.TableOptions`.
    trust
        Add p-values, intervals, stability and held-out figures. The rules stay the same.
    shuffles
        The shuffles behind the p-values, of which the smallest is 1 / (shuffles + 1).
    group
        A column such as ``source``: count the groups in which each rule holds.
    jobs
        Threads for the folds; all cores by default. It never changes a result.
    **search
        ``exact``, ``max_conditions``, ``max_rules``, ``beam_width``, ``covering``, ``gamma``,
        ``significance`` and ``max_overlap``, as in
        `musicrules.SubgroupSettings`.

    Returns
    -------
    Subgroups
        A rule set; ``to_frame()`` gives the columns of the paper's Table 2.

    Examples
    --------
    >>> tunes = pd.DataFrame({"notes": [90, 200, 110] * 9, "label": ["song", "reel", "song"] * 9})
    >>> find_subgroups(tunes, "reel")[0].sentence
    'If notes is high (above 133.3), then reel.'
    """
    settings = _search_settings(search)
    require_whole("shuffles", shuffles, 1, 100_000)
    frame, kind = open_table(table)
    column, wanted = _class_column(Table(frame, kind), target)
    frame, codes, classes = _labelled_rows(frame, column)
    group = None if group is None else find_column(frame, group)
    added = find_columns(frame, include)
    grouping = find_columns(frame, [name for name in (group, split_by) if name and name != ROWS])
    left_out = [*find_columns(frame, ignore), *(name for name in grouping if name not in added)]
    choice = choose_attributes(Table(frame, kind), column, attributes, added, left_out, nominal)
    targets = [classes.index(name) for name in wanted]
    discovery = Discovery(frame[choice.names], choice.nominal, codes, classes, targets, settings)
    found = discovery.subgroups()
    selection: dict[str, Any] = {"attributes": attributes, "include": added, "ignore": left_out}
    selection |= {"nominal": find_columns(frame, nominal)}
    options = TableOptions(target=target, split_by=split_by, folds=folds, seed=seed, **selection)
    if found and (trust or group):
        problem = pose_problem(Table(frame, kind), options)
        found = _with_trust(found, discovery, problem, shuffles, jobs) if trust else found
        found = with_group_figures(found, discovery.covered, problem, group) if group else found
    learner = {"version": __version__, "learner": "exact" if settings.exact else "cn2sd"}
    run = {**learner, **asdict(settings), "target_column": column, **selection, "rows": len(frame)}
    run |= {"shuffles": shuffles if trust else 0, "folds": folds, "split_by": split_by}
    meanings = {name: text for name, text in choice.meanings.items() if name in found.attributes}
    return replace(found, meanings=meanings, settings=run | {"group": group, "seed": seed})


def _search_settings(given: dict[str, Any]) -> SubgroupSettings:
    known = [field.name for field in fields(SubgroupSettings)]
    for name in given:
        if name not in known:
            raise MusicRulesError(f"{name} is not an option; the search has {', '.join(known)}")
    settings, usual = SubgroupSettings(**given), SubgroupSettings()
    cn2sd_only = dict.fromkeys(("beam_width", "covering", "significance"), "CN2-SD")
    unused = cn2sd_only if settings.exact else {"max_overlap": "the exact search"}
    if settings.covering != "multiplicative":
        unused["gamma"] = "multiplicative covering"
    for name, user in unused.items():
        if getattr(settings, name) != getattr(usual, name):
            raise MusicRulesError(f"{name} applies only to {user}")
    return settings


def _class_column(table: Table, target: Names) -> tuple[str, list[str]]:
    """Give the one column that holds the classes asked for, and those classes."""
    frame = table.frame
    column, sides = choose_classes(table, target)
    if column is not None:
        return column, list(sides)
    homes = list(dict.fromkeys(table.kind.classes.values()))
    for home in homes:
        if home in frame and (present := set(frame[home].dropna())) >= set(sides):
            if len(present) < 2:
                raise MusicRulesError(f"the column {home} needs two classes or more to tell apart")
            return home, list(sides)
    raise MusicRulesError(
        f"name classes of one column, or one of {', '.join(homes)}, with --target"
    )


def _labelled_rows(frame: pd.DataFrame, column: str) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    sides = column_sides(frame, column)
    members = np.array([positive for positive, _ in sides.values()])
    labelled = members.any(axis=0)
    if not labelled.all():
        message = f"rows left out for want of a class in {column}: {np.count_nonzero(~labelled):,}"
        warnings.warn(message, MusicRulesWarning, stacklevel=3)
        frame = frame[labelled]
    return frame, members.argmax(axis=0)[labelled], list(sides)


def _with_trust(
    found: Subgroups, discovery: Discovery, problem: Problem, shuffles: int, jobs: int | None
) -> Subgroups:
    seed, tests = problem.settings["seed"], problem.tests
    units = problem.tasks[found[0].target].groups
    with progress(shuffles, "Shuffling") as advance:
        chances = p_values(discovery, shuffles, units, seed, advance)
    calls = {fold: partial(discovery.repeat_within, ~test) for fold, test in enumerate(tests)}
    again = run_all(calls, jobs)
    folds = {
        name: [
            Fold(test, [rule.conditions for rule in again[fold] if rule.target == name])
            for fold, test in enumerate(tests)
        ]
        for name in found.classes
    }
    rules, summary = [], dict(found.summary)
    for rule, covered, chance in zip(found, discovery.covered, chances.tolist(), strict=True):
        task, conditions = problem.tasks[rule.target], with_limits(rule.conditions, rule.thresholds)
        figures = {**rule.figures, "p_value": chance, **intervals(covered, task, seed)}
        figures |= counterpart_figures(conditions, task, folds[rule.target]) if tests else {}
        rules.append(replace(rule, figures=figures))
    for name in summary if tests else ():
        summary[name] = {**summary[name], **held_out_figures(problem.tasks[name], folds[name])}
    return replace(found, rules=rules, summary=summary)
