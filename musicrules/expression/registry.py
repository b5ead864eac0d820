"""Every column of an expression table: its name, type, role and meaning."""

from musicrules.expression.attributes import cues, form, paper, shape, texture, tonal, written
from musicrules.expression.attributes.definition import FAMILIES
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.tables.schema import Column

ANNOTATION_PREFIX = "annotation_"
PARTITION = ("global_tempo", "time_signature")
"""The columns by which the paper splits its training notes."""

ATTRIBUTES = {
    column: compute
    for family in (paper, written, shape, texture, tonal, form, cues)
    for column, compute in FAMILIES[family.__name__].items()
}
"""Each attribute's computation, in the order of a table's columns."""
PAPER_ATTRIBUTES = tuple(FAMILIES[paper.__name__])
STRUCTURAL_ATTRIBUTES = tuple(column for column in ATTRIBUTES if column not in PAPER_ATTRIBUTES)

COLUMNS: tuple[Column, ...] = (
    Column("piece", "text", "identifier", "the name of the performance"),
    Column("work", "text", "identifier", "the work, the same for all performances of one score"),
    Column("score_id", "text", "identifier", "the note's id in the score"),
    Column("pass", "numeric", "identifier", "the time that the note comes round, from 1"),
    Column("pitch", "numeric", "identifier", "the note's MIDI pitch"),
    Column("onset_sec", "numeric", "identifier", "the time of the strike in seconds"),
    Column("onset_quarter", "numeric", "identifier", "the note's score time, repeats played"),
    Column("bar", "text", "identifier", "the bar's printed number"),
    Column("section", "numeric", "identifier", "the number of the section, from 1"),
    Column("source_file", "text", "identifier", "the performance or match file"),
    Column("score_file", "text", "identifier", "the score file"),
    Column("performer", "text", "metadata", "the pianist"),
    *ATTRIBUTES,
    Column("velocity", "numeric", "measurement", "the note's MIDI velocity"),
    Column("confidence", "numeric", "measurement", "the confidence in the note's match"),
    Column("beat_period_sec", "numeric", "measurement", "the seconds a beat at this note"),
    *(dimension.columns[0] for dimension in DIMENSIONS),
    *(dimension.columns[1] for dimension in DIMENSIONS),
    Column("label_settings", "text", "metadata", "the settings that gave the labels"),
)
