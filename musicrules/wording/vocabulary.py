"""All the words for one kind of table, and the plain words for columns that have none."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from musicrules.wording.allowed import Allowed, UnsayableError, as_text
from musicrules.wording.attributes import Slope, Tests, Wording
from musicrules.wording.phrases import listed

Test = tuple[str, str, float | str]
_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_\s]+")
_RELATIONS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}


@dataclass(frozen=True)
class Plain:
    """The wording of a column of which only a name is known, so that limits are given in full.

    ``subject`` is what stands before "is", such as ``whose weight``.
    """

    subject: str

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        (allowed,) = tests.values()
        ordered = sorted(allowed, key=lambda test: test[0][0] == "<")
        limits = [f"{_RELATIONS[op]} {as_text(at)}" for op, at in ordered if op in _RELATIONS]
        said = allowed.named("=") + limits
        if others := allowed.named("!="):
            said.append(f"not {listed(others, 'or')}")
        return [f"{self.subject} is {listed(said, 'but' if len(said) == 2 else 'and')}"]

    def slope(self, name: str) -> Slope:
        return Slope("the greater " + self.subject.replace("whose ", "the ").removeprefix("when "))


class Habit(NamedTuple):
    """What one player does more and less than others, such as ``plays {} more legato``.

    The braces stand for the rows, and ``whole`` takes their place if it is said of all rows.
    ``unit`` replaces that of the `Change`, where that speaks of one row.
    """

    more: str
    less: str
    whole: str = ""
    unit: str = ""


class Change(NamedTuple):
    """The words for a measurement in a rule with an amount.

    Attributes
    ----------
    more, less
        What is said of a row whose measurement is raised or lowered: ``is lengthened``.
    the_more, the_less
        The same for a graded rule: ``the more it is lengthened``.
    unit
        Stands around an amount, as in ``{} ms``. A ratio is said in per cent.
    factor
        Turns the column's unit into that one.
    habit
        The words for a comparison of groups.
    """

    more: str
    less: str
    the_more: str
    the_less: str
    unit: str = "{}"
    factor: float = 1
    habit: Habit | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Vocabulary:
    """How the rules of one kind of table are spoken.

    Parameters
    ----------
    noun, plural
        What a row is, and whether sentences speak of "tunes" or of "a note".
    attributes
        Each attribute's wording. Phrases are said in this order.
    further
        Gives the wording of a column whose name is not fixed, such as a motif's, or None.
    classes
        What is said of a row of each of the kind's own classes: ``is lengthened``.
    label
        The same for a user's class, given its name, its column and all classes; None if unknown.
    measures
        The words for each measurement.
    blend
        Rewrites phrases that are better said as one.
    caveat
        Given a rule's attributes, a sentence that must follow it, if any.
    glosses
        For a column or for some words, a sentence that says what the plain words stand for.
    idioms
        By measurement and attribute, the sentence for a rule that only raises one with the other.
    meanings
        A noun phrase for each column, for conditions that no wording can say.
    """

    noun: str = "row"
    plural: bool = True
    attributes: Mapping[str, Wording] = field(default_factory=dict)
    further: Callable[[str], Wording | None] = lambda name: None
    classes: Mapping[str, str] = field(default_factory=dict)
    label: Callable[[str, str | None, Collection[str]], str | None] = lambda *names: None
    measures: Mapping[str, Change] = field(default_factory=dict)
    blend: Callable[[list[str]], list[str]] = list
    caveat: Callable[[list[str]], str] = lambda names: ""
    glosses: Mapping[str, str] = field(default_factory=dict)
    idioms: Mapping[tuple[str, str], str] = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)

    def phrases(self, tests: Iterable[Test], meanings: Mapping[str, str]) -> list[str]:
        """Say conditions, those on one attribute or with one wording together."""
        by_name: dict[str, list[tuple[str, float | str]]] = {}
        for name, op, value in tests:
            by_name.setdefault(name, []).append((op, value))
        names = [name for name in self.attributes if name in by_name]
        groups: dict[Wording | str, dict[str, Allowed]] = {}
        for name in dict.fromkeys([*names, *by_name]):
            wording = self.attributes.get(name) or self.further(name) or name
            groups.setdefault(wording, {})[name] = Allowed(by_name[name])
        said = [own for group in groups.items() for own in self._say(*group, meanings)]
        return self.blend(list(dict.fromkeys(said)))

    def slope(self, name: str, meanings: Mapping[str, str]) -> Slope:
        wording = self.attributes.get(name) or self.further(name)
        slope = wording.slope(name) if wording else Slope()
        more = slope.more or f"the greater {self.called(name, meanings)}"
        return slope._replace(more=more, per=slope.per or "per unit")

    def change(self, name: str) -> Change:
        if name in self.measures:
            return self.measures[name]
        noun, verb = _singular(name), "have" if self.plural else "has"
        sides = f"{verb} a higher {noun}", f"{verb} a lower {noun}"
        return Change(*sides, f"the higher the {noun}", f"the lower the {noun}")

    def called(self, name: str, meanings: Mapping[str, str]) -> str:
        """Give a noun phrase for a column."""
        return self.meanings.get(name) or meanings.get(name) or f"the {_singular(name)}"

    def _say(
        self, wording: Wording | str, tests: dict[str, Allowed], meanings: Mapping[str, str]
    ) -> list[str]:
        if not isinstance(wording, str):
            with suppress(UnsayableError):
                return wording.say(tests, plural=self.plural)
        said = []
        for name, allowed in tests.items():
            subject = f"when {self.called(name, meanings)}"
            if self.plural or not (name in self.meanings or name in meanings):
                subject = re.sub("^when the ", "whose ", subject)
            said += Plain(subject).say({name: allowed}, plural=self.plural)
        return said


def _singular(name: str) -> str:
    """Make a name fit before "is", though it may be a plural."""
    words = in_words(name)
    return f"value for {words}" if re.search(r"[^su'i]s$", words) else words


def in_words(name: str) -> str:
    """Make words of the name of a user's column.

    Examples
    --------
    >>> in_words("petal_width"), in_words("bloodPressure"), in_words("pH")
    ('petal width', 'blood pressure', 'pH')
    """
    words = [word for word in _WORD.split(name) if word]
    if not words or name.isdecimal():
        return f"column {name}".strip()
    return " ".join(word.lower() if word.istitle() and word[1:] else word for word in words)
