"""One run of the learner of amounts on each measurement of a table."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from musicrules import __version__
from musicrules.learn.core.amounts import MINOR, Measure, Term
from musicrules.learn.core.prediction import correlation, summed_amounts
from musicrules.learn.core.rules import CHANCE, RuleSet
from musicrules.learn.core.run import Run
from musicrules.learn.core.settings import check_limits, values_of
from musicrules.learn.data.task import number_groups
from musicrules.learn.learners.amounts.algorithm import find_rules, smallest_rule
from musicrules.learn.learners.amounts.familiar import AmountVocabulary
from musicrules.learn.learners.amounts.fitting import Fit, fit_rules
from musicrules.learn.learners.amounts.sample import distinct_notes, draw_sample
from musicrules.learn.learners.amounts.search import Search
from musicrules.learn.learners.amounts.settings import NAME, AmountSettings
from musicrules.learn.problem.measures import AmountProblem
from musicrules.learn.problem.threads import run_all, threads_for
from musicrules.learn.trust.amounts import AmountFold, AmountTrial
from musicrules.learn.trust.chance import Chance
from musicrules.learn.trust.evidence import gather
from musicrules.learn.trust.settings import TrustSettings

_ROWS_AT_ONCE = 2_500_000  # of all threads together, since each holds 250 bytes a row
_ROWS_A_FOLD = 150_000  # on which a fold's amounts are measured; more would change no verdict


def run_amounts(
    problem: AmountProblem,
    settings: AmountSettings,
    trust: TrustSettings,
    jobs: int | None,
    *,
    all_rules: bool = False,
    least: Mapping[str, float] | None = None,
) -> RuleSet:
    """Learn each measure's rules, with their figures.

    Unless ``all_rules`` are wanted, those that chance explains are left out, and the amounts of
    the others are measured again without them. ``least`` gives some measures the share of their
    variance that a rule must explain for each of its conditions.
    """
    check_limits(settings)
    jobs = min(threads_for(jobs), max(1, _ROWS_AT_ONCE // len(problem.frame)))
    learner = _Learner(problem, settings, least or {})
    # Our own threads share the cores, and many small products gain nothing from more.
    with threadpool_limits(1, "blas"):
        fits = run_all({m.name: partial(learner.learn, m) for m in problem.measures}, jobs)
        if trust.trust:
            fits |= _judged(learner, [fit for fit in fits.values() if fit.rules], trust, jobs)
        if not all_rules:
            fits = {name: learner.without_chance(fit) for name, fit in fits.items()}
    run = Run(
        version=__version__,
        learner=NAME,
        options=values_of(settings)
        | {"measure": list(fits)}
        | ({"all_rules": True} if all_rules else {}),
        shuffles=trust.shuffles if trust.trust else 0,
        group=problem.group,
        rows=len(problem.frame),
        labels=problem.kind.label_settings(problem.frame),
        table_kind=problem.kind.name,
        **problem.settings,
    )
    rules = [rule for fit in fits.values() for rule in fit.rules]
    found = RuleSet(rules, measures=[fit.measure for fit in fits.values()], settings=run.stored())
    return found.explained(problem.choice.meanings)


class _Learner:
    """Learns from any part of one table, with what all parts share."""

    def __init__(
        self, problem: AmountProblem, settings: AmountSettings, least: Mapping[str, float]
    ) -> None:
        self.problem, self.settings, self._least = problem, settings, least
        self.seed: int = problem.settings["seed"]
        self._words = AmountVocabulary(problem.data, problem.kind)
        self._notes = distinct_notes(problem.data, problem.units)

    def learn(self, measure: Measure, test: np.ndarray | None = None) -> Fit:
        """Learn one measure's rules without the rows of ``test``."""
        outcome = self.problem.outcomes[measure.name]
        outcome = outcome if test is None else np.where(test, np.nan, outcome)
        if np.isnan(outcome).all():
            return Fit(measure, [])
        sample = draw_sample(outcome, self.problem.units, self._notes, self.seed)
        if test is not None:
            spared = np.delete(self.problem.units.order, np.s_[:: len(test) // _ROWS_A_FOLD + 1])
            outcome[spared] = np.nan
        measured = partial(self._fit, measure, outcome)
        wanted = measure.name not in self._least
        return find_rules(self._words, sample, self.settings, measured, with_fillers=wanted)

    def _fit(
        self, measure: Measure, outcome: np.ndarray, terms: list[Term], fillers: list[Term]
    ) -> Fit:
        data, units, least = self.problem.data, self.problem.units, self._least.get(measure.name, 0)
        return fit_rules(terms, fillers, measure, data, outcome, units, least=least)

    def stand_in(self, rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Make the quick search that takes the learner's place on outcomes that chance dealt."""
        search = Search(self._words, rows, smallest_rule(len(rows)))
        return partial(search.strongest, longest=self.settings.max_conditions)

    def without_chance(self, fit: Fit) -> Fit:
        kept = {rule.term: rule.figures for rule in fit.rules if rule.verdict != CHANCE}
        if len(kept) == len(fit.rules):
            return fit
        before, terms = fit.measure, [term for term in kept if term not in fit.fillers]
        fillers = [term for term in fit.fillers if terms and term in kept]
        measure, rules, _ = self._fit(before, self.problem.outcomes[before.name], terms, fillers)
        figures = {
            **(before.figures if rules else {}),
            **measure.figures,
            "left_out": len(fit.rules) - len(kept),
        }
        for at, rule in enumerate(rules):
            judged = {name: value for name, value in kept[rule.term].items() if name != MINOR}
            rules[at] = replace(rule, figures={**judged, **rule.figures})
        return Fit(replace(measure, figures=figures), rules, fillers)


def _judged(
    learner: _Learner, fits: list[Fit], trust: TrustSettings, jobs: int | None
) -> dict[str, Fit]:
    problem, seed = learner.problem, learner.seed
    if not fits:
        return {}
    # Every measure is in the test, with or without rules, since any could have had one by chance.
    evidence = {name: gather(own, problem.units, seed) for name, own in problem.outcomes.items()}
    chance = Chance(evidence, learner.stand_in, trust.shuffles, seed, jobs)
    numbers = np.unique(problem.folds).tolist()
    tests = {number: problem.folds == number for number in numbers if len(numbers) > 1}
    calls = {
        (fit.measure.name, n): partial(learner.learn, fit.measure, tests[n])
        for fit in fits
        for n in tests
    }
    repeats, groupings, judged = run_all(calls, jobs), _groupings(problem), {}
    for measure, rules, fillers in fits:
        outcome, order = problem.outcomes[measure.name], problem.units.order
        folds = [AmountFold(tests[n], repeats[measure.name, n].rules) for n in tests]
        trial = AmountTrial(problem.data, outcome, order[np.isfinite(outcome)[order]], folds)
        figures = zip(rules, trial.figures(rules, chance, trust.shuffles), strict=True)
        rules = [
            replace(r, figures={**r.figures, **trial.across(r, groupings), **own})
            for r, own in figures
        ]
        held_out = np.zeros(len(outcome))
        for number, test in tests.items():
            fit = repeats[measure.name, number]
            held_out[test] = summed_amounts(fit.measure, fit.rules, problem.data)[test]
        r = correlation(held_out[trial.rows], outcome[trial.rows])
        judged[measure.name] = Fit(
            replace(measure, figures={**measure.figures, "held_out_r": r}), rules, fillers
        )
    return judged


def _groupings(problem: AmountProblem) -> dict[str, np.ndarray]:
    """Number the works, and the groups that the user named or else the performances."""
    timeline, found = problem.units.timeline, {}
    if timeline is not None and timeline.works.any():
        found["works"] = timeline.works
    if problem.group is not None:
        found["groups"] = number_groups(problem.frame[problem.group])
    return found
