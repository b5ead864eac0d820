"""The melody with the analyses of its score that attributes draw on, each made once."""

from functools import cached_property

import numpy as np

from musicrules.expression.keys import home_keys
from musicrules.expression.line import Line
from musicrules.model.score import Score


class Context(Line):
    """A melody in its score. Only each note's ``global_tempo`` may know a performance."""

    def __init__(self, score: Score, rows: np.ndarray, global_tempo: np.ndarray) -> None:
        super().__init__(score, rows)
        self.global_tempo = global_tempo

    @cached_property
    def home_key(self) -> np.ndarray:
        return home_keys(self.score)[self.bar]
