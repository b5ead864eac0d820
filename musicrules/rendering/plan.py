"""What the rules ask of each melody note (Widmer's Figure 5 and footnote 4).

A rule says which way a note goes. The three nearest of the training examples that the rule covers
say how far. Where rules disagree, the one with the highest Laplace precision decides.
"""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.classes import CLASSES
from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.rendering.payload import MEASUREMENTS, training_notes

NEIGHBOURS = 3
USUAL_AMOUNTS = {
    "ritardando": 1.15,
    "accelerando": 1 / 1.15,
    "crescendo": 8.0,
    "diminuendo": -8.0,
    "staccato": 0.5,
    "legato": 1.1,
}
"""For a rule that covers no stored training note, such as one typed by hand."""
PLAIN_ARTICULATION = 0.9
MAX_STRETCH = 2.0
MAX_LOUDNESS = 30.0
_ARTICULATION_RANGE = (0.05, 2.0)
_CHUNK = 2000


def plan_expression(melody: pd.DataFrame, rules: RuleSet) -> pd.DataFrame:
    """Add to a table of melody notes and attributes how each is to be played.

    Returns
    -------
    DataFrame
        ``timing``, ``dynamics`` and ``articulation`` hold the class of the deciding rule, and
        ``timing_rule`` and so on its conditions. ``stretch`` is the beat period over that of the
        basic tempo, ``loudness`` the velocity above the basic level, and ``articulation_ratio``
        the share of the note that is held.
    """
    if len(rules) and not any(rule.target in CLASSES for rule in rules):
        raise MusicRulesError(
            f"these rules are for {', '.join(rules.classes[:6])}; "
            f"rendering needs rules for any of {', '.join(CLASSES)}"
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
    columns, amounts = {}, {}
    for label in MEASUREMENTS:
        deciding, amounts[label] = _decide(melody, rules, covers, label)
        for name, texts in (
            (label, [rule.target for rule in rules]),
            (f"{label}_rule", [rule.body for rule in rules]),
        ):
            columns[name] = pd.array([*texts, None], "str")[deciding]
    held = np.nan_to_num(amounts["articulation"], nan=PLAIN_ARTICULATION)
    return melody.assign(
        **columns,
        stretch=np.exp(_accumulate(amounts["timing"], np.log(MAX_STRETCH))),
        loudness=_accumulate(amounts["dynamics"], MAX_LOUDNESS),
        articulation_ratio=held.clip(*_ARTICULATION_RANGE),
    )


def _laplace(rule: Rule) -> float:
    counts = rule.counts
    return (counts.tp + 1) / (abs(counts.tp + counts.fp) + 2) if counts else 1.0


def _additive(label: str, amounts: Any) -> Any:
    """Tempo ratios are averaged and summed as logarithms, and one long pause must not dominate."""
    return np.log(np.clip(amounts, 1 / MAX_STRETCH, MAX_STRETCH)) if label == "timing" else amounts


def _decide(
    melody: pd.DataFrame, rules: RuleSet, covers: np.ndarray, label: str
) -> tuple[np.ndarray, np.ndarray]:
    """For one dimension, each note's deciding rule (-1 for none) and its amount (NaN)."""
    deciding, amounts = np.full(len(melody), -1), np.full(len(melody), np.nan)
    stored = {name: training_notes(rules, name) for name in CLASSES if CLASSES[name] == label}
    for index in sorted(range(len(rules)), key=lambda index: -_laplace(rules[index])):
        rule, rows = rules[index], covers[index] & (deciding < 0)
        if rule.target not in stored or not rows.any():
            continue
        deciding[rows], amounts[rows] = index, _additive(label, USUAL_AMOUNTS[rule.target])
        examples, measured = stored[rule.target]
        if all(test.attribute in examples for test in rule.conditions):
            covered = rule.covers(examples)
            if covered.any():
                amounts[rows] = nearest_mean(
                    melody[rows], examples[covered], _additive(label, measured[covered])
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
            both = pd.factorize(pd.concat([notes[name], examples[name]]).astype("str"))[0]
        pairs.append(np.split(both.astype(np.float32), [len(notes)]))
    means = []
    for start in range(0, len(notes), _CHUNK):
        distance = np.zeros((min(_CHUNK, len(notes) - start), len(examples)), np.float32)
        for ours, theirs in pairs:
            chunk = ours[start : start + _CHUNK, None]
            distance += np.fmin(np.abs(chunk - theirs), 1) - (np.isnan(chunk) & np.isnan(theirs))
        last = min(NEIGHBOURS, len(examples)) - 1
        near = distance <= np.partition(distance, last, axis=1)[:, last, None] + 1e-5
        means.append(near @ amounts / near.sum(axis=1))
    return np.concatenate(means)


def _accumulate(steps: np.ndarray, limit: float) -> np.ndarray:
    """Add up note-to-note changes; a note without one goes halfway back to the basic level."""
    levels, level = np.zeros(len(steps)), 0.0
    for row, step in enumerate(steps.tolist()):
        level = level / 2 if math.isnan(step) else max(-limit, min(limit, level + step))
        levels[row] = level
    return levels
