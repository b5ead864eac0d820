"""The numbers, pitches and signatures within MusicXML elements. Faults raise ``ValueError``."""

import re
from fractions import Fraction
from functools import lru_cache
from math import floor

from musicrules.formats.drafts import Time
from musicrules.formats.xml import Element
from musicrules.model.score import Metre, additive_metre
from musicrules.theory.spelling import LETTERS, natural_pitch

_DECIMAL = re.compile(r"[+-]?(\d{1,12}(\.\d{0,20})?|\.\d{1,20})")
_NOTE_TYPES = (
    "maxima", "long", "breve", "whole", "half", "quarter", "eighth",
    "16th", "32nd", "64th", "128th", "256th", "512th", "1024th",
)  # fmt: skip

Transposition = tuple[int, int]
"""Steps and semitones from written to sounding pitch."""


@lru_cache(4096)
def number(text: str | None) -> Time:
    """Read a decimal number exactly."""
    text = (text or "").strip()
    if not _DECIMAL.fullmatch(text):
        raise ValueError(f"{text[:20]!r} is not a number")
    return simplest(Fraction(text))


def simplest(value: Time) -> Time:
    """Prefer an integer, whose arithmetic is far quicker."""
    return value.numerator if value.denominator == 1 else value


@lru_cache(4096)
def sounding_pitch(
    step: str | None, alter: str | None, octave: str | None, transposition: Transposition
) -> tuple[int, int]:
    """The MIDI pitch and the accidental of its spelling; a microtone goes to the nearest key."""
    letter = (step or "").strip().upper()
    if len(letter) != 1 or letter not in LETTERS:
        raise ValueError(f"{letter[:20]!r} is not a note name")
    degree = 7 * (int(number(octave)) + 1) + LETTERS.index(letter)
    sharps = floor(number(alter) + Fraction(1, 2)) if alter and alter.strip() else 0
    pitch = natural_pitch(degree) + sharps + transposition[1]
    return pitch, max(-3, min(3, pitch - natural_pitch(degree + transposition[0])))


def read_transposition(element: Element) -> Transposition:
    semitones = round(number(element.findtext("chromatic") or "0"))
    diatonic = element.findtext("diatonic")
    steps = int(number(diatonic)) if diatonic else round(semitones * 7 / 12)
    octaves = int(number(element.findtext("octave-change") or "0"))
    return steps + 7 * octaves, semitones + 12 * octaves


def note_value(name: str | None, dots: int) -> Fraction | None:
    """The quarters in a note of this type."""
    name = (name or "").strip()
    if name not in _NOTE_TYPES:
        return None
    return Fraction(32, 2 ** _NOTE_TYPES.index(name)) * (2 - Fraction(1, 2 ** min(dots, 8)))


def read_metre(element: Element) -> Metre:
    """Read a signature such as 3/4, 3+2/8 or 2/4 + 3/8. An interchangeable one is passed over."""
    pairs = zip(element.iterchildren("beats"), element.iterchildren("beat-type"), strict=False)
    return additive_metre(
        [
            (int(count), int(size))
            for top, bottom in pairs
            for size in re.findall(r"\d{1,6}", bottom.text or "")[:1]
            for count in re.findall(r"\d{1,6}", top.text or "")
        ]
    )


def read_key(element: Element, transposition: Transposition) -> tuple[int, str] | None:
    """The sounding key signature and its mode, unless the signature is not a traditional one."""
    fifths = element.findtext("fifths")
    if not fifths:
        return None
    sounding = int(number(fifths)) + 7 * transposition[1] - 12 * transposition[0]
    mode = (element.findtext("mode") or "").strip().lower()
    return max(-14, min(14, sounding)), "" if mode == "none" else mode


def read_metronome(element: Element) -> float | None:
    """Quarters a minute, from a mark such as "dotted quarter = c. 60"."""
    beat = note_value(element.findtext("beat-unit"), len(element.findall("beat-unit-dot")))
    rate = re.search(r"\d{1,4}(\.\d+)?", element.findtext("per-minute") or "")
    return float(beat) * float(rate[0]) if beat and rate else None
