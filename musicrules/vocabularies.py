"""The words for each kind of table, and which of them fit a set of rules."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from musicrules.expression.wording.units import VOCABULARIES as OF_EXPRESSION
from musicrules.folk.wording.tunes import VOCABULARY as OF_TUNES
from musicrules.kinds import KINDS
from musicrules.tables.schema import TableKind
from musicrules.wording.vocabulary import Vocabulary

_WORDS = OF_EXPRESSION | {"tunes": OF_TUNES}
VOCABULARIES = {
    kind.name: replace(
        _WORDS.get(kind.name, Vocabulary(noun=kind.unit)),
        meanings={column.name: column.meaning for column in kind.columns},
    )
    for kind in KINDS
}
_PLAIN = Vocabulary()


def find_vocabulary(
    kind: str | None, names: Collection[str], meanings: Mapping[str, str]
) -> Vocabulary:
    """Give a kind's words. If it is not on record, the rules' columns and classes tell it."""
    if kind is None:
        known = {own.name: _known_if_fitting(own, names, meanings) for own in KINDS}
        kind = max(known, key=known.__getitem__) if any(known.values()) else ""
    return VOCABULARIES.get(kind, _PLAIN)


def _known_if_fitting(kind: TableKind, names: Collection[str], meanings: Mapping[str, str]) -> int:
    """An everyday word such as ``mode`` proves nothing, unless a rule file gives our meaning."""
    words = VOCABULARIES[kind.name]
    known = [n for n in names if n in words.meanings or n in words.classes or words.further(n)]
    signs = [
        name
        for name in known
        if not name.isalpha()
        or name in kind.classes
        or words.meanings.get(name, 0) == meanings.get(name)
    ]
    return len(known) + len(signs) if signs else 0
