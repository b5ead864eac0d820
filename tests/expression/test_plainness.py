import re

from musicrules.expression.plainness import FAMILIAR
from musicrules.expression.units.registry import UNITS


def test_all_that_is_familiar_can_occur_in_some_table():
    columns = [c for unit in UNITS.values() for c in unit.kind.columns if c.role == "attribute"]
    words = {f"{column.name} = {value}" for column in columns for value in column.values}
    numeric = "|".join(column.name for column in columns if column.kind == "numeric")
    number = r"-?\d+(\.\d+)?"
    spelling = rf"({numeric}) [<>]=? {number}|per (doubling of )?({numeric})( from \S+ to \S+)?"
    assert [
        each for each in FAMILIAR if each not in words and not re.fullmatch(spelling, each)
    ] == []
