"""The tables with a row for every beat, bar or phrase."""

from collections.abc import Callable, Mapping

import numpy as np

from musicrules.errors import MusicRulesError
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
from musicrules.expression.table import Performed, Unit, Written, dimension_columns
from musicrules.expression.units.spans import PlayedSpans, Spans
from musicrules.tables.columns import Columns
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


def _span_unit(
    unit: str,
    starts: Callable[[Described], np.ndarray],
    attributes: Mapping[Column, Callable[[Spans], np.ndarray]],
    dimensions: tuple[Dimension[PlayedSpans], ...],
) -> Unit:
    """``starts`` gives the tick at which each row begins."""

    def spans_of(described: Described) -> Spans:
        spans = Spans(described, starts(described))
        if not len(spans):
            raise MusicRulesError(f"{described.score.name}: the score is shorter than a {unit}")
        return spans

    def written(described: Described) -> Written:
        spans = described.once(spans_of)
        columns = _places(spans, unit) | attribute_columns(attributes, spans)
        line = Line(spans.score, spans.moments.rows[spans.moment], spans.start)
        return Written(line, np.arange(len(spans)), columns)

    def measured(performed: Performed) -> Columns:
        spans = performed.described.once(spans_of)
        played = PlayedSpans(spans, performed.playing, performed.sections, performed.clock)
        return _measurements(played) | dimension_columns(dimensions, played)

    columns = table_columns(_PLACE, attributes, _MEASUREMENTS, dimensions)
    kind = expression_kind(f"{unit}s", unit, columns, dimensions)
    return Unit(kind, dimensions, written, measured)


def _places(spans: Spans, unit: str) -> Columns:
    return {
        "score_id": _ids(spans, with_beat=unit != "bar"),
        "pass": spans.bar_pass,
        "onset_quarter": spans.start / spans.score.ticks_per_quarter,
        "end_quarter": spans.stop / spans.score.ticks_per_quarter,
        "bar": spans.score.bars["number"][spans.bar],
        "beat": (spans.moments.beat[spans.moment] + 1).round(3),
    }


def _measurements(played: PlayedSpans) -> Columns:
    spans = played.spans
    measured = {
        "onset_sec": played.onset_sec,
        "duration_sec": played.end_sec - played.onset_sec,
        "tempo_bpm": 60 * spans.beats / played.clock.taken(spans.start, spans.stop),
        "loudness": played.loudness,
    }
    return {name: values.round(DECIMALS) for name, values in measured.items()}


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


BEATS = _span_unit("beat", lambda each: beat_starts(each.score), BEAT_ATTRIBUTES, SPAN_DIMENSIONS)
BARS = _span_unit("bar", _bar_starts, BAR_ATTRIBUTES, SPAN_DIMENSIONS)
PHRASES = _span_unit("phrase", _phrase_starts, PHRASE_ATTRIBUTES, PHRASE_DIMENSIONS)
