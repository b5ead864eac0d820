"""The expression table with one row a melody note, and the steps that other units share with it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from musicrules.expression.annotations import annotation_columns
from musicrules.expression.described import Described, attribute_columns, describe
from musicrules.expression.dimension import Dimension, Facts
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.playing import DECIMALS, PlayedNotes, Playing, played_melody
from musicrules.expression.registry import ATTRIBUTES, COLUMNS
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.strikes import Strikes
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played
from musicrules.tables.frames import TEXT
from musicrules.tables.schema import Column
from musicrules.theory.line import Line
from musicrules.theory.sections import override_tempo, played_sections, unplayed_sections
from musicrules.theory.timeline import span_at


class Sectioned:
    """A described score and its sections, as written."""

    def __init__(self, score: Score, settings: ExpressionSettings) -> None:
        self.described = describe(score, settings)
        self.sections = override_tempo(score, unplayed_sections(score), settings.tempo_overrides())

    def section_columns(self, ticks: np.ndarray) -> dict[str, Any]:
        """Only sections with a melody note are numbered, so that all units agree."""
        starts = self.sections.start_tick
        section = span_at(starts, ticks)
        numbered = np.unique(span_at(starts, self.described.melody.onset))
        tempo = _texts(self.sections.tempo.tolist(), section)
        return {"section": span_at(numbered, section) + 1, "global_tempo": tempo}


class Performed(Sectioned):
    """A described score, its sections as they were played, and how its melody was."""

    def __init__(self, alignment: Alignment, settings: ExpressionSettings) -> None:
        score, strikes = alignment.score, Strikes(alignment, settings.min_confidence)
        self.described = describe(score, settings)
        line = self.described.melody
        self.played = played = played_melody(strikes, line)
        sure = played.confidence >= settings.min_confidence
        found = played_sections(score, line.onset[sure], played.onset_sec[sure])
        self.sections = override_tempo(score, found, settings.tempo_overrides())
        section = span_at(self.sections.start_tick, line.onset)
        self.playing = Playing(strikes, line, played, section, settings)


def note_table(
    alignment: Alignment,
    settings: ExpressionSettings | None = None,
    *,
    annotations: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Describe each melody note of a performance: attributes, measurements and labels.

    The columns are those of :data:`musicrules.expression.registry.COLUMNS` that need no file
    name, and the index is the row of ``alignment.score.notes``. A note that was not played,
    whose match is doubtful or that is not clearly melody keeps its row without labels.
    """
    settings = settings or ExpressionSettings()
    performed = Performed(alignment, settings)
    line, playing = performed.described.melody, performed.playing
    columns = performed.described.once(_written) | performed.section_columns(line.onset)
    columns |= strike_columns(performed.played, playing)
    columns |= dimension_columns(DIMENSIONS, playing, performed.described.is_clear)
    if annotations is not None:
        columns |= annotation_columns(line, annotations)
    return ordered_frame(columns, COLUMNS, line.rows, settings)


def score_table(
    score: Score,
    settings: ExpressionSettings | None = None,
    *,
    annotations: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Describe each melody note of a score that nobody has played: its attributes alone.

    The index is the row of the notes of the score as played.
    """
    unplayed = Sectioned(as_played(score), settings or ExpressionSettings())
    line = unplayed.described.melody
    columns = unplayed.described.once(_written) | unplayed.section_columns(line.onset)
    if annotations is not None:
        columns |= annotation_columns(line, annotations)
    return ordered_frame(columns, COLUMNS, line.rows)


def note_places(described: Described, line: Line) -> dict[str, Any]:
    confidence = np.full(len(line.score.notes), np.nan)
    confidence[described.melody.rows] = described.melody_confidence
    return {
        "score_id": pd.array(line.notes["id"], TEXT),
        "pass": line.notes["pass"].astype(np.int64),
        "pitch": line.notes["pitch"].astype(np.int64),
        "onset_quarter": line.onset / line.score.ticks_per_quarter,
        "bar": pd.array(line.score.bars["number"][line.bar], TEXT),
        "melody_confidence": confidence[line.rows].round(3),
    }


def strike_columns(played: PlayedNotes, playing: Playing) -> dict[str, Any]:
    period_sec = (playing.steady_period * playing.line.beat_length).round(DECIMALS)
    columns = {name: getattr(played, name) for name in ("onset_sec", "velocity", "confidence")}
    return columns | {"beat_period_sec": period_sec}


def dimension_columns(
    dimensions: Iterable[Dimension[Facts]], facts: Facts, wanted: np.ndarray | bool = True
) -> dict[str, Any]:
    """Measure and label the rows that are ``wanted``."""
    columns: dict[str, Any] = {}
    for dimension in dimensions:
        measured = np.where(wanted, dimension.measure(facts).round(DECIMALS), np.nan)
        columns[dimension.measurement] = measured
        marked, names = dimension.classify(facts, measured), list(dimension.sides)
        codes = np.select([marked[name] for name in names], range(len(names)), len(names))
        columns[dimension.name] = _texts([*names, None], codes)
    return columns


def ordered_frame(
    columns: dict[str, Any],
    order: Sequence[Column],
    rows: np.ndarray,
    labelled_by: ExpressionSettings | None = None,
) -> pd.DataFrame:
    """Order the columns as their kind does, with any annotations after the attributes."""
    if labelled_by:
        stated = _texts([labelled_by.label_text()], np.zeros(len(rows), int))
        columns = columns | {"label_settings": stated}
    places = {column.name: place for place, column in enumerate(order)}
    last = max(places[column.name] for column in order if column.role == "attribute")
    typed = {
        name: pd.array(columns[name], TEXT) if columns[name].dtype == object else columns[name]
        for name in sorted(columns, key=lambda name: places.get(name, last + 0.5))
    }
    return pd.DataFrame(typed, index=rows)


def _written(described: Described) -> dict[str, Any]:
    melody = described.melody
    return note_places(described, melody) | attribute_columns(ATTRIBUTES, melody)


def _texts(names: list[Any], codes: np.ndarray) -> Any:
    return TEXT.__from_arrow__(pa.array(names, pa.large_string()).take(codes))
