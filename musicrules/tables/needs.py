"""Which of a table's attributes a job can do without, so that they need not be read."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from musicrules.tables.cells import bare_key
from musicrules.tables.schema import TableKind


class Needs(NamedTuple):
    """One of the kind's sets of ``attributes``, or None, and all that the user has ``named``.

    Each entry of ``named`` is an option as it was given: columns, classes, a number or None.
    """

    attributes: str | None
    named: Iterable[object] = ()

    def others(self, header: Sequence[str], kind: TableKind) -> list[str]:
        """List the attributes that are not needed.

        There are none if a name is a pattern or mistyped, since its meaning or its message then
        depends on all the columns.
        """
        usual = () if self.attributes is None else kind.attribute_sets.get(self.attributes, header)
        words = {bare_key(word) for name in self._names() for word in re.split("[,=]", name)}
        is_plain = not any(mark in name for name in self._names() for mark in "*?")
        known = {*map(bare_key, (*header, *kind.classes)), ""}
        groups = set(map(bare_key, kind.column_groups))
        if not is_plain or words - known or words & groups or (usual and not {*usual} & {*header}):
            return []
        kept = {*usual, *kind.partition, *kind.placing}
        attributes = {column.name for column in kind.columns if column.role == "attribute"}
        return [
            name for name in header if name in attributes - kept and bare_key(name) not in words
        ]

    def _names(self) -> list[str]:
        listed = (each if isinstance(each, list | tuple) else [each] for each in self.named)
        return [str(name) for own in listed for name in own if not isinstance(name, int | None)]
