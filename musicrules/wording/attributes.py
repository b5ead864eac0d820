"""The ways in which an attribute's values and ranges can be spoken. See `phrases` for the forms."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple, Protocol

from musicrules.wording import numbers
from musicrules.wording.allowed import Allowed, Span, UnsayableError
from musicrules.wording.phrases import either, negated

Tests = Mapping[str, Allowed]
"""A rule's conditions on the attributes that share one wording."""
INF = math.inf
_LISTED = 3  # more values than these are said by what is left out


class Slope(NamedTuple):
    """The words for a graded rule: ``the higher it lies``, and one step, as ``a semitone``.

    Where a step is nothing that people count in, ``over`` has two values and the words for the way
    between them, as in ``(0, 1, "from start to end")``. ``doubled`` names what doubles, for a rule
    that counts doublings.
    """

    more: str = ""
    per: str = ""
    over: tuple[float, float, str] | None = None
    doubled: str = ""


class Wording(Protocol):
    """Attributes that share one object of this kind are said together."""

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        """Give phrases that together mean just what the tests do, or raise `UnsayableError`."""

    def slope(self, name: str) -> Slope: ...


class Comparing(NamedTuple):
    """How an amount is compared with a limit. With a step, the open ones may be left empty."""

    at_most: str = "at most {}"
    below: str = "less than {}"
    at_least: str = "at least {}"
    above: str = "more than {}"
    between: str = "{} to {}"


AT_MOST = Comparing()
MEASURED = Comparing("up to {}", "under {}", "at least {}", "over {}")
OR_MORE = Comparing("{} or fewer", "", "{} or more", "")
FEWER = Comparing(below="fewer than {}")
HEIGHT = Comparing("{} or lower", "below {}", "{} or higher", "above {}")


def each(template: str, words: str | Mapping[Any, str]) -> dict[Any, str]:
    """Fill in a phrase for each value; a text lists values that are said as they are spelt."""
    said = {value: value for value in words.split()} if isinstance(words, str) else words
    return {value: template.format(word) for value, word in said.items()}


@dataclass(frozen=True, eq=False)
class Words:
    """The wording of a nominal attribute.

    Parameters
    ----------
    phrases
        A phrase for each value. A tuple of values may have one too, for when just those remain.
    other
        If further values can occur: a template, or a function that gives one's phrase.

    Examples
    --------
    >>> sizes = Words(each("of {} size", "small middle large"))
    >>> sizes.say({"size": Allowed([("!=", "large")])}, plural=False)
    ['of small or middle size']
    """

    phrases: Mapping[Any, str] = field(default_factory=dict)
    other: str | Callable[[str], str] | None = None

    @property
    def values(self) -> list[str]:
        return [value for value in self.phrases if isinstance(value, str)]

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        (allowed,) = tests.values()
        named = allowed.named("=") + allowed.named("!=")
        if self.other is None and not set(named) <= set(self.values):
            raise UnsayableError
        if self.other is None or allowed.named("="):
            return self.say_values(allowed.among(dict.fromkeys(self.values + named)), plural=plural)
        allowed.among(named)  # refuses an inequality
        return [negated(self._any_of(named, plural), plural=plural)]

    def say_values(self, kept: list[str], *, plural: bool) -> list[str]:
        """Say the values that remain, or those that do not if that is much shorter."""
        others = [value for value in self.values if value not in kept]
        if not kept:
            raise UnsayableError
        if not others and self.other is None:
            return []
        said = self._any_of(kept, plural)
        if len(kept) == 1 or self._of_group(kept):
            return [said]
        denied = negated(self._any_of(others, plural), plural=plural)
        is_long = len(kept) > _LISTED or len(said.split()) > len(denied.split()) + 2
        return [denied if is_long and len(others) <= len(kept) else said]

    def slope(self, name: str) -> Slope:
        return Slope()

    def _of_group(self, values: list[str]) -> str | None:
        groups = (key for key in self.phrases if not isinstance(key, str))
        return next((self.phrases[key] for key in groups if set(key) == set(values)), None)

    def _any_of(self, values: list[str], plural: bool) -> str:
        other = self.other if callable(self.other) else str(self.other).format
        phrases = [self.phrases.get(value) or other(value) for value in values]
        return self._of_group(values) or either(phrases, plural=plural)


