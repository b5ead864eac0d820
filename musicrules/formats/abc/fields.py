"""The values of ABC fields: lengths, metres, keys, tempi, part orders and text."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from musicrules.theory.spelling import LINE_OF_FIFTHS, in_signature

FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")
WHOLE = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
"""Ticks in a whole note while reading, so that every usual tuplet is exact."""
ALTERS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_MAX_PARTS = 1000
_MODES = {
    "maj": ("major", 0),
    "ion": ("ionian", 0),
    "mix": ("mixolydian", -1),
    "dor": ("dorian", -2),
    "min": ("minor", -3),
    "aeo": ("aeolian", -3),
    "phr": ("phrygian", -4),
    "loc": ("locrian", -5),
    "lyd": ("lydian", 1),
}
_KEY = re.compile(rf"([A-G])([#b]?)\s*(?:((?i:{'|'.join(_MODES)}))[a-zA-Z]*|([mM])(?![a-z]))?")
_OTHER_KEY_NAMES = {"HP": "Amix", "Hp": "Amix", "H": "B", "Es": "Eb", "As": "Ab"}
_CLEF = re.compile(r"(?:clef=\w+?|\b(?:treble|alto|tenor|bass|perc)\d?)([+-]8)?(?!\w)")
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
    """A signature; ``alters`` gives the semitones that it adds to each capital note letter."""

    fifths: int = 0
    mode: str | None = None
    alters: dict[str, int] = field(default_factory=dict)


@lru_cache(maxsize=1024)
def scaled(ticks: int, length: str) -> int:
    """Apply a note length such as ``3``, ``/``, ``//`` or ``3/4``."""
    top, *bottoms = length.split("/")
    if len(length) > 12 or any(int(part or 1) == 0 for part in bottoms):
        raise BadNotation(f"{length[:12]!r} is not a possible note length")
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


def read_metre(text: str) -> tuple[int, int]:
    """Read ``M:`` as beats and their unit; free metre is (0, 0).

    Examples
    --------
    >>> read_metre("C|"), read_metre("(2+2+3)/8"), read_metre("none")
    ((2, 2), (7, 8), (0, 0))
    """
    found = re.search(r"(?<!\d)((?:\d{1,3} ?\+ ?){0,20}\d{1,3})\)? ?/ ?([1-9]\d{0,2})(?!\d)", text)
    if found:
        return sum(map(int, found[1].split("+"))), int(found[2])
    if text[:1] in ("C", "c"):
        return (2, 2) if "|" in text else (4, 4)
    if text.lower() in ("", "none", "free"):
        return 0, 0
    raise BadNotation(f"M:{text[:20]} is not a metre such as 6/8, C or none")


@lru_cache(maxsize=256)
def read_key(text: str) -> Key | None:
    """Read ``K:``; None if it gives only a clef or the like.

    Examples
    --------
    >>> read_key("D Phrygian ^f")
    Key(fifths=-2, mode='phrygian', alters={'E': -1, 'B': -1, 'F': 1})
    """
    text = re.sub(r'\b[a-z]{2,12}=(?![A-Ga-g]\b)\S*|\b(?:clef|middle)=\S*|"[^"]*"', "", text)
    text = _CLEF.sub("", text).strip()
    if not text:
        return None
    word = re.match(r"H[Pp]?|[EA]s|", text)[0]  # type: ignore[index]
    text = _OTHER_KEY_NAMES.get(word, "") + text[len(word) :]
    found = _KEY.match(text[0].upper() + text[1:].replace("♯", "#").replace("♭", "b"))
    fifths, mode = 0, None
    if found and not text.startswith("exp"):
        tonic, sign, name, minor = found.groups()
        mode, shift = _MODES["min" if minor else (name or "maj").lower()]
        fifths = LINE_OF_FIFTHS.index(tonic) - 1 + {"#": 7, "b": -7, "": 0}[sign] + shift
    elif not re.match(r"(?i)none|exp|[\^_=]", text):
        raise BadNotation(f"K:{text[:20]} is not a key such as G, Bbm or Ador")
    signature = 0 if "exp" in text else fifths
    alters = {step: in_signature(step, signature) for step in LINE_OF_FIFTHS}
    alters = {step: alter for step, alter in alters.items() if alter}
    for accidental, step in re.findall(r"(\^\^?|__?|=)([A-Ga-g])", text):
        alters[step.upper()] = ALTERS[accidental]
    return Key(fifths, mode, alters)


def read_shifts(text: str) -> dict[str, int]:
    """Read the semitones that a ``K:`` or ``V:`` field adds, by the setting that adds them."""
    shifts = {
        setting: int(amount) * (12 if setting == "octave" else 1)
        for setting, amount in re.findall(r"\b(octave|transpose)=([+-]?\d{1,2})", text)
    }
    if clef := _CLEF.search(re.sub(r'"[^"]*"|name=\S*', "", text)):
        shifts["clef"] = {"+8": 12, "-8": -12, None: 0}[clef[1]]
    return shifts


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
