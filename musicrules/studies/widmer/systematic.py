"""Section 5: PLCG against RL and RIPPER, in paired cross-validation on many small data sets.

As in the paper, a data set is one class in one group of tempo and metre, the five folds are drawn
at random, and PLCG's parts are the four training folds.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.expression.classes import CLASSES, class_rows
from musicrules.expression.kind import NOTES
from musicrules.expression.registry import PARTITION
from musicrules.learn.core.counts import Counts
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.task import Task
from musicrules.learn.learners.learner import Context, FindRules
from musicrules.learn.learners.plcg.settings import PLCGSettings
from musicrules.learn.learners.ripper.settings import RipperSettings
from musicrules.learn.learners.rl.settings import RLSettings
from musicrules.learn.problem.options import TableOptions
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.validation import covered_by_any
from musicrules.tables.schema import Table

STANDARD_PRUNING = 1.0
PRUNINGS = (0.1, 0.25, 0.5, 0.75, STANDARD_PRUNING, 1.5, 2.0, 3.0, 5.0)
_MIN_COVERAGE = 0.04
_FEWEST_EXAMPLES = 25  # and counter-examples: five for each fold
_AROUND_RIPPER: dict[str, dict[str, Any]] = {
    "PLCG-RIP 0.7": {"min_precision": 0.7, "min_coverage": _MIN_COVERAGE},
    "PLCG-RIP 0.65": {"min_precision": 0.65, "min_coverage": _MIN_COVERAGE},
    "PLCG-RIP-alt 0.65": {"min_precision": 0.65, "selection": "general"},
    "PLCG-RIP-alt 0.6": {"min_precision": 0.6, "selection": "general"},
}


def run_experiments(table: pd.DataFrame, seed: int, jobs: int | None) -> pd.DataFrame:
    """Give each learner's held-out counts for each data set and, with RIPPER, pruning strength."""
    calls = {}
    for group, notes in table.groupby(list(PARTITION)):
        classes = [
            name
            for name in CLASSES
            if min(map(np.count_nonzero, class_rows(notes, name, "opposite"))) >= _FEWEST_EXAMPLES
        ]
        if classes:
            options = TableOptions(
                target=classes, counter_examples="opposite", split_by="rows", seed=seed
            )
            problem = pose_problem(Table(notes, NOTES), options)
            for name, task in problem.tasks.items():
                calls[" ".join(group), name] = partial(_one_data_set, task, problem.folds, seed)
    if not calls:
        raise MusicRulesError("the performances have too few notes to compare learners on")
    runs = pd.DataFrame(
        {"group": group, "class": name} | run
        for (group, name), found in run_all(calls, jobs).items()
        for run in found
    )
    keys = ["group", "class", "learner", "pruning"]
    return runs.groupby(keys, dropna=False, sort=False).sum().reset_index()


def pool(runs: pd.DataFrame) -> pd.DataFrame:
    """Sum over the data sets, as Tables 5 and 6 do."""
    totals = runs.groupby(["learner", "pruning"], dropna=False, sort=False).sum(numeric_only=True)
    return totals.assign(
        rules_a_run=totals["rules"] / totals["runs"],
        coverage=totals["tp"] / totals["positives"],
        precision=totals["tp"] / (totals["tp"] + totals["fp"]),
    ).reset_index()


def _one_data_set(task: Task, folds: np.ndarray, seed: int) -> list[dict[str, object]]:
    return [
        {"learner": learner, "pruning": pruning, "runs": 1, "rules": len(rules)}
        | Counts.of(covered_by_any(task.data, rules), task.within(folds == fold))._asdict()
        for learner, pruning, fold, rules in _rule_sets(task, folds, seed)
    ]


def _rule_sets(
    task: Task, folds: np.ndarray, seed: int
) -> Iterator[tuple[str, float, int, list[Conjunction]]]:
    trainings = {fold: task.within(folds != fold) for fold in np.unique(folds).tolist()}
    plcg, context = PLCGSettings(), Context(seed, folds)
    inner = _once_a_fold(partial(RLSettings().learn, context=context), folds)
    for fold, training in trainings.items():
        for purity in (0.9, 0.7):
            rules = RLSettings(min_precision=purity).learn(training, context)
            yield f"RL {purity}", np.nan, fold, rules
        tree = plcg.grow(training, context, [inner])
        yield "PLCG 0.7", np.nan, fold, tree.rules(min_coverage=_MIN_COVERAGE)
    for pruning in PRUNINGS:
        ripper = partial(RipperSettings(pruning=pruning).learn, context=context)
        inner = _once_a_fold(ripper, folds)
        for fold, training in trainings.items():
            yield "RIPPER", pruning, fold, ripper(training)
            tree = plcg.grow(training, context, [inner])
            for name, selection in _AROUND_RIPPER.items():
                yield name, pruning, fold, tree.rules(**selection)


def _once_a_fold(learn: FindRules, folds: np.ndarray) -> FindRules:
    """Remember each fold's rules, since a fold is a part in four of the five runs."""
    known: dict[int, list[Conjunction]] = {}

    def remembered(part: Task) -> list[Conjunction]:
        fold = folds[part.rows[0]]
        if fold not in known:
            known[fold] = learn(part)
        return known[fold]

    return remembered
