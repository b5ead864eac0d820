"""A rule in words: what it claims, and for a rule with an amount, how much and where."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from musicrules import wording
from musicrules.learn.data.conditions import HIGH, LOW, Condition, Conjunction, as_text
from musicrules.learn.data.high_low import with_limits
from musicrules.tables.schema import USUAL_TARGETS
from musicrules.wording import grammar, numbers
from musicrules.wording.vocabulary import Change, Vocabulary, in_words

if TYPE_CHECKING:
    from musicrules.learn.core.rules import Rule

_AS_A_RULE = 2 / 3  # of the covered rows; from here on, a habit is stated without "mostly"


class Topic(NamedTuple):
    """What a rule set knows of the table that it speaks of. A rule set hands it to its rules.

    ``kind`` is the name of the table's kind if that is on record, and else the ``names`` of the
    set's attributes, classes and measures tell it.
    """

    kind: str | None = None
    names: tuple[str, ...] = ()
    target_column: str | None = None
    group: str | None = None
    classes: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any], names: list[str], classes: list[str]) -> "Topic":
        """Read it from a rule file's ``settings``, which anybody may have typed."""
        texts = {key: value for key, value in settings.items() if isinstance(value, str)}
        kind = texts.get("table_kind") or texts.get("kind")
        return cls(kind, tuple(names), texts.get("target_column"), texts.get("group"), (*classes,))


def claim(rule: "Rule") -> str:
    """Say what the rule states, without its amount."""
    words, tests = _vocabulary(rule), rule.conditions
    is_subgenre = "share_of_class" in rule.figures
    scope = [test for test in tests if is_subgenre and rule.meanings.get(test[0]) == "the class"]
    phrases = [f"of the class {_spaced(test.value)}" for test in scope]
    phrases += _phrases(tuple(test for test in tests if test not in scope), rule, words)
    if rule.amount is None:
        predicate = (
            f"form the subgenre {_spaced(rule.target)}" if is_subgenre else _of_class(rule, words)
        )
        said = grammar.statement(words.noun, phrases, predicate, plural=words.plural or is_subgenre)
    else:
        said = _of_amount(rule, words, phrases)
    return " ".join(filter(None, [said, words.caveat(rule.term.attributes)]))


def extent(rule: "Rule") -> str:
    """Say a rule's amount, its interval and where it holds; nothing for a class rule."""
    if rule.amount is None:
        return ""
    words, figures = _vocabulary(rule), rule.figures
    change = words.change(rule.target)
    if rule.group and change.habit:
        change = change._replace(unit=change.habit.unit or change.unit)
    steps, per = _reach(rule, words)
    limits = [figures.get(name, math.nan) for name in ("amount_low", "amount_high")]
    size, *ends = (_size(rule, change, amount, steps) for amount in (rule.amount, *limits))
    figure, interval = numbers.estimate(size, ends)
    unit = "{}%" if rule.scale.ratio else change.unit
    if figure == "1":
        unit = re.sub(r"^(\{\} (?:\w+ )?[a-z]{3,})s\b", r"\1", unit)
    said = f"by about {unit.format(figure)}{interval} {per}".rstrip()
    said += "".join(f", in {tally}" for tally in tallies(rule)[:1])
    return grammar.sentence(said + ", but perhaps not at all" * (min(ends) < 0 < max(ends)))


def tallies(rule: "Rule") -> list[str]:
    """Say in how many pieces, and in how many groups such as pianists, a rule holds."""
    figures = rule.figures
    nouns = {"works": "piece", "groups": in_words(rule.topic.group or "group")}
    said = (
        numbers.tally(held, figures[key], noun)
        for key, noun in nouns.items()
        if figures.get(key, 0) > 0 and (held := figures.get(f"{key}_holding", -1)) >= 0
    )
    return list(dict.fromkeys(said))


def members(rule: "Rule") -> str:
    """Name the rows of a rule's class, as in "the tunes from Norway"."""
    words = _vocabulary(rule)
    if not words.plural:
        return "the class"
    said = f"the {words.noun}s that {_membership(rule, words)}"
    return re.sub("that are (?=(from|in|of|by|labelled) )", "", said, count=1)


def glosses(rules: Iterable["Rule"]) -> list[str]:
    """Say what the plain words in some rules' sentences stand for."""
    said = (
        gloss
        for rule in rules
        for key, gloss in _vocabulary(rule).glosses.items()
        if key in (rule.measure, *rule.term.attributes) or f" {key}" in rule.sentence
    )
    return list(dict.fromkeys(said))


