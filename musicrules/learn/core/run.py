"""The record of how a rule set was learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

FUNCTIONS = {
    "amounts": "learn_amounts",
    "cn2sd": "find_subgroups",
    "discover": "discover",
    "exact": "find_subgroups",
    "subgenres": "find_subgenres",
}
"""The function that runs each learner, other than `learn_rules`."""
# What a rule file states of each function's runs, in the file's order.
_STORED = {
    "learn_rules": "target_column attributes counter_examples include ignore nominal partition "
    "split_by folds seed shuffles group rows",
    "find_subgroups": "target_column attributes include ignore nominal rows shuffles folds "
    "split_by group seed",
    "learn_amounts": "attributes include ignore nominal split_by folds seed shuffles group rows",
    "discover": "target_column attributes include ignore nominal split_by seed",
    "find_subgenres": "include ignore nominal target_column",
}
_STORED_IF_ANY = ("labels", "kind", "table_kind")
_NO_ARGUMENTS = (
    "material",
    "alike",
    "unjudged",
    "throughout",
    "version",
    "target_column",
    "rows",
    "labels",
    "table_kind",
)


@dataclass(frozen=True, kw_only=True)
class Run:
    """How a rule set was learned. What does not apply to a run is None or empty.

    Attributes
    ----------
    version, learner : str
        The release of musicrules, and the learner's name.
    options : mapping
        The learner's own settings.
    target_column : str or None
        The column of classes; None for the classes of an expression table.
    kind, attributes, counter_examples, include, ignore, nominal, partition, split_by, folds, seed
        The `TableOptions`, with the columns named as the table names them.
    shuffles : int
        Those behind the p-values; 0 if there are no trust figures.
    group : str or None
        The column across whose groups the rules were compared.
    rows : int
        The size of the table.
    labels : mapping
        The thresholds with which the table's rows were labelled.
    table_kind : str or None
        The kind that the table was taken for, whose words the sentences use.
    """

    version: str
    learner: str
    options: Mapping[str, Any] = field(default_factory=dict)
    target_column: str | None = None
    kind: str | None = None
    attributes: str | None = None
    counter_examples: str | None = None
    include: Sequence[str] = ()
    ignore: Sequence[str] = ()
    nominal: Sequence[str] = ()
    partition: int | Sequence[str] | None = None
    split_by: str | None = None
    folds: int | None = None
    seed: int | None = None
    shuffles: int | None = None
    group: str | None = None
    rows: int | None = None
    labels: Mapping[str, float] = field(default_factory=dict)
    table_kind: str | None = None

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Run | None":
        """Read the ``settings`` of a rule file, if they record a run."""
        if "version" not in stored or not isinstance(stored.get("learner"), str):
            return None
        names = {each.name for each in fields(cls)} - {"options"}
        options = {name: value for name, value in stored.items() if name not in names}
        return cls(options=options, **{name: stored[name] for name in names & stored.keys()})

    @property
    def function(self) -> str:
        """The name of the function that makes such a run."""
        return FUNCTIONS.get(self.learner, "learn_rules")

    def stored(self) -> dict[str, Any]:
        """Give the ``settings`` of a rule file."""
        names = _STORED[self.function].split() + [n for n in _STORED_IF_ANY if getattr(self, n)]
        head = {"version": self.version, "learner": self.learner, **self.options}
        return head | {name: getattr(self, name) for name in names}

    def call(self, table: str = "table", classes: Sequence[str] = ()) -> str:
        """Spell the Python call that repeats the run.

        Parameters
        ----------
        table
            The text of the first argument.
        classes
            The classes that were learned, unless they are all those of ``target_column``.
        """
        column, stored = self.target_column, self.stored()
        target = f"{column}={','.join(classes)}" if column and classes else column or list(classes)
        arguments = {"target": target} | {k: v for k, v in stored.items() if k not in _NO_ARGUMENTS}
        if self.function != "learn_rules":
            del arguments["learner"]
        if self.function == "find_subgenres":  # its target_column is the one that it wrote
            arguments |= {"target": stored.get("target"), "by": stored.get("by") or "none"}
        elif not self.shuffles and self.function != "discover":
            arguments |= {"shuffles": None, "trust": False}
        given = [
            f"{name}={value!r}"
            for name, value in arguments.items()
            if name.isidentifier() and value not in (None, [], ())
        ]
        lines = "".join(f"    {argument},\n" for argument in [table, *given])
        return f"musicrules.{self.function}(\n{lines})"
