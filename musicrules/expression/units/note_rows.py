"""The table with a row for every written note."""

from typing import Any

import numpy as np

from musicrules.expression.attributes.voices import NOTE_ATTRIBUTES
from musicrules.expression.described import Described, attribute_columns
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSIONS, dynamics
from musicrules.expression.dimensions.ornaments import ORNAMENT_DIMENSIONS
from musicrules.expression.kind import expression_kind
from musicrules.expression.playing import DECIMALS, Playing, played_notes
from musicrules.expression.registry import MELODY_MEASUREMENTS, NOTE_PLACE, table_columns
from musicrules.expression.table import Performed, Unit, Written, dimension_columns
from musicrules.expression.transcription import key_releases
from musicrules.expression.units.clock import overlaps
from musicrules.expression.units.melody_rows import note_places, strike_columns
from musicrules.expression.units.ornaments import PlayedOrnaments
from musicrules.expression.units.voices import Voices
from musicrules.tables.columns import Columns
from musicrules.tables.schema import Column
from musicrules.theory.line import following

_ALONG_VOICES = tuple(
    dynamics.IN_VOICES if own is dynamics.DIMENSION else own for own in DIMENSIONS
)
_DIMENSIONS: tuple[Dimension[Any], ...] = (*_ALONG_VOICES, *ORNAMENT_DIMENSIONS)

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
_KIND = expression_kind(
    "all-notes",
    "note",
    table_columns(_PLACE, NOTE_ATTRIBUTES, _MEASUREMENTS, _DIMENSIONS),
    _DIMENSIONS,
)


def _written(described: Described) -> Written:
    voices = described.once(Voices)
    places = {name: voices.notes[name].astype(np.int64) for name in ("staff", "voice")}
    columns = note_places(described, voices) | places | {"is_melody": voices.is_melody}
    return Written(voices, voices.rows, columns | attribute_columns(NOTE_ATTRIBUTES, voices))


def _measured(performed: Performed) -> Columns:
    """Each note is measured along its own voice."""
    voices, melody = performed.described.once(Voices), performed.playing
    breaks = melody.line.onset[melody.interrupted], following(melody.line.onset)[melody.interrupted]
    interrupted = overlaps(voices.onset, voices.onset + voices.span, *breaks)
    played = played_notes(melody.strikes, voices.rows, interrupted)
    section = performed.section_numbers(voices.onset)
    playing = Playing(melody.strikes, voices, played, section, melody.settings, melody)
    ornaments = PlayedOrnaments(voices, playing, performed.clock)
    return {
        **strike_columns(played, playing),
        "offset_sec": key_releases(melody.alignment.performance, played.offset_sec),
        "sound_offset_sec": playing.sound_offset_sec(),
        "grace_lead_sec": ornaments.grace_sec.round(DECIMALS),
        "grace_rate": ornaments.grace_rate.round(DECIMALS),
        "trill_strikes": ornaments.strikes,
        **dimension_columns(_ALONG_VOICES, playing),
        **dimension_columns(ORNAMENT_DIMENSIONS, ornaments),
    }


ALL_NOTES = Unit(_KIND, _DIMENSIONS, _written, _measured)
