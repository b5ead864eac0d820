"""All that the rules and the written signs ask of a score, before any key is struck."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from musicrules.expression.described import Described, describe
from musicrules.expression.dimension import Touch
from musicrules.expression.dimensions import SHAPINGS
from musicrules.expression.dimensions.articulation import PLAIN_SHARE
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import UNITS
from musicrules.expression.units.spans import Spans
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.values import check_values
from musicrules.model.score import Score
from musicrules.rendering.amounts import Amounts
from musicrules.rendering.dynamics import BASIC_VELOCITY, stresses, written_loudness
from musicrules.rendering.pedal import PEDAL_MEASURES, pedal_spans
from musicrules.rendering.phrasing import GESTURES, Layer, phrase
from musicrules.rendering.plan import listed, plan_expression
from musicrules.rendering.selection import completed
from musicrules.rendering.signs import sign_strength
from musicrules.rendering.tempi import basic_tempi, fermata_slowing, written_slowing
from musicrules.tables.scales import Scale
from musicrules.tables.schema import Table
from musicrules.theory.metre import beat_starts
from musicrules.theory.timeline import span_at

_TURNS = 5  # between the melody's rules and the others, which may say nearly the same
PHRASING = ("phrasing_stretch", "phrasing_loudness", "phrasing_rule")
"""The plan's columns for what the rules of beats, bars and phrases add at each melody note."""


@dataclass(frozen=True, eq=False)
class Interpretation:
    """How a score is to be played.

    Attributes
    ----------
    plan
        From :func:`musicrules.rendering.plan.plan_expression`, with the ``PHRASING`` columns.
    edges, slowing
        A grid of ticks, and the logarithm of each step's stretch apart from the plan's own.
    velocity
        For each note, that to which the plan's loudness and balance are added.
    pedal
        From :func:`musicrules.rendering.pedal.pedal_spans`.
    marks
        Whether written dots and ornaments are to be played.
    """

    described: Described
    plan: pd.DataFrame
    edges: np.ndarray
    slowing: np.ndarray
    velocity: np.ndarray
    pedal: np.ndarray
    marks: bool

    @property
    def touch(self) -> Touch:
        touch = plain_touch(self.described.score, self.plan.index.to_numpy())
        for shaping in SHAPINGS.values():
            shaping.play(touch, self.plan[shaping.column].to_numpy(float))
        return touch

    @property
    def step_leader(self) -> np.ndarray:
        """For each step of the grid, the place of the latest melody note."""
        return span_at(self.described.melody.onset, self.edges[:-1])


def plain_touch(score: Score, melody: np.ndarray) -> Touch:
    onsets = score.notes["onset_tick"]
    loudness, delay_sec = np.zeros((2, len(onsets)))
    leader, held = span_at(onsets[melody], onsets), np.full(len(onsets), PLAIN_SHARE)
    stretch, pedal = np.ones(len(melody)), np.zeros(len(melody))
    return Touch(score, melody, leader, stretch, loudness, held, delay_sec, pedal)


def grid(score: Score) -> np.ndarray:
    """Give the ticks at which anything may change, from 0 to the end of the last note."""
    onsets = score.notes["onset_tick"]
    ends = onsets + score.notes["duration_tick"]
    ticks = [[0], onsets, ends, beat_starts(score), basic_tempi(score)[0]]
    end = max(ends.max(), onsets.max() + 1)
    return np.union1d(np.concatenate([*ticks, score.markings["onset_tick"]]).clip(0, end), [end])


def interpret(
    score: Score, rules: Mapping[str, RuleSet], settings: ExpressionSettings, *, marks: bool
) -> Interpretation:
    """Follow the written signs, then the melody's rules, then those of ever longer units.

    ``score`` is unfolded, and ``rules`` are as :func:`musicrules.rendering.selection.by_unit`
    gives them.
    """
    tables = {unit: UNITS[unit].unplayed(score, settings) for unit in rules}
    for unit, table in tables.items():
        check_values(rules[unit], Table(table, UNITS[unit].kind))
        tables[unit] = completed(table, rules[unit], UNITS[unit].kind.name)
    described, edges, onsets = describe(score, settings), grid(score), score.notes["onset_tick"]
    slowing, velocity = np.zeros(len(edges) - 1), np.full(len(onsets), BASIC_VELOCITY)
    if marks:
        slowing, velocity = _written(score, edges, rules, tables)
    units = [_Unit(name, described, table, rules[name]) for name, table in tables.items()]
    melody, at = described.melody, span_at(edges, described.melody.onset)
    bare = phrased = Interpretation(
        described, pd.DataFrame(), edges, slowing, velocity, np.empty((0, 3)), marks
    )
    # The longer units add to the changes from note to note, so the melody's rules go again.
    for _ in range(_TURNS if len(units) > 1 else 1):
        others = {"stretch": phrased.slowing[at], "loudness": phrased.velocity[melody.rows]}
        bare = replace(bare, plan=plan_expression(tables["melody"], rules["melody"], others))
        phrased = _phrased(bare, units)
    pauses = fermata_slowing(score, edges) if marks else 0
    return replace(phrased, slowing=phrased.slowing + pauses, pedal=_pedal(bare, units))


