"""What a worker sends back for a chunk of files."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from musicrules.errors import Failure, MusicRulesWarning, failure


@dataclass
class Rows:
    """Part of a table, and the account of the files behind it.

    Each of ``blocks`` is an Arrow table, or a dict of columns in which a string stands for the
    same value in every row. ``records`` hold one dict of plain values for each file, and
    ``remarks`` are passed on as warnings.
    """

    blocks: list[Any] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def attempt(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Give the results for those items that have one, and note the others' failures."""
        results = []
        with warnings.catch_warnings(record=True, action="ignore") as raised:
            warnings.simplefilter("always", MusicRulesWarning)
            for item in items:
                try:
                    results.append(function(item))
                except Exception as error:
                    self.failures.append(failure(item.file, error))
        self.remarks += [str(warning.message) for warning in raised]
        return results
