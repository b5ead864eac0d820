"""The table with a row for every written note."""

from typing import Any

import numpy as np
import pandas as pd

from musicrules.expression.annotations import annotation_columns
from musicrules.expression.attributes.voices import NOTE_ATTRIBUTES
from musicrules.expression.described import Described, attribute_columns
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSIONS, dynamics
from musicrules.expression.dimensions.ornaments import ORNAMENT_DIMENSIONS
from musicrules.expression.kind import expression_kind
from musicrules.expression.playing import DECIMALS, Playing, played_notes
from musicrules.expression.registry import MELODY_MEASUREMENTS, NOTE_PLACE, table_columns
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.table import (
    Performed,
    Sectioned,
    dimension_columns,
    note_places,
    ordered_frame,
    strike_columns,
)
from musicrules.expression.transcription import key_releases
from musicrules.expression.units.clock import Clock, overlaps
from musicrules.expression.units.ornaments import PlayedOrnaments
from musicrules.expression.units.voices import Voices
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played
from musicrules.tables.schema import Column
from musicrules.theory.line import following

_ALONG_VOICES = tuple(
    dynamics.IN_VOICES if own is dynamics.DIMENSION else own for own in DIMENSIONS
)
NOTE_DIMENSIONS: tuple[Dimension[Any], ...] = (*_ALONG_VOICES, *ORNAMENT_DIMENSIONS)

_PLACE = (
    *NOTE_PLACE,
    Column("staff", "numeric", "identifier", "the note's staff in its part, from 1"),
    Column("voice", "numeric", "identifier", "the note's voice in its part, from 1"),
    Column("is_melody", "numeric", "identifier", "whether it is a melody note: true or false"),
)
_MEASUREMENTS = (
    *MELODY_MEASUREMENTS,
    Column("offset_sec", "numeric", "measurement", "the time of the key's release in seconds"),
    Column("sound_offset_sec", "numeric", "measurement", "the time at which the note is damped"),
    Column("grace_lead_sec", "numeric", "measurement", "the time from a grace note to its note"),
    Column("grace_rate", "numeric", "measurement", "the notes a second of a run of grace notes"),
    Column("trill_strikes", "numeric", "measurement", "the strikes of a trill, turn or mordent"),
)
ALL_NOTES = expression_kind(
    "all-notes",
    "note",
    table_columns(_PLACE, NOTE_ATTRIBUTES, _MEASUREMENTS, NOTE_DIMENSIONS),
    NOTE_DIMENSIONS,
)


def all_notes_table(
    alignment: Alignment,
    settings: ExpressionSettings | None = None,
    *,
    annotations: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Describe each note of a performance's score, measured along its own voice."""
    performed = Performed(alignment, settings or ExpressionSettings())
    voices, melody = performed.described.once(Voices), performed.playing
    columns = performed.described.once(_written) | performed.section_columns(voices.onset)
    breaks = melody.line.onset[melody.interrupted], following(melody.line.onset)[melody.interrupted]
    interrupted = overlaps(voices.onset, voices.onset + voices.span, *breaks)
    played = played_notes(melody.strikes, voices.rows, interrupted)
    playing = Playing(melody.strikes, voices, played, columns["section"], melody.settings, melody)
    ornaments = PlayedOrnaments(voices, playing, Clock(melody, performed.sections.start_tick))
    columns |= strike_columns(played, playing) | {
        "offset_sec": key_releases(alignment.performance, played.offset_sec),
        "sound_offset_sec": playing.sound_offset_sec(),
        "grace_lead_sec": ornaments.grace_sec.round(DECIMALS),
        "grace_rate": ornaments.grace_rate.round(DECIMALS),
        "trill_strikes": ornaments.strikes,
    }
    columns |= dimension_columns(_ALONG_VOICES, playing)
    columns |= dimension_columns(ORNAMENT_DIMENSIONS, ornaments)
    if annotations is not None:
        columns |= annotation_columns(voices, annotations)
    return ordered_frame(columns, ALL_NOTES.columns, voices.rows, melody.settings)


def unplayed_notes_table(score: Score, settings: ExpressionSettings | None = None) -> pd.DataFrame:
    """Describe each note of a score that nobody has played: its attributes alone."""
    unplayed = Sectioned(as_played(score), settings or ExpressionSettings())
    voices = unplayed.described.once(Voices)
    columns = unplayed.described.once(_written) | unplayed.section_columns(voices.onset)
    return ordered_frame(columns, ALL_NOTES.columns, voices.rows)


def _written(described: Described) -> dict[str, Any]:
    voices = described.once(Voices)
    places = {name: voices.notes[name].astype(np.int64) for name in ("staff", "voice")}
    places["is_melody"] = voices.is_melody
    return note_places(described, voices) | places | attribute_columns(NOTE_ATTRIBUTES, voices)
