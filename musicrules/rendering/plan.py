"""What the rules ask of each melody note (Widmer's Figure 5 and footnote 4).

A rule says which way a note goes. The three nearest of the training examples that the rule covers
say how far. Where rules disagree, the one with the highest Laplace precision decides.
"""

import warnings

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.dimension import Shaping
from musicrules.expression.dimensions import SHAPINGS
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.learn.core.counts import laplace
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.rendering.payload import RENDERED_CLASSES, training_notes
from musicrules.tables.frames import TEXT

NEIGHBOURS = 3  # as in the paper's footnote
_CHUNK = 2000  # notes at a time, which bounds the matrix of distances
_SAME_DISTANCE = 1e-5  # rounding in 32-bit sums must not break a tie


def plan_expression(melody: pd.DataFrame, rules: RuleSet) -> pd.DataFrame:
    """Add to a table of melody notes and attributes how each is to be played.

    Returns
    -------
    DataFrame
        For each rendered dimension, its label column (``timing``) holds the class of the deciding
        rule, ``timing_rule`` that rule's conditions, and its shaping's column the result.
    """
    if len(rules) and not any(rule.target in RENDERED_CLASSES for rule in rules):
        raise MusicRulesError(
            f"these rules are for {', '.join(rules.classes[:6])}; "
            f"rendering needs rules for any of {', '.join(RENDERED_CLASSES)}"
        )
    absent = [name for name in rules.attributes if name not in melody]
    for name in absent:
        if not name.startswith(ANNOTATION_PREFIX):
            raise MusicRulesError(
                f"the rules test {name}, which is no attribute of a score's notes"
            )
    if absent:
        message = f"rules that test {', '.join(absent)} are not used: the score has no annotations"
        warnings.warn(message, MusicRulesWarning, stacklevel=3)
    covers = rules.covers(melody.assign(**dict.fromkeys(absent, np.nan)))
    # The last entry is for the notes that no rule decides.
    targets = pd.array([*(rule.target for rule in rules), None], TEXT)
    bodies = pd.array([*(rule.body for rule in rules), None], TEXT)
    columns, results = {}, {}
    for label, shaping in SHAPINGS.items():
        deciding, amounts = _decide(melody, rules, covers, shaping)
        results[shaping.column] = shaping.plan(amounts)
        columns[label] = targets[deciding]
        columns[f"{label}_rule"] = bodies[deciding]
    return melody.assign(**columns, **results)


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
        if rule.target not in stored or not rows.any():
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
