"""The plots, and the tree that one of them shows."""

from typing import Any

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.learn.learners.plcg import RuleTree
from musicrules.report import plots

__all__ = ["plots", "rule_tree"]


def rule_tree(
    table: PathLike | pd.DataFrame, target: str, learner: str = "plcg", **options: Any
) -> RuleTree:
    """Grow PLCG's generalisation tree for one class, to plot or to select from.

    Parameters
    ----------
    learner : {"plcg", "plcg-ripper", "plcg-both"}
    target, **options
        As for `learn_rules`.
    """
    from musicrules.api.learners import plcg_tree, read_options  # they load Numba
    from musicrules.api.tables import open_table
    from musicrules.learn.problem.posing import pose_problem

    table_options, learners = read_options([learner], options | {"target": target})
    (settings,) = learners.values()
    if "linkage" not in settings:
        raise MusicRulesError(f"{learner} grows no tree")
    problem = pose_problem(open_table(table, table_options.kind), table_options)
    if len(problem.tasks) > 1:
        raise MusicRulesError(f"a tree is of one class; name one of {', '.join(problem.tasks)}")
    (task,) = problem.tasks.values()
    return plcg_tree(task, settings, problem.parts, table_options.seed)
