"""The grammar of sentences. It knows no music: a `Vocabulary` brings the words."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from musicrules.wording.vocabulary import Vocabulary

find_vocabulary: Callable[[str | None, Collection[str], Mapping[str, str]], "Vocabulary"]
"""Gives the words for a kind of table. The package sets it, since the kinds lie above the learners.

Rules look their words up and do not carry them, so that one that was typed, unpickled or fitted by
an estimator is spoken like any other.
"""
