"""What the tables of all units share: from a score, or a performance of it, to ordered columns."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from musicrules.expression.described import Described, describe
from musicrules.expression.dimension import Dimension, Facts
from musicrules.expression.playing import DECIMALS, Playing, played_melody
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.strikes import Strikes
from musicrules.expression.units.clock import Clock
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played
from musicrules.tables.columns import Columns, Texts, arrow_tables
from musicrules.tables.schema import TableKind
from musicrules.theory.line import Line, first_case
from musicrules.theory.sections import override_tempo, played_sections, unplayed_sections
from musicrules.theory.timeline import distinct, span_at

if TYPE_CHECKING:
    import pandas as pd


class Sectioned:
    """A described score and its sections, as written."""

    def __init__(self, score: Score, settings: ExpressionSettings) -> None:
        self.described = describe(score, settings)
        found = unplayed_sections(score, self.described.melody.sections)
        self.sections = override_tempo(score, found, settings.tempo_overrides())

    def section_numbers(self, ticks: np.ndarray) -> np.ndarray:
        """Only sections with a melody note are numbered, so that all units agree."""
        starts = self.sections.start_tick
        numbered = distinct(span_at(starts, self.described.melody.onset))
        return span_at(numbered, span_at(starts, ticks)) + 1


class Performed(Sectioned):
    """A described score, its sections as they were played, and how its melody was."""

    def __init__(self, alignment: Alignment, settings: ExpressionSettings) -> None:
        score, strikes = alignment.score, Strikes(alignment, settings.min_confidence)
        self.described = describe(score, settings)
        line = self.described.melody
        self.played = played = played_melody(strikes, line)
        sure = played.confidence >= settings.min_confidence
        found = played_sections(score, line.sections, line.onset[sure], played.onset_sec[sure])
        self.sections = override_tempo(score, found, settings.tempo_overrides())
        section = span_at(self.sections.start_tick, line.onset)
        self.playing = Playing(strikes, line, played, section, settings)

    @cached_property
    def clock(self) -> Clock:
        return Clock(self.playing, self.sections.start_tick)


class Written(NamedTuple):
    """What the score alone says of a unit's rows: where each starts, its number, and columns."""

    starts: Line
    rows: np.ndarray
    columns: Columns


@dataclass(frozen=True)
class Unit:
    """What a row is. ``written`` runs once for a score, and ``measured`` for each performance."""

    kind: TableKind
    dimensions: tuple[Dimension[Any], ...]
    written: Callable[[Described], Written]
    measured: Callable[[Performed], Columns]

    def columns(self, piece: Sectioned, annotations: "pd.DataFrame | None" = None) -> Columns:
        """Give those of its kind that need no file name, with annotations after the attributes.

        A note that was not played, whose match is doubtful or that is not clearly melody keeps its
        row without labels.
        """
        starts, _, written = piece.described.once(self.written)
        sections = piece.sections
        columns = written | {
            "section": piece.section_numbers(starts.onset),
            "global_tempo": Texts(list(sections.tempo), span_at(sections.start_tick, starts.onset)),
        }
        if isinstance(piece, Performed):
            columns |= self.measured(piece)
            columns["label_settings"] = piece.playing.settings.label_text()
        if annotations is not None:
            from musicrules.expression.annotations import annotation_columns  # it loads pandas

            starts = copy(starts)
            starts.score = piece.described.score  # for its name in messages
            columns |= annotation_columns(starts, annotations)
        places, further = self._places
        return {
            name: columns[name] for name in sorted(columns, key=lambda n: places.get(n, further))
        }

    def table(
        self,
        alignment: Alignment,
        settings: ExpressionSettings | None = None,
        *,
        annotations: "pd.DataFrame | None" = None,
    ) -> "pd.DataFrame":
        """Describe one performance. A note's index is its row of ``alignment.score.notes``."""
        return self._frame(Performed(alignment, settings or ExpressionSettings()), annotations)

    def unplayed(
        self,
        score: Score,
        settings: ExpressionSettings | None = None,
        *,
        annotations: "pd.DataFrame | None" = None,
    ) -> "pd.DataFrame":
        """Give the attributes alone. A note's index is its row of the score as played."""
        piece = Sectioned(as_played(score), settings or ExpressionSettings())
        return self._frame(piece, annotations)

    @cached_property
    def _places(self) -> tuple[dict[str, int], float]:
        places = {column.name: place for place, column in enumerate(self.kind.columns)}
        return places, max(places[c.name] for c in self.kind.columns if c.role == "attribute") + 0.5

    def _frame(self, piece: Sectioned, annotations: "pd.DataFrame | None") -> "pd.DataFrame":
        from musicrules.tables.frames import to_frame

        (table,) = arrow_tables([self.columns(piece, annotations)])
        return to_frame(table).set_axis(piece.described.once(self.written).rows)


def dimension_columns(
    dimensions: Iterable[Dimension[Facts]], facts: Facts, wanted: np.ndarray | bool = True
) -> Columns:
    """Measure and label the rows that are ``wanted``."""
    columns: Columns = {}
    for dimension in dimensions:
        measured = np.where(wanted, dimension.measure(facts).round(DECIMALS), np.nan)
        columns[dimension.measurement] = measured
        marked, names = dimension.classify(facts, measured), list(dimension.sides)
        columns[dimension.name] = Texts([*names, None], first_case([marked[n] for n in names]))
    return columns
