"""Compare learners by paired cross-validation, and trade coverage against precision."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.learners import make_learner, plcg_tree, read_options
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.problem.scoring import count_table
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.validation import Fold, held_out_figures, held_out_mask

PRECISIONS = tuple(percent / 100 for percent in range(50, 100, 5))


def cross_validate(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str | Iterable[str] = "plcg",
    *,
    by: Names = (),
    per_fold: bool = False,
    jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Score learners on rows that they did not see. All of them get the same folds.

    An expression table is split by piece, since repeats would put the same bars on both sides of
    a random split; ``split_by="rows"`` gives the paper's random folds.

    Parameters
    ----------
    learner
        One or several, as in ``["plcg", "ripper"]`` or ``"plcg,ripper"``.
    by
        Columns, such as ``performer`` or ``piece``, for each of whose values to give results.
    per_fold
        Give results for each fold, in a column ``fold``, to compare learners pair by pair.
    target, jobs, **options
        As for `learn_rules`. An option goes to each learner that has it.

    Returns
    -------
    DataFrame
        ``learner`` and the columns of `evaluate`, pooled over the folds. ``rules`` is the mean
        over the folds.
    """
    names = learner.split(",") if isinstance(learner, str) else list(learner)
    table_options, learners = read_options(names, options | {"target": target})
    problem = pose_problem(open_table(table, table_options.kind), table_options)
    keys, tests = problem.frame[find_columns(problem.frame, by)], problem.tests
    if not tests:
        raise MusicRulesError("the rows are all in one group, so they cannot be split into folds")
    calls = {}
    for name, settings in learners.items():
        learn = make_learner(name, settings, problem.parts, table_options.seed)
        for label, task in problem.tasks.items():
            for number, test in enumerate(tests):
                calls[name, label, number] = partial(learn, task.within(~test))
    found = run_all(calls, jobs)
    lines = []
    for label, task in problem.tasks.items():
        for name in learners:
            folds = [Fold(test, found[name, label, number]) for number, test in enumerate(tests)]
            size = float(np.mean([len(fold.rules) for fold in folds]))
            head = {"class": label, "learner": name, "rules": size}
            lines.append((head, held_out_mask(task.data, folds), task))
    if not per_fold:
        return count_table(lines, keys)
    result = count_table(lines, keys.assign(fold=problem.folds))
    runs = zip(result["learner"], result["class"], result["fold"], strict=True)
    result["rules"] = [len(found[run]) for run in runs]
    return result.sort_values("fold", kind="stable", ignore_index=True)


def precision_curve(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str = "plcg",
    *,
    precisions: Iterable[float] = PRECISIONS,
    trust: bool = True,
    jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Grow PLCG's tree once for each class, and select from it at each minimum precision.

    Parameters
    ----------
    learner : {"plcg", "plcg-ripper", "plcg-both"}
    trust
        Do the same on each fold, and add the held-out figures.
    target, jobs, **options
        As for `learn_rules`.

    Returns
    -------
    DataFrame
        ``class``, ``min_precision`` and the columns of `evaluate`, on the training rows.
    """
    table_options, learners = read_options([learner], options | {"target": target})
    (settings,) = learners.values()
    if "linkage" not in settings:
        raise MusicRulesError(f"the curve comes from PLCG's tree, which {learner} does not grow")
    problem = pose_problem(open_table(table, table_options.kind), table_options)
    tests, precisions = problem.tests if trust else [], list(precisions)
    calls = {
        (name, number): partial(plcg_tree, rows, settings, problem.parts, table_options.seed)
        for name, task in problem.tasks.items()
        for number, rows in enumerate([task, *(task.within(~test) for test in tests)])
    }
    trees = run_all(calls, jobs)
    records = []
    for name, task in problem.tasks.items():
        whole, *others = (trees[name, number] for number in range(len(tests) + 1))
        for precision in precisions:
            limits = {key: settings[key] for key in ("selection", "min_coverage")}
            limits["min_precision"] = precision
            nodes = whole.select(**limits)
            folds = [
                Fold(test, tree.rules(**limits)) for test, tree in zip(tests, others, strict=True)
            ]
            records.append(
                {"class": name, "min_precision": precision, "rules": len(nodes)}
                | whole.counts(nodes).figures()
                | (held_out_figures(task, folds) if folds else {})
            )
    return pd.DataFrame(records)
