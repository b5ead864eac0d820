"""A rule of one group in words: how that group differs from the others."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from musicrules import wording
from musicrules.errors import some
from musicrules.learn.core import sentences
from musicrules.wording import grammar
from musicrules.wording.numbers import with_article
from musicrules.wording.phrases import as_clause, form_of, listed
from musicrules.wording.vocabulary import Habit, Vocabulary, in_words

if TYPE_CHECKING:
    from musicrules.learn.core.rules import Rule

SHOWN = 40
FEWEST_OWN_WORKS = 3
VERDICTS = {
    "solid": "it beats chance however many groups there are, and holds in three pieces or more.",
    "tentative": "it beats chance less clearly, or rests on few pieces.",
}
_NAMED = 12
_SHORT = 7  # words
_PLAYERS = ("performer", "pianist", "player", "artist")


def claim(rule: "Rule") -> str:
    """Say how the group differs, and no more than its comparison can show."""
    if rule.grading:  # somebody typed it
        return sentences.claim(rule)
    words = wording.find_vocabulary(rule.kind, (*rule.term.attributes, rule.target), rule.meanings)
    sides = (f"gives {{}} a {side} {in_words(rule.target)}" for side in ("higher", "lower"))
    habit = words.change(rule.target).habit or Habit(next(sides), next(sides), f"{words.noun}s")
    opening, thing = _object(words.phrases(rule.conditions[1:], rule.meanings), habit, words)
    deed = habit.more if (rule.amount or 0) >= rule.scale.ratio else habit.less
    if len(thing.split()) > 2:
        deed = deed.replace("{} out", "out {}")
    deed = " ".join(deed.replace("{}", thing).split())
    column, name = in_words(rule.conditions[0].attribute).lower(), str(rule.group)
    is_player, same_works = column in _PLAYERS, rule.figures.get("same_works", 1)
    if is_player and same_works:
        who = f"{column.title()} {name}" if name.isdecimal() else name
        others = f"the other {column} does" if rule.figures.get("others") == 1 else "the others do"
        said = ", ".join([*opening, f"{who} {deed} than {others}"])
        return grammar.sentence(said) if opening else f"{said}."  # a name keeps its spelling
    scope = f"where the {column} is {name}"
    if is_player or column == "composer":
        scope = f"in the pieces {'played ' * is_player}by {name}"
    doing = "the pianist " + deed if is_player else "pianists " + re.sub(r"s\b", "", deed, count=1)
    said = f"{doing} than {'elsewhere' if same_works else 'in the other pieces'}"
    return grammar.sentence(", ".join([scope, *opening, said]))


def extent(rule: "Rule") -> str:
    """Say the amount and its interval, and if so that it rests on one piece."""
    return sentences.extent(rule).replace("in 1 of 1 piece", "in the one piece compared")


def remarks(settings: Mapping[str, Any], *, any_found: bool) -> list[str]:
    """Name the groups without a finding, and those for which there could be none."""
    alike, unjudged = (settings.get(key) or [] for key in ("alike", "unjudged"))
    said = [f"Nothing sets apart {some(alike, _NAMED)}."] if alike and any_found else []
    if unjudged:
        said.append(
            f"There is too little to judge {some(unjudged, _NAMED)}. A group needs a piece that "
            f"another plays too or, where most share none, {FEWEST_OWN_WORKS} pieces of its own."
        )
    return said


def _object(phrases: list[str], habit: Habit, words: Vocabulary) -> tuple[list[str], str]:
    """Give the words that open the sentence, and those for the rows that it is about.

    Whatever is long goes first, so that the verb and its "more" or "less" stay close.
    """
    one = with_article(words.noun)
    if not phrases:
        return [], habit.whole
    first, form = phrases[0], form_of(phrases[0]) if len(phrases) == 1 else None
    if form == "clause" or (form == "place" and not first.startswith("with")):
        return [first], one
    if form in ("noun", "adjective") and len(first.split()) <= _SHORT:
        return [], first if form == "noun" else with_article(first.replace("*", words.noun))
    clauses = listed([as_clause(own, plural=False) for own in phrases])
    named = re.sub(r"^it(s?)\b", lambda found: one + "'s" * bool(found[1]), clauses)
    return [f"when {named}"], one if named == clauses else "it"
