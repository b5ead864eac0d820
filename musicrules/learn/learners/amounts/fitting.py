"""From terms to rules: their amounts and intervals, and the baseline."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.amounts import Measure, Term
from musicrules.learn.core.dataset import Dataset
from musicrules.learn.core.prediction import correlation
from musicrules.learn.core.rules import Rule
from musicrules.learn.problem.units import Units
from musicrules.learn.trust.effects import effects_alone, fit_effects, jackknife_units
from musicrules.learn.trust.evidence import own_levels

_DIGITS = 6


class Fit(NamedTuple):
    """A measure with its baseline, and its rules, the strongest first."""

    measure: Measure
    rules: list[Rule]


def fit_rules(
    terms: list[Term], measure: Measure, data: Dataset, outcome: np.ndarray, units: Units
) -> Fit:
    """Measure the terms on all rows that have an outcome, leaving out any that is false alone."""
    rows = units.order[np.isfinite(outcome)[units.order]]
    values, levels, natural = outcome[rows], own_levels(outcome, units), measure.scale.natural
    steps = np.array([term.steps(data)[rows] for term in terms]).reshape(len(terms), len(rows))
    groups = jackknife_units(np.arange(len(rows)) if units.groups is None else units.groups[rows])
    effects = fit_effects(steps, values, groups, None if levels is None else levels[rows])
    rules = []
    for term, own, amount, low, high, _ in zip(terms, steps, *effects, strict=True):
        covered = term.covers(data)[rows]
        (alone,) = effects_alone(own, covered if term.grading else None, values, 0 * groups)
        if not alone * amount > 0:
            return fit_rules([t for t in terms if t != term], measure, data, outcome, units)
        figures = {
            "amount_low": _short(natural(low)),
            "amount_high": _short(natural(high)),
            "alone": _short(natural(alone)),
            "n": int(covered.sum()),
            "explained": _short(amount**2 * own.var() / values.var()),
        }
        stated = {
            "amount": _short(natural(amount)),
            "grading": term.grading,
            "kind": measure.kind,
            "scale": measure.scale,
        }
        rules.append(Rule(measure.name, term.conditions, None, figures, **stated))
    explained = effects.amounts @ steps
    baseline = _short(natural((values - explained).mean()))
    figures = {"n": len(rows)} | ({"r": correlation(explained, values)} if rules else {})
    rules.sort(key=lambda rule: -rule.figures["explained"])
    return Fit(replace(measure, baseline=baseline, figures=figures), rules)


def _short(number: float) -> float:
    """Round away what differs between processors."""
    return float(f"{number:.{_DIGITS}g}")
