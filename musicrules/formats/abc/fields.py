"""The values of ABC fields: lengths, metres, keys, tempi, part orders and text."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from math import copysign, prod

from musicrules.model.score import FREE, MODES, Metre, additive_metre, mode_name
from musicrules.theory.spelling import LINE_OF_FIFTHS, in_signature

FIELD = re.compile(r"([A-Za-z+]):(?:(?<=w:)|(?![|:]))\s*(.*)")
WHOLE = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
"""Ticks in a whole note while reading, so that every usual tuplet is exact."""
ALTERS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

COMMAS = 53
"""The steps to an octave in Turkish music."""

_MAX_PARTS = 1000
_MODE_STARTS = "|".join([*(mode[:3] for mode in MODES), "ion", "aeo"])
_KEY = re.compile(rf"([A-G])([#b]?)\s*(?:((?i:{_MODE_STARTS}))[a-zA-Z]*|([mM])(?![a-z]))?")
_SETTING = re.compile(
    r"\b(?:clef|middle|sound|shift|score|instrument) ?= ?\S*"
    r'|\b[a-z]{2,12}=(?![A-Ga-g]\b)\S*|"[^"]*"'
)
_METRE_TERM = r"(?<!\d)((?:\d{1,3} ?\+ ?){0,20}\d{1,3})\)? ?/ ?([1-9]\d{0,2})(?!\d)"
_METRE = re.compile(rf"{_METRE_TERM}(?:\)? ?\+ ?\(?{_METRE_TERM}){{0,20}}")
_OTHER_KEY_NAMES = {"HP": "Amix", "Hp": "Amix", "H": "B", "Es": "Eb", "As": "Ab"}
CLEF = re.compile(r"(?:clef=\w+?|\b(?:treble|alto|tenor|bass|perc)\d?)([+-](?:8|15))?(?!\w)")
_ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306",
    ".": "\u0307", '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "c": "\u0327",
    "k": "\u0328",
}  # fmt: skip
_LETTERS = {
    "ss": "ß", "AA": "Å", "aa": "å", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "/O": "Ø",
    "/o": "ø", "DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ", "oA": "Å", "oa": "å", ",C": "Ç",
    ",c": "ç", "O": "Ø", "o": "ø", "\\": "\\", "%": "%", "&": "&",
}  # fmt: skip
_ESCAPE = re.compile(
    r"(?P<brace>\{(?=\\[^{}]{1,4}\}))?\\(?:u(?P<code>(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
    r"|(?P<octal>[23][0-7]{2})"
    rf"|(?P<letter>{'|'.join(map(re.escape, _LETTERS))})"
    rf"|(?P<accent>[{re.escape(''.join(_ACCENTS))}])(?P<base>\{{\\?[A-Za-z]\}}|\\i|[A-Za-z]))"
    r"(?(brace)\})|(?P<entity>&#?\w{2,8};)"
)


class BadNotation(Exception):
    """Why a line cannot be read; the caller knows which line."""


@dataclass(frozen=True)
class Key:
    """A signature; ``accidentals`` has each capital letter's sign, such as ``_`` or ``^/``."""

    fifths: int = 0
    mode: str | None = None
    accidentals: dict[str, str] = field(default_factory=dict)


@lru_cache(maxsize=1024)
def is_length(text: str) -> bool:
    """Tell whether digits and slashes make a note length, as ``/0`` and a row of 20 do not."""
    top, *bottoms = text[:13].split("/")
    return len(text) <= 12 and len(top) <= 4 and all(int(part or 1) for part in bottoms)


@lru_cache(maxsize=256)
def read_accidental(text: str, steps_per_octave: int = 12) -> float | None:
    """Give the semitones that a sign adds; None if they are more than two and a half.

    A fraction is of a semitone, and a whole number counts the steps of the tune's temperament.
    One that is too large for semitones counts commas.

    Examples
    --------
    >>> [read_accidental(sign) for sign in ("_", "^/", "_3/2", "^^/4", "^9/2")]
    [-1, 0.5, -1.5, 1.25, None]
    """
    sign = text.rstrip("0123456789/")
    size, alter = text[len(sign) :], ALTERS[sign]
    if not size or not is_length(size):
        return None if size else alter
    top, *bottoms = size.split("/")
    steps = COMMAS if steps_per_octave == 12 and int(top or 1) > 2 else steps_per_octave
    step = 1 / prod(int(bottom or 2) for bottom in bottoms) if bottoms else 12 / steps
    semitones = round(int(top or 1) * step + abs(alter) - 1, 9)
    return copysign(semitones, alter) if semitones <= 2.5 else None


@lru_cache(maxsize=1024)
def scaled(ticks: int, length: str) -> int:
    """Apply a note length such as ``3``, ``/``, ``//`` or ``3/4``."""
    top, *bottoms = length.split("/")
    ticks *= int(top or 1)
    for bottom in bottoms:
        ticks //= int(bottom or 2)
    return ticks


def read_unit(text: str) -> int:
    """Read ``L:`` as ticks."""
    found = re.match(r"[1-9]\d?(?:/[1-9]\d{0,2})?(?![\d/])", text.replace(" ", ""))
    if not found:
        raise BadNotation(f"L:{text[:20]} is not a note length such as 1/8")
    return scaled(WHOLE, found[0])