def _reach(rule: "Rule", words: Vocabulary) -> tuple[float, str]:
    """Give the number of a grading's steps for which its amount is said, and the words for them."""
    if not (grading := rule.grading):
        return 1, ""
    _, per, over, doubled = words.slope(grading.per, rule.meanings)
    if grading.doubling:
        beyond = f" beyond {grading.low:g}:1" if over and grading.low and grading.low > 1 else ""
        return 1, "per doubling" + f" of {doubled}" * bool(doubled) + beyond
    if over and rule.term.attributes.count(grading.per) == 1:
        start, stop = grading.steps(np.array(over[:2])).tolist()
        if stop > start:
            return stop - start, over[2]
    return 1, re.sub("^an? ", "per ", per)


def _vocabulary(rule: "Rule") -> Vocabulary:
    names = rule.topic.names or (*rule.term.attributes, rule.target)
    return wording.find_vocabulary(rule.kind or rule.topic.kind, names, rule.meanings)


def _phrases(tests: Conjunction, rule: "Rule", words: Vocabulary) -> list[str]:
    """H and L are said by their limits, or as high and low where those are not known."""
    said: list[Condition] = []
    for test in tests:
        if test.value not in (HIGH, LOW) or test.op not in ("=", "!="):
            said.append(test)
            continue
        side = Condition(
            test.attribute, "=", HIGH if (test.value == HIGH) == (test.op == "=") else LOW
        )
        if test.attribute in rule.thresholds:
            said += with_limits((side,), rule.thresholds)
        elif test.attribute in words.meanings or test.attribute in rule.meanings:
            said.append(side._replace(value="high" if side.value == HIGH else "low"))
        else:
            said.append(test)
    return words.phrases(said, rule.meanings)


def _membership(rule: "Rule", words: Vocabulary) -> str:
    name, column = _spaced(rule.target), rule.topic.target_column
    be, have, their = ("are", "have", "their") if words.plural else ("is", "has", "its")
    if rule.target in words.classes:
        return words.classes[rule.target]
    if said := words.label(name, column, [*map(_spaced, rule.topic.classes)]):
        return said
    if column and column.casefold() not in USUAL_TARGETS:
        return f"{have} {name} as {their} {in_words(column)}"
    return f"{be} labelled {name}"


def _of_class(rule: "Rule", words: Vocabulary) -> str:
    """Say the class as firmly as the counts allow."""
    plain, is_own = _membership(rule, words), rule.target in words.classes
    if not (counts := rule.counts) or not counts.tp + counts.fp:
        return plain
    neither = rule.figures.get("neither", 0)
    covered = counts.tp + counts.fp + (neither if math.isfinite(neither) else 0)
    if counts.tp >= covered * (_AS_A_RULE if is_own else 1):
        return plain
    if 2 * counts.tp > covered:
        return grammar.with_adverb(plain, "mostly")
    if counts.tp * counts.negatives <= counts.fp * counts.positives:
        return grammar.with_adverb(plain, "sometimes" if counts.tp else "never")
    if covered > counts.tp + counts.fp:  # the rows outside the rule were not counted in this way
        return grammar.with_adverb(plain, "often" if 3 * counts.tp >= covered else "sometimes")
    return grammar.with_adverb(plain, "unusually often" if words.plural else "more often")


def _of_amount(rule: "Rule", words: Vocabulary, phrases: list[str]) -> str:
    change, is_raised = words.change(rule.target), _is_raised(rule)
    predicate = change.more if is_raised else change.less
    if rule.grading is None:
        return grammar.statement(words.noun, phrases, predicate, plural=words.plural)
    if is_raised and not phrases and (idiom := words.idioms.get((rule.target, rule.grading.per))):
        return idiom
    cause = words.slope(rule.grading.per, rule.meanings).more
    effect = change.the_more if is_raised else change.the_less
    return grammar.proportion(words.noun, phrases, cause, effect, predicate, plural=words.plural)


def _spaced(label: float | str) -> str:
    """Labels often come from names of folders, as ``SE_Europe`` does."""
    return as_text(label).replace("_", " ")


def _is_raised(rule: "Rule") -> bool:
    return (rule.amount or 0) >= rule.scale.ratio


def _size(rule: "Rule", change: Change, amount: float, steps: float) -> float:
    """Give an amount in the unit that is spoken, counted the way that the sentence points."""
    total = float(rule.scale.natural(steps * rule.scale.summand(amount)))
    size = 100 * (total - 1) if rule.scale.ratio else change.factor * total
    return size if _is_raised(rule) else -size
