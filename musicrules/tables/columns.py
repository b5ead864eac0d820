"""The description of a table's columns."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["numeric", "nominal", "text"]
Role = Literal["identifier", "metadata", "attribute", "measurement", "label"]


@dataclass(frozen=True)
class Column:
    """One column of a table that musicrules writes.

    Learners see only the role ``attribute``. ``meaning`` is a lower-case noun phrase that can
    open a sentence such as "<meaning> is at most 1". Nominal values are always text.
    """

    name: str
    kind: Kind
    role: Role
    meaning: str
