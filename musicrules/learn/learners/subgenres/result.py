"""The rule set that describes subgenres."""

from dataclasses import dataclass, field
from html import escape

import pandas as pd

from musicrules.learn.core.rules import RuleSet


@dataclass(repr=False)
class Subgenres(RuleSet):
    """One rule for each subgenre.

    Attributes
    ----------
    members : DataFrame
        The rows of the classes that were clustered, with the column ``subgenre`` (``subgenre_2``
        if the table has one already). It is missing for a row that is in none. A rule file holds
        no rows, so in a loaded set this table is empty.
    """

    members: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)

    def __repr__(self) -> str:
        counts = [r.counts for r in self if r.counts and "share_of_class" in r.figures]
        if not counts or len(counts) < len(self):  # a file that somebody has edited
            return super().__repr__()
        lines = [
            f"{rule.target}: {own.tp:,} rows, {rule.figures['share_of_class']:.0%} of the "
            f"class\n  {rule.sentence}\n  {rule.body}\n"
            for rule, own in zip(self, counts, strict=True)
        ]
        left = counts[0].negatives - sum(own.tp for own in counts[1:])  # no row is in two
        return "\n".join([*lines, f"Rows in no subgenre: {left:,}"])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"
