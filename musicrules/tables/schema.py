"""What a table is: the kind of its rows, and the type and role of each column."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from musicrules.tables.motifs import ABSENT, PRESENT, Line, Motif

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from musicrules.tables.scales import Scale

Kind = Literal["numeric", "nominal", "text"]
Role = Literal["identifier", "metadata", "attribute", "measurement", "label", "line"]
Sides = tuple["np.ndarray", "np.ndarray"]
"""The masks of a class's examples and of its counter-examples. Some rows are neither."""
USUAL_TARGETS = ("label", "class", "target")
"""The names under which a table's column of classes is found unasked."""


@dataclass(frozen=True)
class Column:
    """One column of a table that musicrules writes.

    Learners see only the role ``attribute``. ``meaning`` is a lower-case noun phrase that can
    open a sentence such as "<meaning> is at most 1". Nominal values are always text, and
    ``values`` lists them if no others can occur. Amounts are learned unasked for a measurement
    that has a ``scale``. ``depends_on`` names what a transcriber chose and its value follows.
    """

    name: str
    kind: Kind
    role: Role
    meaning: str
    values: tuple[str, ...] = ()
    scale: "Scale | None" = field(default=None, kw_only=True)
    depends_on: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def caveat(self) -> str:
        """Say what it depends on, if anything, as in "the transcription's key and tempo"."""
        *others, last = self.depends_on or [""]
        return last and f"the transcription's {', '.join(others)}{' and ' * bool(others)}{last}"

    @property
    def subject(self) -> str:
        """The meaning with its caveat, as it stands before a verb."""
        return f"{self.meaning}, which depends on {self.caveat}," if self.caveat else self.meaning


@dataclass(frozen=True, kw_only=True, eq=False)
class TableKind:
    """A kind of table, such as one of melody notes or of tunes: all that learning knows of it.

    Parameters
    ----------
    name, unit
        What the user calls the kind (``notes``), and what one row is (``note``).
    columns
        The columns that such a table may have. Only those with the role ``attribute`` become
        conditions unasked. If there are none, nothing is known, and every column is an attribute.
    further_column
        Describes a column whose name is not fixed, such as an annotation, or gives None.
    attribute_sets
        The names that ``--attributes`` offers beside ``all``, and the attributes in each.
    lines
        The ways in which its rows are spelt out, in columns of the role ``line``. Their motifs
        become conditions with every set of attributes but ``paper``.
    column_groups
        The words by which ``--include`` and ``--ignore`` name several columns at once.
    own_prefixes
        How the names of the user's own attributes start. These count in every set.
    hallmarks
        Names that a table of another origin is unlikely to have, so that one tells the kind.
    withheld
        In a table that may have been cut from one of ours, what would be measurements or labels.
    classes
        The kind's own classes, which are learned by default, and the label column of each.
    further_classes
        Those of them that are learned only when named, or when a table has no others.
    class_rows
        Given a table, a class of a label column and the choice of counter-examples, its sides.
    class_definition
        Given the same, says in words which rows count for the class, against it and neither.
    label_settings
        Reads from a table how its labels were made.
    resampling_units
        Gives each row a key. Rows of one key are not independent, and stay together in folds,
        intervals and shuffles. None lets each row stand alone.
    timeline
        For rows that follow each other, gives each its ``work``, its ``series`` (a performance)
        and its ``place``, which sorts in order and is the same wherever that place is played.
    placing
        The attributes that ``timeline`` reads.
    partition
        The columns by which PLCG divides the rows.
    plainness
        For attributes or conditions that a musician would not name first, a factor by which a rule
        with an amount is valued less for testing them.
    familiar
        The conditions and gradings, as they are printed, that a rule with an amount tries first,
        and the factor for each. Any other on one of the kind's attributes must do far better.
    limits
        For some attributes, the only numbers at which a short class rule cuts them, rising.
    notation
        Attributes and values whose effect comes largely from how the music is written down. Each
        measurement gets at most one rule with an amount that tests any of them.
    cluster_within, unfit_for_clustering
        The columns whose values never share a cluster, and the attributes to cluster without.
    """

    name: str
    unit: str
    columns: tuple[Column, ...] = ()
    further_column: Callable[["pd.Series"], Column | None] = lambda values: None
    attribute_sets: Mapping[str, Collection[str]] = field(default_factory=dict)
    lines: tuple[Line, ...] = ()
    column_groups: Mapping[str, Collection[str]] = field(default_factory=dict)
    own_prefixes: tuple[str, ...] = ()
    hallmarks: Collection[str] = ()
    withheld: tuple[str, ...] = ()
    classes: Mapping[str, str] = field(default_factory=dict)
    further_classes: Collection[str] = ()
    class_rows: Callable[["pd.DataFrame", str, str], Sides] | None = None
    class_definition: Callable[["pd.DataFrame", str, str], str] = lambda frame, name, counter: ""
    label_settings: Callable[["pd.DataFrame"], dict[str, float]] = lambda frame: {}
    resampling_units: Callable[["pd.DataFrame"], "pd.Series | None"] = lambda frame: None
    timeline: Callable[["pd.DataFrame"], "pd.DataFrame | None"] = lambda frame: None
    placing: tuple[str, ...] = ()
    partition: tuple[str, ...] = ()
    plainness: Mapping[str, float] = field(default_factory=dict)
    familiar: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    notation: Collection[str] = ()
    cluster_within: tuple[str, ...] = ()
    unfit_for_clustering: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<TableKind {self.name}>"

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def describe(self, frame: "pd.DataFrame") -> dict[str, Column]:
        """Give the columns of a table that this kind knows, in the kind's order."""
        unlisted = (values for name, values in frame.items() if name not in self.by_name)
        further = (self.motif_column(str(v.name)) or self.further_column(v) for v in unlisted)
        return {c.name: c for c in (*self.columns, *further) if c and c.name in frame}

    def motif_column(self, name: str) -> Column | None:
        """Describe the motif of this name, if it is one in a line of this kind."""
        motif = Motif.named(name)
        for line in self.lines:
            if motif and motif.line == line.name:
                return Column(name, "nominal", "attribute", line.meaning(motif), (ABSENT, PRESENT))
        return None


OTHER = TableKind(name="other", unit="row")
"""Any table that musicrules did not write."""


class Table(NamedTuple):
    """Rows, and the kind that they were recognised as."""

    frame: "pd.DataFrame"
    kind: TableKind
