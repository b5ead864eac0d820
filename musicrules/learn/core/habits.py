"""A rule of one group in words: how that group differs from the others."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from musicrules import wording
from musicrules.errors import some
from musicrules.learn.core import sentences
from musicrules.wording import grammar
from musicrules.wording.numbers import with_article
from musicrules.wording.phrases import as_relative, form_of, listed
from musicrules.wording.vocabulary import Habit, Vocabulary, in_words

if TYPE_CHECKING:
    from musicrules.learn.core.rules import Rule

SHOWN = 40
FEWEST_OWN_WORKS = 3
VERDICTS = {
    "solid": "it beats chance however many groups there are, and holds in three works or more.",
    "tentative": "it beats chance less clearly, or rests on few works.",
}
_NAMED = 12
_PLAYERS = ("performer", "pianist", "player", "artist")


def claim(rule: "Rule") -> str:
    """Say how the group differs, and no more than its comparison can show."""
    words = wording.find_vocabulary(rule.kind, (*rule.term.attributes, rule.target), rule.meanings)
    if rule.grading:  # somebody typed it
        return sentences.claim(rule)
    sides = (f"gives {{}} a {side} {in_words(rule.target)}" for side in ("higher", "lower"))
    habit = words.change(rule.target).habit or Habit(next(sides), next(sides), f"{words.noun}s")
    deed = habit.more if (rule.amount or 0) >= rule.scale.ratio else habit.less
    opening, thing = _object(words.phrases(rule.conditions[1:], rule.meanings), habit, words)
    if " out " in deed and len(thing.split()) > 2:
        deed = deed.replace("{} out", "out {}")
    deed = " ".join(deed.replace("{}", thing).split())
    column, name = in_words(rule.conditions[0].attribute).lower(), str(rule.group)
    is_player, is_pair = column in _PLAYERS, rule.figures.get("others") == 1
    if rule.figures.get("same_works", 1) and is_player:
        name = f"{column} {name}" if name.isdecimal() else name
        others = f"the other {column} does" if is_pair else "the others do"
        said = ", ".join([*opening, f"{name} {deed} than {others}"])
        return grammar.sentence(said) if opening or name != rule.group else f"{said}."
    others = (
        "the other works" if not rule.figures.get("same_works", 1) else "the other performances"
    )
    scope = f"where the {column} is {name}"
    if is_player or column == "composer":
        scope = f"in the works {'played ' * is_player}by {name}"
    deed = re.sub(r"^(\w+)s\b", r"\1", deed)
    return grammar.sentence(f"{scope}, {' '.join(['pianists', deed, *opening])} than in {others}")


def extent(rule: "Rule") -> str:
    """Say the amount and its interval, and if so that it rests on one work."""
    return sentences.extent(rule).replace("in 1 of 1 work", "in the one work compared")


def remarks(settings: Mapping[str, Any], *, any_found: bool) -> list[str]:
    """Name the groups without a finding, and those for which there could be none."""
    alike, unjudged = (settings.get(key) or [] for key in ("alike", "unjudged"))
    said = [f"Nothing sets apart {some(alike, _NAMED)}."] if alike and any_found else []
    if unjudged:
        said.append(
            f"There is too little to judge {some(unjudged, _NAMED)}. A group needs a work that "
            f"another plays too or, where most share none, {FEWEST_OWN_WORKS} works of its own."
        )
    return said


def _object(phrases: list[str], habit: Habit, words: Vocabulary) -> tuple[list[str], str]:
    """Give the words that open the sentence, and those for the rows that it is about."""
    if not phrases:
        return [], habit.whole
    opening = [own for own in phrases if form_of(own) == "clause" or own.startswith("in ")]
    others = [own for own in phrases if own not in opening]
    if len(others) == 1 and form_of(others[0]) != "relative":
        forms = {"noun": others[0], "adjective": with_article(others[0].replace("*", words.noun))}
        return opening, forms.get(form_of(others[0]), f"{with_article(words.noun)} {others[0]}")
    clauses = listed([as_relative(own, plural=False) for own in others])
    return opening, f"{with_article(words.noun)} {clauses}".rstrip()
