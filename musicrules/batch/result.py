"""What came of work on many files, and how it reaches a user of the Python functions."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import Failure, FailureWarning, MusicRulesWarning, failure, warn_of
from musicrules.shortage import may_pass, raise_if_shortage

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa  # most workers need neither

    from musicrules.tables.columns import Columns

Block: TypeAlias = "pa.Table | Columns"
"""Some rows."""
Item = Source | PerformanceFiles
Input = TypeVar("Input", bound=Item)
Rows = TypeVar("Rows")
Value = TypeVar("Value")

_unresolved: dict[tuple[str, str, str], Failure] = {}


@dataclass
class BatchResult(Generic[Rows]):
    """The rows that came of some files, and the account of those files.

    Attributes
    ----------
    rows
        A list from a worker, an Arrow table in a resumable run, and at last a DataFrame.
    failures
        The inputs that gave no rows.
    repairs
        Each ``file`` and ``repair``, where the rows have no place for what was mended.
    records
        What is said of a file as a whole, in plain values.
    remarks
        Notes for the user.
    unsettled
        Whether an input that failed may succeed another time, though it has not changed.
    inputs, streamed
        Of a whole run: all that was tried, and how many rows went to a file in place of ``rows``.
    """

    rows: Rows
    failures: list[Failure] = field(default_factory=list)
    repairs: list[dict[str, str]] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unsettled: bool = False
    inputs: Sequence[Item] = ()
    streamed: int = 0

    def attempt(self, function: Callable[[Input], Value], items: Iterable[Input]) -> list[Value]:
        """Give the values of those items that have one, and note the others' failures."""
        values = []
        with warnings.catch_warnings(record=True, action="ignore") as raised:
            warnings.simplefilter("always", MusicRulesWarning)  # a worker has nobody to warn
            for item in items:
                try:
                    values.append(function(item))
                except Exception as error:
                    raise_if_shortage(error)
                    self.failures.append(failure(item.file, error))
                    self.unsettled |= may_pass(error)
        self.remarks += [str(warning.message) for warning in raised]
        return values

    def add_account(self, part: "BatchResult[Any]") -> None:
        """Add all but the rows of a part of the run."""
        self.failures += part.failures
        self.repairs += part.repairs
        self.records += part.records
        self.remarks += part.remarks
        self.unsettled |= part.unsettled

    def with_rows(self, rows: Value) -> "BatchResult[Value]":
        return replace(cast("BatchResult[Any]", self), rows=rows)


def joined(parts: Iterable[BatchResult[list[Value]]]) -> BatchResult[list[Value]]:
    whole = BatchResult[list[Value]]([])
    for part in parts:
        whole.rows += part.rows
        whole.add_account(part)
    return whole


def publish(result: "BatchResult[pd.DataFrame]", function: str, **attrs: Any) -> "pd.DataFrame":
    """Give a public ``function``'s table: fill its ``attrs``, warn, and remember the failures."""
    attrs |= {"failures": result.failures} | ({"rows": result.streamed} if result.streamed else {})
    for name, value in attrs.items():
        result.rows.attrs[name] = _SharedList(value) if isinstance(value, list) else value
    failed = {entry.file: entry for entry in result.failures}
    for item in result.inputs if failed or _unresolved else ():
        path = item.source_file or os.path.abspath(item.file)  # noqa: PTH100 (as in discovery)
        key = function, path, item.file.partition("#")[2]  # a book's tunes share its path
        _unresolved.pop(key, None)
        if item.file in failed:
            _unresolved[key] = failed[item.file]
    warn_of(result.remarks)
    if result.failures:
        warnings.warn(FailureWarning(result.failures), stacklevel=3)
    return result.rows


def failed_inputs() -> "pd.DataFrame":
    """List the inputs that are missing from the tables made since Python started.

    A table's ``attrs["failures"]`` has its own, but pandas drops ``attrs`` in ``merge`` and
    ``concat``. This list stays. An input leaves it when the same function reads it successfully.

    Returns
    -------
    DataFrame
        ``file``, its ``error``, the ``function`` that was called, and the absolute ``source_file``.
    """
    import pandas as pd

    rows = [(*entry, function, path) for (function, path, _), entry in _unresolved.items()]
    return pd.DataFrame(rows, columns=[*Failure._fields, "function", "source_file"])


class _SharedList(list[Any]):
    """A list that is shared, not copied, when pandas copies ``attrs`` at each step of its work."""

    def __deepcopy__(self, memo: object) -> "_SharedList":
        return self
