"""The values of MEI's attributes and texts. What cannot be read is ``None``."""

import re
from fractions import Fraction
from functools import lru_cache
from math import nan

from musicrules.formats.accidentals import COMMA, COMMAS, MICROTONES
from musicrules.formats.drafts import Time, simplest
from musicrules.formats.xml import Element
from musicrules.theory.spelling import LETTERS

ID = "{http://www.w3.org/XML/1998/namespace}id"
QUARTER = 480
"""Our unit of time. It keeps most values whole numbers, whose arithmetic is quick."""
LETTER_STEPS = {letter.lower(): step for step, letter in enumerate(LETTERS)}

_QUARTERS = {"maxima": Fraction(32), "long": Fraction(16), "breve": Fraction(8)} | {
    str(2**power): Fraction(4, 2**power) for power in range(12)
}
_MICROTONES = {
    "1qs": "quarter-sharp", "3qs": "three-quarters-sharp",
    "1qf": "quarter-flat", "3qf": "three-quarters-flat",
    "su": "sharp-up", "sd": "sharp-down", "fu": "flat-up", "fd": "flat-down",
    "nu": "natural-up", "nd": "natural-down",
    "xu": "double-sharp-up", "xd": "double-sharp-down",
    "ffu": "flat-flat-up", "ffd": "flat-flat-down",
    "koron": "koron", "sori": "sori",
}  # fmt: skip
_TURKISH = {
    "ks": "quarter-sharp", "bs": "sharp", "kms": "slash-quarter-sharp", "bms": "slash-sharp",
    "kf": "quarter-flat", "bf": "slash-flat", "kmf": "flat", "bmf": "double-slash-flat",
}  # fmt: skip
ALTERS: dict[str | None, float] = {
    **{"n": 0, "s": 1, "ns": 1, "f": -1, "nf": -1, "ss": 2, "x": 2, "ff": -2},
    **{"xs": 3, "sx": 3, "ts": 3, "tf": -3},
    **{own: MICROTONES[name] for own, name in _MICROTONES.items()},
    **{own: COMMAS[name] * COMMA for own, name in _TURKISH.items()},
}
"""The semitones of each accidental."""

_DECIMAL = re.compile(r"\s*[+-]?(\d{1,6}(\.\d{0,20})?|\.\d{1,20})\s*")
_BARS_AND_BEAT = re.compile(r"\s*(?:([+-]?\d{1,6})m\s*\+\s*)?([\d.]+)\s*")
_GLYPHS = {
    "segno": "𝄋", "U+E047": "𝄋", "coda": "𝄌", "U+E048": "𝄌",
    "dalSegno": "D.S.", "U+E045": "D.S.", "daCapo": "D.C.", "U+E046": "D.C.",
}  # fmt: skip
# SMuFL keeps musical signs among Unicode's private characters.
_FROM_SMUFL = str.maketrans(
    {int(code[2:], 16): text for code, text in _GLYPHS.items() if code.startswith("U+")}
    | {0xE520 + place: letter for place, letter in enumerate("pmfrszn")}
    | dict(enumerate(("pppppp", "ppppp", "pppp", "ppp", "pp", "mp", "mf", "pf"), 0xE527))
    | dict(enumerate(("ff", "fff", "ffff", "fffff", "ffffff", "fp", "fz", "sf", "sfp"), 0xE52F))
    | dict(enumerate(("sfpp", "sfz", "sfzp", "sffz", "rf", "rfz"), 0xE538))
    | dict.fromkeys((0xE1D3, 0xECA3), "𝅗𝅥")
    | dict.fromkeys((0xE1D5, 0xECA5), "♩")
    | dict.fromkeys((0xE1D7, 0xECA7), "♪")
    | dict.fromkeys((0xE1E7, 0xECB7), ".")
)
_BEAT_SIGNS = {"𝅗𝅥": 2, "♩": 1, "♪": 0.5}
_METRONOME = re.compile(r"(𝅗𝅥|♩|♪) ?(\.?) ?=\D{0,8}(\d{1,4}(?:\.\d+)?)")


