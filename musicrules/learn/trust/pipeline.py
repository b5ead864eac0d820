"""The one way in which rules get their trust figures, whichever method found them."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from musicrules import __version__
from musicrules.errors import MusicRulesWarning, some
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.run import Run
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.high_low import with_limits
from musicrules.learn.data.task import Task, number_groups
from musicrules.learn.problem.posing import Problem
from musicrules.learn.problem.threads import run_all
from musicrules.learn.trust.chance import Chance, Search
from musicrules.learn.trust.evidence import class_outcome, gather
from musicrules.learn.trust.intervals import intervals
from musicrules.learn.trust.settings import TrustSettings
from musicrules.learn.trust.sources import follows_source, group_figures, source_word
from musicrules.learn.trust.validation import Fold, counterparts, covered_by_any, held_out_figures
from musicrules.learn.trust.verdicts import LEVEL, STABLE, verdict

Rules = TypeVar("Rules", bound=RuleSet)
Repeat = Callable[[np.ndarray], Sequence[Callable[[], Mapping[str, list[Conjunction]]]]]
"""Given a mask of training rows, the jobs that learn on them. Each gives some classes' rules."""


class Method(NamedTuple):
    """What the figures need to know of the way in which the rules were found.

    Attributes
    ----------
    repeat
        Learns again without a fold.
    search
        Stands in for the learner on outcomes that chance dealt. It should try rules like its own.
    """

    repeat: Repeat
    search: Search


def record(problem: Problem, learner: str, options: dict[str, object], trust: TrustSettings) -> Run:
    """Make the record of a run, which tells `judge` what figures to add."""
    return Run(
        version=__version__,
        learner=learner,
        options=options,
        shuffles=trust.shuffles if trust.trust else 0,
        group=problem.group,
        rows=len(problem.frame),
        labels=problem.kind.label_settings(problem.frame),
        table_kind=problem.kind.name,
        **problem.settings,
    )


def judge(rules: Rules, problem: Problem, run: Run, method: Method, jobs: int | None) -> Rules:
    """Add the figures that a run asks for to each rule and each class, and add its record."""
    figures = [dict(rule.figures) for rule in rules]
    summary = {name: dict(rules.summary[name]) for name in problem.tasks}
    tests = [with_limits(rule.conditions, rules.thresholds) for rule in rules]
    own = {name: [at for at, r in enumerate(rules) if r.target == name] for name in problem.tasks}
    if rules and run.shuffles:
        chance = _chance(problem, method.search, run.shuffles, jobs)
        folds = learn_folds(problem, method.repeat, jobs)
        for name, task in problem.tasks.items():
            trial = _Trial(name, task, folds.get(name, []), chance, run.shuffles)
            for at in own[name]:
                figures[at] |= trial.of_rule(tests[at])
            kept = [tests[at] for at in own[name] if figures[at]["verdict"] != "chance"]
            summary[name] |= trial.of_class([tests[at] for at in own[name]], kept)
    if problem.group is not None:
        by_class = {name: [(tests[at], figures[at]) for at in ats] for name, ats in own.items()}
        _add_group_figures(problem, problem.group, by_class, summary)
    judged = [replace(rule, figures=known) for rule, known in zip(rules, figures, strict=True)]
    return replace(rules, rules=judged, summary=summary, settings=run.stored())


def _chance(problem: Problem, search: Search, shuffles: int, jobs: int | None) -> Chance:
    seed, tasks = problem.context.seed, problem.tasks
    evidence = {name: gather(class_outcome(tasks[name]), problem.units, seed) for name in tasks}
    if all(each.draws < 1 / LEVEL for each in evidence.values()):
        message = (
            "the rows fall into fewer than six groups and have no known order, so no rule can be "
            "told from chance; if the rows are independent, give --split-by rows"
        )
        warnings.warn(message, MusicRulesWarning, stacklevel=5)
    return Chance(evidence, search, shuffles, seed, jobs)


class _Trial(NamedTuple):
    """All that the rules of one class are judged by."""

    target: str
    task: Task
    folds: list[Fold]
    chance: Chance
    shuffles: int

    def of_rule(self, rule: Conjunction) -> dict[str, Any]:
        task, covered = self.task, self.task.data.mask(rule)
        figures = intervals(covered, task) | {
            "p_value": self.chance.p_value(self.target, covered, len(rule))
        }
        settled: list[Fold] = []
        if self.folds:
            alike = counterparts(rule, task, self.folds)
            figures["stability"] = len(alike) / len(self.folds)
            # A doubtful rule is in the list partly by its luck on the test rows, and so would
            # its counterparts be. Only those count that their training rows put beyond doubt.
            settled = [fold for fold in alike if self._is_clear(fold)]
            if len(settled) < STABLE * len(self.folds):
                settled = []
            figures |= held_out_figures(task, settled)
        tested = task.within(np.any([fold.test for fold in settled], axis=0))
        share = tested.positive.sum() / max(len(tested.rows), 1)
        holds = figures.get("held_out_precision", 0) > share
        return figures | {"verdict": verdict(figures, holds, 1 / (self.shuffles + 1))}

    def of_class(self, rules: list[Conjunction], kept: list[Conjunction]) -> dict[str, float]:
        """Give the figures of all the rules together, and as ``kept_*`` those without chance's."""
        figures = intervals(covered_by_any(self.task.data, rules), self.task) if rules else {}
        if 0 < len(kept) < len(rules):
            limits = intervals(covered_by_any(self.task.data, kept), self.task)
            figures |= {f"kept_{name}": limit for name, limit in limits.items()}
        return figures | (held_out_figures(self.task, self.folds) if self.folds else {})

    def _is_clear(self, fold: Fold) -> bool:
        (rule,) = fold.rules
        return self.chance.is_clear(self.target, self.task.data.mask(rule), len(rule), ~fold.test)


def _add_group_figures(
    problem: Problem,
    column: str,
    rules: Mapping[str, list[tuple[Conjunction, dict[str, Any]]]],
    summary: Mapping[str, dict[str, float]],
) -> None:
    """Add to each rule's figures how it does across groups, and warn of a source's classes."""
    groups, followers = number_groups(problem.frame[column]), []
    for name, task in problem.tasks.items():
        follows = []
        for rule, figures in rules[name]:
            covered = task.data.mask(rule)
            figures |= group_figures(covered, task, groups)
            if source_word(column) and figures.get("verdict", "chance") != "chance":
                follows.append(follows_source(covered, task, groups, problem.units))
                figures["follows_source"] = int(follows[-1])
        if follows:
            summary[name]["follows_source"] = int(all(follows))
            followers += [name] * all(follows)
    if followers:
        message = (
            f"the rules for {some(followers, 8)} may describe the source, not the class: the "
            f"class follows the column {column}, and they do not pick it out within one source"
        )
        warnings.warn(message, MusicRulesWarning, stacklevel=5)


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