@dataclass(frozen=True, eq=False)
class Amount:
    """The wording of a numeric attribute.

    Parameters
    ----------
    template
        A phrase with ``{}`` for the range, as in ``with {} other note(s)``.
    name
        Says one number.
    step
        If all values are multiples of it, limits are moved onto them.
    fractional
        Values are plain fractions, for which decimal limits stand.
    least, most
        The ends of the scale. With ``capped``, ``most`` stands for greater values too.
    special
        Phrases for some ranges, each by its least and greatest value. Without a ``step``, only
        ``(x, x)``, ``(least, x)`` for at most x, and ``(x, most)`` for more than x are looked up.
    below
        Without a ``step``: phrases for all that is less than some limits.
    from_least
        The template for a range that starts at ``least``, if "a rest of at most a beat" would
        wrongly leave out no rest at all.
    exactly
        The words around a single value.
    comparing
        The words before or around a limit.
    more, per, over, doubled
        The `Slope`.

    Examples
    --------
    >>> legs = Amount("with {} leg(s)", numbers.count, step=1, least=0)
    >>> legs.say({"legs": Allowed([(">", 1.4), ("<", 5)])}, plural=False)
    ['with two to four legs']
    """

    template: str
    name: Callable[[float], str] = numbers.number
    _: KW_ONLY
    step: float | None = None
    fractional: bool = False
    least: float = -INF
    most: float = INF
    capped: bool = False
    special: Mapping[Any, str] = field(default_factory=dict)
    below: Mapping[float, str] = field(default_factory=dict)
    from_least: str = ""
    exactly: str = "{}"
    comparing: Comparing = AT_MOST
    more: str = ""
    per: str = ""
    over: tuple[float, float, str] | None = None
    doubled: str = ""

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        (allowed,) = tests.values()
        span, gaps = _without_ends(self._within_scale(allowed.span), allowed.gaps, self.step)
        if any(self.step and abs(math.remainder(gap, self.step)) > 1e-9 for gap in gaps):
            raise UnsayableError
        denied = [said for gap in gaps for said in self.say_span(Span(gap, gap))]
        ruled_out = [negated(either(denied, plural=plural), plural=plural)] if denied else []
        return self.say_span(span) + ruled_out

    def say_span(self, span: Span) -> list[str]:
        """Give one phrase, or none for the whole scale."""
        span = self._within_scale(_around_fractions(span) if self.fractional else span)
        closed = on_steps(span, self.step)
        if closed.is_empty:
            raise UnsayableError
        has_low, has_high = closed.low > self.least or closed.low_open, closed.high < self.most
        has_high |= closed.high_open
        if not has_low and not has_high:
            return []
        is_usual = not closed.high_open and closed.low_open == (has_low and not has_high)
        if (self.step or is_usual or closed.low == closed.high) and closed[:2] in self.special:
            return [self.special[closed[:2]]]
        if closed.high_open and not has_low and closed.high in self.below:
            return [self.below[closed.high]]
        said = self._range(span, closed, has_low, has_high)
        template = self.template if has_low else self.from_least or self.template
        is_one = re.search(r"(?<![\d.,])\b(one|1)( or \w+)?$", said)
        return [re.sub(r"\((e?s)\)", "" if is_one else r"\1", template.format(said))]

    def slope(self, name: str) -> Slope:
        return Slope(self.more, self.per, self.over, self.doubled)

    def _within_scale(self, span: Span) -> Span:
        low = (span.low, span.low_open) if span.low >= self.least else (self.least, False)
        high = (span.high, span.high_open) if span.high <= self.most else (self.most, False)
        return Span(low[0], high[0], low[1], high[1])

    def _range(self, span: Span, closed: Span, has_low: bool, has_high: bool) -> str:
        if closed.low == closed.high and not (self.capped and closed.high == self.most):
            return self.exactly.format(self.name(closed.low))
        if has_low and has_high:
            low, high = self.name(closed.low), self.name(closed.high)
            if closed.low_open or closed.high_open:
                return self._between(closed, low, high)
            is_pair = self.step and math.isclose(closed.high - closed.low, self.step)
            return f"{low} or {high}" if is_pair else self.comparing.between.format(low, high)
        # An open limit that is itself a value of the scale is the rounder one: "more than a fifth".
        kept = span if on_steps(Span(*span[:2]), self.step)[:2] == span[:2] else closed
        if has_low:
            kept = closed if self.step and kept.low == self.least else kept
            kept = kept if self.comparing.above else closed
            word = self.comparing.above if kept.low_open else self.comparing.at_least
            return word.format(self.name(kept.low))
        kept = kept if self.comparing.below else closed
        word = self.comparing.below if kept.high_open else self.comparing.at_most
        return word.format(self.name(kept.high))

    def _between(self, span: Span, low: str, high: str) -> str:
        lower = self.comparing.above if span.low_open else self.comparing.at_least
        upper = self.comparing.below if span.high_open else self.comparing.at_most
        return f"{lower.format(low)} and {upper.format(high)}"


