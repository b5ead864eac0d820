"""The units, by the names that users give them."""

from musicrules.errors import MusicRulesError
from musicrules.expression.units.melody_rows import MELODY
from musicrules.expression.units.note_rows import ALL_NOTES
from musicrules.expression.units.span_rows import BARS, BEATS, PHRASES

UNITS = {"melody": MELODY, "note": ALL_NOTES, "beat": BEATS, "bar": BARS, "phrase": PHRASES}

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
