"""A score with all that is worked out from it alone, once for every pianist who plays it."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from musicrules.expression.context import Context
from musicrules.expression.melody import CLEAR_FROM, find_melody
from musicrules.expression.melody.lengths import heard_lengths
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.content import KEPT_SCORES, ByContent
from musicrules.model.score import Score
from musicrules.tables.columns import Columns, coded_names
from musicrules.tables.schema import Column
from musicrules.theory.metre import beat_starts
from musicrules.theory.timeline import distinct, span_at

Made = TypeVar("Made")


class Described:
    """A score as played, and its melody."""

    def __init__(self, score: Score, settings: ExpressionSettings) -> None:
        self.score = score
        rows, self.melody_confidence = find_melody(score, settings)
        self.melody = Context(score, rows)
        self.melody.duration = heard_lengths(self.melody)
        self.is_clear = self.melody_confidence >= CLEAR_FROM
        self._made: dict[Callable[..., Any], Any] = {}

    @property
    def moments(self) -> Context:
        """Every bar line, beat and onset, each standing in for the latest melody note."""
        return self.once(_moments)

    def once(self, make: Callable[["Described"], Made]) -> Made:
        """Give what a function makes of this score, calling it only the first time."""
        if make not in self._made:
            self._made[make] = make(self)
        made: Made = self._made[make]
        return made


def _moments(described: Described) -> Context:
    score, melody = described.score, described.melody
    ticks = [score.bars["start_tick"], beat_starts(score), score.notes["onset_tick"]]
    onset = distinct(np.concatenate(ticks))
    moments = Context(score, melody.rows[span_at(melody.onset, onset)], onset)
    moments.harmony = melody.harmony
    return moments


def describe(score: Score, settings: ExpressionSettings) -> Described:
    """Describe a score, unless one with the same music was lately described."""
    described = copy(_described(ByContent(score), settings))
    described.score = score  # its name and metadata are its own
    return described


@lru_cache(KEPT_SCORES)
def _described(music: ByContent, settings: ExpressionSettings) -> Described:
    return Described(music.score, settings)


def attribute_columns(
    attributes: Mapping[Column, Callable[[Any], np.ndarray]], context: object
) -> Columns:
    """Compute attributes, in the types that a table has."""
    # Three decimals keep thresholds readable, and the same after a trip through a spreadsheet.
    return {
        column.name: compute(context).astype(float).round(3) + 0.0  # never -0
        if column.kind == "numeric"
        else coded_names(compute(context))
        for column, compute in attributes.items()
    }
