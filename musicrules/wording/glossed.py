"""A plain word for a range of numbers, with the range itself in brackets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from musicrules.wording.attributes import INF, Slope, Tests, Wording, on_steps


@dataclass(frozen=True, eq=False)
class Glossed:
    """The wording of a number for whose high and low values people have words.

    Parameters
    ----------
    exact
        Says any range. It stands alone where there is no word, as between two limits.
    lead
        A pattern for the words of ``exact`` that the brackets can do without.
    at_least, at_most
        A phrase for the values from each limit up, or down. The nearest limit that is true counts,
        and an empty phrase stands for no word.
    step
        That of which all values are multiples, if any.

    Examples
    --------
    >>> from musicrules.wording.allowed import Allowed
    >>> from musicrules.wording.attributes import counted
    >>> pages = Glossed(counted("with {} page(s)"), "with ", {100: "long *"}, {10: "short *"})
    >>> [pages.say({"pages": Allowed([("<=", n)])}, plural=False) for n in (8, 50)]
    [['short * (at most eight pages)'], ['with at most 50 pages']]
    """

    exact: Wording
    lead: str
    at_least: Mapping[float, str]
    at_most: Mapping[float, str]
    step: float | None = 1

    def say(self, tests: Tests, *, plural: bool) -> list[str]:
        (allowed,) = tests.values()
        said = self.exact.say(tests, plural=plural)
        low, high, _, _ = on_steps(allowed.span, self.step)
        if len(said) != 1 or allowed.gaps or (low > -INF) == (high < INF):
            return said
        if low > -INF:
            words = [self.at_least[at] for at in sorted(self.at_least) if at <= low]
        else:
            words = [self.at_most[at] for at in sorted(self.at_most, reverse=True) if at >= high]
        if not words or not words[-1]:
            return said
        return [f"{words[-1]} ({re.sub(self.lead, '', said[0], count=1)})"]

    def slope(self, name: str) -> Slope:
        return self.exact.slope(name)
