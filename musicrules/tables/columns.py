"""Rows as plain NumPy columns, which a worker can make without loading pandas or Arrow."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa


class Texts(NamedTuple):
    """A column of few different texts: each row's place among the ``names``. None is missing."""

    names: Sequence[str | None]
    codes: np.ndarray


Columns = dict[str, Any]
"""Each is an array, or `Texts`, or one text or None that stands for every row."""


def as_texts(values: Sequence[Any]) -> Texts:
    code_of: dict[str | None, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    return Texts(list(code_of), codes.astype(np.min_scalar_type(len(code_of))))


def coded_names(names: np.ndarray) -> Texts:
    """Do as `as_texts` does, far quicker, for an array that holds a few objects over and over."""
    names = names.astype(object, copy=False)
    addresses = np.frombuffer(names.tobytes(), np.intp)  # such an array holds only addresses
    ordered = np.sort(addresses)
    distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
    codes, row_of = distinct.searchsorted(addresses), np.empty(len(distinct), np.intp)
    row_of[codes] = np.arange(len(codes))
    return Texts(names[row_of].tolist(), codes.astype(np.min_scalar_type(len(distinct))))


def row_count(columns: Columns) -> int:
    arrays = (own.codes if isinstance(own, Texts) else own for own in columns.values())
    return next(len(own) for own in arrays if not isinstance(own, str | None))


def arrow_tables(blocks: Sequence[Columns]) -> "list[pa.Table]":
    """Convert several, and a column that they share only once. NaN becomes a missing value."""
    import pyarrow as pa

    def converted(values: Any) -> pa.Array:
        if isinstance(values, Texts):
            return converted(values.names).take(values.codes)
        numeric = isinstance(values, np.ndarray) and values.dtype != object
        return pa.array(values, None if numeric else pa.string(), from_pandas=True)

    made: dict[tuple[int, int], pa.Array] = {}
    tables = []
    for block in blocks:
        length, arrays = row_count(block), []
        for values in block.values():
            if (key := (id(values), length)) not in made:
                is_one = isinstance(values, str | None)
                one = is_one and pa.scalar(values, pa.string())
                made[key] = pa.repeat(one, length) if is_one else converted(values)
            arrays.append(made[key])
        tables.append(pa.Table.from_arrays(arrays, list(block)))
    return tables
