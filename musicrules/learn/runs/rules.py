"""One run of a learner on each class of a table."""

from collections.abc import Iterable

import numpy as np

from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.learners.learner import Job, Learner
from musicrules.learn.problem.posing import Problem
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.pipeline import Method, Repeat, judge, record
from musicrules.learn.trust.settings import TrustSettings
from musicrules.learn.trust.validation import covered_by_any


def run_learner(
    problem: Problem, learner: Learner, trust: TrustSettings, jobs: int | None
) -> RuleSet:
    """Learn each class's rules, with their figures."""
    run = record(problem, learner.name, learner.stored(), trust)
    tasks, context = problem.tasks, problem.context
    parts = run_all(dict(enumerate(learner.jobs(tasks, tasks, context))), jobs)
    found = {name: rules for part in parts.values() for name, rules in part.items()}
    rules = [Rule.counted(name, tasks[name], tests) for name in tasks for tests in found[name]]
    summary = {
        name: Counts.of(covered_by_any(task.data, found[name]), task).figures()
        for name, task in tasks.items()
    }
    method = Method(
        repeating(problem, learner, [name for name in tasks if found[name]]),
        learner.stand_in(problem.data, problem.context),
    )
    result = RuleSet(rules, summary=summary).explained(problem.choice.meanings)
    return learner.completed(judge(result, problem, run, method, jobs), tasks)


def repeating(problem: Problem, learner: Learner, classes: Iterable[str]) -> Repeat:
    """Learn some classes again on part of the rows."""

    def jobs(training: np.ndarray) -> list[Job]:
        part = problem.learning_from(training)
        return learner.jobs(part.tasks, classes, part.context)

    return jobs
