"""The grammar of sentences. It knows no music: a `Vocabulary` brings the words."""

from collections.abc import Collection, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from musicrules.wording.vocabulary import Vocabulary


def find_vocabulary(
    kind: str | None, names: Collection[str], meanings: Mapping[str, str]
) -> "Vocabulary":
    """Give the words for a kind of table. They lie above the learners, so they load by name.

    Rules look their words up and do not carry them, so that one that was typed, unpickled or fitted
    by an estimator is spoken like any other.
    """
    return resolve_name("musicrules.vocabularies:find_vocabulary")(kind, names, meanings)