@dataclass(frozen=True, eq=False)
class Signed:
    """The wording of a number whose sign is a direction. ``up`` and ``down`` say its size.

    Their ``least`` is their ``step``, or 0 without one. A range across zero is said by what it
    leaves out, or for a height as "no higher than". The slope is that of ``up``.
    """

    up: Amount
    down: Amount
    zero: str
    is_height: bool = False

    @classmethod
    def of(cls, way: Callable[[str], Amount], up: str, down: str, zero: str) -> "Signed":
        """Make both directions from their words."""
        return cls(way(up), way(down), zero, is_height=up == "above")

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        (allowed,) = tests.values()
        span, gaps = _without_ends(allowed.span, allowed.gaps, self.up.step)
        denied = [said for gap in gaps for said in self.say_span(Span(gap, gap), plural=plural)]
        return self.say_span(span, plural=plural) + [negated(own, plural=plural) for own in denied]

    def say_span(self, span: Span, *, plural: bool) -> list[str]:
        low, high, low_open, high_open = closed = on_steps(span, self.up.step)
        if closed.is_empty:
            raise UnsayableError
        if low == high == 0:
            return [self.zero]
        if low > 0 or (low == 0 and low_open):
            return [self._one_way(self.up, span)]
        if high < 0 or (high == 0 and high_open):
            return [self._one_way(self.down, span.mirrored())]
        if self.is_height and low == -INF and 0 < high < INF:
            limit = "lower than" if high_open else "no higher than"
            return [self.up.template.format(f"{limit} {self.up.name(high)}")]
        if self.is_height and high == INF and -INF < low < 0:
            limit = "higher than" if low_open else "no lower than"
            return [self.down.template.format(f"{limit} {self.down.name(-low)}")]
        outside = [
            self._one_way(way, Span(side.high, INF, not side.high_open))
            for way, side in ((self.down, span.mirrored()), (self.up, span))
            if on_steps(side, way.step).high < way.most
        ]
        return [negated(either(outside, plural=plural), plural=plural)] if outside else []

    def slope(self, name: str) -> Slope:
        return self.up.slope(name)

    @staticmethod
    def _one_way(way: Amount, span: Span) -> str:
        whole = way.special.get((way.least, way.most))
        (said,) = way.say_span(span) or [
            whole or way.template.format("at least " + way.name(way.least))
        ]
        return said.replace("(s)", "")


@dataclass(frozen=True, eq=False)
class Together:
    """The wording of attributes that overlap, or of one that needs a function of its own.

    Enter the same object under each attribute's name. ``speak`` gets only those that are tested.
    """

    speak: Callable[[Tests], list[str]]
    slopes: Mapping[str, Slope] = field(default_factory=dict)

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        return self.speak(tests)

    def slope(self, name: str) -> Slope:
        return self.slopes.get(name, Slope())


def counted(template: str, **options: Any) -> Amount:
    """Word a count from 0 on, in words. The options are those of `Amount`."""
    usual: dict[str, Any] = {"step": 1, "least": 0, "comparing": FEWER}
    return Amount(template, numbers.count, **usual | options)


def share(template: str, none: str = "", some: str = "", **options: Any) -> Amount:
    """Word a share in per cent, with phrases for exactly 0 and for anything above 0."""
    if "{} of " in template:
        none, some = none or template.format("none"), some or template.format("some")
    special = {span: said for span, said in {(0, 0): none, (0, 1): some}.items() if said}
    usual: dict[str, Any] = {"least": 0, "most": 1, "comparing": MEASURED, "special": special}
    return Amount(template, numbers.percent, **usual | options)


def on_steps(span: Span, step: float | None) -> Span:
    """Move a range's ends inwards onto multiples of ``step``, which closes them."""
    if not step:
        return span

    def inwards(limit: float, is_open: bool) -> float:
        if math.isinf(limit):
            return limit
        steps = round(limit / step, 6)
        return round((math.floor(steps) + 1 if is_open else math.ceil(steps)) * step, 9)

    return Span(inwards(span.low, span.low_open), 0.0 - inwards(-span.high, span.high_open))


def _around_fractions(span: Span) -> Span:
    """Open or close each end as suits the fraction that is said for it: 1/3 is above 0.33."""

    def is_open(limit: float, given: bool) -> bool:
        near = numbers.simple_fraction(limit)[0] if math.isfinite(limit) else None
        return given if near is None or abs(near - limit) <= numbers.STORED_WITHIN else near < limit

    if span.low == span.high:
        return span
    low, high = is_open(span.low, span.low_open), is_open(-span.high, span.high_open)
    return span._replace(low_open=low, high_open=high)


def _without_ends(span: Span, gaps: list[float], step: float | None) -> tuple[Span, list[float]]:
    """Take the values that are ruled out at either end off the range."""
    gaps = list(gaps)
    while (closed := on_steps(span, step)).low in gaps or closed.high in gaps:
        if closed.low in gaps:
            span = span._replace(low=closed.low, low_open=True)
        else:
            span = span._replace(high=closed.high, high_open=True)
        gaps.remove(closed.low if closed.low in gaps else closed.high)
    return span, gaps
