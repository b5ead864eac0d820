"""One run of a learner, with the figures that say how far to trust its rules."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from musicrules import __version__
from musicrules.api.learners import make_learner, read_options
from musicrules.api.tables import open_table
from musicrules.errors import require_whole
from musicrules.learn.core.rules import Counts, Rule, RuleSet
from musicrules.learn.learners.plcg import Learner
from musicrules.learn.problem.attributes import find_column
from musicrules.learn.problem.posing import Problem, pose_problem, with_group_figures
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.resampling import intervals
from musicrules.learn.trust.shuffling import p_value, search_by_chance
from musicrules.learn.trust.validation import (
    Fold,
    counterpart_figures,
    covered_by_any,
    held_out_figures,
)


def run_learner(
    table: Any,
    learner: str,
    options: dict[str, Any],
    *,
    trust: bool,
    shuffles: int,
    group: str | None,
    jobs: int | None,
) -> RuleSet:
    """Do the work of `learn_rules`."""
    require_whole("shuffles", shuffles, 1, 100_000)
    table_options, learners = read_options([learner], options)
    ((name, settings),) = learners.items()
    problem = pose_problem(open_table(table, table_options.kind), table_options)
    group = None if group is None else find_column(problem.frame, group)
    learn = make_learner(name, settings, problem.parts, table_options.seed)
    run = {"version": __version__, "learner": name, **settings, **problem.settings}
    run |= {"shuffles": shuffles if trust else 0, "group": group, "rows": len(problem.frame)}
    if labels := problem.kind.label_settings(problem.frame):
        run["labels"] = labels
    rules = _learn(problem, learn, jobs, run)
    if trust:
        rules = _with_trust(rules, problem, learn, jobs)
    if group is not None:
        covered = (problem.tasks[rule.target].data.mask(rule.conditions) for rule in rules)
        rules = with_group_figures(rules, covered, problem, group)
    if problem.own_classes:
        from musicrules.rendering.payload import rendering_payload

        rules = replace(rules, rendering=rendering_payload(rules, problem.frame))
    return rules


def _learn(problem: Problem, learn: Learner, jobs: int | None, run: dict[str, Any]) -> RuleSet:
    found = run_all({name: partial(learn, task) for name, task in problem.tasks.items()}, jobs)
    rules, summary = [], {}
    for name, task in problem.tasks.items():
        rules += [
            Rule(name, tests, Counts.of(task.data.mask(tests), task)) for tests in found[name]
        ]
        summary[name] = Counts.of(covered_by_any(task.data, found[name]), task).figures()
    used = RuleSet(rules).attributes
    meanings = {name: text for name, text in problem.choice.meanings.items() if name in used}
    return RuleSet(rules, meanings=meanings, summary=summary, settings=run)


def _with_trust(rules: RuleSet, problem: Problem, learn: Learner, jobs: int | None) -> RuleSet:
    if not rules:
        return rules
    seed, shuffles, tests = rules.settings["seed"], rules.settings["shuffles"], problem.tests
    calls: dict[tuple[str, int | None], Callable[[], Any]] = {}
    for name, task in problem.tasks.items():
        calls[name, None] = partial(search_by_chance, task, shuffles, seed)
        for number, test in enumerate(tests if rules.for_class(name) else ()):
            calls[name, number] = partial(learn, task.within(~test))
    results = run_all(calls, jobs)
    chances = {name: results[name, None] for name in problem.tasks}
    judged, summary = [], dict(rules.summary)
    for name in dict.fromkeys(rule.target for rule in rules):
        task, own = problem.tasks[name], rules.for_class(name)
        folds = [Fold(test, results[name, number]) for number, test in enumerate(tests)]
        for rule in own:
            covered = task.data.mask(rule.conditions)
            figures = intervals(covered, task, seed) | {"p_value": p_value(covered, name, chances)}
            figures |= counterpart_figures(rule.conditions, task, folds) if folds else {}
            judged.append(replace(rule, figures=figures))
        together = covered_by_any(task.data, [rule.conditions for rule in own])
        summary[name] = {**summary[name], **intervals(together, task, seed)}
        summary[name] = {**summary[name], **(held_out_figures(task, folds) if folds else {})}
    return replace(rules, rules=judged, summary=summary)
