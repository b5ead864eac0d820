"""A phrase says one thing of a row, and its first or last word tells its place in a sentence.

=====================================  ==========================================================
``dotted *``                           An adjective; the star stands for the row's noun.
``the last note of a slur``            A noun with its article, which can be the subject.
``that is repeated``, ``whose ...``    A relative clause, in the number of the vocabulary's noun.
``when the harmony changes``           A clause of its own; ``unless ...`` is its negation.
``on the downbeat``, ``with ...``      Anything else is taken to start with a preposition.
=====================================  ==========================================================

Any of them may end with an aside in brackets.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

Form = Literal["adjective", "noun", "relative", "clause", "place"]
_AUXILIARY = re.compile(r"\b(is|are|does|do|will)\b( not\b)?")
_FIRST_WORDS: dict[str, Form] = {"that": "relative", "whose": "relative"}
_FIRST_WORDS |= {"when": "clause", "unless": "clause", "a": "noun", "an": "noun", "the": "noun"}
_FIRST_WORDS["each"] = "noun"
_NEIGHBOURS = {"before": "followed", "after": "preceded"}
_OPPOSITES = {"when": "unless", "unless": "when", "without": "with"}


def form_of(phrase: str) -> Form:
    return (
        "adjective"
        if without_aside(phrase).endswith(" *")
        else _FIRST_WORDS.get(phrase.split()[0], "place")
    )


def without_aside(phrase: str) -> str:
    return re.sub(r" \([^()]*\)$", "", phrase)


def listed(items: Sequence[str], word: str = "and") -> str:
    """Join as in "a, b and c". A comma sets off the last if one of several has a conjunction."""
    if len(items) < 2:
        return "".join(items)
    comma = "," * (len(items) > 2 and any(re.search(r" (and|or) ", own) for own in items))
    return f"{', '.join(items[:-1])}{comma} {word} {items[-1]}"


def as_relative(phrase: str, *, plural: bool) -> str:
    """Turn a phrase into a relative clause.

    Examples
    --------
    >>> as_relative("dotted *", plural=False), as_relative("with a trill", plural=True)
    ('that is dotted', 'that have a trill')
    """
    first, _, rest = phrase.partition(" ")
    form, ending = form_of(phrase), "" if plural else "s"
    if form == "relative":
        return phrase
    if form == "clause":
        return f"that come{ending} {'when' if first == 'when' else 'except when'} {rest}"
    if first == "each":
        return f"that is among {rest.removeprefix('of ')}"
    if first == "with":
        return f"that {'have' if plural else 'has'} {rest}"
    if first == "without":
        return f"that lack{ending} {rest}"
    if first in ("before", "after"):
        return f"that come{ending} {phrase}"
    return f"that {'are' if plural else 'is'} {phrase.replace(' *', '', form == 'adjective')}"


def as_clause(phrase: str, *, plural: bool) -> str:
    """Turn a phrase into a clause that can follow "if"."""
    if phrase.startswith("when "):
        return phrase.removeprefix("when ")
    first, _, rest = as_relative(phrase, plural=plural).partition(" ")
    pronouns = {"that": ("it", "they"), "whose": ("its", "their")}
    return f"{pronouns[first][plural]} {rest}"


def negated(phrase: str, *, plural: bool) -> str:
    """Say the opposite.

    Examples
    --------
    >>> [negated(own, plural=False) for own in ("on the beat", "that ends a slur", "with a trill")]
    ['that is not on the beat', 'that does not end a slur', 'without a trill']
    """
    first, _, rest = phrase.partition(" ")
    if first in _OPPOSITES:
        return f"{_OPPOSITES[first]} {rest}"
    if first == "with" and rest.startswith(("a ", "an ", "the ")):
        return f"without {rest}"
    if first in _NEIGHBOURS and not plural:
        return f"that is not {_NEIGHBOURS[first]} by {rest}"
    relative = as_relative(phrase, plural=plural)
    found = _AUXILIARY.search(relative)
    if found and (first == "whose" or found.start() == len("that ")):
        return f"{relative[: found.end(1)]}{' not' * (not found[2])}{relative[found.end() :]}"
    if first == "whose":
        return f"unless {as_clause(phrase, plural=plural)}"
    _, verb, *others = relative.split(" ")
    if not plural:
        verb = "have" if verb == "has" else re.sub(r"(?<=ch|sh|ss|go)es$|s$", "", verb)
    return " ".join(["that", "do" if plural else "does", "not", verb, *others])


def either(phrases: Sequence[str], *, plural: bool) -> str:
    """Join alternatives, and say once the words with which all of them start or end.

    Examples
    --------
    >>> either(["in 2/4 time", "in 3/4 time", "in 6/8 time"], plural=True)
    'in 2/4, 3/4 or 6/8 time'
    """
    phrases = list(dict.fromkeys(phrases))
    if len(phrases) == 1:
        return phrases[0]
    forms, firsts = {*map(form_of, phrases)}, {phrase.split()[0] for phrase in phrases}
    if len(firsts) > 1 and forms not in ({"adjective"}, {"noun"}):
        if forms & {"clause"} or "whose" in firsts:
            phrases = [f"when {as_clause(phrase, plural=plural)}" for phrase in phrases]
        else:
            phrases = [as_relative(phrase, plural=plural) for phrase in phrases]
    words = [phrase.split(" ") for phrase in phrases]
    start = _common_start([own[:-1] for own in words])
    end = _common_start([own[: len(start) : -1] for own in words])[::-1]
    if start[-1:] in (["a"], ["an"]) and any(len(own) > len(start + end) + 1 for own in words):
        start.pop()  # "a fourth below or a third above"
    middles = [" ".join(own[len(start) : len(own) - len(end)]) for own in words]
    return " ".join([*start, listed(middles, "or"), *end])


def _common_start(phrases: list[list[str]]) -> list[str]:
    columns = zip(*phrases, strict=False)
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)]
