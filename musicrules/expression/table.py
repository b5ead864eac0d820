"""The expression table: one row a melody note."""

import numpy as np
import pandas as pd

from musicrules.expression.annotations import annotation_columns
from musicrules.expression.context import Context
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.melody import melody_rows
from musicrules.expression.playing import DECIMALS, Playing, played_melody
from musicrules.expression.registry import ATTRIBUTES, COLUMNS
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played
from musicrules.tables.frames import TEXT
from musicrules.theory.line import Line, first_of
from musicrules.theory.sections import Sections, override_tempo, played_sections, unplayed_sections
from musicrules.theory.timeline import span_at

_PLACES = {column.name: place for place, column in enumerate(COLUMNS)}


def note_table(
    alignment: Alignment,
    settings: ExpressionSettings | None = None,
    *,
    annotations: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Describe each melody note of a performance: attributes, measurements and labels.

    The columns are those of :data:`musicrules.expression.registry.COLUMNS` that need no file
    name, and the index is the row of ``alignment.score.notes``. A note that was not played, or
    whose match is doubtful, keeps its row without labels.
    """
    settings = settings or ExpressionSettings()
    score = alignment.score
    line = Line(score, melody_rows(score, settings))
    played = played_melody(alignment, line)
    sure = played.confidence >= settings.min_confidence
    found = played_sections(score, line.onset[sure], played.onset_sec[sure])
    columns = _describe(line, found, settings, annotations)
    playing = Playing(alignment, line, played, columns["section"], settings)
    columns |= {name: getattr(played, name) for name in ("onset_sec", "velocity", "confidence")}
    columns["beat_period_sec"] = (playing.steady_period * line.beat_length).round(DECIMALS)
    for dimension in DIMENSIONS:
        columns[dimension.measurement] = measured = dimension.measure(playing).round(DECIMALS)
        marked = dimension.classify(playing, measured)
        columns[dimension.name] = first_of({name: marked[name] for name in dimension.sides})
    columns["label_settings"] = np.full(len(line), settings.label_text(), object)
    return _frame(columns, line.rows)


def score_table(
    score: Score,
    settings: ExpressionSettings | None = None,
    *,
    annotations: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Describe each melody note of a score that nobody has played: its attributes alone.

    The index is the row of the notes of the score as played.
    """
    settings = settings or ExpressionSettings()
    score = as_played(score)
    line = Line(score, melody_rows(score, settings))
    return _frame(_describe(line, unplayed_sections(score), settings, annotations), line.rows)


def _describe(
    line: Line, sections: Sections, settings: ExpressionSettings, annotations: pd.DataFrame | None
) -> dict[str, np.ndarray]:
    score = line.score
    sections = override_tempo(score, sections, settings.tempo_overrides())
    section = span_at(sections.start_tick, line.onset)
    context = Context(score, line.rows, sections.tempo[section])
    columns = {
        "score_id": line.notes["id"],
        "pass": line.notes["pass"].astype(np.int64),
        "pitch": line.notes["pitch"].astype(np.int64),
        "onset_quarter": line.onset / score.ticks_per_quarter,
        "bar": score.bars["number"][line.bar],
        "section": np.unique(section, return_inverse=True)[1] + 1,
    }
    for column, compute in ATTRIBUTES.items():
        values = compute(context)
        # Three decimals keep thresholds readable, and the same after a trip through a spreadsheet.
        columns[column.name] = values.astype(float).round(3) if column.kind == "numeric" else values
    if annotations is not None:
        columns |= annotation_columns(line, annotations)
    return columns


def _frame(columns: dict[str, np.ndarray], rows: np.ndarray) -> pd.DataFrame:
    """Order the columns as the registry does, with any annotations after the attributes."""
    names = sorted(columns, key=lambda name: _PLACES.get(name, _PLACES["velocity"] - 0.5))
    typed = {
        name: pd.array(columns[name], TEXT) if columns[name].dtype == object else columns[name]
        for name in names
    }
    return pd.DataFrame(typed, index=rows)
