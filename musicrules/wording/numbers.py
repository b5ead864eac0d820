"""Numbers as they are spoken. A number that had to be rounded says so with "about"."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

_WORDS = "no one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_PARTS = {3: "third", 4: "quarter", 5: "fifth", 6: "sixth", 8: "eighth", 10: "tenth"}
_PARTS |= {12: "twelfth", 16: "sixteenth", 24: "twenty-fourth", 32: "thirty-second"}
_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32)
STORED_WITHIN = 0.000501
"""Tables have three decimals, so 0.333 there is a third itself."""
_NEAR = 0.1


def plain(value: float, digits: int = 2) -> str:
    """Round to some significant digits, but no further than to a whole number.

    Examples
    --------
    >>> plain(0.1374), plain(12.4), plain(1234.5), plain(0.00004)
    ('0.14', '12', '1,234', '0.00004')
    """
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{Decimal(f'{value + 0.0:.{digits}g}'):f}"


def decimals(value: float) -> int:
    """Count the decimals that give two significant digits."""
    return max(1 - Decimal(f"{value:.1e}").adjusted(), 0) if value else 0


def fixed(value: float, decimals: int) -> str:
    """Write a number to some decimals, without a needless zero at its end."""
    said = f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "\N{MINUS SIGN}")
    return said.rstrip("0").rstrip(".") if decimals else said


def estimate(size: float, ends: Sequence[float] = ()) -> tuple[str, str]:
    """Write an amount and its interval, if it has one, with no digit that the interval makes idle.

    Examples
    --------
    >>> estimate(9.4, (3.2, 15.6)), estimate(1.41, (0.87, 1.93)), estimate(0.314)
    (('9', ' (3 to 16)'), ('1.4', ' (0.9 to 1.9)'), ('0.31', ''))
    >>> estimate(12, (0.3, 24)), estimate(15.02, (14.61, 15.43))
    (('12', ' (0.3 to 24)'), ('15', ' (14.6 to 15.4)'))
    """
    places = decimals(size)
    if not ends or not all(map(math.isfinite, ends)):
        return fixed(size, places), ""
    low, high = sorted(ends)
    coarser = max(places - 1, 0)
    if high - low >= 2 * 10**-coarser and all(round(n, coarser) for n in (size, low, high)):
        places = coarser
    elif round(low, places) == round(high, places):
        places += 1
    # "0 to 8" would allow for no change at all.
    start = plain(low, 1) if low > 0 and not round(low, places) else fixed(low, places)
    return fixed(size, places), f" ({start} to {fixed(high, places)})"


def counted(noun: str, size: float) -> str:
    """Put a noun into the plural, unless there is one of it."""
    return noun if size == 1 or noun.endswith("s") else re.sub(r"(?<=[^aeou])y$", "ie", noun) + "s"


def how_many(size: int, noun: str) -> str:
    """Say a count in figures, with its noun.

    Examples
    --------
    >>> how_many(0, "row"), how_many(1, "row"), how_many(1200, "row")
    ('0 rows', '1 row', '1,200 rows')
    """
    return f"{size:,} {counted(noun, size)}"


def tally(holding: float, judged: float, noun: str) -> str:
    """Say of how many something is true.

    Examples
    --------
    >>> tally(11, 12, "piece"), tally(12, 12, "piece")
    ('11 of 12 pieces', 'all 12 pieces')
    """
    share = "all" if holding == judged > 2 else f"{holding:,.0f} of"
    return f"{share} {how_many(round(judged), noun)}"


def number(value: float, digits: int = 2) -> str:
    """Say a measured number.

    Examples
    --------
    >>> number(2.5), number(17.38)
    ('2.5', 'about 17')
    """
    said = plain(value, digits)
    return said if abs(float(said.replace(",", "")) - value) < 1e-9 else f"about {said}"


def percent(share: float) -> str:
    return number(100 * share) + "%"


def count(value: float) -> str:
    """Say a small whole number in a word."""
    return _WORDS.split()[int(value)] if value in range(13) else number(value)


def roughly(value: float) -> str:
    """Say an average count by the nearest whole or half.

    Examples
    --------
    >>> roughly(2), roughly(2.1), roughly(1.5), roughly(1.3)
    ('two', 'about two', 'one and a half', '1.3')
    """
    near = Fraction(round(2 * value), 2)
    if near < 1 or abs(near - value) > _NEAR * value:
        return count(value)
    return "about " * (abs(near - value) > STORED_WITHIN) + mixed(near)


def ordinal(value: float) -> str:
    if (whole := int(value)) in range(1, 13):
        return _ORDINALS.split()[whole - 1]
    endings = {} if whole % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{whole}{endings.get(whole % 10, 'th')}"


def simple_fraction(value: float) -> tuple[Fraction | None, str]:
    """Give the plain fraction that a decimal stands for, and "about " if it is only near it."""
    nearest = (Fraction(round(value * parts), parts) for parts in _DENOMINATORS)
    plain_ones = [near for near in nearest if near.denominator <= 16 or near.numerator == 1]
    for near in plain_ones:
        if abs(near - value) <= STORED_WITHIN and (near or not value):
            return near, ""
    for near in plain_ones:
        if near.denominator % 3 == 0 and round(value, 2) == value and abs(near - value) < 0.01:
            return near, ""  # a limit of 0.33 or 0.34 was written for a third
    leeway = _NEAR * min(abs(value), 2)
    return next((near for near in plain_ones if abs(near - value) <= leeway), None), "about "


def fraction(value: float, unit: str) -> str:
    """Say so much of a unit.

    Examples
    --------
    >>> [fraction(beats, "beat") for beats in (0.34, 0.5, 1, 1.5, 3)]
    ['a third of a beat', 'half a beat', 'one beat', 'one and a half beats', 'three beats']
    """
    near, hedge = simple_fraction(value)
    if near is None or near < 0:
        return f"{number(value)} {unit}s"
    if 0 < near < 1:
        return f"{hedge}{part(near)}{' of' * (near.denominator > 2)} a {unit}"
    return f"{hedge}{mixed(near)} {unit}{'s' * (near != 1)}"


def times(value: float) -> str:
    """Say a ratio, to go before "as long".

    Examples
    --------
    >>> [times(ratio) for ratio in (0.25, 0.5, 1.5, 2, 3)]
    ['a quarter', 'half', 'one and a half times', 'twice', 'three times']
    """
    near, hedge = simple_fraction(value)
    if near is None or near <= 0 or (near > 1 and near.denominator > 4):
        return f"{number(value)} times"
    if near in (1, 2):
        return hedge + ("just" if near == 1 else "twice")
    return hedge + (part(near) if near < 1 else f"{mixed(near)} times")


def part(share: Fraction) -> str:
    """Say a fraction below one."""
    if share.denominator == 2:
        return "half"
    name = _PARTS[share.denominator]
    return with_article(name) if share.numerator == 1 else f"{count(share.numerator)} {name}s"


def mixed(value: Fraction) -> str:
    whole, rest = divmod(value, 1)
    if not rest:
        return count(whole)
    return f"{count(whole)} and {'a half' if rest.denominator == 2 else part(rest)}"


def with_article(noun: str) -> str:
    is_vowel = noun.startswith((*"aeiou8", "11", "18")) and not noun.startswith(("uni", "one"))
    return f"{'an' if is_vowel else 'a'} {noun}"