@lru_cache(4096)
def decimal(text: str | None) -> Time | None:
    return simplest(Fraction(text)) if text and _DECIMAL.fullmatch(text) else None


def whole(text: str | None, low: int = 1, high: int = 10_000) -> int | None:
    value = decimal(text)
    return value if isinstance(value, int) and low <= value <= high else None


@lru_cache(4096)
def note_value(name: str | None, dots: int = 0) -> Time | None:
    """The length of a ``dur`` with its dots.

    Examples
    --------
    >>> note_value("8", 1) / QUARTER
    0.75
    """
    quarters = _QUARTERS.get((name or "").strip())
    return quarters and simplest(QUARTER * quarters * (2 - Fraction(1, 2 ** min(dots, 8))))


def summed_values(text: str | None) -> Time:
    """The length of a ``dur`` that lists several values, such as "2 8."; 0 if there is none."""
    terms = (text or "").split()[:100]
    return sum(note_value(term.rstrip("."), term.count(".")) or 0 for term in terms)


def bars_and_beat(text: str | None) -> tuple[int, Time] | None:
    """Read a ``tstamp2`` such as "1m+2.5"."""
    found = _BARS_AND_BEAT.fullmatch(text or "")
    beat = decimal(found[2]) if found else None
    return None if found is None or beat is None else (int(found[1] or 0), beat)


def usual_ratio(count: int) -> Fraction:
    """What a tuplet's bare number does to its notes: 3 in the time of 2, 5 of 4, and 2 of 3."""
    below = 1 << count.bit_length() - 1
    return Fraction(3, 2 if count == 2 else 4) if below == count > 1 else Fraction(below, count)


def tuplet_ratio(element: Element) -> Fraction | None:
    count, base = whole(element.get("num")), whole(element.get("numbase"))
    return None if count is None else Fraction(base, count) if base else usual_ratio(count)


def reference(text: str | None) -> str:
    """The id that a pointer names."""
    return (text or "").strip().removeprefix("#")


def references(text: str | None) -> list[str]:
    return [reference(pointer) for pointer in (text or "").split()]


def words(element: Element | None) -> str:
    """An element's text on one line, with signs of navigation and dynamics spelled out."""
    return "" if element is None else " ".join(_text(element).translate(_FROM_SMUFL).split())


def _text(element: Element) -> str:
    glyph = element.get("glyph.name") or element.get("glyph.num") or element.get("glyphname") or ""
    own = f" {_GLYPHS[glyph]} " if glyph in _GLYPHS else " " * (element.tag == "lb")
    inner = (_text(child) + (child.tail or "") for child in element if child.tag != "titlePart")
    return "".join((own, element.text or "", *inner))


def quarters_per_minute(element: Element, beat_unit: int) -> float:
    """The tempo of a metronome mark, or else the one for playback; NaN if there is none."""
    dots = whole(element.get("mm.dots"), 0) or 0
    beat = note_value(element.get("mm.unit"), dots) or 4 * QUARTER / (beat_unit or 4)
    if (rate := decimal(element.get("mm")) or 0) > 0:
        return float(rate * beat / QUARTER)
    if element.tag != "scoreDef" and (printed := _METRONOME.search(words(element))):
        return _BEAT_SIGNS[printed[1]] * (1.5 if printed[2] else 1) * float(printed[3]) or nan
    if (rate := decimal(element.get("midi.bpm")) or 0) > 0:
        return float(rate)
    microseconds = element.get("midi.mspb", "")
    return 6e7 / int(microseconds) if re.fullmatch(r"[1-9][0-9]{3,8}", microseconds) else nan


def scaled(time: Time, numerator: Time, denominator: Time) -> Time:
    return simplest(Fraction(time * numerator) / denominator)
