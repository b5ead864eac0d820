"""Learners compared by paired cross-validation, and PLCG's trade of coverage against precision."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.learners.learner import Learner
from musicrules.learn.learners.plcg.settings import TreeLearner
from musicrules.learn.problem.attributes import find_columns
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.posing import Problem
from musicrules.learn.problem.scoring import count_table, full_counts
from musicrules.learn.problem.threads import run_all
from musicrules.learn.runs.rules import repeating
from musicrules.learn.trust.pipeline import learn_folds
from musicrules.learn.trust.validation import Fold, covered_by_any, held_out_figures, held_out_mask


def compare(
    problem: Problem, learners: Sequence[Learner], by: Names, per_fold: bool, jobs: int | None
) -> pd.DataFrame:
    """Score each learner on the problem's folds. A second one of a name is ``plcg (2)``."""
    keys = problem.frame[find_columns(problem.frame, by)]
    if not problem.tests:
        raise MusicRulesError("the rows are all in one group, so they cannot be split into folds")
    found = {}
    for at, learner in enumerate(learners):
        nth = [each.name for each in learners[: at + 1]].count(learner.name)
        name = learner.name + f" ({nth})" * (nth > 1)
        found[name] = learn_folds(problem, repeating(problem, learner, problem.tasks), jobs)
    lines = []
    for target, task in problem.tasks.items():
        for name, folds in found.items():
            size = float(np.mean([len(fold.rules) for fold in folds[target]]))
            head = {"class": target, "learner": name, "rules": size}
            lines.append((head, held_out_mask(task.data, folds[target]), task))
    if not per_fold:
        return count_table(lines, keys)
    result = count_table(lines, keys.assign(fold=problem.folds))
    runs = zip(result["learner"], result["class"], result["fold"], strict=True)
    result["rules"] = [len(found[name][target][fold].rules) for name, target, fold in runs]
    return result.sort_values("fold", kind="stable", ignore_index=True)


def trace_curve(
    problem: Problem, plcg: TreeLearner, precisions: Sequence[float], trust: bool, jobs: int | None
) -> pd.DataFrame:
    """Grow each class's tree once, and with ``trust`` once a fold, and select at each precision."""
    tests = problem.tests if trust else []
    calls = {
        (name, number): partial(plcg.grow, task, problem.context)
        for number, part in enumerate([problem, *(problem.learning_from(~test) for test in tests)])
        for name, task in part.tasks.items()
    }
    trees = run_all(calls, jobs)
    records = []
    for name, task in problem.tasks.items():
        whole, *others = (trees[name, number] for number in range(len(tests) + 1))
        for precision in precisions:
            nodes = whole.select(min_precision=precision)
            rules = (tree.rules(min_precision=precision) for tree in others)
            records.append(
                {"class": name, "min_precision": precision, "rules": len(nodes)}
                | full_counts(covered_by_any(task.data, [whole.nodes[n] for n in nodes]), task)
                | whole.counts(nodes).figures()
                | (held_out_figures(task, [*map(Fold, tests, rules)]) if tests else {})
            )
    return pd.DataFrame(records)
