"""An alignment: which performed note is which score note."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

import numpy as np

from musicrules.model.performance import Performance
from musicrules.model.score import Score

DOUBTFUL_BELOW = 0.5
"""A match with a lower confidence gives no labels."""


class Link(IntEnum):
    """How a score note and a performed note relate."""

    MATCH = 0
    INSERTION = 1  # played, not written
    DELETION = 2  # written, not played
    ORNAMENT = 3  # a further strike of the trill, turn or mordent on a score note


LINK = np.dtype(
    [
        ("kind", np.int8),  # a ``Link``
        ("score_row", np.int64),  # row of ``score.notes``; -1 for an insertion
        ("performance_row", np.int64),  # row of ``performance.notes``; -1 for a deletion
        ("confidence", np.float64),  # 0 to 1; a match file's links count as 1
    ]
)

Links = Annotated[np.ndarray, LINK]


@dataclass(frozen=True, eq=False)
class Alignment:
    """A score as played, a performance, and the ``links`` between their notes.

    Each score note has one match or deletion. Each performed note has one match, insertion or
    ornament link.
    """

    score: Score
    performance: Performance
    links: Links

    @property
    def matches(self) -> Links:
        return self.links.compress(self.links["kind"] == Link.MATCH)  # a mask is five times slower
