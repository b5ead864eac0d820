"""Motifs: short runs of words in a column that spells each row as a line of words.

A line has spaces between its words, and a comma where a phrase ends: ``1 3 5, 5 4 3 2 1``. A
motif's name is its whole definition, such as ``closing_degrees(3 2 1)``, so any table that has the
column ``melody_degrees`` can be given a column of that name, with ``present`` and ``absent``.
"""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from musicrules.errors import MusicRulesError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

ABSENT, PRESENT = "absent", "present"
PHRASE_END = ","
PLACES = ("anywhere", "opening", "cadence", "closing")
"""A motif may stand anywhere, or must open the line, end a phrase or close the line."""
MAX_WORDS = 64
PLAIN_SIGNS = str.maketrans("\N{MUSIC FLAT SIGN}\N{MUSIC SHARP SIGN}\N{MINUS SIGN}", "b#-")

_PREFIX = "melody_"
_NAME = re.compile(
    rf"\s*(?:({'|'.join(PLACES[1:])})[_ ])?(degrees|intervals|proportions|rhythm) ?\(([^()]+)\)\s*",
    re.IGNORECASE,
)


class Motif(NamedTuple):
    """Some words of one line, one after the other, at one of the `PLACES`.

    Examples
    --------
    >>> print(Motif("degrees", ("3", "2", "1"), "cadence"))
    cadence_degrees(3 2 1)
    >>> Motif.named("rhythm(3/4 1/4 1)")
    Motif(line='rhythm', words=('3/4', '1/4', '1'), place='anywhere')
    """

    line: str
    words: tuple[str, ...]
    place: str = PLACES[0]

    @classmethod
    def named(cls, name: str) -> "Motif | None":
        """Read a motif's name; None for any other name."""
        found = _NAME.fullmatch(name.translate(PLAIN_SIGNS))
        if not found or not 0 < len(words := found[3].split()) <= MAX_WORDS:
            return None
        return cls(found[2].lower(), tuple(words), (found[1] or PLACES[0]).lower())

    def __str__(self) -> str:
        place = f"{self.place}_" * (self.place != PLACES[0])
        return f"{place}{self.line}({' '.join(self.words)})"

    @property
    def column(self) -> str:
        """The column that holds its line."""
        return _PREFIX + self.line

    @property
    def pattern(self) -> str:
        """A regular expression that finds it in a line."""
        before = "^" if self.place == "opening" else "(?:^| )"
        after = {"cadence": "(?:,|$)", "closing": ",?$"}.get(self.place, "(?:[ ,]|$)")
        return before + ",? ".join(map(re.escape, self.words)) + after


class Line(NamedTuple):
    """One way in which a kind of table spells its rows, and in which motifs are mined.

    ``lengths`` are those worth mining, if any. ``spell`` gives a typed word as the table has it,
    or refuses it. ``describe`` makes a noun phrase of a motif.
    """

    name: str
    lengths: range
    spell: Callable[[str], str]
    describe: Callable[[Motif], str]

    @property
    def column(self) -> str:
        return _PREFIX + self.name

    def meaning(self, motif: Motif) -> str:
        """Describe a motif, or refuse one with a word that no table has."""
        spelt = motif._replace(words=tuple(map(self.spell, motif.words)))
        if spelt != motif:
            raise MusicRulesError(f"{motif}: write this motif as {spelt}")
        return self.describe(motif)


def with_motifs(frame: "pd.DataFrame", names: Iterable[str]) -> "pd.DataFrame":
    """Add a column for each of the names that is a motif's. It is missing where its line is."""
    motifs = {name: Motif.named(name) for name in names if name not in frame}
    columns = {name: _presence(frame, motif) for name, motif in motifs.items() if motif}
    if not columns:
        return frame
    import pandas as pd

    return pd.concat([frame, pd.DataFrame(columns, frame.index)], axis=1)


def as_lines(column: "pd.Series") -> "pa.Array":
    """Give a column of lines as Arrow's text, with the empty ones missing."""
    import pyarrow as pa

    texts = [text if isinstance(text, str) and text else None for text in column.tolist()]
    return pa.array(texts, pa.large_string())


def _presence(frame: "pd.DataFrame", motif: Motif) -> "pd.Categorical":
    import pandas as pd
    import pyarrow.compute as pc

    if motif.column not in frame:
        raise MusicRulesError(
            f"the table has no column {motif.column}, in which to look for {motif}; "
            "make it anew with `musicrules features`"
        )
    found = pc.match_substring_regex(as_lines(frame[motif.column]), motif.pattern)
    return pd.Categorical.from_codes(found.cast("int8").fill_null(-1).to_numpy(), [ABSENT, PRESENT])