def _written(
    score: Score,
    edges: np.ndarray,
    rules: Mapping[str, RuleSet],
    tables: Mapping[str, pd.DataFrame],
) -> tuple[np.ndarray, np.ndarray]:
    """Give each step's slowing and each note's velocity by the signs."""
    onsets, per_quarter = score.notes["onset_tick"], score.ticks_per_quarter
    slowing = written_slowing(score, edges)
    level = written_loudness(score, edges)[span_at(edges, onsets)] + stresses(score)
    slowing *= sign_strength("slowing", slowing, edges[:-1] / per_quarter, rules, tables)
    strength = sign_strength("loudness", level, onsets / per_quarter, rules, tables)
    return slowing, BASIC_VELOCITY + strength * (level - BASIC_VELOCITY)


class _Unit:
    """One unit's rows in the score, and its rules for the measures that no melody note plays."""

    def __init__(self, name: str, score: Described, table: pd.DataFrame, rules: RuleSet) -> None:
        self.name = name
        measures = [m for m in rules.measures if m.name in (*GESTURES, *PEDAL_MEASURES)]
        own = [rule for measure in measures for rule in rules.for_measure(measure)]
        self.rules = replace(rules, rules=own, measures=measures)
        self.table = table
        ticks = table["onset_quarter"].to_numpy() * score.score.ticks_per_quarter
        self.spans = Spans(score, ticks.round().astype(int))

    def amounts(self, name: str) -> Amounts | None:
        """Give a measure's rules, which have supplied nothing yet; None if it has none."""
        found = [own for own in self.rules.measures if own.name == name]
        scale = Scale(ratio=_is_tempo(name))
        return Amounts(found[-1], self.rules, self.table, scale) if found else None

    def layers(self, curve: str) -> list[Layer]:
        section = self.table["section"].to_numpy(int)
        return [
            Layer(gesture, amounts, self.spans, section)
            for name, gesture in GESTURES.items()
            if gesture.curve == curve and (amounts := self.amounts(name))
        ]


def _is_tempo(measure: str) -> bool:
    return measure in GESTURES and GESTURES[measure].curve == "slowing"


def _phrased(bare: Interpretation, units: list[_Unit]) -> Interpretation:
    edges, touch, melody = bare.edges, bare.touch, bare.described.melody
    layers = [layer for unit in units for layer in unit.layers("slowing")]
    so_far = bare.slowing + np.log(touch.stretch)[bare.step_leader]
    slowing = phrase("slowing", layers, edges, so_far, np.diff(edges))
    step, loudness = span_at(edges, touch.score.notes["onset_tick"]), np.zeros(len(slowing))
    # A beat's loudness is the mean of all its notes, so the balance is part of it.
    for own, rows in ((units[:1], melody.rows), (units[1:], np.arange(len(step)))):
        struck = np.bincount(step[rows], minlength=len(slowing))
        total = np.bincount(step[rows], (bare.velocity + touch.loudness)[rows], len(slowing))
        layers = [layer for unit in own for layer in unit.layers("loudness")]
        loudness += phrase("loudness", layers, edges, total / struck.clip(1) + loudness, struck)
    texts = [f"{unit.name}: {rule}" for unit in units for rule in unit.rules]
    holding = [u.rules.covers(u.table)[:, span_at(u.spans.start, melody.onset)] for u in units]
    at = step[melody.rows]
    columns = np.exp(slowing[at]), loudness[at], listed(texts, np.vstack(holding))
    return replace(
        bare,
        plan=bare.plan.assign(**dict(zip(PHRASING, columns, strict=True))),
        slowing=bare.slowing + slowing,
        velocity=bare.velocity + loudness[step],
    )


def _pedal(bare: Interpretation, units: list[_Unit]) -> np.ndarray:
    """Average what the units' rules ask. A strike often finds the foot up, so it counts last."""
    shares, renewed, presses = [], [np.empty(0)], np.inf
    for unit in units:
        if share := unit.amounts("pedal_share"):
            shares.append(share.predicted[span_at(unit.spans.start, bare.edges[:-1])])
        if changes := unit.amounts("pedal_changes"):
            presses = min(presses, changes.predicted.clip(0).sum())
            renewed.append(unit.spans.start[changes.predicted >= 0.5])
    wanted = np.mean(shares, axis=0) if shares else bare.touch.pedal[bare.step_leader]
    if len(renewed) > 1 and not shares and not wanted.any():
        wanted = np.ones(len(wanted))
    score, harmony = bare.described.score, bare.described.melody.harmony
    wanted, ticks = wanted.clip(0, 1), np.concatenate(renewed)
    return pedal_spans(score, harmony, bare.edges, wanted, ticks, presses, marks=bare.marks)
