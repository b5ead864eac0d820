"""What the rules ask of each melody note (Widmer's Figure 5 and footnote 4).

A rule says which way a note goes. The three nearest of the training examples that the rule covers
say how far. Where rules disagree, the one with the highest Laplace precision decides. Rules with
amounts then add what the class rules and the written signs have not already given.
"""

from collections.abc import Mapping
from itertools import compress

import numpy as np
import pandas as pd

from musicrules.expression.dimension import Shaping
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.learn.core.counts import laplace
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.rendering.amounts import ROUNDS, Amounts, levels, steps
from musicrules.rendering.payload import training_notes
from musicrules.rendering.selection import completed
from musicrules.tables.frames import TEXT
from musicrules.tables.scales import Scale

NEIGHBOURS = 3  # as in the paper's footnote
_SHORTEST_QUARTERS = 1 / 64
_CHUNK = 2000  # notes at a time, which bounds the matrix of distances
_SAME_DISTANCE = 1e-5  # rounding in 32-bit sums must not break a tie


def plan_expression(
    melody: pd.DataFrame, rules: RuleSet, written: Mapping[str, np.ndarray] | None = None
) -> pd.DataFrame:
    """Add to a table of melody notes and attributes how each is to be played.

    Parameters
    ----------
    rules
        Those for melody notes, as :func:`musicrules.rendering.selection.by_unit` gives them.
    written
        By a shaping's column, what the score's signs do to it, on the scale on which it adds up.

    Returns
    -------
    DataFrame
        For each rendered dimension, its label column (``timing``) holds the class of the deciding
        rule, ``timing_rule`` the conditions of the rules that hold, and its shaping's column
        the result.
    """
    table = completed(melody, rules)
    covers = rules.covers(table)
    # The last entry is for the notes that no rule decides.
    targets = pd.array([*(rule.target for rule in rules), None], TEXT)
    texts = [str(rule) if rule.measure else rule.body for rule in rules]
    measures = {measure.name: measure for measure in rules.measures}
    columns, results = {}, {}
    for own in DIMENSIONS:
        if not (shaping := own.shaping):
            continue
        deciding, amounts = _decide(melody, rules, covers, shaping)
        planned = shaping.plan(amounts)
        holding = np.arange(len(rules))[:, None] == deciding
        if measure := measures.get(own.measurement):
            asked = Amounts(measure, rules, table, own.scale)
            if shaping.is_change:
                signs = (written or {}).get(shaping.column, 0.0)
                added = _changed(own.scale, asked, planned, signs, melody)
            else:
                added = own.scale.natural(asked.predicted)
            is_open = (deciding < 0) | shaping.is_change
            planned = np.where(is_open, added.clip(*shaping.limits), planned)
            is_own = np.array([rule.measure == measure.name for rule in rules], bool)
            holding |= covers & is_own[:, None] & is_open
        results[shaping.column] = planned
        columns[own.name] = targets[deciding]
        columns[f"{own.name}_rule"] = listed(texts, holding)
    return melody.assign(**columns, **results)


def listed(texts: list[str], holding: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Join for each column of ``holding`` the texts of its marked rows; missing for none."""
    patterns, which = np.unique(holding.T, axis=0, return_inverse=True)
    joined = ["; ".join(compress(texts, pattern)) or None for pattern in patterns]
    return pd.array(joined, TEXT)[which.reshape(-1)]


def _changed(
    scale: Scale,
    amounts: Amounts,
    planned: np.ndarray,
    written: np.ndarray | float,
    melody: pd.DataFrame,
) -> np.ndarray:
    """Add to planned levels the changes from note to note that they still lack."""
    level, added, lengths = scale.summand(planned), np.zeros(len(planned)), None
    if scale.ratio:
        lengths = np.append(np.diff(melody["onset_quarter"]), 1).clip(_SHORTEST_QUARTERS)
    for _ in range(ROUNDS):
        added = levels(amounts.top_up(steps(written + level + added)), lengths)
    return np.asarray(scale.natural(level + added))


def _precision(rule: Rule) -> float:
    """A rule typed by hand has no counts and goes first; edited ones may even be negative."""
    return laplace(abs(rule.counts.tp), abs(rule.counts.fp)) if rule.counts else 1.0


def _decide(
    melody: pd.DataFrame, rules: RuleSet, covers: np.ndarray, shaping: Shaping
) -> tuple[np.ndarray, np.ndarray]:
    """For one dimension, each note's deciding rule (-1 for none) and its amount (NaN)."""
    deciding, amounts = np.full(len(melody), -1), np.full(len(melody), np.nan)
    stored = {name: training_notes(rules, name) for name in shaping.usual_amounts}
    for index in sorted(range(len(rules)), key=lambda index: -_precision(rules[index])):
        rule, rows = rules[index], covers[index] & (deciding < 0)
        if rule.measure or rule.target not in stored or not rows.any():
            continue
        deciding[rows] = index
        amounts[rows] = shaping.additive(np.array(shaping.usual_amounts[rule.target]))
        examples, measured = stored[rule.target]
        if all(test.attribute in examples for test in rule.conditions):
            covered = rule.covers(examples)
            if covered.any():
                amounts[rows] = nearest_mean(
                    melody[rows], examples[covered], shaping.additive(measured[covered])
                )
    return deciding, amounts


def nearest_mean(notes: pd.DataFrame, examples: pd.DataFrame, amounts: np.ndarray) -> np.ndarray:
    """Average the amounts of each note's three nearest examples, and of any as near as the third.

    The distance is Gower's: a sum over attributes of 0 or 1 for a nominal one, and of the
    difference as a share of the examples' range for a numeric one.
    """
    pairs = []
    for name in examples.columns.intersection(notes.columns):
        if notes[name].dtype.kind in "iuf" and examples[name].dtype.kind in "iuf":
            both = np.concatenate([notes[name].to_numpy(float), examples[name].to_numpy(float)])
            both /= examples[name].max() - examples[name].min() or 1
        else:
            both = pd.factorize(pd.concat([notes[name], examples[name]]).astype(TEXT))[0]
        pairs.append(np.split(both.astype(np.float32), [len(notes)]))
    means = []
    for start in range(0, len(notes), _CHUNK):
        distance = np.zeros((min(_CHUNK, len(notes) - start), len(examples)), np.float32)
        for ours, theirs in pairs:
            chunk = ours[start : start + _CHUNK, None]
            distance += np.fmin(np.abs(chunk - theirs), 1) - (np.isnan(chunk) & np.isnan(theirs))
        last = min(NEIGHBOURS, len(examples)) - 1
        near = distance <= np.partition(distance, last, axis=1)[:, last, None] + _SAME_DISTANCE
        means.append(near @ amounts / near.sum(axis=1))
    return np.concatenate(means)
