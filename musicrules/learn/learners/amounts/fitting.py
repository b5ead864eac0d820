"""From terms to rules: their amounts and intervals, and the baseline."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from musicrules.learn.core.amounts import MINOR, Measure, Term
from musicrules.learn.core.prediction import correlation
from musicrules.learn.core.rules import Rule
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.problem.units import Units
from musicrules.learn.trust.effects import effects_alone, fit_effects, jackknife_units
from musicrules.learn.trust.evidence import own_levels

_DIGITS = 6
_FEWEST_WORKS = 4  # fewer cannot say what other works would show
_PASSAGES = 8
_MAJOR = 0.01, 0.03  # the share of the variance that a finding explains: of one condition, of more


class Fit(NamedTuple):
    """A measure with its baseline, its rules, the strongest first, and which terms are fillers."""

    measure: Measure
    rules: list[Rule]
    fillers: Sequence[Term] = ()


def fit_rules(
    terms: Sequence[Term],
    fillers: Sequence[Term],
    measure: Measure,
    data: Dataset,
    outcome: np.ndarray,
    units: Units,
    *,
    least: float = 0,
) -> Fit:
    """Measure the terms on all rows that have an outcome.

    One that is false alone is left out. So is one that explains less than the ``least`` share of
    the variance for each of its conditions, and any but a filler whose interval includes no change.
    """
    is_filler, terms = np.arange(len(terms) + len(fillers)) >= len(terms), [*terms, *fillers]
    rows = units.order[np.isfinite(outcome)[units.order]]
    values, levels = outcome[rows], own_levels(outcome, units)
    levels, groups = None if levels is None else levels[rows], _sampled_units(rows, units)
    steps = np.empty((len(terms), len(rows)), np.float32)
    alone, sizes = np.empty(len(terms)), np.empty(len(terms), int)
    for at, term in enumerate(terms):
        steps[at], covered = term.steps(data)[rows], term.covers(data)[rows]
        (alone[at],) = effects_alone(steps[at], covered if term.grading else None, values)
        sizes[at] = covered.sum()
    spreads = np.array([own.var(dtype=float) for own in steps]) / (values.var() or 1)
    lengths, kept = np.array([term.size for term in terms]), np.arange(len(terms))
    # Else the work that is longest, or has most pianists, would decide.
    weights = (np.bincount(groups).mean() / np.bincount(groups)).clip(max=1)
    while True:
        amounts, low, high, _ = fit_effects(
            [steps[at] for at in kept], values, groups, levels, weights
        )
        shares = amounts**2 * spreads[kept]
        holds = (alone[kept] * amounts > 0) & ((low * high > 0) | is_filler[kept] | ~groups.any())
        holds &= shares >= least * lengths[kept]
        if holds.all():
            break
        kept = np.delete(kept, np.where(holds, np.inf, shares).argmin())
    is_major = (shares >= np.where(lengths[kept] == 1, *_MAJOR)) & ~is_filler[kept]
    is_minor = ~is_major if is_major.any() else is_filler[kept]
    rules, explained, natural = [], np.zeros(len(rows)), measure.scale.natural
    for place, at in enumerate(kept.tolist()):
        explained += amounts[place] * steps[at]
        figures = {
            "amount_low": _short(natural(low[place])),
            "amount_high": _short(natural(high[place])),
            "alone": _short(natural(alone[at])),
            "n": int(sizes[at]),
            "explained": _short(shares[place]),
        } | ({MINOR: 1} if is_minor[place] else {})
        rules.append(_rule(terms[at], measure, _short(natural(amounts[place])), figures))
    baseline = _short(natural((values - explained).mean()))
    figures = {"n": len(rows)} | ({"r": correlation(explained, values)} if rules else {})
    rules.sort(key=lambda rule: -rule.figures["explained"])
    return Fit(replace(measure, baseline=baseline, figures=figures), rules, fillers)


def _rule(term: Term, measure: Measure, amount: float, figures: dict[str, float]) -> Rule:
    return Rule(
        measure.name,
        term.conditions,
        figures=figures,
        amount=amount,
        grading=term.grading,
        kind=measure.kind,
        scale=measure.scale,
    )


def _sampled_units(rows: np.ndarray, units: Units) -> np.ndarray:
    """Number what an interval takes for a sample: the rows' groups, or passages of a few works."""
    if units.groups is None:
        return jackknife_units(np.arange(len(rows)))
    groups = jackknife_units(units.groups[rows])
    if groups.max() + 1 >= _FEWEST_WORKS or not units.are_works:
        return groups
    assert units.timeline
    places, passages = units.timeline.places[rows], groups * _PASSAGES
    for work in range(groups.max() + 1):
        own = places[groups == work]
        passages[groups == work] += (own - own.min()) * _PASSAGES // (np.ptp(own) + 1)
    return jackknife_units(passages)


def _short(number: float) -> float:
    """Round away what differs between processors."""
    return float(f"{number:.{_DIGITS}g}")