@lru_cache(maxsize=256)
def read_metre(text: str) -> Metre:
    """Read ``M:`` with its grouping, if it has one.

    Examples
    --------
    >>> [tuple(read_metre(text)) for text in ("C|", "(2+2+3)/8", "3/8+2/4", "none")]
    [(2, 2, ''), (7, 8, '2+2+3'), (7, 8, '3+2+2'), (0, 0, '')]
    """
    if found := _METRE.search(text):
        terms = re.findall(_METRE_TERM, found[0])
        metre = additive_metre([(int(n), int(unit)) for top, unit in terms for n in top.split("+")])
        # The grouping is often a remark after the sum, as in 7/8 (2+2+3).
        if remark := re.match(r" *[(=]? *((?:\d{1,2} ?\+ ?){1,20}\d{1,2})", text[found.end() :]):
            grouped = additive_metre([(int(count), metre.unit) for count in remark[1].split("+")])
            return grouped if grouped[:2] == metre[:2] else metre
        return metre
    if text[:1] in ("C", "c"):
        return Metre(2, 2) if "|" in text else Metre(4, 4)
    if text.lower() in ("", "none", "free"):
        return FREE
    raise BadNotation(f"M:{text[:20]} is not a metre such as 6/8, C or none")


@lru_cache(maxsize=256)
def read_key(text: str) -> Key | None:
    """Read ``K:``; None if it gives only a clef or the like.

    Examples
    --------
    >>> read_key("D Phrygian ^f")
    Key(fifths=-2, mode='phrygian', accidentals={'E': '_', 'B': '_', 'F': '^'})
    """
    text = CLEF.sub("", _SETTING.sub("", text)).strip()
    if not text:
        return None
    word = re.match(r"H[Pp]?|[EA]s|", text)[0]  # type: ignore[index]
    text = _OTHER_KEY_NAMES.get(word, "") + text[len(word) :]
    found = _KEY.match(text[0].upper() + text[1:].replace("♯", "#").replace("♭", "b"))
    fifths, mode = 0, None
    if found and not text.startswith("exp"):
        tonic, sign, name, minor = found.groups()
        mode = mode_name("minor" if minor else name or "major")
        fifths = LINE_OF_FIFTHS.index(tonic) - 1 + {"#": 7, "b": -7, "": 0}[sign] - MODES[mode]
        mode = mode if name or minor or "exp" not in text else ""
    elif not re.match(r"(?i)none|exp|[\^_=]", text):
        raise BadNotation(f"K:{text[:20]} is not a key such as G, Bbm or Ador")
    signature = 0 if "exp" in text else fifths
    alters = {step: in_signature(step, signature) for step in LINE_OF_FIFTHS}
    signs = {step: "^" * alter + "_" * -alter for step, alter in alters.items() if alter}
    for sign, step in re.findall(r"((?:\^\^?|__?)[\d/]{0,7}|=)([A-Ga-g])", text):
        signs[step.upper()] = sign
    if any(sign.strip("^_") and read_accidental(sign) is None for sign in signs.values()):
        raise BadNotation(f"K:{text[:20]} has an impossible accidental")
    return Key(fifths, mode, signs)


def read_tempo(text: str, unit: int) -> tuple[str, float]:
    """Read ``Q:`` as its words and quarters a minute, which are NaN if it has no number."""
    words = " ".join(re.findall(r'"([^"]*)"', text))
    beat, _, rate = re.sub(r'"[^"]*"', "", text).rpartition("=")
    lengths = re.findall(r"\d{1,2}/[1-9]\d?", beat)
    ticks = sum(scaled(WHOLE, length) for length in lengths) or unit
    number = re.fullmatch(r"\s*(\d{1,4}(?:\.\d*)?)(?:[\s-].*)?", rate)
    return words, float(number[1]) * ticks * 4 / WHOLE if number else float("nan")


def read_part_order(text: str) -> str:
    """Spell out a header's ``P:``; empty if it is only a remark.

    Examples
    --------
    >>> read_part_order("(A2B)2.C")
    'AABAABC'
    """
    if not re.fullmatch(r"[A-Z\d(). ]*", text):
        return ""
    groups, last = [""], ""
    for token in re.findall(r"\d{1,4}|[A-Z()]", text):
        if token == "(":
            groups.append("")
        elif token.isdigit():
            groups[-1] += last * (int(token) - 1)
        elif token != ")" or len(groups) > 1:
            last = groups.pop() if token == ")" else token
            groups[-1] += last
        if len(groups[-1]) > _MAX_PARTS or len(groups) > _MAX_PARTS:
            raise BadNotation(f"P: plays more than {_MAX_PARTS:,} parts")
    return "".join(groups)


def read_text(text: str) -> str:
    r"""Decode TeX-style accents, HTML entities and code points.

    Examples
    --------
    >>> read_text(r"Sk\aane, V{\"a}rmland, Fran\c{c}ais &amp; Cr\u00e8te")
    'Skåne, Värmland, Français & Crète'
    """
    return unicodedata.normalize("NFC", " ".join(_ESCAPE.sub(_unescape, text).split()))


def _unescape(found: re.Match[str]) -> str:
    if found["entity"]:
        return html.unescape(found["entity"])
    if found["accent"]:
        return found["base"].strip("{}\\") + _ACCENTS[found["accent"]]
    if found["letter"]:
        return _LETTERS[found["letter"]]
    return chr(int(found["code"], 16) if found["code"] else int(found["octal"], 8))
