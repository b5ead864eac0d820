"""A table encoded once, and the rows that conditions cover.

Each column becomes its sorted distinct values (levels) and one level number a row. A set of
rows is a Boolean mask or a bitset.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.conditions import (
    COMPARISONS,
    Condition,
    Conjunction,
    as_text,
    loosely,
    without_idle,
)
from musicrules.learn.data.limits import short_limit
from musicrules.tables.cells import missing_column

MAX_BINS = 4096
_LARGEST_KEY = 2**62


def as_frame(table: Any) -> pd.DataFrame:
    """Give a DataFrame whose column names are text; an array's columns are x0, x1 and so on."""
    if not isinstance(table, pd.DataFrame):
        return pd.DataFrame(table).add_prefix("x").infer_objects()
    are_texts = all(isinstance(name, str) for name in table.columns.tolist())
    return table if are_texts else table.rename(columns=str)


def holds_numbers(column: pd.Series) -> bool:
    """Tell whether a column is numeric. Booleans and categories are nominal."""
    if isinstance(column.dtype, pd.StringDtype):
        return False
    kinds = ("integer", "floating", "mixed-integer-float", "decimal")
    return pd.api.types.infer_dtype(column, skipna=True) in kinds


def as_numbers(column: pd.Series) -> np.ndarray:
    """Give a column as floats. 32-bit ones stay so, since in 64 bits their 0.3 is above 0.3."""
    narrow = getattr(column.dtype, "numpy_dtype", column.dtype) == np.float32
    return column.to_numpy(np.float32 if narrow else float, na_value=np.nan)


def require_columns(present: Collection[str], wanted: Iterable[str]) -> None:
    """Refuse the first wanted column that a table lacks, naming a near miss."""
    for name in wanted:
        if name not in present:
            raise missing_column(present, name)


