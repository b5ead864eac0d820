"""The tables with a row for every beat, bar or phrase."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.expression.annotations import annotation_columns
from musicrules.expression.attributes.spans import (
    BAR_ATTRIBUTES,
    BEAT_ATTRIBUTES,
    PHRASE_ATTRIBUTES,
)
from musicrules.expression.described import Described, attribute_columns
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions.phrases import PHRASE_DIMENSIONS
from musicrules.expression.dimensions.spans import SPAN_DIMENSIONS
from musicrules.expression.kind import expression_kind
from musicrules.expression.playing import DECIMALS
from musicrules.expression.registry import table_columns
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import Performed, Sectioned, dimension_columns, ordered_frame
from musicrules.expression.units.spans import PlayedSpans, Spans
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played
from musicrules.tables.schema import Column
from musicrules.theory.line import Line, previous
from musicrules.theory.metre import beat_starts, beats_per_bar

_PLACE = (
    Column(
        "score_id", "text", "identifier", "where it starts in the written score, as m12 or m12b3"
    ),
    Column("pass", "numeric", "identifier", "the time that its bar comes round, from 1"),
    Column("onset_sec", "numeric", "identifier", "the time of its start in seconds"),
    Column("onset_quarter", "numeric", "identifier", "the score time of its start, repeats played"),
    Column("end_quarter", "numeric", "identifier", "the score time of its end"),
    Column("bar", "text", "identifier", "the printed number of the bar in which it starts"),
    Column("beat", "numeric", "identifier", "the beat on which it starts, from 1"),
)
_MEASUREMENTS = (
    Column("duration_sec", "numeric", "measurement", "the time that it takes in seconds"),
    Column("tempo_bpm", "numeric", "measurement", "the tempo in beats a minute"),
    Column("loudness", "numeric", "measurement", "the mean MIDI velocity of its notes"),
)


class SpanTable:
    """Makes the table of one unit. ``starts`` gives the tick at which each of its rows begins."""

    def __init__(
        self,
        unit: str,
        starts: Callable[[Described], np.ndarray],
        attributes: Mapping[Column, Callable[[Spans], np.ndarray]],
        dimensions: tuple[Dimension[PlayedSpans], ...],
    ) -> None:
        self._starts, self._attributes, self.dimensions = starts, attributes, dimensions
        columns = table_columns(_PLACE, attributes, _MEASUREMENTS, dimensions)
        self.kind = expression_kind(f"{unit}s", unit, columns, dimensions)

    def __call__(
        self,
        alignment: Alignment,
        settings: ExpressionSettings | None = None,
        *,
        annotations: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        settings = settings or ExpressionSettings()
        performed = Performed(alignment, settings)
        spans, written = performed.described.once(self._written)
        played = PlayedSpans(spans, performed.playing, performed.sections)
        measured = {
            "onset_sec": played.onset_sec,
            "duration_sec": played.end_sec - played.onset_sec,
            "tempo_bpm": 60 * spans.beats / played.clock.taken(spans.start, spans.stop),
            "loudness": played.loudness,
        }
        columns = written | performed.section_columns(spans.start)
        columns |= {name: values.round(DECIMALS) for name, values in measured.items()}
        columns |= dimension_columns(self.dimensions, played)
        if annotations is not None:
            starts = Line(spans.score, spans.moments.rows[spans.moment], spans.start)
            columns |= annotation_columns(starts, annotations)
        return ordered_frame(columns, self.kind.columns, np.arange(len(spans)), settings)

    def unplayed(self, score: Score, settings: ExpressionSettings | None = None) -> pd.DataFrame:
        """Give the attributes alone, of a score that nobody has played."""
        unplayed = Sectioned(as_played(score), settings or ExpressionSettings())
        spans, written = unplayed.described.once(self._written)
        columns = written | unplayed.section_columns(spans.start)
        return ordered_frame(columns, self.kind.columns, np.arange(len(spans)))

    def _written(self, described: Described) -> tuple[Spans, dict[str, Any]]:
        spans, score = Spans(described, self._starts(described)), described.score
        if not len(spans):
            raise MusicRulesError(f"{score.name}: the score is shorter than a {self.kind.unit}")
        places = {
            "score_id": _ids(spans, with_beat=self.kind.unit != "bar"),
            "pass": spans.bar_pass,
            "onset_quarter": spans.start / score.ticks_per_quarter,
            "end_quarter": spans.stop / score.ticks_per_quarter,
            "bar": score.bars["number"][spans.bar],
            "beat": (spans.moments.beat[spans.moment] + 1).round(3),
        }
        return spans, places | attribute_columns(self._attributes, spans)


def _ids(spans: Spans, with_beat: bool) -> np.ndarray:
    """Count bars as written, since printed numbers repeat, and beats on through a long bar."""
    bars = spans.score.bars[spans.bar]
    beat, count = spans.moments.beat[spans.moment], beats_per_bar(spans.score)[spans.bar]
    beyond = (spans.start - bars["start_tick"] + bars["lead_tick"]) // spans.moments.bar_length[
        spans.moment
    ]
    beats = beat + 1 + beyond * count
    places = zip((spans.written_bar + 1).tolist(), beats.tolist(), strict=True)
    return np.array([f"m{bar}" + f"b{beat:g}" * with_beat for bar, beat in places], object)


def _phrase_starts(described: Described) -> np.ndarray:
    melody = described.melody
    return melody.onset[~previous(~melody.phrases.is_last)]


def _bar_starts(described: Described) -> np.ndarray:
    return np.unique(described.score.bars["start_tick"][described.score.bars["length_tick"] > 0])


BEATS = SpanTable("beat", lambda each: beat_starts(each.score), BEAT_ATTRIBUTES, SPAN_DIMENSIONS)
BARS = SpanTable("bar", _bar_starts, BAR_ATTRIBUTES, SPAN_DIMENSIONS)
PHRASES = SpanTable("phrase", _phrase_starts, PHRASE_ATTRIBUTES, PHRASE_DIMENSIONS)
