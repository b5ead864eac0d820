"""The one way in which rules get their trust figures, whichever method found them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from musicrules import __version__
from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.high_low import with_limits
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.run import Run
from musicrules.learn.core.task import number_groups
from musicrules.learn.problem.attributes import find_column
from musicrules.learn.problem.posing import Problem
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.resampling import group_figures, intervals
from musicrules.learn.trust.settings import TrustSettings
from musicrules.learn.trust.validation import Fold, counterpart_figures, held_out_figures
from musicrules.learn.trust.verdicts import verdict

Rules = TypeVar("Rules", bound=RuleSet)
Repeat = Callable[[np.ndarray], Sequence[Callable[[], Mapping[str, list[Conjunction]]]]]
"""Given a mask of training rows, the jobs that learn on them. Each gives some classes' rules."""


class Method(NamedTuple):
    """What the figures need to know of the way in which the rules were found.

    Attributes
    ----------
    repeat
        Learns again without a fold.
    p_values
        The statistic: given the rows that each rule covers and the number of shuffles, each
        rule's chance of being matched on shuffled classes.
    """

    repeat: Repeat
    p_values: Callable[[list[np.ndarray], int], Sequence[float]]


def record(problem: Problem, learner: str, options: dict[str, object], trust: TrustSettings) -> Run:
    """Make the record of a run, which tells `judge` what figures to add."""
    return Run(
        version=__version__,
        learner=learner,
        options=options,
        shuffles=trust.shuffles if trust.trust else 0,
        group=None if trust.group is None else find_column(problem.frame, trust.group),
        rows=len(problem.frame),
        labels=problem.kind.label_settings(problem.frame),
        **problem.settings,
    )


def judge(rules: Rules, problem: Problem, run: Run, method: Method, jobs: int | None) -> Rules:
    """Add the figures that a run asks for to each rule and each class, and add its record."""
    tasks, seed = problem.tasks, run.seed
    tests = [with_limits(rule.conditions, rules.thresholds) for rule in rules]
    covered = [tasks[rule.target].data.mask(own) for rule, own in zip(rules, tests, strict=True)]
    figures, summary = [dict(r.figures) for r in rules], {n: dict(rules.summary[n]) for n in tasks}
    if rules and run.shuffles:
        chances = method.p_values(covered, run.shuffles)
        folds = learn_folds(problem, method.repeat, jobs)
        for at, rule in enumerate(rules):
            task = tasks[rule.target]
            figures[at] |= intervals(covered[at], task, seed) | {"p_value": chances[at]}
            figures[at] |= counterpart_figures(tests[at], task, folds[rule.target]) if folds else {}
            share = task.positive.sum() / len(task.rows)
            figures[at]["verdict"] = verdict(figures[at], share, 1 / (run.shuffles + 1))
        for name, task in tasks.items():
            own = [rows for rule, rows in zip(rules, covered, strict=True) if rule.target == name]
            if own and "precision" in summary[name]:
                summary[name] |= intervals(np.any(own, axis=0), task, seed)
            summary[name] |= held_out_figures(task, folds[name]) if name in folds else {}
    if run.group is not None:
        groups = number_groups(problem.frame[run.group])
        for rule, rows, known in zip(rules, covered, figures, strict=True):
            known |= group_figures(rows, tasks[rule.target], groups)
    judged = [replace(rule, figures=known) for rule, known in zip(rules, figures, strict=True)]
    return replace(rules, rules=judged, summary=summary, settings=run.stored())


def learn_folds(problem: Problem, repeat: Repeat, jobs: int | None) -> dict[str, list[Fold]]:
    """Learn without each fold in turn, and give each class's folds; none for a single unit."""
    tests = problem.tests
    calls = {
        (number, part): call
        for number, test in enumerate(tests)
        for part, call in enumerate(repeat(~test))
    }
    folds: dict[str, list[Fold]] = {}
    for (number, _), found in run_all(calls, jobs).items():
        for name, rules in found.items():
            folds.setdefault(name, []).append(Fold(tests[number], rules))
    return folds
