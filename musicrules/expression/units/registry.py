"""Each unit's kind of table, its dimensions and the function that makes its rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.expression.dimension import Dimension
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.kind import NOTES
from musicrules.expression.table import note_table, score_table
from musicrules.expression.units.note_rows import (
    ALL_NOTES,
    NOTE_DIMENSIONS,
    all_notes_table,
    unplayed_notes_table,
)
from musicrules.expression.units.span_rows import BARS, BEATS, PHRASES
from musicrules.tables.schema import TableKind


class Unit(NamedTuple):
    """``table(alignment, settings, annotations=...)`` gives one performance's rows.

    ``unplayed(score, settings)`` gives those of a score, with their attributes alone.
    """

    kind: TableKind
    dimensions: tuple[Dimension[Any], ...]
    table: Callable[..., pd.DataFrame]
    unplayed: Callable[..., pd.DataFrame]


UNITS = {
    "melody": Unit(NOTES, DIMENSIONS, note_table, score_table),
    "note": Unit(ALL_NOTES, NOTE_DIMENSIONS, all_notes_table, unplayed_notes_table),
    **{
        own.kind.unit: Unit(own.kind, own.dimensions, own, own.unplayed)
        for own in (BEATS, BARS, PHRASES)
    },
}

EVERY_DIMENSION = tuple(
    {own.name: own for unit in UNITS.values() for own in unit.dimensions}.values()
)
"""Each once. A column or a class means the same in every unit that has it."""


def unit_name(given: object) -> str:
    """Check the name of a unit, which may be in the plural or in capitals."""
    name = str(given).strip().lower().removesuffix("s")
    if name not in UNITS:
        raise MusicRulesError(f"the unit is one of {', '.join(UNITS)}, not {given!r}")
    return name
