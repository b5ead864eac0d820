"""A score with all that is worked out from it alone, once for every pianist who plays it."""

import hashlib
import pickle
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from musicrules.expression.context import Context
from musicrules.expression.melody import CLEAR_FROM, find_melody
from musicrules.expression.melody.lengths import heard_lengths
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.score import Score
from musicrules.tables.frames import TEXT
from musicrules.tables.schema import Column
from musicrules.theory.metre import beat_starts
from musicrules.theory.timeline import span_at

_KEPT_SCORES = 4  # performances of one work come together, though with different repeats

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

    @cached_property
    def moments(self) -> Context:
        """Every bar line, beat and onset, each standing in for the latest melody note."""
        score, melody = self.score, self.melody
        ticks = [score.bars["start_tick"], beat_starts(score), score.notes["onset_tick"]]
        onset = np.unique(np.concatenate(ticks))
        moments = Context(score, melody.rows[span_at(melody.onset, onset)], onset)
        moments.harmony = melody.harmony
        return moments

    def once(self, make: Callable[["Described"], Made]) -> Made:
        """Give what a function makes of this score, calling it only the first time."""
        if make not in self._made:
            self._made[make] = make(self)
        made: Made = self._made[make]
        return made


_recent: dict[bytes, Described] = {}
_recent_lock = Lock()


def describe(score: Score, settings: ExpressionSettings) -> Described:
    """Describe a score, unless one with the same content was lately described."""
    content = {name: value for name, value in vars(score).items() if name != "repairs"}
    key = hashlib.blake2b(pickle.dumps((content, settings))).digest()
    with _recent_lock:
        _recent[key] = described = _recent.pop(key, None) or Described(score, settings)
        if len(_recent) > _KEPT_SCORES:
            del _recent[next(iter(_recent))]
    return described


def attribute_columns(
    attributes: Mapping[Column, Callable[[Any], np.ndarray]], context: object
) -> dict[str, Any]:
    """Compute attributes, in the types that a table has."""
    # Three decimals keep thresholds readable, and the same after a trip through a spreadsheet.
    return {
        column.name: compute(context).astype(float).round(3) + 0.0  # never -0
        if column.kind == "numeric"
        else pd.array(compute(context), TEXT)
        for column, compute in attributes.items()
    }
