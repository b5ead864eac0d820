"""One search for the subgroups of each class of a table."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.learn.core.settings import values_of
from musicrules.learn.data.bitsets import pack
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.high_low import with_limits
from musicrules.learn.data.search_space import SearchSpace
from musicrules.learn.learners.subgroups.discovery import Discovery
from musicrules.learn.learners.subgroups.result import Subgroups
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.learners.subgroups.space import with_values
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.problem.posing import Problem, pose_problem
from musicrules.learn.problem.targets import choose_classes, column_sides
from musicrules.learn.trust.beam_search import short_search
from musicrules.learn.trust.chance import Search
from musicrules.learn.trust.pipeline import Method, judge, record
from musicrules.learn.trust.settings import TrustSettings
from musicrules.tables.schema import Table


def run_subgroups(
    table: Table,
    options: TableOptions,
    settings: SubgroupSettings,
    trust: TrustSettings,
    jobs: int | None,
) -> Subgroups:
    """Find each class's subgroups, with their figures. Rows without a class are left out."""
    column = _target_column(table, options.target)
    labelled, codes, classes = _labelled_rows(table.frame, column)
    problem = pose_problem(table, options, trust.group)
    if column in problem.choice.names:
        raise MusicRulesError(f"{column} is the target, so it cannot be an attribute too")
    choice, targets = problem.choice, [classes.index(name) for name in problem.tasks]
    frame, rows = problem.data.frame, np.flatnonzero(labelled)
    discovery = Discovery(frame, choice.nominal, codes, classes, targets, settings, rows)
    run = record(problem, settings.name, values_of(settings), trust)
    run = replace(run, target_column=column, labels={}, rows=len(rows))

    def repeat(training: np.ndarray) -> list[partial[dict[str, list[Conjunction]]]]:
        part = problem.learning_from(training)
        anew = replace(discovery, frame=part.data.frame) if part.pool else discovery
        return [partial(anew.repeat_within, training[labelled])]

    method = Method(repeat, _stand_in(discovery, problem))
    found = discovery.subgroups().explained(choice.meanings)
    if run.shuffles:  # the table of subgroups has the p-value before the other trust figures
        found.rules = [replace(r, figures={**r.figures, "p_value": np.nan}) for r in found]
    return judge(found, problem, run, method, jobs)


def _stand_in(discovery: Discovery, problem: Problem) -> Search:
    """Search the same conditions, to the same length. Motifs are chosen anew each time."""
    plain, longest = (
        problem.pool.plain if problem.pool else problem.data,
        discovery.settings.condition_limit,
    )

    @lru_cache(1)  # all classes have the same rows
    def search(rows: bytes) -> Callable[[np.ndarray], np.ndarray]:
        chosen = np.frombuffer(rows, np.intp)
        conditions = [c for c in discovery.space.conditions if c.attribute in plain.attributes]
        tests = with_limits(tuple(conditions), discovery.thresholds)
        bits = [pack(plain.attributes[test.attribute].mask(test)[chosen]) for test in tests]
        shape = len(tests), -(-len(chosen) // 64)
        space = SearchSpace(conditions, np.array(bits, np.uint64).reshape(shape), len(chosen))
        if problem.pool is None:
            return short_search(space, longest)
        choose = problem.pool.chooser(chosen)

        def strongest(deviations: np.ndarray) -> np.ndarray:
            return short_search(with_values(space, choose(deviations > 0), chosen), longest)(
                deviations
            )

        return strongest

    return lambda rows: search(rows.tobytes())


def _target_column(table: Table, target: Names) -> str:
    """Give the one column that holds the classes asked for."""
    column, sides = choose_classes(table, target)
    if column is not None:
        return column
    columns = list(dict.fromkeys(table.kind.classes.values()))
    for column in columns:
        if column in table.frame and (present := set(table.frame[column].dropna())) >= set(sides):
            if len(present) < 2:
                raise MusicRulesError(
                    f"the column {column} needs two classes or more to tell apart"
                )
            return column
    raise MusicRulesError(
        f"name classes of one column, or one of {', '.join(columns)}, with --target"
    )


def _labelled_rows(frame: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    sides = column_sides(frame, column)
    members = np.array([positive for positive, _ in sides.values()])
    labelled = np.logical_or.reduce(members)
    if not labelled.all():
        message = f"rows left out for want of a class in {column}: {np.count_nonzero(~labelled):,}"
        warnings.warn(message, MusicRulesWarning, stacklevel=4)
    return labelled, members.argmax(axis=0)[labelled], list(sides)
