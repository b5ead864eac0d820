"""One run of a learner on each class of a table."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from musicrules.learn.core.conditions import Conjunction
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.learners.learner import Learner
from musicrules.learn.problem.posing import Problem
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.greedy_search import greedy_search
from musicrules.learn.trust.pipeline import Method, Repeat, judge, record
from musicrules.learn.trust.settings import TrustSettings
from musicrules.learn.trust.validation import covered_by_any


def run_learner(
    problem: Problem, learner: Learner, trust: TrustSettings, jobs: int | None
) -> RuleSet:
    """Learn each class's rules, with their figures."""
    run = record(problem, learner.name, learner.stored(), trust)
    tasks, context = problem.tasks, problem.context
    found = run_all({name: partial(learner.learn, tasks[name], context) for name in tasks}, jobs)
    rules = [Rule.counted(name, tasks[name], tests) for name in tasks for tests in found[name]]
    summary = {
        name: Counts.of(covered_by_any(task.data, found[name]), task).figures()
        for name, task in tasks.items()
    }
    method = Method(
        repeating(problem, learner, [name for name in tasks if found[name]]),
        partial(greedy_search, problem.data),
    )
    result = RuleSet(rules, summary=summary).explained(problem.choice.meanings)
    return judge(result, problem, run, method, jobs)


def repeating(problem: Problem, learner: Learner, classes: Iterable[str]) -> Repeat:
    """Learn some classes again on part of the rows, one job a class."""

    def learn(name: str, part: Problem) -> dict[str, list[Conjunction]]:
        return {name: learner.learn(part.tasks[name], part.context)}

    def jobs(training: np.ndarray) -> list[partial[dict[str, list[Conjunction]]]]:
        part = problem.learning_from(training)
        return [partial(learn, name, part) for name in classes]

    return jobs