def require_groups(frame: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse to divide rows by a column that has no values."""
    for name in names:
        if not any(str(value).strip() for value in frame[name].dropna().unique()):
            raise MusicRulesError(
                f"the column {name} is empty, so the rows cannot be grouped by it"
            )


@dataclass(frozen=True)
class Attribute:
    """One encoded column. A missing value has the code ``len(levels)``."""

    name: str
    numeric: bool
    levels: np.ndarray
    codes: np.ndarray

    @classmethod
    def encode(cls, name: str, column: pd.Series, *, nominal: bool = False) -> "Attribute":
        """Encode a column as numbers if it holds numbers, else as text. Empty text is missing."""
        numeric = not nominal and holds_numbers(column)
        if numeric:
            codes, seen = pd.factorize(as_numbers(column))
            largest = np.finfo(seen.dtype).max
            finite = seen.clip(-largest, largest)  # JSON cannot hold an infinite limit
            levels, ranks = np.unique(finite, return_inverse=True)
        else:
            codes, seen = column.array.factorize()
            texts = [as_text(value) for value in seen.tolist()]
            places = {text: place for place, text in enumerate(sorted(set(texts) - {""}))}
            levels = np.array(list(places), object)
            ranks = np.array([places.get(text, len(places)) for text in texts])
        ranks = np.append(ranks, len(levels))  # for the code -1, which is missing
        return cls(name, numeric, levels, ranks.astype(np.min_scalar_type(len(levels)))[codes])

    def level_counts(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Count the rows that have each level, among ``rows`` (default all)."""
        codes = self.codes if rows is None else self.codes[rows]
        return np.bincount(codes, minlength=len(self.levels) + 1)[:-1]

    def mask(self, condition: Condition) -> np.ndarray:
        """Mark the rows that satisfy a condition on this column."""
        return np.append(self._passing_levels(condition), False).take(self.codes)

    def _passing_levels(self, condition: Condition) -> np.ndarray:
        compare, value = COMPARISONS[condition.op], condition.value
        if not self.numeric and condition.op in ("=", "!="):
            same = self.levels == as_text(value)
            if not same.any():  # a spreadsheet turns True into TRUE
                wanted = loosely(as_text(value))
                same = np.array([loosely(level) == wanted for level in self.levels], bool)
            return compare(same, True)
        try:
            with np.errstate(over="ignore"):  # a limit beyond what 32 bits hold
                return compare(
                    self.levels if self.numeric else self.levels.astype(float), float(value)
                )
        except ValueError:
            if not len(self.levels):
                return np.zeros(0, bool)
            held = "numbers" if self.numeric else "text"
            raise MusicRulesError(f"cannot test {condition}: the column holds {held}") from None


def row_ranks(columns: Iterable[np.ndarray], size: int) -> np.ndarray:
    """Rank the rows by the first column of codes, then the next. Equal rows share a rank.

    Examples
    --------
    >>> row_ranks([np.array([5, 0, 5, 5]), np.array([1, 9, 0, 1])], 4).tolist()
    [2, 0, 1, 2]
    """
    keys, span = np.zeros(size, np.int64), 1
    for codes in columns:
        width = int(codes.max(initial=0)) + 1
        if span * width > _LARGEST_KEY:
            keys, distinct = pd.factorize(keys, sort=True)
            if (span := len(distinct)) == size:
                return keys
        keys *= width
        keys += codes
        span *= width
    return pd.factorize(keys, sort=True)[0]


class Merged(NamedTuple):
    """A table's different rows, and for each of all its rows which of those it is."""

    data: "Dataset"
    of_row: np.ndarray


class Dataset:
    """A table encoded for learning.

    Parameters
    ----------
    table : DataFrame or array
        Every column is an attribute. Numbers are numeric, all else is nominal.
    nominal : collection of str
        Columns of numbers to treat as nominal.

    Examples
    --------
    >>> data = Dataset(pd.DataFrame({"a": [1, 2, None], "b": ["x", "y", "y"]}))
    >>> data.mask([Condition("a", ">", 0), Condition("b", "=", "y")]).tolist()
    [False, True, False]
    """

    def __init__(self, table: Any, nominal: Collection[str] = ()) -> None:
        frame = as_frame(table)
        if frame.columns.has_duplicates:
            twice = frame.columns[frame.columns.duplicated()][0]
            raise MusicRulesError(f"the table has two columns named {twice!r}")
        require_columns(frame.columns, nominal)
        self.frame, self.size = frame, len(frame)
        self.attributes = {
            name: Attribute.encode(name, column, nominal=name in nominal)
            for name, column in frame.items()
        }
        self._everything = pack(np.ones(self.size, bool))
        self._bitsets: dict[Condition, np.ndarray] = {}
        self._rounded: dict[Condition, Condition] = {}

    def bits(self, conditions: Iterable[Condition]) -> np.ndarray:
        """Give the bitset of the rows that satisfy all the conditions."""
        covered = self._everything.copy()
        for condition in conditions:
            if condition not in self._bitsets:
                require_columns(self.attributes, [condition.attribute])
                attribute = self.attributes[condition.attribute]
                self._bitsets[condition] = pack(attribute.mask(condition))
            covered &= self._bitsets[condition]
        return covered

    def mask(self, conditions: Iterable[Condition]) -> np.ndarray:
        """Mark the rows that satisfy all the conditions."""
        return unpack(self.bits(conditions), self.size)

    def rounded(self, conditions: Conjunction) -> Conjunction:
        """Give conditions with short limits, which cover the same rows of this table."""
        for test in conditions:
            if test not in self._rounded:
                attribute, limit = self.attributes[test.attribute], test.value
                if attribute.numeric and test.op[0] in "<>":
                    limit = short_limit(attribute.levels, test.op, float(test.value))
                self._rounded[test] = test._replace(value=limit)
        return tuple(self._rounded[test] for test in conditions)

    def tidy(self, conditions: Conjunction) -> Conjunction:
        """Cover the same rows with short limits, and without conditions that change nothing."""
        return self.rounded(tuple(without_idle(conditions, lambda tests: count(self.bits(tests)))))

    def stack(self, conjunctions: Sequence[Conjunction]) -> np.ndarray:
        """Give one bitset a conjunction, as the rows of a matrix."""
        bitsets = [self.bits(conditions) for conditions in conjunctions]
        return np.array(bitsets, np.uint64).reshape(len(bitsets), len(self._everything))

    def candidates(
        self, rows: np.ndarray | None = None, *, max_cuts: int = 16, negations: bool = False
    ) -> list[Condition]:
        """List the conditions that a search may try, from the values in ``rows`` (default all).

        A nominal attribute gives ``=`` for each value, and with ``negations`` also ``!=`` if it
        has more than two. A numeric one gives ``<=`` and ``>`` between all its values, or at
        ``max_cuts`` quantiles if it has more.
        """
        found: list[Condition] = []
        for name, attribute in self.attributes.items():
            counts = attribute.level_counts(rows)
            used = np.flatnonzero(counts)
            ops = ["=", "!="] if negations and len(used) > 2 else ["="]
            if attribute.numeric:
                ops, used = ["<=", ">"], used[:-1]
                if len(used) > max_cuts:
                    marks = np.linspace(0, counts.sum(), max_cuts + 2)[1:-1]
                    used = np.unique(np.searchsorted(counts.cumsum(), marks).clip(max=used[-1]))
            values = attribute.levels[used].tolist()
            found += [Condition(name, op, value) for value in values for op in ops]
        return found

    def choosing_anew(self, rows: np.ndarray) -> Callable[[np.ndarray], "Dataset"]:
        """Give the table as a learner would get it if a mask over ``rows`` marked the examples.

        It is the same table, unless the labels had a say in its attributes.
        """
        return lambda positive: self

    @cached_property
    def bins(self) -> "Bins":
        """The table as histogram bins."""
        return Bins(list(self.attributes.values()), self.size)

    @cached_property
    def merged(self) -> Merged:
        """The table with equal rows merged, such as those of one note in twenty performances."""
        of_row = row_ranks((each.codes for each in self.attributes.values()), self.size)
        if (size := int(of_row.max(initial=-1)) + 1) == self.size:
            return Merged(self, np.arange(size))
        rows, data = np.empty(size, np.intp), Dataset(pd.DataFrame(index=range(size)))
        rows[of_row] = np.arange(self.size)
        data.attributes = {n: replace(a, codes=a.codes[rows]) for n, a in self.attributes.items()}
        return Merged(data, of_row)


class Bins:
    """The values of all attributes as histogram bins, numbered in one sequence.

    Column ``c`` has the bins from ``starts[c]`` up to ``starts[c + 1]``, and the last of them
    is for missing values. ``cells`` has the bin of each row in each column. A bin holds one
    level, but in a column of more than `MAX_BINS` different numbers ``widths[c]`` neighbouring
    ones, so that histograms stay within the processor's cache.
    """

    def __init__(self, attributes: list[Attribute], size: int) -> None:
        self.attributes = attributes
        self.numeric = np.array([attribute.numeric for attribute in attributes], bool)
        levels = np.array([len(attribute.levels) for attribute in attributes], int)
        self.widths = np.where(self.numeric, -(-levels // MAX_BINS), 1).clip(1)
        self.starts = np.append(0, np.cumsum(-(-levels // self.widths) + 1))
        self.cells: np.ndarray = np.empty((size, len(attributes)), self.cell_type)
        for column, attribute in enumerate(attributes):
            homes = self.starts[column] + np.arange(levels[column] + 1) // self.widths[column]
            homes[-1] = self.starts[column + 1] - 1
            self.cells[:, column] = homes.astype(self.cell_type).take(attribute.codes)

    @property
    def cell_type(self) -> type:
        """One type serves nearly all tables, since the kernels are compiled anew for another."""
        return np.uint16 if self.starts[-1] < 2**16 else np.uint32

    def condition(self, column: int, first: int, last: int, *, strict: bool) -> Condition:
        """Name a run of bins. A lower limit is written with ``>`` if ``strict``, else ``>=``."""
        attribute, start, width = self.attributes[column], self.starts[column], self.widths[column]
        level = (first - start) * width
        if not attribute.numeric:
            op = "="
        elif first == start:
            op, level = "<=", min((last - start + 1) * width, len(attribute.levels)) - 1
        else:
            op, level = (">", level - 1) if strict else (">=", level)
        return Condition(attribute.name, op, attribute.levels.item(level))
