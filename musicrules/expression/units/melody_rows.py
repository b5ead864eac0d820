"""The table with a row for every melody note, and the columns that it shares with all notes'."""

import numpy as np

from musicrules.expression.described import Described, attribute_columns
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.kind import NOTES
from musicrules.expression.playing import DECIMALS, PlayedNotes, Playing
from musicrules.expression.registry import ATTRIBUTES
from musicrules.expression.table import Performed, Unit, Written, dimension_columns
from musicrules.tables.columns import Columns, Texts
from musicrules.theory.line import Line


def note_places(described: Described, line: Line) -> Columns:
    confidence = np.full(len(line.score.notes), np.nan)
    confidence[described.melody.rows] = described.melody_confidence
    return {
        "score_id": line.notes["id"].copy(),
        "pass": line.notes["pass"].astype(np.int64),
        "pitch": line.notes["pitch"].astype(np.int64),
        "onset_quarter": line.onset / line.score.ticks_per_quarter,
        "bar": Texts(line.score.bars["number"].tolist(), line.bar),
        "melody_confidence": confidence[line.rows].round(3),
    }


def strike_columns(played: PlayedNotes, playing: Playing) -> Columns:
    period_sec = (playing.steady_period * playing.line.beat_length).round(DECIMALS)
    columns = {name: getattr(played, name) for name in ("onset_sec", "velocity", "confidence")}
    return columns | {"beat_period_sec": period_sec}


def _written(described: Described) -> Written:
    melody = described.melody
    columns = note_places(described, melody) | attribute_columns(ATTRIBUTES, melody)
    return Written(melody, melody.rows, columns)


def _measured(performed: Performed) -> Columns:
    labelled = dimension_columns(DIMENSIONS, performed.playing, performed.described.is_clear)
    return strike_columns(performed.played, performed.playing) | labelled


MELODY = Unit(NOTES, DIMENSIONS, _written, _measured)
