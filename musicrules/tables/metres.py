"""Restore time signatures that a spreadsheet took for dates, or refuse if that cannot be done.

Typed into Excel, 3/4 becomes 4 March or 3 April, as the country has it. The lower number of a
metre is a power of two, so one metre such as 3/4 or 6/8 settles the order for its whole column.
"""

import re
from collections.abc import Sequence

METRE_COLUMN = re.compile(r"(^|_)(metre|meter|time_?sig(nature)?)$")

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_UNITS = (1, 2, 4, 8, 16, 32)
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)([ T]00:00(:00)?)?",
        r"(?P<day>\d\d?)\.?[-. /](?P<month>[^\W\d]{3,9})\.?([-. /](?P<year>\d{2,4}))?",
        r"(?P<month>[^\W\d]{3,9})\.?[-. /](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{2,4})",
    )
]
_AS_TYPED = re.compile(r"0?(\d\d?)/0?(\d\d?)/\d{2,4}")
_SERIAL_DATE = re.compile(r"[345]\d{4}")


def restored_metres(values: Sequence[str]) -> dict[str, str | None]:
    """Map those of a column's values that are dates to their metres; to None if unsure.

    Examples
    --------
    >>> restored_metres(["4-Mar", "4-Feb", "C"])
    {'4-Mar': '3/4', '4-Feb': '2/4'}
    >>> restored_metres(["4-Feb"])
    {'4-Feb': None}
    """
    readings = {value: both for value in values if (both := _readings(value))}
    orders = [order for order in (0, 1) if all(both[order] for both in readings.values())]
    restored: dict[str, str | None] = {}
    for value, both in readings.items():
        possible = {both[order] for order in orders}
        restored[value] = possible.pop() if len(possible) == 1 else None
    return restored


def _readings(value: str) -> tuple[str | None, str | None] | None:
    """Give a date's metre if the month was typed first, and if the day was."""
    if typed := _AS_TYPED.fullmatch(value):
        metre = _metre(int(typed[1]), int(typed[2]))
        return metre, metre
    date = next(filter(None, (pattern.fullmatch(value) for pattern in _DATES)), None)
    if date is None:
        return (None, None) if _SERIAL_DATE.fullmatch(value) else None
    name, day = date["month"].lower()[:3], int(date["day"])
    if not name.isdecimal() and name not in _MONTHS:
        return None, None
    month = int(name) if name.isdecimal() else _MONTHS.index(name) + 1
    year = int(date.groupdict().get("year") or 0) % 100
    # There is no month 16, so where the day comes first 3/16 is taken for March 2016.
    unit = day if day > 12 else year if day == 1 and year in (16, 32) else 0
    if unit:
        return _metre(month, unit), _metre(month, unit)
    return _metre(month, day), _metre(day, month)


def _metre(beats: int, unit: int) -> str | None:
    return f"{beats}/{unit}" if unit in _UNITS else None
