"""Every column of an expression table: its name, type, role and meaning."""

from collections.abc import Iterable, Sequence
from typing import Any

from musicrules.expression.attributes import cues, form, paper, shape, texture, tonal, written
from musicrules.expression.attributes.definition import FAMILIES
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.tables.schema import Column

ANNOTATION_PREFIX = "annotation_"
PARTITION = ("global_tempo", "time_signature")
"""The columns by which the paper splits its training notes."""
GAP_ATTRIBUTES = (
    *("end_quarter", "duration_quarter", "duration_beats", "rest_after", "span_ratio"),
    *("next_span_ratio", "prev_span_ratio", "next_duration_ratio", "prev_duration_ratio"),
)
"""The attributes by which a note tells of its neighbours."""

ATTRIBUTES = {
    column: compute
    for family in (paper, written, shape, texture, tonal, form, cues)
    for column, compute in FAMILIES[family.__name__].items()
}
"""Each attribute's computation, in the order of a table's columns."""
PAPER_ATTRIBUTES = tuple(FAMILIES[paper.__name__])
STRUCTURAL_ATTRIBUTES = tuple(column for column in ATTRIBUTES if column not in PAPER_ATTRIBUTES)

NOTE_PLACE = (
    Column("score_id", "text", "identifier", "the note's id in the score"),
    Column("pass", "numeric", "identifier", "the time that the note comes round, from 1"),
    Column("pitch", "numeric", "identifier", "the note's MIDI pitch"),
    Column("onset_sec", "numeric", "identifier", "the time of the strike in seconds"),
    Column("onset_quarter", "numeric", "identifier", "the note's score time, repeats played"),
    Column("bar", "text", "identifier", "the bar's printed number"),
    Column("melody_confidence", "numeric", "identifier", "how clearly the score makes it melody"),
)
MELODY_MEASUREMENTS = (
    Column("velocity", "numeric", "measurement", "the note's MIDI velocity"),
    Column("confidence", "numeric", "measurement", "the confidence in the note's match"),
    Column("beat_period_sec", "numeric", "measurement", "the seconds a beat at this note"),
)


def table_columns(
    place: Iterable[Column],
    attributes: Iterable[Column],
    measurements: Iterable[Column],
    dimensions: Sequence[Dimension[Any]],
) -> tuple[Column, ...]:
    """Put a unit's own columns among those that every expression table has."""
    return (
        Column("piece", "text", "identifier", "the name of the performance"),
        Column(
            "work", "text", "identifier", "the work, the same for all performances of one score"
        ),
        *place,
        Column("section", "numeric", "identifier", "the number of the section, from 1"),
        Column("source_file", "text", "identifier", "the performance or match file"),
        Column("score_file", "text", "identifier", "the score file"),
        Column("alignment_file", "text", "identifier", "the alignment table, if one was used"),
        Column("performer", "text", "metadata", "the pianist"),
        Column("composer", "text", "metadata", "the composer"),
        Column("transcribed", "text", "metadata", "whether the MIDI was transcribed from audio"),
        *attributes,
        *measurements,
        *(dimension.columns[0] for dimension in dimensions),
        *(dimension.columns[1] for dimension in dimensions),
        Column("label_settings", "text", "metadata", "the settings that gave the labels"),
    )


COLUMNS = table_columns(NOTE_PLACE, ATTRIBUTES, MELODY_MEASUREMENTS, DIMENSIONS)
"""Those of the melody's table."""
