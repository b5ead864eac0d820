"""What the user can choose about a table to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from musicrules.tables.needs import Needs

Names = str | Iterable[str] | None
ROWS = "rows"
RANDOM_PARTS = 4
COMPETING = "competing"
"""The usual counter-examples: the rows of the other classes in the same column."""


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What to learn from a table, and how to divide its rows.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default the six expressive classes
        of an expression table, else every class in the column ``label``, ``class`` or ``target``.
    kind
        ``notes``, ``tunes`` or ``other``, in which every column is an attribute. By default the
        table's columns tell.
    attributes
        For an expression table, the ``paper``'s attributes or ``all``.
    counter_examples
        For an expression table, the notes of a ``competing`` class, or all that move the
        ``opposite`` way.
    include, ignore, nominal
        Columns to add to the attributes, to leave out, and to read as names, not amounts. Each
        also takes patterns such as ``J_*``, and groups such as ``key-dependent`` or ``motifs``.
    partition
        PLCG's parts: a number of random ones, or columns. By default tempo and time signature
        for an expression table, else four random parts.
    split_by
        The column whose groups stay whole in folds, intervals and shuffles, or ``rows`` for none.
        By default the works of an expression table, else copies and variants.
    folds
        The number of folds for held-out figures and stability.
    seed
        Decides all that is random.
    """

    target: Names = None
    kind: str | None = None
    attributes: str = "paper"
    counter_examples: str = COMPETING
    include: Names = ()
    ignore: Names = ()
    nominal: Names = ()
    partition: int | Names = None
    split_by: str | None = None
    folds: int = 5
    seed: int = 0

    def needs(self, *further: object) -> "Needs":
        """Say which columns learning reads, with ``further`` ones that the user has named."""
        from musicrules.tables.needs import Needs  # the command line lists options without it

        named = (self.target, self.include, self.ignore, self.nominal, self.partition)
        return Needs(self.attributes, [*named, self.split_by != ROWS and self.split_by, *further])
