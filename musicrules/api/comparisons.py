"""Compare learners by paired cross-validation, and look into PLCG's tree."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import pandas as pd

from musicrules.api.keywords import LearnerKeywords, spelt_out
from musicrules.api.tables import handed_over, open_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.learn.learners.learner import Learner
from musicrules.learn.learners.plcg.settings import TreeLearner
from musicrules.learn.learners.plcg.tree import RuleTree
from musicrules.learn.learners.registry import USUAL_LEARNER, choose_learners
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.posing import Problem, pose_problem
from musicrules.learn.runs.comparisons import compare, trace_curve
from musicrules.learn.trust.settings import TrustSettings

PRECISIONS = tuple(percent / 100 for percent in range(50, 100, 5))


@spelt_out
def cross_validate(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str | Learner | Iterable[str | Learner] = USUAL_LEARNER,
    *,
    by: Names = (),
    per_fold: bool = False,
    jobs: int | None = None,
    **options: Unpack[LearnerKeywords],
) -> pd.DataFrame:
    """Score learners on rows that they did not see. All of them get the same folds.

    An expression table is split by piece, since repeats would put the same bars on both sides of
    a random split; ``split_by="rows"`` gives the paper's random folds.

    Parameters
    ----------
    learner
        One or several, as in ``"plcg,ripper"`` or ``["plcg", Ripper(pruning=2)]``.
    by
        Columns, such as ``performer`` or ``piece``, for each of whose values to give results.
    per_fold
        Give results for each fold, in a column ``fold``, to compare learners pair by pair.
    target, jobs and the other keywords
        As for `learn_rules`. An option goes to each learner that has it.

    Returns
    -------
    DataFrame
        ``learner`` and the columns of `evaluate`, pooled over the folds. ``rules`` is the mean
        over the folds.
    """
    given = learner.split(",") if isinstance(learner, str) else learner
    several = given if isinstance(given, Iterable) else [given]
    learners, settings = choose_learners(several, {**options, "target": target})
    problem = pose_problem(open_table(table, settings.kind, settings.needs(by)), settings)
    return handed_over(compare(problem, learners, by, per_fold, jobs))


@spelt_out
def precision_curve(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str | Learner = USUAL_LEARNER,
    *,
    precisions: Iterable[float] = PRECISIONS,
    trust: bool = TrustSettings.trust,
    jobs: int | None = None,
    **options: Unpack[LearnerKeywords],
) -> pd.DataFrame:
    """Grow PLCG's tree once for each class, and select from it at each minimum precision.

    Parameters
    ----------
    learner : {"plcg", "plcg-ripper", "plcg-both"}
    trust
        Do the same on each fold, and add the held-out figures.
    target, jobs and the other keywords
        As for `learn_rules`.

    Returns
    -------
    DataFrame
        ``class``, ``min_precision`` and the columns of `evaluate`, on the training rows.
    """
    problem, plcg = _for_a_tree(table, learner, {**options, "target": target})
    return trace_curve(problem, plcg, list(precisions), trust, jobs)


@spelt_out
def rule_tree(
    table: PathLike | pd.DataFrame,
    target: str,
    learner: str | Learner = USUAL_LEARNER,
    **options: Unpack[LearnerKeywords],
) -> RuleTree:
    """Grow PLCG's generalisation tree for one class, to plot or to select from.

    Parameters
    ----------
    learner : {"plcg", "plcg-ripper", "plcg-both"}
    target and the other keywords
        As for `learn_rules`.
    """
    problem, plcg = _for_a_tree(table, learner, {**options, "target": target})
    if len(problem.tasks) > 1:
        raise MusicRulesError(f"a tree is of one class; name one of {', '.join(problem.tasks)}")
    (task,) = problem.tasks.values()
    return plcg.grow(task, problem.context)


def _for_a_tree(
    table: PathLike | pd.DataFrame, learner: str | Learner, options: Mapping[str, Any]
) -> tuple[Problem, TreeLearner]:
    (chosen,), settings = choose_learners([learner], options)
    if not isinstance(chosen, TreeLearner):
        raise MusicRulesError(f"this needs PLCG's tree, and {chosen.name} grows no tree")
    return pose_problem(open_table(table, settings.kind, settings.needs()), settings), chosen
